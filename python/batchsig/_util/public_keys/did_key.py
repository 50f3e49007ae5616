"""The identifiers of the did:key method, which hold a public key in base58."""

from ..encodings import decode_cell
from .key_objects import PublicKey, encode_key_object, load_point

_PREFIX = "did:key:z"  # The z is multibase's code for base58.
# Each group by its multicodec code as a varint. The table's names for them end in "-pub".
_GROUPS = {
    b"\xed\x01": "ed25519",
    b"\xe7\x01": "secp256k1",
    b"\x80\x24": "secp256r1",
    b"\x81\x24": "secp384r1",
    b"\x82\x24": "secp521r1",
    b"\xea\x01": "bls12-381-g1",
    b"\xeb\x01": "bls12-381-g2",
}
_BLS_KEY_SIZES = {"bls12-381-g1": 48, "bls12-381-g2": 96}


def parse_did_key(text: str) -> PublicKey:
    """Parse a did:key, or the DID URL of its own verification method."""
    identifier, _, fragment = text.partition("#")
    if not identifier.startswith(_PREFIX):
        raise ValueError(f"only a DID that starts with {_PREFIX} holds its key; resolve any other")
    digits = identifier.removeprefix(_PREFIX)
    if fragment not in ("", f"z{digits}"):
        raise ValueError("the fragment of the did:key names another key; remove it")
    try:
        data = decode_cell(digits, "base58")
    except ValueError as error:
        raise ValueError(f"the did:key is {error}") from None
    group, encoded = _GROUPS.get(data[:2]), data[2:]
    if group is None:
        raise ValueError(f"the did:key is not a public key of {', '.join(_GROUPS.values())}")
    if len(encoded) == _BLS_KEY_SIZES.get(group):  # Verification validates the point.
        return PublicKey(group, encoded)
    if group not in _BLS_KEY_SIZES:
        try:
            return encode_key_object(load_point(group, encoded))
        except ValueError:
            pass
    raise ValueError(f"the did:key is not a valid {group} key")
