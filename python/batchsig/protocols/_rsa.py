"""RSA as a scheme that only verifies, so that RSA tokens are ordinary rows of a result."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NoReturn

from .._columns.column import Column
from .._columns.slices import RowInput
from .._core import Verdict
from .._engine.context import VerifyContext
from .._engine.job import INDIVIDUAL_PLAN, Plan
from .._engine.methods import Capability, Method
from .._engine.scheme import Scheme
from .._util.arguments import validate_choice
from .._util.buffers import BytesLike
from .._util.exports import export_from
from .._util.public_keys import import_cryptography, import_primitive, load_rsa_key

RSA_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512")
# The minimum is that of RFC 7518, section 3.3. The maxima are OpenSSL's for large keys.
MIN_RSA_BITS, MAX_RSA_BITS, MAX_EXPONENT_BITS = 2048, 16384, 64
_KEYS_PER_CACHE = 256


def load_checked_key(encoded: bytes) -> Any:
    """Return the key object for PKCS #1 DER, or raise ValueError if it is outside the limits."""
    key = load_rsa_key(encoded)
    if not MIN_RSA_BITS <= key.key_size <= MAX_RSA_BITS:
        raise ValueError(
            f"the RSA key has {key.key_size} bits, and not {MIN_RSA_BITS} to {MAX_RSA_BITS}"
        )
    if not 2 <= key.public_numbers().e.bit_length() <= MAX_EXPONENT_BITS:
        raise ValueError(f"the RSA key's exponent does not have 2 to {MAX_EXPONENT_BITS} bits")
    return key


@export_from("batchsig.protocols.jws")
@dataclass(frozen=True, eq=False)
class RSA(Scheme):
    """The scheme of RSA tokens in a `Result`. It verifies through `cryptography`, and cannot sign.

    A public key is the RSAPublicKey structure of PKCS #1, in DER.

    Args:
        algorithm: `"RS256"`, `"RS384"`, `"RS512"`, `"PS256"`, `"PS384"` or `"PS512"`.

    Raises:
        ValueError: If the algorithm is another one.
    """

    algorithm: str

    def __post_init__(self) -> None:
        choices = map(str.lower, RSA_ALGORITHMS)
        vars(self)["algorithm"] = validate_choice("algorithm", self.algorithm, choices).upper()

    @property
    def name(self) -> str:
        return f"rsa-{self.algorithm.lower()}"

    @property
    def capabilities(self) -> Capability:
        return Capability.NONE

    @property
    def jose_algorithms(self) -> tuple[str, ...]:
        return (self.algorithm,)

    @property
    def key_rules(self) -> object:
        return "rsa"

    def convert_public_key(self, group: object, encoded: bytes) -> bytes | None:
        return encoded if group == "RSA" else None

    @cached_property
    def _padding_and_hash(self) -> tuple[Any, Any]:
        padding = import_primitive("asymmetric.padding")
        hash_object = getattr(import_primitive("hashes"), f"SHA{self.algorithm[2:]}")()
        if self.algorithm.startswith("RS"):
            return padding.PKCS1v15(), hash_object
        # The salt is as long as the digest (RFC 7518, section 3.5).
        return padding.PSS(padding.MGF1(hash_object), hash_object.digest_size), hash_object

    def make_row_verifier(self) -> Callable[[Any, Any, Any], Verdict]:
        """Return a function of a key, a message and a signature, which caches the parsed keys."""
        load_key = lru_cache(_KEYS_PER_CACHE)(load_checked_key)
        exceptions = import_cryptography("exceptions")

        def get_verdict(key: Any, message: Any, signature: Any) -> Verdict:
            try:
                key_object = load_key(key)
            except AttributeError, TypeError, ValueError, exceptions.UnsupportedAlgorithm:
                return Verdict.KEY_RANGE
            if signature is None or len(signature) != -(-key_object.key_size // 8):
                return Verdict.SIGNATURE_LENGTH
            if message is None:
                return Verdict.MESSAGE_MISSING
            try:
                key_object.verify(signature, message, *self._padding_and_hash)
            except exceptions.InvalidSignature:
                return Verdict.MISMATCH
            return Verdict.VALID

        return get_verdict

    def verify_row(self, key: Any, message: Any, signature: bytes) -> bool:
        return self.make_row_verifier()(key, message, signature) is Verdict.VALID

    def open_job(self, rows: RowInput, method: Method) -> _RSAJob:
        return _RSAJob(self, rows)

    def estimate_row_seconds(self, method: Method) -> float:
        return 1e-4

    def explain_verdict(self, verdict: Verdict) -> str | None:
        return {
            Verdict.KEY_RANGE: (
                f"the public key is not an RSA key of {MIN_RSA_BITS} to {MAX_RSA_BITS} bits in DER"
            ),
            Verdict.SIGNATURE_LENGTH: "the signature is not as long as the key's modulus",
        }.get(verdict)

    def _reject_operation(self) -> NoReturn:
        raise TypeError(f"{self.name} only verifies; it has no secret keys, key sets or group")

    @property
    def group_order(self) -> int:
        self._reject_operation()

    def load_key(self, secret: BytesLike) -> NoReturn:
        self._reject_operation()

    def sample_key(self, random_bytes: Callable[[int], bytes]) -> NoReturn:
        self._reject_operation()

    def decode_keys(self, keys: Column, key_count: int, max_table_bytes: int) -> NoReturn:
        self._reject_operation()


class _RSAJob:
    """A `Job` that has only the individual verifier."""

    backend = "cryptography"

    def __init__(self, scheme: RSA, rows: RowInput) -> None:
        self._scheme, self._columns = scheme, rows.get_columns()
        self.pending_count = rows.row_count
        self.verdicts = bytearray([Verdict.MISMATCH]) * rows.row_count

    def choose_plan(self) -> Plan:
        return INDIVIDUAL_PLAN

    def run_plan(self, plan: Plan, context: VerifyContext) -> bool:
        """Leave every row pending, since RSA has no combined check."""
        return False

    def verify_pending(self, method: Method) -> None:
        values = [map(column.get_value, range(len(self.verdicts))) for column in self._columns]
        self.verdicts[:] = map(self._scheme.make_row_verifier(), *values, strict=True)
        self.pending_count = 0

    def get_statistics(self) -> tuple[int, int, str]:
        return 0, 0, ""

    def close(self) -> None:
        self._columns = []
