"""JSON Web Keys (RFC 7517)."""

import base64
from collections.abc import Mapping
from typing import Any

from ..encodings import decode_cell
from .key_objects import (
    PublicKey,
    encode_key_object,
    get_curve,
    load_point,
    load_rsa_key,
    load_rsa_numbers,
    validate_size,
)

# For each `crv` of a JWK, the name of the curve in `cryptography`.
_JWK_CURVES = {
    "P-256": "secp256r1",
    "P-384": "secp384r1",
    "P-521": "secp521r1",
    "secp256k1": "secp256k1",
}


def _validate_jwk_purpose(jwk: Mapping[str, Any]) -> None:
    """Raise ValueError unless `jwk` is public and for verifying (RFC 7517, 4.2 to 4.4)."""
    if "d" in jwk:
        raise ValueError("that JWK has the private part 'd'; pass its public key")
    if jwk.get("use", "sig") != "sig":
        raise ValueError(f"the JWK's use is {str(jwk['use'])[:30]!r}; verifying needs 'sig'")
    operations = jwk.get("key_ops", ["verify"])
    if not isinstance(operations, list | tuple) or "verify" not in operations:
        raise ValueError("the JWK's key_ops is not a list that includes 'verify'")
    if not isinstance(jwk.get("alg", ""), str):
        raise ValueError("the JWK's alg is not a string")


def parse_jwk(jwk: Mapping[str, Any]) -> PublicKey:
    """Parse a JWK of RFC 7518, section 6, or of RFC 8037."""
    validate_size(sum(len(value) for value in jwk.values() if isinstance(value, str | bytes)))
    if "keys" in jwk:
        raise ValueError("that is a set of JWKs; pass one of its keys")
    _validate_jwk_purpose(jwk)
    return encode_key_object(_load_key_object(jwk))._replace(algorithm=jwk.get("alg"))


def _load_key_object(jwk: Mapping[str, Any]) -> Any:
    def decode_member(name: str) -> bytes:
        return decode_cell(jwk.get(name), "base64url")

    key_type, curve = jwk.get("kty"), jwk.get("crv")
    if key_type == "RSA":
        try:
            return load_rsa_numbers(decode_member("e"), decode_member("n"))
        except ValueError:
            raise ValueError("the JWK's n and e are not an RSA key in base64url") from None
    if (key_type, curve) not in [("OKP", "Ed25519"), *(("EC", name) for name in _JWK_CURVES)]:
        raise ValueError(
            f"a JWK with kty {str(key_type)[:30]!r} and crv {str(curve)[:30]!r} is not supported"
        )
    try:
        if key_type == "OKP":
            return load_point("ed25519", decode_member("x"))
        curve_name = _JWK_CURVES[str(curve)]
        size = -(-get_curve(curve_name).key_size // 8)
        # Issuers that encode a coordinate as an integer drop its leading zeros, or add a sign byte.
        x, y = (int.from_bytes(decode_member(name)).to_bytes(size) for name in "xy")
        return load_point(curve_name, b"\4" + x + y)
    except ValueError, OverflowError:
        raise ValueError(f"the JWK's coordinates are not a point of {curve} in base64url") from None


def make_jwk(key: PublicKey) -> dict[str, str]:
    """Return the JWK from which `parse_jwk` returns `key`. JOSE must define its group."""
    if key.group == "RSA":
        numbers = load_rsa_key(key.encoded).public_numbers()
        jwk, integers = {"kty": "RSA"}, {"n": numbers.n, "e": numbers.e}
        members = {name: n.to_bytes(-(-n.bit_length() // 8)) for name, n in integers.items()}
    elif key.group == "ed25519":
        jwk, members = {"kty": "OKP", "crv": "Ed25519"}, {"x": key.encoded}
    else:
        curve = next(crv for crv, name in _JWK_CURVES.items() if name == key.group)
        jwk, size = {"kty": "EC", "crv": curve}, len(key.encoded) // 2
        members = {"x": key.encoded[1:-size], "y": key.encoded[-size:]}
    for name, value in members.items():
        jwk[name] = base64.urlsafe_b64encode(value).decode().rstrip("=")
    return jwk if key.algorithm is None else jwk | {"alg": key.algorithm}
