"""A column of byte strings, in the layout that the core reads."""

from array import array
from collections.abc import Iterable, Mapping, Sequence, Set, Sized
from itertools import accumulate, pairwise, repeat
from operator import is_not
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._util.buffers import S_DTYPE_ERROR, as_bytes, as_tuple, is_missing
from .arrow import (
    cast_to_large_type,
    get_array_buffers,
    get_large_type,
    get_null_mask,
    is_arrow_array,
    is_arrow_object,
)

# bytes.join takes 80 bytes of scratch for each item, so a long list is joined in pieces.
_ROWS_PER_JOIN = 1 << 14
# For fewer values, the fixed cost of calling numpy is more than it saves.
_MIN_NUMPY_ROWS = 128
_BYTES_TYPES = bytes, bytearray, memoryview


class Column(NamedTuple):
    """Byte strings in one buffer.

    Attributes:
        data: The values, back to back.
        length: The number of rows, or None if `data` is the one value of every row.
        width: The size of every value, if there are no `offsets`.
        offsets: The int64 start of each value in `data`, and then the end of the last.
        missing: A byte for each value, which is not 0 if the value is missing.
        indices: The uint32 index of each row's value, if rows are not in the order of the values.
    """

    data: memoryview
    length: int | None
    width: int = 0
    offsets: memoryview | None = None
    missing: memoryview | None = None
    indices: memoryview | None = None

    def get_offset(self, row: int) -> int:
        """Return the start in `data` of the value with index `row`. `indices` is not applied."""
        return self.offsets[row] if self.offsets else row * self.width

    def count_bytes(self, start: int, stop: int) -> int:
        """Return the total size of the rows from `start` up to `stop`."""
        if self.indices is None or not self.offsets:
            return self.get_offset(stop) - self.get_offset(start)
        offsets, indices = np.asarray(self.offsets), np.asarray(self.indices[start:stop])
        return int((offsets[1:][indices] - offsets[indices]).sum())

    def get_view(self, row: int) -> memoryview | None:
        """Return a row's value in this column's memory, or None if it is missing."""
        if self.length is None:
            return self.data
        row = self.indices[row] if self.indices is not None else row
        if self.missing and self.missing[row]:
            return None
        return self.data[self.get_offset(row) : self.get_offset(row + 1)]

    def get_value(self, row: int) -> bytes | None:
        """Return a copy of a row's value, or None if it is missing."""
        view = self.get_view(row)
        return None if view is None else view.tobytes()

    def get_values(self, row_count: int) -> list[bytes | None]:
        """Return a copy of the value of each of the column's `row_count` rows."""
        if self.length is None:
            return [self.data.tobytes()] * row_count
        if self.missing or self.indices is not None or not (self.offsets or self.width):
            return list(map(self.get_value, range(row_count)))
        if self.offsets:
            return [self.data[start:end].tobytes() for start, end in pairwise(self.offsets)]
        data = self.data.tobytes()
        return [data[start : start + self.width] for start in range(0, len(data), self.width)]

    def slice(self, start: int, stop: int) -> Column:
        """Return the rows from `start` up to `stop`, in this column's memory."""
        if self.length is None:
            return self
        if self.indices is not None:
            return self._replace(length=stop - start, indices=self.indices[start:stop])
        missing = self.missing and self.missing[start:stop]
        if self.offsets:
            return Column(self.data, stop - start, 0, self.offsets[start : stop + 1], missing)
        data = self.data[start * self.width : stop * self.width]
        return Column(data, stop - start, self.width, None, missing)

    def copy(self) -> Column:
        """Return these rows in memory that the caller cannot change."""
        if self.indices is not None:  # Indices and the values that they select are always private.
            return self
        data, offsets = self.data, None
        if self.offsets:
            data = data[self.offsets[0] : self.offsets[-1]]
            offsets = np.asarray(self.offsets) - self.offsets[0]
        missing = bytes(self.missing) if self.missing else None
        return wrap_buffers(bytes(data), self.length, self.width, offsets, missing)

    def copy_with_missing_value(self) -> Column:
        """Return a private copy of a column without `indices`, and one more row that is missing."""
        copy, length = self.copy(), self.length or 0
        offsets = np.arange(length + 1) * self.width if copy.offsets is None else copy.offsets
        missing = bytes(copy.missing or length) + b"\1"
        return wrap_buffers(copy.data, length + 1, 0, np.append(offsets, offsets[-1]), missing)

    def to_argument(self) -> bytes | NDArray[np.uint8] | list[bytes | None]:
        """Return the values in the most compact public form that `make_column` takes."""
        if self.length is None:
            return self.data.tobytes()
        if self.offsets or self.missing or self.indices is not None:
            return self.get_values(self.length)
        return np.frombuffer(self.data, np.uint8).reshape(self.length, self.width)


def wrap_buffers(
    data: Any, length: int | None, width: int = 0, offsets: Any = None, missing: Any = None
) -> Column:
    """Return a column over any objects with the buffer protocol."""
    return Column(
        memoryview(data),
        length,
        width,
        None if offsets is None else memoryview(offsets),
        None if missing is None else memoryview(missing),
    )


