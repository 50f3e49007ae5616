"""Decoders from text to bytes, and escapes for text that is printed."""

import binascii
import re
from collections.abc import Callable

from .arguments import validate_choice

_HEX_PREFIXES = "0x", "\\x"  # PostgreSQL writes the second before a bytea value.
MAX_BASE58_DIGITS = 4096  # Decoding takes quadratic time.
# Every key and signature is longer than this under every encoding, and words of prose are shorter.
ENCODED_VALUE = re.compile(r"[\w+/=-]{40}", re.ASCII)
# Maps base64url to base64, and the two digits that only base64 has to an invalid character.
_BASE64URL_TO_BASE64 = str.maketrans("-_+/", "+/!!")
_BASE58_ALPHABET = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"
_BASE58_VALUES = {digit: value for value, digit in enumerate(_BASE58_ALPHABET)}


def _decode_hex(text: str) -> bytes:
    digits = text.strip().lower()
    return bytes.fromhex(digits[2:] if digits.startswith(_HEX_PREFIXES) else digits)


def _decode_base64(text: str) -> bytes:
    """Decode canonical base64, in which only white space and padding are optional."""
    digits = "".join(text.split()).rstrip("=").encode("ascii")
    data = binascii.a2b_base64(digits + b"==")
    if binascii.b2a_base64(data, newline=False).rstrip(b"=") != digits:
        raise ValueError
    return data


def _decode_base58(text: str) -> bytes:
    text, number = text.strip(), 0
    if len(text) > MAX_BASE58_DIGITS:
        raise OverflowError
    for digit in text:
        number = 58 * number + _BASE58_VALUES[digit]
    zero_count = len(text) - len(text.lstrip("1"))
    return number.to_bytes(zero_count + -(-number.bit_length() // 8), "big")


_DECODERS: dict[str, Callable[[str], bytes]] = {
    "hex": _decode_hex,
    "base64": _decode_base64,
    "base64url": lambda text: _decode_base64(text.translate(_BASE64URL_TO_BASE64)),
    "base58": _decode_base58,
    # Surrogates are an error, because otherwise two different strings could give the same bytes.
    "text": str.encode,
}
MESSAGE_ENCODINGS = tuple(_DECODERS)
BINARY_ENCODINGS = tuple(name for name in _DECODERS if name != "text")


def validate_encodings(
    encoding: str | None, message_encoding: str | None
) -> tuple[str | None, str | None]:
    """Return both names in lower case, where `message_encoding` defaults to `encoding`."""
    if encoding is not None:
        encoding = validate_choice("encoding", encoding, BINARY_ENCODINGS)
    if message_encoding is None:
        return encoding, encoding
    return encoding, validate_choice("message_encoding", message_encoding, MESSAGE_ENCODINGS)


def decode_cell(cell: object, encoding: str) -> bytes:
    """Return the bytes that `cell` stands for.

    Args:
        cell: A string to decode, or bytes, which are returned unchanged.
        encoding: One of `MESSAGE_ENCODINGS`.

    Returns:
        The decoded bytes.

    Raises:
        ValueError: If `cell` cannot be decoded. The message completes "the value is ...".
    """
    if isinstance(cell, bytes):
        return cell
    if not isinstance(cell, str):
        raise ValueError("missing" if cell is None else "not a string")
    try:
        return _DECODERS[encoding](cell)
    except OverflowError:
        raise ValueError(f"over the limit of {MAX_BASE58_DIGITS} base58 digits") from None
    except KeyError, ValueError:
        raise ValueError(describe_encoding_error(encoding)) from None


def describe_encoding_error(encoding: str) -> str:
    """Return the phrase that completes "the value is ..." for text that does not decode."""
    return "not UTF-8 text" if encoding == "text" else f"not {encoding}"


def quote_name(name: str, max_length: int) -> str:
    """Return a quotation of a name from the input, unless it could be a misplaced secret key."""
    if ENCODED_VALUE.search(name):
        return f"<{len(name)} characters>"
    return repr(name[:max_length])


def escape_unprintable(text: str) -> str:
    """Return `text` in a form that sends no control characters to a terminal."""
    return text if text.isprintable() else ascii(text)
