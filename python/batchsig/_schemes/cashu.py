"""Cashu's legacy keysets: BDHKE tokens (NUT-00), and the DLEQ proofs on them (NUT-12)."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .._columns.column import Column
from .._columns.slices import RowInput
from .._core import NativeKeySet, NativeMintJob, NativeScheme, Verdict, get_backend
from .._engine.job import Job
from .._engine.methods import Capability, Method
from .._engine.scheme import Scheme, SecretKey, format_scheme_name
from .._linear.mint import MintCosts, MintJob
from .._linear.scheme import LinearScheme, get_native_key
from .._linear.traits import SchemeTraits
from .._util.arguments import validate_bool
from .._util.buffers import BytesLike, as_bytes
from .._util.exports import export_from
from .curves import CURVES
from .explanations import SEC1_EXPLANATIONS

_CURVE = "secp256k1"
_POINT_REQUIREMENT = "must be a SEC 1 point on secp256k1, of 33 or 65 bytes"
_TOKEN_EXPLANATIONS = {
    **SEC1_EXPLANATIONS,
    Verdict.SIGNATURE_LENGTH: f"C {_POINT_REQUIREMENT}",
    Verdict.REFUSED_UNKNOWN_KEY: "the public key is not one of this mint's",
    Verdict.MISMATCH: "C is not this key's signature on the secret",
}
_PROOF_EXPLANATIONS = {
    **SEC1_EXPLANATIONS,
    Verdict.SIGNATURE_LENGTH: (
        "the signature is not a SEC 1 point and then 32 bytes each of {scalars}"
    ),
    Verdict.SIGNATURE_RANGE: "one of {scalars} is 0, or not below the group order",
    Verdict.MESSAGE_FORM: f"the blinded message {_POINT_REQUIREMENT}",
}


class _CashuScheme(LinearScheme):
    """A scheme whose public keys are a mint's SEC 1 points on secp256k1."""

    @property
    def key_rules(self) -> object:
        return "sec1", _CURVE

    @property
    def native_group(self) -> str:
        return _CURVE

    def convert_public_key(self, group: object, encoded: bytes) -> bytes | None:
        return encoded if CURVES[_CURVE].has_name(group) else None


def _run_stage(stage: str, key: SecretKey | None, message: bytes, extra: bytes = b"") -> bytes:
    """Run one stage of the protocol, as enum batchsig_stage describes it."""
    native = NativeScheme(_CURVE, get_backend(), {"family": "bdhke", "stage": stage})
    return native.sign(get_native_key(key) if key else None, message, extra)