def make_column(values: Any, argument: str) -> Column:
    """Return bytes, a sequence, or a numpy or pyarrow array as a Column. Arrays are not copied."""
    if type(values) is list:
        return _copy_values(values, argument)
    if isinstance(values, Column):
        return values
    if isinstance(values, _BYTES_TYPES):
        value = as_bytes(values, argument)
        return wrap_buffers(value, None, len(value))
    if isinstance(values, np.ndarray):
        if values.dtype != object or not values.ndim:
            return _wrap_array(values, argument)
        return _copy_values(values.tolist(), argument)
    if is_arrow_object(values):
        return _convert_arrow_array(values, argument)
    if isinstance(values, str | Mapping | Set) or not isinstance(values, Iterable):
        raise TypeError(
            f"{argument} must be a sequence of bytes, a 2-D uint8 array, an Arrow binary array or "
            f"one bytes value, not {type(values).__name__}"
        )
    return _copy_values(values, argument)


def _wrap_array(values: NDArray[Any], argument: str) -> Column:
    if values.dtype.kind == "S":
        raise TypeError(f"{argument} has {S_DTYPE_ERROR}")
    if values.dtype.kind == "f" and values.ndim == 1 and np.isnan(values).all():
        # pandas gives such a column after a merge that matched no row.
        return _copy_values([None] * len(values), argument)
    if values.dtype != np.uint8 or values.ndim != 2:
        raise TypeError(
            f"{argument} must be a 2-D uint8 array with a row for each value, "
            f"not {values.ndim}-D {values.dtype}"
        )
    row_count, width = values.shape
    missing = np.ma.getmaskarray(values).any(axis=1) if is_missing(values) else None
    return wrap_buffers(np.ascontiguousarray(values).reshape(-1), row_count, width, None, missing)


def _convert_arrow_array(values: Any, argument: str) -> Column:
    import pyarrow as pa

    array_type = values.type if is_arrow_array(values) else None
    value_type = array_type
    if isinstance(array_type, pa.DictionaryType):
        value_type = array_type.value_type
    large_type = None if value_type is None else get_large_type(value_type)
    if large_type is not None and values.null_count == len(values):
        # A data frame infers the type of a column without values, so it may be that of text.
        return wrap_buffers(b"", len(values), missing=b"\1" * len(values))
    if large_type != pa.large_binary():
        raise TypeError(
            f"{argument} must be an Arrow binary array, not {array_type or type(values)}"
        )
    if value_type is not array_type:
        values = values.cast(large_type)
    return wrap_arrow_array(cast_to_large_type(values))


def wrap_arrow_array(array: Any) -> Column:
    """Return a large_binary or large_string array as a Column, in the same memory."""
    data, offsets = get_array_buffers(array)
    return wrap_buffers(data, len(array), 0, offsets, get_null_mask(array))


def fill_missing_values[T](
    values: list[Any], value_type: type[T]
) -> tuple[list[T], bytearray | None] | None:
    """Return `values` with an empty value for each missing one, and the `missing` of a Column.

    Return None if a value is neither missing nor exactly of `value_type`.
    """
    types = list(map(type, values))
    if types.count(value_type) == len(types):
        return values, None
    missing = bytearray(map(is_not, types, repeat(value_type)))
    filled, empty_value, row = values.copy(), value_type(), -1
    while (row := missing.find(1, row + 1)) >= 0:
        if values[row] is not None and not is_missing(values[row]):
            return None
        filled[row] = empty_value
    return filled, missing


def _copy_values(values: Iterable[Any], argument: str) -> Column:
    filled = fill_missing_values(values, bytes) if type(values) is list else None
    filled = filled or fill_missing_values(list(as_tuple(values, argument)), bytes)
    assert filled is not None
    return join_values(*filled)


def join_values(values: list[bytes], missing: bytearray | None) -> Column:
    """Return a Column with a copy of `values`."""
    if len(values) <= _ROWS_PER_JOIN:
        return wrap_joined_values(b"".join(values), values, missing)
    data = bytearray()
    for start in range(0, len(values), _ROWS_PER_JOIN):
        data += b"".join(values[start : start + _ROWS_PER_JOIN])
    return wrap_joined_values(data, values, missing)


def wrap_joined_values(
    data: bytes | bytearray, values: Sequence[Sized], missing: bytearray | None
) -> Column:
    """Return a Column over `data`, which is the concatenation of `values`."""
    sizes: Any
    try:
        sizes = bytearray(map(len, values))  # numpy reads this form without a loop.
    except ValueError:
        sizes = list(map(len, values))
    if sizes and sizes.count(sizes[0]) == len(sizes) and sizes[0] * len(sizes) == len(data):
        return wrap_buffers(data, len(sizes), sizes[0], None, missing)
    if len(sizes) < _MIN_NUMPY_ROWS:
        return wrap_buffers(data, len(sizes), 0, array("q", accumulate(sizes, initial=0)), missing)
    offsets = np.zeros(len(sizes) + 1, np.int64)
    offsets[1:] = sizes
    return wrap_buffers(data, len(sizes), 0, offsets.cumsum(out=offsets), missing)
