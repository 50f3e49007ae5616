"""Recognizes the forms in which users hold keys and signatures, and that no scheme's rows take."""

import re

from .._core import Verdict
from .diagnoses import SIGNATURE_FORM_VERDICTS, Diagnoser, Diagnosis

DER_SEQUENCE, DER_INTEGER = 0x30, 0x02

# Random bytes of at least this length are practically never text.
_TEXT = re.compile(
    rb"\s*(?:(?P<hex>(?:0[xX]|\\x)?[0-9a-fA-F]{32,})|(?P<base64>[\w+/-]{32}[\w+/\r\n-]*=*))\s*"
)
_TEXT_DIAGNOSES = {
    name: Diagnosis(
        f"it looks like {name} text",
        f"decode it first, as with {decoder}",
        "decode it first, because a binary column is not decoded, and a text cell only once",
    )
    for name, decoder in (("hex", "bytes.fromhex()"), ("base64", "base64.b64decode()"))
}
_KEY_CONTAINER = re.compile(
    rb"""(?:\xef\xbb\xbf)?\s*(?:
        (?P<private>-----BEGIN[ ][A-Z ]*PRIVATE[ ]KEY
            # PKCS #8 and SEC 1's ECPrivateKey start with a version number.
            | \x30(?:\x81.|\x82..|.)\x02\x01[\x00\x01][\x04\x30])
        | (?P<pem>-----BEGIN[ ])
        | (?P<der>\x30(?:\x81.|\x82..|.)\x30(?:.\x06|\x82|\x81))
        | (?P<jwk>\{\s*"\w+"\s*:)
        | (?P<openssh>(?:ssh-|ecdsa-sha2-|sk-)[\w@.-]+[ ]AAAA)
        | (?P<did>did:key:)
        | (?P<cose>[\xa3-\xa7]\x01[\x01-\x03][\x02\x03\x20])
    )""",
    re.VERBOSE | re.DOTALL,
)
_CONTAINER_DIAGNOSES = {
    group: Diagnosis(
        f"it looks like {name}",
        "convert it with scheme.load_public_key()",
        "pass it as a file with --public-key, or store only the key's own bytes",
    )
    for group, name in {
        "pem": "PEM",
        "der": "a key or certificate in DER",
        "jwk": "a JWK",
        "openssh": "an OpenSSH line",
        "did": "a did:key",
        "cose": "a COSE key",
    }.items()
} | {"private": Diagnosis("it looks like a private key", "remove it, and use its public key")}
_ECDSA_SIGNATURE = Diagnosis("it looks like an ECDSA signature in DER", "use an ECDSA scheme")


def diagnose_text(prefix: bytes) -> Diagnosis | None:
    """Diagnose a value that is still in its text encoding."""
    match = _TEXT.fullmatch(prefix)
    return match and _TEXT_DIAGNOSES[str(match.lastgroup)]


def diagnose_key_container(prefix: bytes) -> Diagnosis | None:
    """Diagnose a private key, or a public key in a container that `load_public_key` opens."""
    match = _KEY_CONTAINER.match(prefix)
    return match and _CONTAINER_DIAGNOSES[str(match.lastgroup)]


def measure_der_signature(prefix: bytes) -> int | None:
    """Return the total size that a SEQUENCE of INTEGERs declares, or None for another value."""
    header_size = 3 if prefix[1:2] == b"\x81" else 2
    if len(prefix) > header_size and (prefix[0], prefix[header_size]) == (
        DER_SEQUENCE,
        DER_INTEGER,
    ):
        return header_size + prefix[header_size - 1]
    return None


def diagnose_key(prefix: bytes, size: int, message: object) -> Diagnosis | None:
    """Diagnose a malformed key of any scheme."""
    return diagnose_key_container(prefix) or diagnose_text(prefix)


def diagnose_signature(prefix: bytes, size: int, message: object) -> Diagnosis | None:
    """Diagnose a malformed signature of any scheme but ECDSA."""
    return _ECDSA_SIGNATURE if measure_der_signature(prefix) == size else diagnose_text(prefix)


def diagnose_message(prefix: bytes, size: int, message: object) -> Diagnosis | None:
    """Diagnose a message that lacks the fixed size which its scheme needs."""
    return diagnose_text(prefix)


def make_diagnosers(
    key: Diagnoser = diagnose_key, signature: Diagnoser = diagnose_signature
) -> dict[int, Diagnoser]:
    """Return the diagnoser of each verdict on the form of a key or a signature."""
    return {
        **dict.fromkeys((Verdict.KEY_LENGTH, Verdict.KEY_PREFIX), key),
        **dict.fromkeys(SIGNATURE_FORM_VERDICTS, signature),
    }