@export_from("batchsig")
class BDHKE(_CashuScheme):
    """A Cashu mint with a legacy keyset, which verifies its own tokens with its secret keys.

    A row is (one of `public_keys`, the token's secret, C). A row with any other key is refused. A
    mint that has keys cannot be pickled.

    Args:
        secret_keys: The mint's keys. Each is 32 big-endian bytes, or a `SecretKey` on secp256k1.

    Raises:
        TypeError: If `secret_keys` is not a sequence.
        ValueError: If a key is out of range, or is on another curve.
    """

    name = "bdhke"
    traits = SchemeTraits(256, has_endomorphism=True, has_r_point=True)
    capabilities = Capability.NONE

    def __init__(self, secret_keys: Iterable[BytesLike | SecretKey]) -> None:
        if isinstance(secret_keys, str | bytes | Mapping) or not isinstance(secret_keys, Iterable):
            raise TypeError("secret_keys must be a sequence of keys; put a single key in a list")
        keys = list(map(_load_mint_key, secret_keys))
        self._public_keys = tuple(key.public_key for key in keys)
        #: By public key, in the sorted order that the core's binary search needs.
        self.keys_by_public_key = {
            key.public_key: key for key in sorted(keys, key=lambda key: key.public_key)
        }

    @property
    def public_keys(self) -> tuple[bytes, ...]:
        """The compressed public keys, in the order of `secret_keys`."""
        return self._public_keys

    @staticmethod
    def hash_to_curve(secret: BytesLike) -> bytes:
        """Map a token's secret to the curve, as in NUT-00.

        Args:
            secret: The token's secret. Cashu's secrets are text, so pass `secret.encode()`.

        Returns:
            The compressed point Y.
        """
        return _run_stage("hash", None, as_bytes(secret, "secret"))

    @staticmethod
    def blind(secret: BytesLike, factor: BytesLike | None = None) -> tuple[bytes, bytes]:
        """Blind a token's secret, as a wallet does.

        Args:
            secret: The token's secret.
            factor: The blinding factor, as 32 big-endian bytes. The default is a new random one.

        Returns:
            The blinded message B_, and the blinding factor.

        Raises:
            ValueError: If `factor` is out of range.
        """
        key = _KEY_SCHEME.generate_key() if factor is None else _KEY_SCHEME.load_key(factor)
        return _run_stage("blind", key, as_bytes(secret, "secret")), key.export_secret()

    def sign_blinded(
        self, public_key: BytesLike, blinded: BytesLike, *, proof: bool = False
    ) -> bytes:
        """Sign a blinded message, as a mint does.

        Args:
            public_key: The one of `public_keys` to sign with.
            blinded: The blinded message B_.
            proof: If True, append the e and s of a DLEQ proof.

        Returns:
            The blind signature C_, followed by the proof if one was requested.

        Raises:
            ValueError: If the key is not in `public_keys`, or `blinded` is not a point.
        """
        key = self.keys_by_public_key.get(as_bytes(public_key, "public_key"))
        if key is None:
            raise ValueError("public_key must be one of this mint's public_keys")
        blinded = as_bytes(blinded, "blinded")
        signature = key.sign(blinded) if proof else _run_stage("blinded", key, blinded)
        if not signature:
            raise ValueError(_PROOF_EXPLANATIONS[Verdict.MESSAGE_FORM])
        return signature

    @staticmethod
    def unblind(public_key: BytesLike, signature: BytesLike, factor: BytesLike) -> bytes:
        """Remove the blinding from a mint's signature, as a wallet does.

        Args:
            public_key: The mint's key that signed.
            signature: The blind signature C_.
            factor: The blinding factor from `blind`.

        Returns:
            The token's C.

        Raises:
            ValueError: If the key or the signature is not a point, or C would be at infinity.
        """
        points = as_bytes(signature, "signature"), as_bytes(public_key, "public_key")
        token = _run_stage("unblind", _KEY_SCHEME.load_key(factor), *points)
        if not token:
            raise ValueError(
                f"public_key and signature each {_POINT_REQUIREMENT}, and must not cancel"
            )
        return token

    def get_native_settings(self) -> Mapping[str, object]:
        return {"family": "bdhke"}

    def _build_native(self, backend: str, **options: Any) -> NativeScheme:
        keys = list(map(get_native_key, self.keys_by_public_key.values()))
        return super()._build_native(backend, mint_keys=keys, **options)

    def open_job(self, rows: RowInput, method: Method) -> Job:
        native = self.get_native()
        is_serial = rows.row_count == 1 or (rows.row_count == 2 and native.lanes == 4)
        job = NativeMintJob(native, rows.bind(), rows.row_count, is_serial)
        costs = MintCosts(self.traits, 1 if is_serial else native.lanes)
        return MintJob(job, native.serial_backend if is_serial else native.backend, self, costs)

    def decode_keys(self, keys: Column, key_count: int, max_table_bytes: int) -> NativeKeySet:
        """A mint never multiplies its public keys, so they need no tables."""
        return super().decode_keys(keys, key_count, 0)

    def explain_verdict(self, verdict: Verdict) -> str | None:
        return self._format_explanation(_TOKEN_EXPLANATIONS.get(verdict))

    def strip_secrets(self) -> Scheme:
        return BDHKE([])

    def _get_constructor_arguments(self) -> dict[str, Any]:
        if self._public_keys:
            raise TypeError("a mint's secret keys are not pickled; store and pass them yourself")
        return {"secret_keys": []}

    @cached_property
    def _identity(self) -> object:
        return frozenset(self._public_keys)

    def __repr__(self) -> str:
        return f"<BDHKE mint with {len(self.keys_by_public_key)} keys>"


def _load_mint_key(key: BytesLike | SecretKey) -> SecretKey:
    if not isinstance(key, SecretKey):
        return _KEY_SCHEME.load_key(key)
    if not isinstance(key.scheme, LinearScheme) or key.scheme.native_group != _CURVE:
        raise ValueError(f"a mint's keys must be on secp256k1, not for {key.scheme.name}")
    return _KEY_SCHEME.copy_key(key)


@export_from("batchsig")
@dataclass(frozen=True, eq=False)
class DLEQ(_CashuScheme):
    """The proofs of NUT-12, which show without any secret that a mint signed with its key.

    A row is (the mint's key, the token's secret, C‖e‖s‖r).

    Args:
        blinded: If True, a row is (the mint's key, B_, C_‖e‖s), as a wallet gets it from the mint.

    Raises:
        TypeError: If `blinded` is not a bool.
    """

    blinded: bool = False
    traits = SchemeTraits(256, has_endomorphism=True, allows_combined_checks=False)
    capabilities = Capability.PUBLIC_VERIFICATION

    def __post_init__(self) -> None:
        validate_bool("blinded", self.blinded)

    @cached_property
    def name(self) -> str:
        return format_scheme_name("dleq", {"blinded": self.blinded})

    def get_native_settings(self) -> Mapping[str, object]:
        return {"family": "dleq", "stage": "blinded" if self.blinded else "token"}

    def explain_verdict(self, verdict: Verdict) -> str | None:
        scalars = "e and s" if self.blinded else "e, s and r"
        return self._format_explanation(_PROOF_EXPLANATIONS.get(verdict), scalars=scalars)


# The scheme of a mint's keys and of blinding factors. Its public keys are compressed, and its
# signatures carry a proof.
_KEY_SCHEME = DLEQ(blinded=True)
