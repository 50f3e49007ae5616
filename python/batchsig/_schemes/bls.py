"""BLS signatures on BLS12-381, as in the CFRG's draft."""

import hashlib
import hmac
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import quote

import numpy as np

from .._core import Verdict
from .._core.pairing import SCALAR_SIZE
from .._engine.scheme import ScalarKeyScheme, SecretKey, format_scheme_name
from .._pairing.claim_scheme import ClaimScheme
from .._pairing.claims import Claim, Product, e
from .._pairing.contexts import get_serial_context, use_context
from .._pairing.elements import G1, G2, Points
from .._pairing.layouts import Layout
from .._pairing.rows import Rows
from .._pairing.secrets import Secret, secret_product
from .._pairing.workspace import Indices
from .._util.arguments import validate_choice
from .._util.buffers import BytesLike, as_bytes
from .._util.exports import export_from

VARIANTS = ("min-pk", "min-sig")
SUITES = {"basic": "NUL", "aug": "AUG", "pop": "POP"}
MIN_SEED_BYTES = 32
MAX_DST_BYTES = 1024  # A tag of this size fits in a scheme name even if every byte is escaped.

_EXPLANATIONS = {
    Verdict.KEY_LENGTH: (
        "the public key is not a compressed point of {key} bytes, as {variant} needs"
    ),
    Verdict.SIGNATURE_LENGTH: "the signature is not a compressed point of {signature} bytes",
    Verdict.MESSAGE_FORM: (
        "a tuple of messages must have one message for each public key, up to {max_members}"
    ),
    Verdict.REFUSED_AGGREGATE: (
        "against rogue keys, only the suite 'pop' takes several keys with one message, "
        "and 'basic' needs an aggregate's messages to differ"
    ),
}


