"""Converts any column that a caller may pass, with or without text, to buffers.

The modules for data frames and for text are imported on first use, because many programs need
neither.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .arrow import is_arrow_array, is_string_array
from .column import Column, make_column, wrap_buffers
from .slices import AnyColumn
from .tuples import make_tuple_column

if TYPE_CHECKING:
    from .frames import ArrowArrayProducer, ArrowStreamProducer, Dictionary

_PLAIN_TYPES = {bytes, list, tuple, np.ndarray, Column}

type ColumnLike = Iterable[Any] | ArrowArrayProducer | ArrowStreamProducer
#: A column, in which text that does not decode is a missing value, and a mask of the rows with such
#: text, or None if there are none.
type InputColumn = tuple[AnyColumn, NDArray[np.bool_] | None]


def broadcast_error(field: InputColumn, row_count: int) -> InputColumn:
    """Return `field`, or `row_count` undecodable rows if it is one undecodable string."""
    column, is_undecodable = field
    if is_undecodable is None or column.length is not None:
        return field
    is_undecodable = np.ones(row_count, np.bool_)
    return wrap_buffers(b"", row_count, missing=is_undecodable), is_undecodable


def convert_column(
    values: Any, argument: str, encoding: str | None, allows_tuples: bool
) -> InputColumn:
    """Convert the column or the single value that a caller passed as `argument`.

    Args:
        values: Anything that a `Batch` takes as a column, except the keys of a key set.
        argument: The name of the parameter, for error messages.
        encoding: The encoding of text. With None, text raises TypeError.
        allows_tuples: Whether a row may hold a tuple of values.

    Returns:
        The column. A single string that does not decode gives an empty value and a mask of one row.
    """
    if type(values) not in _PLAIN_TYPES:
        from .frames import Dictionary, unwrap_column

        values = unwrap_column(values, argument)
        if type(values) is Dictionary:
            return _convert_dictionary(values, argument, encoding, allows_tuples)
    if encoding is None:
        make_field = make_tuple_column if allows_tuples else make_column
        try:
            return make_field(values, argument), None
        except TypeError as error:
            if not _holds_text(values):
                raise
            example = "message_encoding='text'" if argument == "messages" else "encoding='hex'"
            raise TypeError(
                f"{error}; to decode text, pass its encoding, as in {example}"
            ) from None
    from .text import decode_input

    return decode_input(values, argument, encoding, allows_tuples)


def _holds_text(values: Any) -> bool:
    """Return True for a string, and for an array, a list or a tuple that has one."""
    if is_arrow_array(values):
        return is_string_array(values)
    if isinstance(values, np.ndarray | list | tuple):
        return any(isinstance(cell, str) for cell in getattr(values, "flat", values))
    return isinstance(values, str)


def _convert_dictionary(
    dictionary: Dictionary, argument: str, encoding: str | None, allows_tuples: bool
) -> InputColumn:
    """Decode and store each distinct value once, since a long one may serve many rows."""
    column, is_undecodable = convert_column(dictionary.values, argument, encoding, allows_tuples)
    value_count = column.length or 0
    # The core does not check indices. It reads this copy, where `value_count` means no value.
    indices = np.minimum(dictionary.indices.astype(np.uint64), value_count).astype(np.uint32)
    if is_undecodable is not None:
        is_undecodable = np.append(is_undecodable, False)[indices]
    if isinstance(column, Column):
        column = column.copy_with_missing_value()._replace(
            length=len(indices), indices=indices.data
        )
        return column, is_undecodable
    values = [*column.to_argument(), None]
    return make_tuple_column([values[i] for i in indices], argument), is_undecodable
