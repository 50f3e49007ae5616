"""COSE keys (RFC 9052, section 7), in which WebAuthn stores a credential's public key."""

import io
from collections.abc import Mapping
from typing import Any

from ..extras import import_extra
from .key_objects import (
    PublicKey,
    encode_key_object,
    get_curve,
    load_point,
    load_rsa_numbers,
    validate_size,
)

# The limit on CBOR. An RSA key of 16384 bits has about 2 KiB. A longer map could be slow to decode,
# because the hashes of its integer labels can be made to collide.
MAX_CBOR_BYTES = 1 << 13
_MAX_CBOR_DEPTH = 8
_CBOR_MAP_TYPE = 5

# The labels of RFC 9052, of RFC 9053, section 7, and of RFC 8230, section 4.
_KEY_TYPE, _ALGORITHM, _KEY_OPERATIONS = 1, 3, 4
_CURVE, _X, _Y, _PRIVATE_SCALAR = -1, -2, -3, -4
_MODULUS, _EXPONENT, _PRIVATE_EXPONENT = -1, -2, -3
_OKP, _EC2, _RSA = 1, 2, 3
_VERIFY = 2
# By key type and curve, the name of the curve in `cryptography`.
_CURVES = {
    (_EC2, 1): "secp256r1",
    (_EC2, 2): "secp384r1",
    (_EC2, 3): "secp521r1",
    (_EC2, 8): "secp256k1",
    (_OKP, 6): "ed25519",
}
# The JOSE algorithm with the same curve and hash. RFC 9864 adds -9, -19, -51 and -52.
_ALGORITHMS = {
    **dict.fromkeys((-7, -9), "ES256"),
    **dict.fromkeys((-35, -51), "ES384"),
    **dict.fromkeys((-36, -52), "ES512"),
    **dict.fromkeys((-8, -19), "EdDSA"),
    -47: "ES256K",
    **{-37: "PS256", -38: "PS384", -39: "PS512", -257: "RS256", -258: "RS384", -259: "RS512"},
}


def is_cbor_map(data: bytes) -> bool:
    """Return True if `data` starts like a CBOR map. Neither DER nor UTF-8 text can."""
    return bool(data) and data[0] >> 5 == _CBOR_MAP_TYPE


def is_cose_key(members: Mapping[Any, Any]) -> bool:
    """Return True if `members` has an integer label, which a JWK never has."""
    return any(isinstance(label, int) for label in members)


def decode_cbor_map(data: bytes) -> Mapping[Any, Any]:
    """Return the members of the COSE key that fills `data`, or raise ValueError."""
    error = ValueError(
        "the key is not a valid public key in a container; it starts like a COSE key, but is not "
        f"one CBOR map of at most {MAX_CBOR_BYTES} bytes without duplicate labels"
    )
    if len(data) > MAX_CBOR_BYTES:
        raise error
    cbor2, stream = import_extra("cbor2", "reading a COSE key"), io.BytesIO(data)
    try:
        members: Mapping[Any, Any] = cbor2.load(
            stream, max_depth=_MAX_CBOR_DEPTH, allow_duplicate_keys=False, value_sharing=False
        )
    except cbor2.CBORDecodeError:
        raise error from None
    if stream.read(1) or not is_cose_key(members):
        raise error
    return members


def parse_cose_key(members: Mapping[Any, Any]) -> PublicKey:
    """Parse a decoded COSE key, which must be public and for verifying."""
    validate_size(sum(len(value) for value in members.values() if isinstance(value, bytes)))
    key_type = _get_integer(members, _KEY_TYPE)
    if (_PRIVATE_EXPONENT if key_type == _RSA else _PRIVATE_SCALAR) in members:
        raise ValueError("that COSE key has the private part d; pass its public key")
    operations = members.get(_KEY_OPERATIONS, [_VERIFY])
    if not isinstance(operations, list | tuple) or _VERIFY not in operations:
        raise ValueError("the COSE key's key_ops is not a list that includes verify (2)")
    algorithm = _ALGORITHMS.get(_get_integer(members, _ALGORITHM))
    if _ALGORITHM in members and algorithm is None:
        raise ValueError("the COSE key's alg is not a supported signature algorithm")
    curve_name = _CURVES.get((key_type, _get_integer(members, _CURVE)))
    if curve_name is None and key_type != _RSA:
        raise ValueError("the COSE key's kty and crv are not those of a supported signature key")
    try:
        key = _load_key_object(members, curve_name)
    except ValueError:
        raise ValueError(f"the COSE key is not a valid {curve_name or 'RSA'} key") from None
    return encode_key_object(key)._replace(algorithm=algorithm)


def _get_integer(members: Mapping[Any, Any], label: int) -> int:
    """Return an integer member, or 0, which every registry reserves, for any other."""
    value = members.get(label)
    return value if isinstance(value, int) and not isinstance(value, bool) else 0


def _get_bytes(members: Mapping[Any, Any], label: int, size: int | None = None) -> bytes:
    value = members.get(label)
    if not isinstance(value, bytes) or size not in (None, len(value)):
        raise ValueError
    return value


def _load_key_object(members: Mapping[Any, Any], curve_name: str | None) -> Any:
    if curve_name is None:
        return load_rsa_numbers(_get_bytes(members, _EXPONENT), _get_bytes(members, _MODULUS))
    if curve_name == "ed25519":
        return load_point(curve_name, _get_bytes(members, _X))
    size = -(-get_curve(curve_name).key_size // 8)
    x = _get_bytes(members, _X, size)
    if isinstance(y_parity := members.get(_Y), bool):
        return load_point(curve_name, bytes([2 + y_parity]) + x)
    return load_point(curve_name, b"\4" + x + _get_bytes(members, _Y, size))
