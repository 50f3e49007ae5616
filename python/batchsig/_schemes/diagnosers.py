"""The usual mistakes in the rows of Ed25519, Schnorr and ECDSA. See `_engine/diagnoses.py`."""

from collections.abc import Callable
from functools import cache

from .._core import Verdict
from .._engine.diagnoses import PREFIX_SIZE, Diagnoser, Diagnosis
from .._engine.value_forms import (
    DER_INTEGER,
    DER_SEQUENCE,
    diagnose_key,
    diagnose_signature,
    diagnose_text,
    make_diagnosers,
    measure_der_signature,
)
from .curves import CURVES, Curve
from .hashes import DIGEST_SIZES

_COORDINATE_SIZES = {curve.coordinate_size for curve in CURVES.values()}
# ALL, NONE and SINGLE, each without and with ANYONECANPAY.
_SIGHASH_TYPES = {0x01, 0x02, 0x03, 0x81, 0x82, 0x83}
# BIP-137: a header is 27 plus the recovery id, plus 4, 8 or 12 for the kind of address.
_BITCOIN_HEADERS = range(27, 43)
_RECOVERY_IDS = {*range(4), *range(27, 31)}
_MIN_EIP155_V, _MAINNET_EIP155_VS = 35, (37, 38)
_ADDRESS_SIZE = 20

_OTHER_CURVE = Diagnosis("it looks like a SEC 1 point on another curve", "use that curve's scheme")
_NO_PREFIX = Diagnosis("it looks like X||Y without a prefix", "put the byte 04 before it")
_X_ONLY = Diagnosis(
    "it looks like an x-only key of BIP-340", "use the scheme bip340 or the whole point"
)
_ADDRESS = Diagnosis(
    "it looks like an Ethereum address",
    "compare it with the address of the key from scheme.recover()",
    "use the whole key, or --protocol ethereum for transactions",
)
_NOT_X_ONLY = Diagnosis(
    "it looks like a SEC 1 point", "keep only its x, which follows the first byte"
)
_NACL_SECRET_KEY = Diagnosis(
    "NaCl's secret keys have that size", "check that it is not one, and use only its public key"
)
_ATTACHED_MESSAGE = Diagnosis(
    "it looks like NaCl's signature||message",
    "pass its first 64 bytes as the signature, and the rest as the message",
)
_SIGHASH = Diagnosis("it seems to end with Bitcoin's sighash type", "remove its last byte")
_LAX_DER = Diagnosis(
    "it looks like DER with padding, a negative integer, a wrong length or trailing bytes",
    "extract r and s with a lenient parser, and encode them again",
)
_HEADER_FIRST = Diagnosis(
    "it looks like header||r||s, as in Bitcoin's signed messages",
    "move the first byte to the end, as v = (header - 27) % 4",
)
_CHAIN_ID = Diagnosis("v seems to include a chain id (EIP-155)", "replace it by (v - 35) % 2")


def _measure_coordinate(prefix: bytes, size: int) -> int | None:
    """Return the size of a coordinate, if the value has the shape of a SEC 1 point."""
    coordinate_size = {b"\2": size - 1, b"\3": size - 1, b"\4": (size - 1) / 2}.get(prefix[:1])
    return int(coordinate_size) if coordinate_size in _COORDINATE_SIZES else None


def _diagnose_ed25519_key(prefix: bytes, size: int, message: object) -> Diagnosis | None:
    if diagnosis := diagnose_key(prefix, size, message):
        return diagnosis
    if size == 64:
        return _NACL_SECRET_KEY
    return _OTHER_CURVE if _measure_coordinate(prefix, size) else None


def _diagnose_ed25519_signature(
    prefix: bytes, size: int, message: bytes | memoryview
) -> Diagnosis | None:
    if size == 64 + len(message) and prefix[64:] == message[: PREFIX_SIZE - 64]:
        return _ATTACHED_MESSAGE
    diagnosis = diagnose_signature(prefix, size, message)
    return diagnosis or (_ATTACHED_MESSAGE if size > 64 and not message else None)


def make_ed25519_diagnosers() -> dict[int, Diagnoser]:
    """Return the diagnosers of an Ed25519 scheme."""
    return make_diagnosers(_diagnose_ed25519_key, _diagnose_ed25519_signature)


def make_schnorr_diagnosers(scalar_size: int) -> dict[int, Diagnoser]:
    """Return the diagnosers of a Schnorr scheme."""

    def diagnose_x_only_key(prefix: bytes, size: int, message: object) -> Diagnosis | None:
        if _measure_coordinate(prefix, size) == scalar_size:
            return _NOT_X_ONLY
        return diagnose_key(prefix, size, message)

    def diagnose_taproot_signature(prefix: bytes, size: int, message: object) -> Diagnosis | None:
        if size == 2 * scalar_size + 1 and prefix[-1] in _SIGHASH_TYPES:
            return _SIGHASH
        return diagnose_signature(prefix, size, message)

    return make_diagnosers(diagnose_x_only_key, diagnose_taproot_signature)


