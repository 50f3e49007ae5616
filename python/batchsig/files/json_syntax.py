"""JSON parsing with the standard library, within limits on size and nesting."""

import decimal
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, TextIO

from .._util.json_text import TOO_DEEP, is_too_deep, mask_escapes
from .blocks import BLOCK_SIZE, MAX_RECORD_SIZE

# Values and member names per record. Parsed, they may take fifty times the memory of their text.
MAX_VALUES = 1 << 21

# An object becomes a tuple of (name, value) pairs, which keeps duplicate members. A number becomes
# a Decimal, because `int` refuses long numbers, and `float` would round an id that `--keep` copies.
_parse_number = decimal.Context(decimal.MAX_PREC, traps=[]).create_decimal
DECODER = json.JSONDecoder(
    object_pairs_hook=tuple, parse_int=_parse_number, parse_float=_parse_number
)

_VALUE_START = re.compile(r'"[^"]*"?|[\[{]|[^\s"\[\]{},:]+')
_WHITE_SPACE = re.compile(r"[ \t\r\n]*")
_MAX_TOKEN_SIZE = 16  # No keyword or escape sequence is longer.
_TOO_MANY_VALUES = f"over the limit of {MAX_VALUES} values"


def _measure_allowed_prefix(text: str) -> int:
    """Return the length of the longest prefix that has at most `MAX_VALUES` values."""
    if len(text) <= 2 * MAX_VALUES:  # A value takes a character, and a separator or bracket.
        return len(text)
    excess = next(islice(_VALUE_START.finditer(mask_escapes(text)), MAX_VALUES, None), None)
    return excess.start() if excess else len(text)


def find_exceeded_limit(line: str) -> str | None:
    """Return a description of the limit that `line` exceeds, or None."""
    if _measure_allowed_prefix(line) < len(line):
        return _TOO_MANY_VALUES
    return TOO_DEEP if is_too_deep(line) else None


