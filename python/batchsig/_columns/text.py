"""Decodes whole columns of text, for files and for `Batch`.

`decode_cell` defines each encoding. The core decodes the cells that have only printable ASCII.
"""

from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.text import CellStatus, decode_text
from .._util.buffers import as_optional_bytes
from .._util.encodings import decode_cell
from .arrow import (
    cast_to_large_type,
    convert_to_list,
    is_arrow_array,
    is_list_type,
    is_string_array,
    is_valid_utf8,
)
from .column import (
    Column,
    fill_missing_values,
    join_values,
    make_column,
    wrap_arrow_array,
    wrap_buffers,
    wrap_joined_values,
)
from .slices import AnyColumn
from .tuples import is_tuple, make_tuple_column

_NON_SEQUENCES = bytes, bytearray, memoryview, Column, Mapping, Set


class DecodedText(NamedTuple):
    """A decoded column.

    Attributes:
        column: The values. A cell that does not decode is missing.
        is_undecodable: A mask of those cells, or None if there are none.
    """

    column: Column
    is_undecodable: NDArray[np.bool_] | None = None


def decode_arrow_strings(array: Any, encoding: str) -> DecodedText:
    """Decode a large_string array."""
    cells = wrap_arrow_array(array)
    if encoding == "text" and is_valid_utf8(array):
        return DecodedText(cells)
    return _decode_utf8_cells(cells, len(array), encoding)


def decode_strings(strings: list[str], missing: bytearray | None, encoding: str) -> DecodedText:
    """Decode a list that has only strings. `missing` is as in a Column."""
    text = "".join(strings)
    if text.isascii():
        cells = wrap_joined_values(text.encode(), strings, missing)
    else:
        try:
            cells = join_values(list(map(str.encode, strings)), missing)
        except UnicodeEncodeError:
            # A surrogate becomes bytes that are not UTF-8, so only its own cell is undecodable.
            cells = join_values([cell.encode(errors="surrogatepass") for cell in strings], missing)
            return _decode_utf8_cells(cells, len(strings), encoding)
    if encoding == "text":
        return DecodedText(cells)
    return _decode_utf8_cells(cells, len(strings), encoding)


def _decode_utf8_cells(cells: Column, row_count: int, encoding: str) -> DecodedText:
    if encoding == "text":
        statuses = np.full(row_count, CellStatus.IRREGULAR, np.uint8)
        if cells.missing:
            statuses[np.flatnonzero(cells.missing)] = CellStatus.MISSING
        column = cells
    else:
        data, offsets, statuses = decode_text(cells, row_count, encoding)
        column = wrap_buffers(data, row_count, 0, offsets)
        if not statuses.any():
            return DecodedText(column)
    irregular_rows = np.flatnonzero(statuses == CellStatus.IRREGULAR)
    statuses[irregular_rows] = CellStatus.INVALID
    if replacements := _decode_each_cell(cells, irregular_rows.tolist(), encoding):
        values = [value or b"" for value in column.get_values(row_count)]
        for row, value in replacements.items():
            values[row], statuses[row] = value, CellStatus.OK
        column = join_values(values, None)
    is_undecodable = statuses == CellStatus.INVALID
    return DecodedText(
        column._replace(missing=statuses.data), is_undecodable if is_undecodable.any() else None
    )


def _decode_each_cell(cells: Column, rows: Iterable[int], encoding: str) -> dict[int, bytes]:
    """Return the value of each of `rows` that decodes."""
    values = {}
    for row in rows:
        try:
            values[row] = decode_cell((cells.get_value(row) or b"").decode(), encoding)
        except ValueError:
            continue
    return values


def decode_input(
    values: Any, argument: str, encoding: str, allows_tuples: bool
) -> tuple[AnyColumn, NDArray[np.bool_] | None]:
    """Run `convert_column` with an encoding, on `values` that need no more unwrapping."""
    make_field = make_tuple_column if allows_tuples else make_column
    if isinstance(values, str):
        column, is_undecodable = decode_strings([values], None, encoding)
        return make_column(column.get_value(0) or b"", argument), is_undecodable
    if is_arrow_array(values):
        if is_string_array(values):
            return decode_arrow_strings(cast_to_large_type(values), encoding)
        if allows_tuples and is_list_type(values.type):
            values = convert_to_list(values)
    elif isinstance(values, np.ndarray):
        if values.ndim and values.dtype.kind in "OUT":
            values = values.tolist()
    elif isinstance(values, Iterable) and not isinstance(values, _NON_SEQUENCES):
        # An iterator may reuse a buffer, which is therefore copied before the next is taken.
        values = values if type(values) is list else list(map(_copy_buffer, values))
    if type(values) is not list:
        return make_field(values, argument), None
    if filled := fill_missing_values(values, str):
        return decode_strings(*filled, encoding)
    is_undecodable = None
    if not fill_missing_values(values, bytes):
        values, is_undecodable = _decode_mixed_cells(values, encoding, allows_tuples)
    return make_field(values, argument), is_undecodable


def _copy_buffer(cell: Any) -> Any:
    if is_tuple(cell):
        return tuple(map(_copy_buffer, cell))
    try:
        return as_optional_bytes(cell, "")
    except TypeError:
        return cell  # It is text, or it raises later with its index.


def _decode_mixed_cells(
    cells: list[Any], encoding: str, allows_tuples: bool
) -> tuple[list[Any], NDArray[np.bool_] | None]:
    """Decode the strings among other values and in tuples, and return an `is_undecodable` too."""

    def decode_string(cell: object) -> object:
        return decode_cell(cell, encoding) if isinstance(cell, str) else cell

    values: list[Any] = [None] * len(cells)
    is_undecodable = np.zeros(len(cells), np.bool_)
    for row, cell in enumerate(cells):
        try:
            has_members = allows_tuples and is_tuple(cell)
            values[row] = tuple(map(decode_string, cell)) if has_members else decode_string(cell)
        except ValueError:
            is_undecodable[row] = True
    return values, is_undecodable if is_undecodable.any() else None
