"""The conversion between a PublicKey and the key objects of the `cryptography` package."""

from typing import Any, NamedTuple

from ..extras import import_extra

# The limit on a key's container. A chain of certificates has a few thousand bytes.
MAX_KEY_BYTES = 1 << 20


class PublicKey(NamedTuple):
    """A parsed public key.

    Attributes:
        group: The name of its curve, "RSA", DSA's (p, q, g), or the name of an unsupported class.
        encoded: Its standard bytes: an uncompressed SEC 1 point, an Ed25519 key, RSA's PKCS #1
            structure in DER, DSA's y, or a compressed point of BLS12-381.
        algorithm: The only JOSE algorithm that it may be used with, if its container names one.
    """

    group: object
    encoded: bytes
    algorithm: str | None = None

    @property
    def kind(self) -> str:
        """The name of the key's group, for error messages."""
        return self.group if isinstance(self.group, str) else "DSA"


def import_cryptography(module: str) -> Any:
    """Import a module of `cryptography`, or raise an error that names the extra."""
    return import_extra(f"cryptography.{module}", "reading a key")


def import_primitive(module: str) -> Any:
    """Import a module of `cryptography.hazmat.primitives`."""
    return import_cryptography(f"hazmat.primitives.{module}")


def encode_key_object(key: Any) -> PublicKey:
    """Return the public key of a key object or a certificate."""
    key = key.public_key() if hasattr(key, "public_key") else key
    serialization = import_primitive("serialization")
    if isinstance(key, import_primitive("asymmetric.ed25519").Ed25519PublicKey):
        return PublicKey("ed25519", key.public_bytes_raw())
    if isinstance(key, import_primitive("asymmetric.ec").EllipticCurvePublicKey):
        point_format = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        return PublicKey(key.curve.name, key.public_bytes(*point_format))
    if isinstance(key, import_primitive("asymmetric.rsa").RSAPublicKey):
        key_format = serialization.Encoding.DER, serialization.PublicFormat.PKCS1
        return PublicKey("RSA", key.public_bytes(*key_format))
    # DSA keys are recognized by their attributes, because importing their class warns.
    numbers = key.public_numbers() if hasattr(key, "parameters") else None
    group = getattr(numbers, "parameter_numbers", None)
    if numbers is None or group is None:
        return PublicKey(type(key).__name__, b"")
    if not 1 < numbers.y < group.p - 1:
        raise ValueError("the DSA key's y is not above 1 and below p - 1")
    return PublicKey((group.p, group.q, group.g), numbers.y.to_bytes(-(-group.p.bit_length() // 8)))


def validate_size(size: int) -> None:
    """Raise ValueError if a container of `size` bytes is over the limit."""
    if size > MAX_KEY_BYTES:
        raise ValueError(f"the key is over the limit of {MAX_KEY_BYTES} bytes")


def get_curve(name: str) -> Any:
    """Return the object for the Weierstrass curve that `cryptography` calls `name`."""
    return getattr(import_primitive("asymmetric.ec"), name.upper())()


def load_point(curve_name: str, encoded: bytes) -> Any:
    """Return the key object for an Ed25519 key or a SEC 1 point, or raise ValueError."""
    if curve_name == "ed25519":
        return import_primitive("asymmetric.ed25519").Ed25519PublicKey.from_public_bytes(encoded)
    key_class = import_primitive("asymmetric.ec").EllipticCurvePublicKey
    return key_class.from_encoded_point(get_curve(curve_name), encoded)


def load_rsa_numbers(exponent: bytes, modulus: bytes) -> Any:
    """Return the key object for two big-endian numbers, or raise ValueError."""
    numbers = import_primitive("asymmetric.rsa").RSAPublicNumbers
    return numbers(int.from_bytes(exponent), int.from_bytes(modulus)).public_key()


def load_rsa_key(encoded: bytes) -> Any:
    """Return the object of `cryptography` for the `encoded` of an RSA PublicKey."""
    return import_primitive("serialization").load_der_public_key(encoded)