class EcdsaDiagnosers:
    """Diagnoses the rows of one ECDSA scheme.

    Args:
        curve: The scheme's curve.
        encoding: The scheme's encoding.
        get_name_with: Returns the name of the scheme that differs in the given options.
    """

    def __init__(self, curve: Curve, encoding: str, get_name_with: Callable[..., str]) -> None:
        self._curve, self._encoding = curve, encoding
        self._scalar_size = -(-curve.order_bits // 8)
        self._is_secp256k1 = curve.name == "secp256k1"

        @cache
        def suggest_option(form: str, **option: object) -> Diagnosis:
            ((name, value),) = option.items()
            return Diagnosis(
                form, f"use {name}={value!r}", f"use --scheme {get_name_with(**option)}"
            )

        self._suggest_option = suggest_option
        self._two_scalars = self._diagnose_two_scalars()

    def make_table(self, *, is_ethereum_like: bool) -> dict[int, Diagnoser]:
        """Return the diagnoser of each verdict."""
        table = make_diagnosers(self._diagnose_key, self._diagnose_signature)
        table[Verdict.SIGNATURE_RECOVERY_ID] = self._diagnose_recovery_id
        table[Verdict.MESSAGE_FORM] = self._diagnose_digest
        if is_ethereum_like and self._is_secp256k1 and self._encoding == "raw":
            for verdict in (Verdict.MISMATCH, Verdict.REFUSED_HIGH_S):
                table[verdict] = self._diagnose_top_bit
        return table

    def _diagnose_key(self, prefix: bytes, size: int, message: object) -> Diagnosis | None:
        if diagnosis := diagnose_key(prefix, size, message):
            return diagnosis
        if size == 2 * self._curve.coordinate_size:
            return _NO_PREFIX
        if self._is_secp256k1 and size in (_ADDRESS_SIZE, self._curve.coordinate_size):
            return _ADDRESS if size == _ADDRESS_SIZE else _X_ONLY
        return _OTHER_CURVE if _measure_coordinate(prefix, size) else None

    def _diagnose_signature(self, prefix: bytes, size: int, message: object) -> Diagnosis | None:
        if diagnosis := diagnose_text(prefix):
            return diagnosis
        der_size, raw_size = measure_der_signature(prefix), 2 * self._scalar_size
        if der_size == size - 1 and prefix[-1] in _SIGHASH_TYPES:
            return _SIGHASH
        if der_size == size and self._encoding != "der":
            return self._suggest_option("it looks like DER", encoding="der")
        if size == raw_size and der_size != size:
            return self._two_scalars
        if size == raw_size + 1 and der_size != size:
            if prefix[0] in _BITCOIN_HEADERS and prefix[-1] not in _RECOVERY_IDS:
                return self._diagnose_recovery_id(prefix, size, message)
            return self._suggest_option("it looks like r||s||v", encoding="recoverable")
        if size == 1 + 2 * self._curve.coordinate_size + self._scalar_size and prefix[0] == 4:
            return self._suggest_option("it looks like a point R and s", encoding="star")
        is_ber = prefix[:1] == bytes([DER_SEQUENCE]) and DER_INTEGER in prefix[2:5]
        return _LAX_DER if is_ber else None

    def _diagnose_two_scalars(self) -> Diagnosis:
        """Name both forms on secp256k1, because half of all compact signatures pass as raw."""
        raw = self._suggest_option("it looks like r||s", encoding="raw")
        if not self._is_secp256k1:
            return raw
        compact = self._suggest_option("", encoding="eip2098")
        return Diagnosis(
            "it looks like EIP-2098's compact form or plain r||s",
            f"{compact.fix} for the first, or {raw.fix}",
            f"{compact.command_fix} for the first, or {raw.command_fix}",
        )

    def _diagnose_recovery_id(self, prefix: bytes, size: int, message: object) -> Diagnosis | None:
        if size != 2 * self._scalar_size + 1:  # The caller has changed the column meanwhile.
            return None
        if prefix[0] in _BITCOIN_HEADERS and prefix[-1] not in _MAINNET_EIP155_VS:
            return _HEADER_FIRST
        return _CHAIN_ID if prefix[-1] >= _MIN_EIP155_V else None

    def _diagnose_top_bit(self, prefix: bytes, size: int, message: object) -> Diagnosis | None:
        if size != 2 * self._scalar_size or not prefix[self._scalar_size] & 0x80:
            return None
        form = "the top bit of s is set, as it may be in EIP-2098's compact form"
        return self._suggest_option(form, encoding="eip2098")

    def _diagnose_digest(self, prefix: bytes, size: int, message: object) -> Diagnosis | None:
        if diagnosis := diagnose_text(prefix):
            return diagnosis
        for name, digest_size in DIGEST_SIZES.items():
            if size == digest_size:
                return self._suggest_option(f"it may be a {name} digest", hash=name)
        return self._suggest_option("it may be the whole message", prehashed=False)
