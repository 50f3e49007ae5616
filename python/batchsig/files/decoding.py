"""Decoding of a column of cells to bytes."""

from typing import Any, NamedTuple

import numpy as np

from .._columns.arrow import convert_to_list, get_array_buffers, get_null_mask, select_cells
from .._columns.column import Column, fill_missing_values, wrap_arrow_array
from .._columns.text import decode_arrow_strings, decode_strings
from .._util.encodings import decode_cell


class DecodedColumn(NamedTuple):
    """The result of `decode_column`.

    Attributes:
        values: The decoded cells. None replaces a cell that has an error, and a tuple a list.
        errors: By row index, a phrase that completes "the field is ...".
        list_indices: The indices of the rows whose cell is a list.
    """

    values: Column | list[Any]
    errors: dict[int, str]
    list_indices: list[int]


def decode_column(cells: Any, encoding: str, *, allow_empty: bool) -> DecodedColumn:
    """Decode each cell as `decode_cell` does, and each list member by member.

    Args:
        cells: A list, or an array from `normalize_array`.
        encoding: The encoding of the text cells.
        allow_empty: Whether an empty string stands for zero bytes, and not for a missing value.

    Returns:
        The values, and the rows that need the caller's attention.
    """
    column = _decode_whole_column(cells, encoding, allow_empty)
    if column is None:
        return _decode_each_cell(convert_to_list(cells), encoding, allow_empty)
    if not column.missing:
        return DecodedColumn(column, {}, [])
    # Only the cells without a value are decoded again, to describe their errors.
    indices = np.flatnonzero(column.missing).tolist()
    errors = _decode_each_cell(select_cells(cells, indices), encoding, allow_empty).errors
    return DecodedColumn(column, {indices[i]: error for i, error in errors.items()}, [])


def _decode_whole_column(cells: Any, encoding: str, allow_empty: bool) -> Column | None:
    """Decode without running bytecode for each cell, or return None if some cell is unusual."""
    if isinstance(cells, list):
        filled = fill_missing_values(cells, str)
        if filled is None or (not allow_empty and "" in cells):
            return None
        return decode_strings(*filled, encoding).column
    if cells.type == "large_binary":
        return wrap_arrow_array(cells)
    if cells.type.num_fields or (not allow_empty and _has_empty_string(cells)):
        return None
    return decode_arrow_strings(cells, encoding).column


def _has_empty_string(array: Any) -> bool:
    is_empty, is_null = np.diff(get_array_buffers(array)[1]) == 0, get_null_mask(array)
    return bool((is_empty if is_null is None else is_empty & ~is_null).any())


def _decode_each_cell(cells: list[Any], encoding: str, allow_empty: bool) -> DecodedColumn:
    values: list[Any] = []
    errors, list_indices = {}, []
    for index, cell in enumerate(cells):
        try:
            if isinstance(cell, list):
                list_indices.append(index)
                values.append(tuple(decode_cell(member, encoding) for member in cell))
            else:
                is_missing = isinstance(cell, str) and not (cell or allow_empty)
                values.append(decode_cell(None if is_missing else cell, encoding))
        except ValueError as error:
            values.append(None)
            errors[index] = str(error)
    return DecodedColumn(values, errors, list_indices)


def expand_column(column: Column | list[Any] | bytes, row_count: int) -> list[Any]:
    """Return the decoded values, or one value for all rows, as a list with one for each row."""
    if isinstance(column, Column):
        return column.get_values(row_count)
    return column if isinstance(column, list) else [column] * row_count