def parse_line(line: str) -> Any:
    """Return the one JSON value on `line`, in the representation of `DECODER`.

    Raises:
        ValueError: If the line is not JSON, or exceeds a limit.
    """
    if limit := find_exceeded_limit(line):
        raise ValueError(f"the line is {limit}")
    try:
        # Concatenated files keep their byte order marks.
        return DECODER.decode(line.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise ValueError(f"the line is not JSON ({error.msg.removesuffix(' at')})") from None


#: The number of a value's first line, the value as `DECODER` represents it, and its text.
JsonValue = tuple[int, Any, str]

# A response of the Beacon API may have only these members beside `data`, so none hides a record.
_METADATA = r'\s*"(?:version|execution_optimistic|finalized)"\s*:\s*(?:"\w*"|true|false)\s*'
_RESPONSE_START = re.compile(rf'\{{(?:{_METADATA},)*\s*"data"\s*:\s*\[')
_RESPONSE_END = re.compile(rf"\s*(?:,{_METADATA})*\}}")
_MAX_PATTERN_SIZE = 1024


class ValueStream:
    """Iterates over the top-level values of a file, and over the elements of top-level arrays.

    Nothing marks where the next value starts, so any syntax error raises ValueError.

    Args:
        file: A stream that translates line breaks.
        allows_response: Treat the `data` array of a Beacon API response as a top-level array.

    Attributes:
        position: The number of characters consumed so far.
    """

    def __init__(self, file: TextIO, *, allows_response: bool = False) -> None:
        self.position, self._allows_response = 0, allows_response
        self._file, self._text, self._offset, self._line_number = file, "", 0, 1
        self._withheld = ""  # Text that is kept from the parser to enforce `MAX_VALUES`.

    def __iter__(self) -> Iterator[JsonValue]:
        while self._peek_character():
            if self._allows_response and self._skip_pattern(_RESPONSE_START):
                yield from self._iterate_elements()
                if not self._skip_pattern(_RESPONSE_END):
                    raise ValueError(
                        f"line {self._line_number}: the response has an unknown member after 'data'"
                    )
            elif self._skip_character("["):
                yield from self._iterate_elements()
            else:
                yield self._parse_value()

    def _iterate_elements(self) -> Iterator[JsonValue]:
        """Yield the elements of an array whose opening bracket has been consumed."""
        while not self._skip_character("]"):
            yield self._parse_value()
            if not self._skip_character(",") and self._peek_character() != "]":
                raise ValueError(
                    f"line {self._line_number} is not JSON (expected , or ] after a row)"
                )

    def _skip_pattern(self, pattern: re.Pattern[str]) -> bool:
        if len(self._text) - self._offset < _MAX_PATTERN_SIZE and not self._withheld:
            self._extend_buffer()
        match = pattern.match(self._text, self._offset, self._offset + _MAX_PATTERN_SIZE)
        self._advance_to(match.end() if match else self._offset)
        return match is not None

    def _advance_to(self, offset: int) -> None:
        self._line_number += self._text.count("\n", self._offset, offset)
        self.position += offset - self._offset
        self._offset = offset

    def _make_limit_error(self, limit: str) -> ValueError:
        return ValueError(f"the row at line {self._line_number} is {limit}")

    def _extend_buffer(self) -> bool:
        """Drop the consumed text and read more. Return False if there is no more."""
        unread = self._text[self._offset :]
        size = min(max(BLOCK_SIZE, len(unread)), MAX_RECORD_SIZE - len(unread))
        text = unread + (self._withheld or self._file.read(size))
        end = _measure_allowed_prefix(text)
        self._text, self._withheld, self._offset = text[:end], text[end:], 0
        if self._withheld and end <= len(unread):
            raise self._make_limit_error(_TOO_MANY_VALUES)
        return end > len(unread)

    def _peek_character(self) -> str:
        """Skip white space and return the next character, or "" at the end of the file."""
        while True:
            space = _WHITE_SPACE.match(self._text, self._offset)
            self._advance_to(space.end() if space else self._offset)
            if self._offset < len(self._text) or not self._extend_buffer():
                return self._text[self._offset : self._offset + 1]

    def _skip_character(self, expected: str) -> bool:
        is_present = self._peek_character() == expected
        self._advance_to(self._offset + is_present)
        return is_present

    def _parse_value(self) -> JsonValue:
        self._peek_character()
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._offset)
            except RecursionError:
                raise self._make_limit_error(TOO_DEEP) from None
            except json.JSONDecodeError as error:
                self._recover_from_truncation(error)
                continue
            size = end - self._offset
            # A number is the only value of which a prefix also parses.
            is_near_end = end + _MAX_TOKEN_SIZE > len(self._text)
            if isinstance(value, decimal.Decimal) and is_near_end and self._extend_buffer():
                continue
            line_number, end = self._line_number, self._offset + size
            text = self._text[self._offset : end]
            if is_too_deep(text):
                raise self._make_limit_error(TOO_DEEP)
            self._advance_to(end)
            return line_number, value, text

    def _recover_from_truncation(self, error: json.JSONDecodeError) -> None:
        """Extend the buffer if its end caused `error`, and otherwise raise ValueError."""
        line_number = self._line_number + self._text.count("\n", self._offset, error.pos)
        # A truncated value fails at the end of the buffer, or where its last string starts.
        is_near_end = error.pos + _MAX_TOKEN_SIZE > len(self._text)
        is_truncated = is_near_end or error.msg.startswith("Unterminated")
        if is_truncated and len(self._text) - self._offset >= MAX_RECORD_SIZE:
            limit = f"over the limit of {MAX_RECORD_SIZE} characters"
            raise self._make_limit_error(limit) from None
        if not (is_truncated and self._extend_buffer()):
            raise ValueError(
                f"line {line_number} is not JSON ({error.msg.removesuffix(' at')}), "
                "so later rows cannot be found"
            ) from None