@export_from("batchsig")
@dataclass(frozen=True, eq=False)
class BLS(ClaimScheme, ScalarKeyScheme):
    """BLS signatures on BLS12-381 with compressed points, as in version 05 of the CFRG's draft.

    A row with one key and one message runs the draft's Verify. A row with a tuple of keys and one
    message runs FastAggregateVerify, which only the suite `"pop"` allows. A row with tuples of keys
    and of messages runs AggregateVerify.

    Args:
        variant: `"min-pk"` has 48-byte keys in G1 and 96-byte signatures in G2. `"min-sig"` has the
            reverse.
        suite: The defence against rogue keys: `"basic"` (distinct messages), `"aug"` (each message
            is prefixed with its key) or `"pop"` (proofs of possession).
        dst: A domain separation tag of 1 to 1024 bytes, which replaces the suite's standard tag.

    Raises:
        TypeError: If an argument has the wrong type.
        ValueError: If `variant` or `suite` is unknown, or if `dst` is empty, too long, or reserved
            for proofs of possession.
    """

    variant: str = "min-pk"
    suite: str = "pop"
    dst: bytes | str | None = None
    scalar_size = SCALAR_SIZE
    takes_tuples = True
    most_members = 1 << 18  # This is twice the maximum of an Ethereum attestation.

    def __post_init__(self) -> None:
        vars(self).update(
            variant=validate_choice("variant", self.variant, VARIANTS),
            suite=validate_choice("suite", self.suite, SUITES),
        )
        vars(self).update(
            key_layout=Layout(self.key_group), _signature_layout=Layout(self._signature_group)
        )
        if self.dst is not None:
            tag = self.dst.encode() if isinstance(self.dst, str) else as_bytes(self.dst, "dst")
            if not tag:
                raise ValueError("dst must not be empty; None gives the suite's standard tag")
            if len(tag) > MAX_DST_BYTES:
                raise ValueError(f"dst has {len(tag)} bytes; the limit is {MAX_DST_BYTES}")
            if tag == self._get_standard_tag("POP", "pop") and self.suite != "basic":
                raise ValueError(f"dst {tag!r} is reserved for proofs of possession")
            vars(self)["dst"] = None if tag == self._get_standard_tag("SIG", self.suite) else tag

    @cached_property
    def name(self) -> str:
        tag = self.dst and quote(self.dst, safe=":")
        return format_scheme_name(f"bls-{self.variant}-{self.suite}", {"dst": tag})

    @property
    def key_group(self) -> type[Points]:
        """The group of the public keys."""
        return G1 if self.variant == "min-pk" else G2

    @property
    def _signature_group(self) -> type[Points]:
        return G2 if self.variant == "min-pk" else G1

    def _get_standard_tag(self, purpose: str, suite: str) -> bytes:
        """Return the draft's tag for `purpose`, which is "SIG" or "POP", under `suite`."""
        group = self._signature_group.__name__
        return f"BLS_{purpose}_BLS12381{group}_XMD:SHA-256_SSWU_RO_{SUITES[suite]}_".encode()

    @cached_property
    def checks_possession(self) -> bool:
        """True if this is the scheme that `possession` returns."""
        return self.dst == self._get_standard_tag("POP", "pop")

    def hash_messages(self, messages: Iterable[bytes]) -> Points:
        """Hash `messages` to the group of the signatures, under this scheme's tag."""
        tag = self.dst if isinstance(self.dst, bytes) else self._get_standard_tag("SIG", self.suite)
        return self._signature_group.hash(messages, tag)

    def claim(self, rows: Rows) -> Claim:
        (keys,) = rows.parse_keys()
        (signatures,) = rows.signatures.parse(vars(self)["_signature_layout"])
        messages = rows.messages.values
        message_indices = rows.keys.rows
        # A rogue key can produce a valid signature on its victim's key, so a proof of possession
        # must sign exactly the key that it is verified under.
        if self.checks_possession:
            pairs = zip(rows.keys.tuples, rows.messages.tuples, strict=True)
            rows.reject(
                [len(key) != 1 or key != message for key, message in pairs], Verdict.MESSAGE_FORM
            )
        if rows.keys.has_tuples or rows.messages.has_tuples:
            message_indices = self._assign_keys(rows)
            segments = message_indices
            if rows.messages.has_tuples:
                is_assigned = message_indices >= 0
                keys, segments = keys[is_assigned.nonzero()[0]], message_indices[is_assigned]
            keys = keys.multiply_segments(segments, len(messages)).as_bases()
            if np.count_nonzero(is_identity := keys.is_identity()):
                has_keys = np.bincount(segments, minlength=len(messages)) > 0
                rows.reject(rows.messages.rows[is_identity & has_keys], Verdict.KEY_IDENTITY)
        if self.suite == "aug":
            prefixes = dict(zip(message_indices.tolist(), rows.keys.values, strict=True))
            messages = [
                prefixes.get(index, b"") + message for index, message in enumerate(messages)
            ]
        hashed, generator = self.hash_messages(messages), self.key_group.generator()
        left_side = _pair_in_order(keys, hashed, rows.messages.rows)
        return left_side == _pair_in_order(generator, signatures)

    def _assign_keys(self, rows: Rows) -> Indices:
        """Return the index of each key's message, or -1, and reject rows of an invalid shape."""
        keys, messages = rows.keys, rows.messages
        rows.reject(keys.counts == 0, Verdict.KEY_COUNT)
        if self.suite != "pop":
            rows.reject(messages.is_single & (keys.counts > 1), Verdict.REFUSED_AGGREGATE)
        if not messages.has_tuples:
            return keys.rows
        has_count_mismatch = ~messages.is_single & (keys.counts != messages.counts)
        rows.reject(has_count_mismatch, Verdict.MESSAGE_FORM)
        if self.suite == "basic":
            distinct = set(zip(messages.rows.tolist(), messages.values, strict=True))
            counts = np.bincount(
                np.array([row for row, _ in distinct], np.intp), minlength=len(rows)
            )
            rows.reject(counts < messages.counts, Verdict.REFUSED_AGGREGATE)
        index_in_row = np.arange(len(keys.rows)) - keys.starts[keys.rows]
        message_indices = messages.starts[keys.rows] + index_in_row * ~messages.is_single[keys.rows]
        return np.where(has_count_mismatch[keys.rows], -1, message_indices)

    @staticmethod
    def aggregate(signatures: Iterable[BytesLike]) -> bytes:
        """Combine signatures into one aggregate signature.

        A valid aggregate does not prove that each of its signatures is valid.

        Args:
            signatures: The signatures, all of one variant. The size of the first selects the group.

        Returns:
            The encoded product of the signatures.

        Raises:
            TypeError: If a signature is not bytes-like.
            ValueError: If `signatures` is empty, or one is not an element of the group.
        """
        values = [as_bytes(value, f"signatures[{i}]") for i, value in enumerate(signatures)]
        if not values:
            raise ValueError("signatures must not be empty")
        points = (G1 if len(values[0]) == G1.size else G2).decode(values, "signatures")
        return points.multiply_segments(np.zeros(len(values), np.intp), 1).encode()[0]

    @property
    def possession(self) -> BLS:
        """The scheme that verifies proofs of possession, in rows of (key, key, proof).

        Raises:
            ValueError: If the suite is not `"pop"`.
        """
        if self.suite != "pop":
            raise ValueError(f"the suite {self.suite!r} has no proofs of possession; use 'pop'")
        return BLS(self.variant, "basic", self._get_standard_tag("POP", "pop"))

    def prove_possession(self, key: SecretKey) -> bytes:
        """Prove knowledge of a secret key, as the draft's PopProve does.

        Args:
            key: A secret key of a BLS scheme with the same variant.

        Returns:
            The proof, which `possession` verifies.

        Raises:
            TypeError: If `key` is not such a key.
            ValueError: If the suite is not `"pop"`.
        """
        signer = key.signer if isinstance(key, SecretKey) and isinstance(key.scheme, BLS) else None
        if not isinstance(signer, _Signer) or signer.scheme.variant != self.variant:
            raise TypeError(f"key must be a SecretKey for {self.variant}")
        return self.possession.make_key(signer.secret).sign(key.public_key)

    def derive_key(self, seed: BytesLike, info: BytesLike = b"") -> SecretKey:
        """Derive a secret key by the draft's KeyGen, with its salt hashed as in EIP-2333.

        Args:
            seed: At least 32 bytes of secret key material.
            info: The draft's `key_info`. Different values give independent keys from one seed.

        Returns:
            The key.

        Raises:
            TypeError: If `seed` or `info` is not bytes-like.
            ValueError: If `seed` is shorter than 32 bytes.
        """
        seed, info = as_bytes(seed, "seed"), as_bytes(info, "info") + b"\0\x30"
        if len(seed) < MIN_SEED_BYTES:
            raise ValueError(f"seed must have at least {MIN_SEED_BYTES} bytes, not {len(seed)}")
        key, salt = None, b"BLS-SIG-KEYGEN-SALT-"
        while key is None:
            salt = hashlib.sha256(salt).digest()
            extracted = hmac.digest(salt, seed + b"\0", "sha256")
            first = hmac.digest(extracted, info + b"\1", "sha256")
            second = hmac.digest(extracted, first + info + b"\2", "sha256")
            key = self._try_load_key(
                Secret.from_wide_bytes(first + second[:16]).export_bytes(), False
            )
        return key

    def _try_load_key(self, secret: bytes, is_random: bool) -> SecretKey | None:
        scalar = Secret.try_decode(secret, is_random)
        return None if scalar is None else self.make_key(scalar)

    def make_key(self, secret: Secret) -> SecretKey:
        """Return the key whose exponent is `secret`, without copying it out of C memory."""
        return SecretKey(self, _Signer(self, secret))

    def convert_public_key(self, group: object, encoded: bytes) -> bytes | None:
        return encoded if group == f"bls12-381-{self.key_group.__name__.lower()}" else None

    def explain_verdict(self, verdict: Verdict) -> str | None:
        if verdict == Verdict.MESSAGE_FORM and self.checks_possession:
            return "the message of a proof of possession must be its one public key"
        sizes = {"key": self.key_group.size, "signature": self._signature_group.size}
        explanation = _EXPLANATIONS.get(verdict, "").format(
            variant=self.variant, max_members=self.most_members, **sizes
        )
        return explanation or super().explain_verdict(verdict)


def _pair_in_order(a: Any, b: Any, rows: Indices | None = None) -> Product:
    """Return the pairing of `a` and `b`, with whichever is in G1 as the first argument."""
    return e(a, b, rows) if isinstance(a, G1) else e(b, a, rows)


class _Signer:
    """The Signer of a BLS key."""

    def __init__(self, scheme: BLS, secret: Secret) -> None:
        self.scheme, self.secret = scheme, secret
        with use_context(get_serial_context()):
            self.public_key = self._raise_to_secret(scheme.key_group.generator())

    def _raise_to_secret(self, point: Points) -> bytes:
        return secret_product((point, self.secret)).encode()[0]

    def export(self) -> bytes:
        return self.secret.export_bytes()

    def sign(self, message: bytes, extra: bytes) -> bytes:
        if self.scheme.checks_possession and message != self.public_key:
            return b""
        prefix = self.public_key if self.scheme.suite == "aug" else b""
        with use_context(get_serial_context()):
            return self._raise_to_secret(self.scheme.hash_messages([prefix + message]))
