"""Public keys in their standard containers. The `cryptography` package parses the key itself."""

import re
import sys
from collections.abc import Mapping
from typing import Any

from ..buffers import as_bytes
from ..json_text import AmbiguousObject, parse_object
from .cose import decode_cbor_map, is_cbor_map, is_cose_key, parse_cose_key
from .did_key import parse_did_key
from .jwk import make_jwk, parse_jwk
from .key_objects import (
    MAX_KEY_BYTES,
    PublicKey,
    encode_key_object,
    import_cryptography,
    import_primitive,
    load_rsa_key,
    validate_size,
)

__all__ = [
    "MAX_KEY_BYTES",
    "PublicKey",
    "import_cryptography",
    "import_primitive",
    "load_rsa_key",
    "make_jwk",
    "open_container",
    "parse_public_key",
]

# A key type of OpenSSH, and the start of its base64, which encodes the length of that type's name.
_OPENSSH_KEY = re.compile(rb"(?<!\S)(?:ssh|ecdsa-sha2|sk)-[\w@.-]{1,60}[ \t]+AAAA")


def open_container(key: Any) -> Any:
    """Return a dict for a JWK, a JWKS or a COSE key, and otherwise a key object or a PublicKey."""
    if isinstance(key, AmbiguousObject):
        raise ValueError("the JWK has a duplicate member")  # RFC 7517, section 4.
    if isinstance(key, Mapping | PublicKey) or type(key).__module__.startswith("cryptography"):
        return key
    # An object of PyNaCl can only exist if the caller has imported that package.
    if (nacl_signing := sys.modules.get("nacl.signing")) is not None:
        key = key.verify_key if isinstance(key, nacl_signing.SigningKey) else key
        if isinstance(key, nacl_signing.VerifyKey):
            return PublicKey("ed25519", bytes(key))
    return _parse_container(key.encode() if isinstance(key, str) else as_bytes(key, "the key"))


def parse_public_key(key: Any) -> PublicKey:
    """Parse a key in any form that `Scheme.load_public_key` documents."""
    key = open_container(key)
    if isinstance(key, Mapping):
        return parse_cose_key(key) if is_cose_key(key) else parse_jwk(key)
    return key if isinstance(key, PublicKey) else encode_key_object(key)


def _parse_container(data: bytes) -> Any:
    validate_size(len(data))
    if is_cbor_map(data):
        return decode_cbor_map(data)
    text = data.removeprefix(b"\xef\xbb\xbf").strip()
    if text.startswith(b"{"):
        return parse_object(text.decode(), "the JWK")
    if text.startswith(b"did:"):
        return parse_did_key(text.decode("ascii", "replace"))
    if b"PRIVATE KEY-----" in data:
        raise ValueError("that is a private key; pass its public key")
    serialization, x509 = import_primitive("serialization"), import_cryptography("x509")
    if is_pem := b"-----BEGIN" in data:
        loaders = serialization.load_pem_public_key, x509.load_pem_x509_certificate
    else:
        loaders = serialization.load_der_public_key, x509.load_der_x509_certificate
    for load in loaders:
        try:
            loaded = load(text if is_pem else data)
            return loaded.public_key() if hasattr(loaded, "public_key") else loaded
        except import_cryptography("exceptions").UnsupportedAlgorithm as error:
            raise ValueError(f"the cryptography package cannot read this key ({error})") from None
        except ValueError, x509.InvalidVersion:
            pass
    if not is_pem and _OPENSSH_KEY.search(text):
        return _parse_openssh_line(text)
    raise ValueError(
        "the key is not a valid public key or certificate in PEM or DER, nor a JWK, a COSE key, "
        "an OpenSSH line or a did:key"
    )


def _parse_openssh_line(text: bytes) -> Any:
    lines = [line for line in map(bytes.strip, text.splitlines()) if line and line[:1] != b"#"]
    if len(lines) != 1:
        raise ValueError(f"the OpenSSH text has {len(lines)} lines that are not comments; pass one")
    # A prefix may restrict or revoke the key, as `@revoked` does, so it is never ignored.
    if not _OPENSSH_KEY.match(lines[0]):
        raise ValueError("the OpenSSH line has options or names before its key type; remove them")
    try:
        return import_primitive("serialization").load_ssh_public_key(lines[0])
    except import_cryptography("exceptions").UnsupportedAlgorithm, NotImplementedError:
        raise ValueError("the cryptography package cannot read this type of OpenSSH key") from None
    except ValueError:
        raise ValueError("the OpenSSH line is damaged or truncated") from None
