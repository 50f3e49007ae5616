"""The forms in which rows reach a job: a slice of three columns, or a list of values."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .._core import BoundColumns, BoundRows, get_backend
from .column import Column, make_column
from .tuples import TupleColumn, Value, make_tuple_column

AnyColumn = Column | TupleColumn

# Copying this many bytes of arrays takes less time than describing the arrays to the core.
_MAX_PACKED_BYTES = 1 << 16
# With more rows, passing the size of each value takes longer than building columns.
_MAX_LIST_ROWS = 64
_BYTES_ONLY = {bytes}
_ARRAY, _UINT8 = np.ndarray, np.dtype(np.uint8)


class KeyCache:
    """The decoded keys of a KeySet on each back end. `decode_keys` makes them on first use."""

    def __init__(self, decode_keys: Callable[[], Any]) -> None:
        self._decode_keys = decode_keys
        self._by_backend: dict[str, Any] = {}

    def get_keys(self) -> Any:
        """Return the decoded keys for the current back end."""
        backend = get_backend()
        if backend in self._by_backend:
            return self._by_backend[backend]
        return self._by_backend.setdefault(backend, self._decode_keys())


class ColumnSlice:
    """Consecutive rows of a key column, a message column and a signature column.

    Attributes:
        first_row: The index of the first row within the columns.
        row_count: The number of rows.
        key_cache: The decoded keys that the key column's indices refer to, if it has any.
    """

    __slots__ = ("_bound", "_byte_count", "_columns", "first_row", "key_cache", "row_count")

    def __init__(
        self,
        columns: Sequence[AnyColumn],
        row_count: int,
        key_cache: KeyCache | None = None,
        first_row: int = 0,
    ) -> None:
        self._columns = columns
        self.first_row, self.row_count, self.key_cache = first_row, row_count, key_cache
        self._bound: BoundColumns | None = None
        self._byte_count: int | None = None

    @property
    def has_key_tuples(self) -> bool:
        return isinstance(self._columns[0], TupleColumn)

    def count_bytes(self) -> int:
        """Return the size of what has no fixed size: the messages, and tuples of keys."""
        if self._byte_count is None:
            keys, messages, _ = self._columns
            start, stop = self.first_row, self.first_row + self.row_count
            self._byte_count = sum(
                column.count_bytes(start, stop)
                for column in ((keys, messages) if self.has_key_tuples else (messages,))
            )
        return self._byte_count

    def get_view(self, index: int, field: int) -> memoryview | None:
        """Return a row's key (field 0), message or signature, unless it is missing or a tuple."""
        return self._columns[field].get_view(self.first_row + index)

    def get_row(self, index: int) -> list[Value]:
        """Return copies of the key, message and signature at `index` within this slice."""
        return [column.get_value(self.first_row + index) for column in self._columns]

    def get_columns(self) -> list[AnyColumn]:
        """Return three columns with just these rows, in the same memory."""
        start = self.first_row
        return [column.slice(start, start + self.row_count) for column in self._columns]

    def slice(self, start: int, row_count: int) -> ColumnSlice:
        """Return `row_count` rows from index `start` within this slice, in the same memory."""
        return ColumnSlice(self._columns, row_count, self.key_cache, self.first_row + start)

    def copy(self) -> ColumnSlice:
        """Return these rows in memory that the caller cannot change."""
        columns = [column.copy() for column in self.get_columns()]
        return ColumnSlice(columns, self.row_count, self.key_cache)

    def bind(self) -> BoundRows:
        """Return these rows, which must hold no tuples, in the form that a NativeJob takes."""
        columns: Any = self._columns
        if self.key_cache is not None:  # The decoded keys depend on the current back end.
            return BoundColumns(columns, self.key_cache.get_keys()), self.first_row
        if self._bound is None:
            self._bound = BoundColumns(columns)
        return self._bound, self.first_row


class SmallSlice(ColumnSlice):
    """All rows of three small arrays or lists. Verifying them builds no Column."""

    def __init__(self, sources: tuple[Any, Any, Any], row_count: int) -> None:
        self._sources, self.row_count = sources, row_count
        self.first_row, self.key_cache = 0, None

    @cached_property
    def _columns(self) -> Sequence[AnyColumn]:  # type: ignore[override]
        return [make_column(source, "") for source in self._sources]


