"""Rows that a reader rejects before verification, each with its own reason and explanation."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core import Verdict
from .reasons import Reason


class Rejection(NamedTuple):
    """The verdict on a row that never reaches a verifier."""

    reason: Reason
    explanation: str


class UndecodableRows(NamedTuple):
    """The rows of a batch in which one field is text that does not decode.

    The verifier sees a missing value there, so an error in another field may take precedence.

    Attributes:
        verdict: The verdict on a row in which that field is missing.
        mask: True for each such row.
        explanation: What replaces the explanation of `verdict` in those rows.
    """

    verdict: Verdict
    mask: NDArray[np.bool_]
    explanation: str


class RowsWithRejections:
    """An item of `batch_verify`'s input, whose `rejections` replace the verdicts of some rows.

    Attributes:
        items: Batches and rows. A rejected row is among them with None for each value. If there
            are no items, `rejections` has every row.
        rejections: By the index of the row within `items`.
    """

    def __init__(self, items: Sequence[Any], rejections: Mapping[int, Rejection]) -> None:
        self.items, self.rejections = items, rejections


class RowTable[T](NamedTuple):
    """An entry for some of a range of rows, in a few bytes each if the entries repeat."""

    first_row: int
    offsets: NDArray[np.uint32]  # Of the rows with an entry from `first_row`, in ascending order.
    entry_indices: NDArray[np.uint32]  # For each offset, an index into `entries`.
    entries: Sequence[T]

    @classmethod
    def from_mapping(cls, first_row: int, entries_by_offset: Mapping[int, T]) -> RowTable[T]:
        """Return the table for `entries_by_offset`, whose keys count from `first_row`."""
        offsets = sorted(entries_by_offset)
        entries: dict[T, int] = {}
        indices = [entries.setdefault(entries_by_offset[i], len(entries)) for i in offsets]
        return cls(
            first_row, np.array(offsets, np.uint32), np.array(indices, np.uint32), tuple(entries)
        )


RejectionTable = RowTable[Rejection]


def find_entry[T](tables: Sequence[RowTable[T]], row: int) -> T | None:
    """Return the entry of `row` in `tables`, which are sorted and do not overlap, or None."""
    if not (table_count := bisect_right(tables, row, key=lambda table: table.first_row)):
        return None
    first_row, offsets, entry_indices, entries = tables[table_count - 1]
    if not len(offsets) or row - first_row > int(offsets[-1]):
        return None
    index = offsets.searchsorted(np.uint32(row - first_row))
    return entries[entry_indices[index]] if offsets[index] == row - first_row else None
