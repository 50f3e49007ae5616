"""Columns whose rows may hold several values: the keys of an aggregate, or its messages."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._util.buffers import as_optional_bytes, as_tuple
from .arrow import is_arrow_array, is_arrow_object, is_list_type
from .column import Column, fill_missing_values, join_values, make_column

# Chunks are limited in bytes. Decoding a member takes as long as hashing this many bytes, and
# using a member that a KeySet has decoded takes as long as hashing the second number.
BYTES_PER_MEMBER = 2048
_BYTES_PER_DECODED_MEMBER = 32

Value = bytes | tuple[bytes | None, ...] | None


class TupleLike:
    """The base of iterables, other than tuples and lists, that a row may hold as its tuple."""


class TupleColumn(NamedTuple):
    """A column with any number of members in each row.

    Attributes:
        members: The members of all rows, in order.
        starts: The index of each row's first member, and then the number of members.
        is_single: For each row, True if it holds one plain value and not a tuple.
    """

    members: Column
    starts: NDArray[np.int64]
    is_single: NDArray[np.bool_]

    @property
    def length(self) -> int:
        return len(self.is_single)

    def get_offset(self, row: int) -> int:
        """Return the cost of the rows before `row`, in bytes."""
        member = int(self.starts[row])
        if self.members.indices is not None:
            return _BYTES_PER_DECODED_MEMBER * member
        return self.members.get_offset(member) + BYTES_PER_MEMBER * member

    def count_bytes(self, start: int, stop: int) -> int:
        """Return the cost of the rows from `start` up to `stop`, in bytes."""
        return self.get_offset(stop) - self.get_offset(start)

    def get_view(self, row: int) -> memoryview | None:
        """Return a row's value in this column's memory, or None if it is missing or a tuple."""
        return self.members.get_view(int(self.starts[row])) if self.is_single[row] else None

    def get_value(self, row: int) -> Value:
        """Return a copy of a row's value or tuple."""
        members = tuple(map(self.members.get_value, range(*self.starts[row : row + 2])))
        return members[0] if self.is_single[row] else members

    def slice(self, start: int, stop: int) -> TupleColumn:
        """Return the rows from `start` up to `stop`, in this column's memory."""
        starts = self.starts[start : stop + 1]
        members = self.members.slice(int(starts[0]), int(starts[-1]))
        return TupleColumn(members, starts - starts[0], self.is_single[start:stop])

    def copy(self) -> TupleColumn:
        """Return these rows in memory that the caller cannot change."""
        return self._replace(members=self.members.copy())

    def to_argument(self) -> list[Value]:
        """Return the values in a public form that `make_tuple_column` takes."""
        return list(map(self.get_value, range(self.length)))

    def drop_members(self, row_mask: NDArray[np.bool_]) -> TupleColumn:
        """Return this column with an empty tuple in each row where `row_mask` is True."""
        counts, indices = np.diff(self.starts), self.members.indices
        remaining = np.flatnonzero(~row_mask.repeat(counts))
        if indices is not None:
            remaining = np.asarray(indices)[remaining]
        members = self.members._replace(
            length=len(remaining), indices=remaining.astype(np.uint32).data
        )
        return TupleColumn(members, compute_starts(counts * ~row_mask), self.is_single)


def is_tuple(value: object) -> bool:
    """Return True if a row's key or message has members, and is not one plain value."""
    if isinstance(value, np.ndarray):  # pandas holds each list of a Parquet file in such an array.
        return bool(value.dtype == object and value.ndim == 1)
    return isinstance(value, (tuple, list, TupleLike))


def copy_value(value: Any, argument: str, allows_tuple: bool) -> Value:
    """Return an immutable copy of a row's key or message, or None if it is missing."""
    if allows_tuple and is_tuple(value):
        return as_tuple(value, argument)
    return as_optional_bytes(value, argument)


def compute_starts(member_counts: Iterable[int]) -> NDArray[np.int64]:
    """Return the `starts` of a TupleColumn whose rows have these numbers of members."""
    return np.cumsum([0, *member_counts], dtype=np.int64)


def make_tuple_column(values: Any, argument: str) -> Column | TupleColumn:
    """Like `make_column`, but return a TupleColumn if any row holds a tuple."""
    if type(values) is list and (filled := fill_missing_values(values, bytes)):
        return join_values(*filled)
    if is_arrow_array(values) and is_list_type(values.type):
        values = values.to_pylist()
    if not _may_hold_tuples(values):
        return make_column(values, argument)
    rows = [copy_value(value, f"{argument}[{row}]", True) for row, value in enumerate(values)]
    is_single = [not isinstance(value, tuple) for value in rows]
    if all(is_single):
        return make_column(rows, argument)
    tuples = [value if isinstance(value, tuple) else (value,) for value in rows]
    members = make_column([member for value in tuples for member in value], argument)
    return TupleColumn(members, compute_starts(map(len, tuples)), np.array(is_single))


def _may_hold_tuples(values: object) -> bool:
    if isinstance(values, np.ndarray):
        return bool(values.dtype == object)
    other_types = Column, bytes, bytearray, memoryview, str, dict, set, frozenset
    return isinstance(values, Iterable) and not (
        isinstance(values, other_types) or is_arrow_object(values)
    )
