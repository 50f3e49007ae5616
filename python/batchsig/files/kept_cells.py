"""The cells that `--keep` carries from the input to the report, which holds them as text."""

from collections.abc import Iterable
from typing import Any

import msgspec

from .._columns.arrow import convert_to_list

_TEXT_TYPES = {str, type(None)}


def _format_cell(cell: Any) -> str | None:
    match cell:
        case None:
            return None
        case str():  # A surrogate stands for a byte that is not UTF-8, and no format can store it.
            return cell.encode(errors="backslashreplace").decode()
        case bytes():
            return cell.hex()
        case bool():
            return "true" if cell else "false"
        case list():
            return "<list>"
        case tuple() | dict():
            return "<object>"
    return str(cell)


def pack_kept_columns(columns: Iterable[Any]) -> bytes:
    """Return lists or Arrow arrays of cells as one buffer of text."""
    lists = list(map(convert_to_list, columns))
    if all(set(map(type, cells)) <= _TEXT_TYPES for cells in lists):
        try:
            return msgspec.msgpack.encode(lists)
        except UnicodeEncodeError:
            pass
    return msgspec.msgpack.encode([list(map(_format_cell, cells)) for cells in lists])


def unpack_kept_columns(packed: bytes) -> list[list[str | None]]:
    """Return the columns that `pack_kept_columns` stored."""
    return msgspec.msgpack.decode(packed, type=list[list[str | None]])
