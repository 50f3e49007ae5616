"""ECDSA (SEC 1, FIPS 186), with the deterministic signing of RFC 6979."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .._columns.column import make_column
from .._columns.slices import join_columns
from .._core import Verdict
from .._engine.methods import Capability
from .._engine.result import Result
from .._engine.scheme import format_scheme_name
from .._engine.workers import Progress, validate_call_options
from .._linear.recovery import recover_keys
from .._linear.scheme import LinearScheme
from .._linear.traits import SchemeTraits
from .._util.arguments import validate_bool, validate_choice
from .._util.exports import export_from
from .curves import CURVES, Curve, validate_curve
from .hashes import DIGEST_SIZES, validate_hash

if TYPE_CHECKING:
    from .._engine.diagnoses import Diagnoser

HINTED_ENCODINGS = ("recoverable", "star", "eip2098")
ENCODINGS = ("der", "raw", *HINTED_ENCODINGS)

# By curve and hash: RFC 7518, section 3.4, and RFC 8812, section 3.2.
_JOSE_ALGORITHMS: dict[tuple[str, str | None], tuple[str, ...]] = {
    ("P-256", "sha256"): ("ES256",),
    ("P-384", "sha384"): ("ES384",),
    ("P-521", "sha512"): ("ES512",),
    ("secp256k1", "sha256"): ("ES256K",),
}
_ENCODING_DESCRIPTIONS = {
    "der": "strict DER of at most {der} bytes",
    "raw": "{raw} bytes of r||s",
    "recoverable": "{recoverable} bytes of r||s||v",
    "star": "a SEC 1 point R of {compressed} or {uncompressed} bytes and {scalar} bytes of s",
    "eip2098": "{raw} bytes of r||yParityAndS",
}
_WRONG_FORM = "the signature is not {form}"
_EXPLANATIONS = {
    Verdict.SIGNATURE_LENGTH: _WRONG_FORM,
    Verdict.SIGNATURE_LOOKS_DER: _WRONG_FORM,
    Verdict.SIGNATURE_LOOKS_RAW: _WRONG_FORM,
    Verdict.SIGNATURE_LOOKS_RECOVERABLE: _WRONG_FORM,
    Verdict.SIGNATURE_NOT_DER: _WRONG_FORM,
    Verdict.SIGNATURE_RECOVERY_ID: "v is not {ids}",
    Verdict.REFUSED_HIGH_S: "low_s=True refuses an s above half the group order",
    Verdict.SIGNATURE_RANGE: "r or s is 0, or not below the group order",
    Verdict.MESSAGE_FORM: (
        "with prehashed=True the message must be a {hash} digest of {digest} bytes"
    ),
}


def _get_default_hash(order_bits: int) -> str:
    return "sha256" if order_bits <= 256 else "sha384" if order_bits <= 384 else "sha512"


@export_from("batchsig")
@dataclass(frozen=True, eq=False)
class ECDSA(LinearScheme):
    """ECDSA on a named curve. A public key is a SEC 1 point, compressed or not.

    Args:
        curve: A name such as `"P-256"` or `"secp256r1"`, in any letter case.
        hash: A name such as `"sha256"` or `"keccak256"`. The default is SHA-256 for curves of up to
            256 bits, SHA-384 for up to 384 bits, and SHA-512 for larger ones.
        encoding: The encoding of a signature, which is never guessed: `"der"` (strict DER), `"raw"`
            (r‖s), `"recoverable"` (r‖s‖v), `"star"` (the point R, then s) or, on secp256k1,
            `"eip2098"` (r‖s, with the parity of R in the top bit of s). The last three are hinted:
            a signature is valid only for the point R that it names.
        prehashed: If True, each message is already a digest of `hash`.
        low_s: If True, refuse an s above half the group's order, and never produce one. Ethereum
            requires this, and it is Bitcoin's relay policy.

    Raises:
        TypeError: If an option has the wrong type.
        ValueError: If the curve, the hash or the encoding is unknown, or the encoding is not
            defined on the curve.
    """

    curve: str
    hash: str | None = None
    encoding: str = "der"
    prehashed: bool = False
    low_s: bool = False

    def __post_init__(self) -> None:
        curve = CURVES[validate_curve(self.curve)]
        hash_name = _get_default_hash(curve.order_bits) if self.hash is None else self.hash
        vars(self).update(
            curve=curve.name,
            hash=validate_hash(hash_name),
            encoding=validate_choice("encoding", self.encoding, ENCODINGS),
        )
        if self.encoding == "eip2098" and self.curve != "secp256k1":
            raise ValueError(f"the encoding eip2098 is defined on secp256k1, not on {self.curve}")
        validate_bool("prehashed", self.prehashed)
        validate_bool("low_s", self.low_s)

    @cached_property
    def name(self) -> str:
        return format_scheme_name(
            f"ecdsa-{self.native_group}",
            {
                "hash": self.hash != _get_default_hash(self.traits.order_bits) and self.hash,
                "encoding": self.encoding != "der" and self.encoding,
                "prehashed": self.prehashed,
                "low_s": self.low_s,
            },
        )

    def recover(
        self,
        messages: Iterable[Any],
        signatures: Iterable[Any],
        *,
        threads: int | None = None,
        progress: Progress | None = None,
    ) -> tuple[list[bytes | None], Result]:
        """Recover the public key under which each signature is valid.

        Nearly every signature is valid under some key, so a recovered key proves nothing until you
        compare it with the key that you expect.

        Args:
            messages: A column, as in a `Batch`.
            signatures: A column of signatures in a hinted encoding.
            threads: The limit on the number of threads, as in `batch_verify`.
            progress: A function of a row count, as in `batch_verify`.

        Returns:
            The uncompressed key of each row, with None for a row that has no key; and a result that
            gives the reason for each such row.

        Raises:
            ValueError: If the encoding is not hinted, or the columns differ in length.
        """
        if self.encoding not in HINTED_ENCODINGS:
            raise ValueError(
                f"encoding={self.encoding!r} does not name one key; "
                "use 'recoverable', 'star' or 'eip2098'"
            )
        validate_call_options(threads, progress)
        rows = join_columns(
            make_column(b"", "public_keys"),
            make_column(messages, "messages"),
            make_column(signatures, "signatures"),
        )
        return recover_keys(self, rows, threads, progress)

    @cached_property
    def native_group(self) -> str:
        return validate_curve(self.curve)

    @property
    def _curve(self) -> Curve:
        return CURVES[self.native_group]

    @cached_property
    def traits(self) -> SchemeTraits:
        is_hinted = self.encoding in HINTED_ENCODINGS
        traits = self._curve.make_traits(has_r_point=is_hinted)
        return traits._replace(lifts_nonces=is_hinted and self.encoding != "star")

    @cached_property
    def capabilities(self) -> Capability:
        if self.traits.has_r_point:
            return self.traits.derive_capabilities() | Capability.ECDSA_HINTED
        return Capability.PUBLIC_VERIFICATION | Capability.ECDSA_X_ONLY

    @property
    def coordinate_size(self) -> int:
        return self._curve.coordinate_size

    @property
    def key_rules(self) -> object:
        return "sec1", self.native_group

    @property
    def jose_algorithms(self) -> tuple[str, ...]:
        return _JOSE_ALGORITHMS.get((self.curve, self.hash), ())

    def get_native_settings(self) -> Mapping[str, object]:
        return {
            "family": "ecdsa",
            "hash": self.hash,
            "encoding": self.encoding,
            "prehashed": self.prehashed,
            "low_s": self.low_s,
        }

    def convert_public_key(self, group: object, encoded: bytes) -> bytes | None:
        return encoded if self._curve.has_name(group) else None

    @cached_property
    def diagnosers(self) -> Mapping[int, Diagnoser]:
        from .diagnosers import EcdsaDiagnosers

        def get_name_with(**options: Any) -> str:
            return replace(self, **options).name

        diagnosers = EcdsaDiagnosers(self._curve, self.encoding, get_name_with)
        return diagnosers.make_table(is_ethereum_like=self.prehashed or self.hash == "keccak256")

    def explain_verdict(self, verdict: Verdict) -> str | None:
        sizes = {"raw": 2 * self.scalar_size, "recoverable": 2 * self.scalar_size + 1}
        # Each INTEGER has a tag, a length and a sign bit. A long SEQUENCE has a longer length.
        integers_size = 2 * (self.traits.order_bits // 8 + 3)
        sizes["der"] = integers_size + (2 if integers_size < 0x80 else 3)
        return self._format_explanation(
            _EXPLANATIONS.get(verdict) or self._curve.explanations.get(verdict),
            ids="0 to 7 or 27 to 34" if self._curve.cofactor == 4 else "0 to 3 or 27 to 30",
            form=self._format_explanation(_ENCODING_DESCRIPTIONS[self.encoding], **sizes),
            hash=self.hash,
            digest=DIGEST_SIZES[str(self.hash)],
            **sizes,
        )