class SmallArraySlice(SmallSlice):
    def count_bytes(self) -> int:
        return int(self._sources[1].size)

    def bind(self) -> BoundRows:
        keys, messages, signatures = self._sources
        return keys.tobytes(), messages.tobytes(), signatures.tobytes()


class SmallListSlice(SmallSlice):
    """Three lists, as `values` and their `sizes` in the order of a RowList."""

    def __init__(self, values: list[bytes], sizes: list[int]) -> None:
        super().__init__((values[::3], values[1::3], values[2::3]), len(sizes) // 3)
        self._joined = b"".join(values), sizes

    def count_bytes(self) -> int:
        return sum(self._joined[1][1::3])

    def bind(self) -> BoundRows:
        return self._joined


def join_small_columns(keys: Any, messages: Any, signatures: Any) -> SmallSlice | None:
    """Return all rows of the arguments if they fit a SmallSlice, and otherwise None."""
    if (
        type(keys) is type(messages) is type(signatures) is _ARRAY
        and keys.dtype == messages.dtype == signatures.dtype == _UINT8
        and keys.ndim == messages.ndim == signatures.ndim == 2
        and 0 < (row_count := len(keys)) == len(messages) == len(signatures)
        and keys.size + messages.size + signatures.size <= _MAX_PACKED_BYTES
    ):
        return SmallArraySlice((keys, messages, signatures), row_count)
    if not type(keys) is type(messages) is type(signatures) is list:
        keys, messages, signatures = map(_list_small_array, (keys, messages, signatures))
    if (
        type(keys) is type(messages) is type(signatures) is list
        and 0 < len(keys) == len(messages) == len(signatures) <= _MAX_LIST_ROWS
    ):
        values = keys * 3
        values[::3], values[1::3], values[2::3] = keys, messages, signatures
        if set(map(type, values)) == _BYTES_ONLY:
            sizes = list(map(len, values))
            if sum(sizes) <= _MAX_PACKED_BYTES:
                return SmallListSlice(values, sizes)
    return None


def _list_small_array(values: Any) -> Any:
    """Return the rows of a small 2-D uint8 array as a list of bytes, and other `values` as is."""
    if type(values) is _ARRAY and values.dtype == _UINT8 and values.ndim == 2:
        row_count, width = values.shape
        if row_count <= _MAX_LIST_ROWS and values.size <= _MAX_PACKED_BYTES:
            data = values.tobytes()
            return [data[row * width : (row + 1) * width] for row in range(row_count)]
    return values


class RowList(NamedTuple):
    """Rows as one flat list, which is cheaper than three columns for input that comes as rows.

    Attributes:
        values: The key, message and signature of each row in turn.
        sizes: The size of each value, or -1 if it is missing. A missing value is b"" in `values`.
    """

    values: list[Any]
    sizes: list[int]

    @property
    def row_count(self) -> int:
        return len(self.sizes) // 3

    @property
    def key_cache(self) -> None:
        return None

    def get_view(self, index: int, field: int) -> bytes | None:
        """Return a row's key (field 0), message or signature, unless it is missing or a tuple."""
        value = self.values[3 * index + field]
        return value if type(value) is bytes and self.sizes[3 * index + field] >= 0 else None

    def get_columns(self) -> list[AnyColumn]:
        """Return the rows as three columns."""
        values = [None if size < 0 else value for value, size in zip(*self, strict=True)]
        return [make_tuple_column(values[field::3], "") for field in range(3)]

    def bind(self) -> BoundRows:
        """Return these rows, which must hold no tuples, in the form that a NativeJob takes."""
        return b"".join(self.values), self.sizes


RowInput = ColumnSlice | RowList


def join_columns(
    keys: AnyColumn, messages: AnyColumn, signatures: AnyColumn, key_cache: KeyCache | None = None
) -> ColumnSlice:
    """Return all rows of three columns, or raise ValueError if their lengths differ."""
    lengths = keys.length, messages.length, signatures.length
    distinct_lengths = set(lengths)
    distinct_lengths.discard(None)
    if len(distinct_lengths) > 1:
        pairs = zip(lengths, ("public_keys", "messages", "signatures"), strict=True)
        counts = ", ".join(f"{length} {name}" for length, name in pairs if length is not None)
        raise ValueError(f"columns must have the same length, but there are {counts}")
    row_count = (distinct_lengths.pop() or 0) if distinct_lengths else 1
    return ColumnSlice((keys, messages, signatures), row_count, key_cache)
