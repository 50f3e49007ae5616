"""Chunks, which are the unit of work for a thread, and the limits on their size."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._columns.slices import ColumnSlice, RowInput
from .methods import Method
from .scheme import Scheme

MAX_CHUNK_ROWS = 16384
MAX_CHUNK_BYTES = 16 << 20
# Ctrl-C waits for the chunks that are running.
MAX_CHUNK_SECONDS = 0.2
# Less work than this does not repay the start of a thread.
MIN_THREAD_SECONDS = 0.002
# Up to this many rows are always one chunk, however slow the method is.
SHORT_PATH_ROWS = 16


class Partition(NamedTuple):
    """The rows of a chunk that have one scheme. They become one job."""

    scheme: Scheme
    rows: RowInput


class Chunk(NamedTuple):
    """Consecutive rows of the input.

    Attributes:
        partitions: One for each scheme.
        partition_indices: For each row, the index of its partition; None if there is only one.
        rejected_count: In a chunk without partitions, the number of rows. All have rejections.
    """

    partitions: list[Partition]
    partition_indices: NDArray[np.uint16] | None = None
    rejected_count: int = 0


def is_single_chunk(scheme: Scheme, method: Method, row_count: int) -> bool:
    """Return True if `row_count` rows are too little work to share between two threads."""
    return (
        row_count <= SHORT_PATH_ROWS
        or row_count * scheme.estimate_row_seconds(method) < 2 * MIN_THREAD_SECONDS
    )


def compute_balanced_size(row_count: int, max_size: int, thread_count: int) -> int:
    """Return the size of nearly equal chunks whose number is a multiple of `thread_count`."""
    chunk_count = -(-row_count // (max_size * thread_count)) * thread_count
    return -(-row_count // chunk_count) if row_count else 1


def choose_chunk_size(
    schemes: Iterable[Scheme], method: Method, row_count: int, max_threads: int
) -> int:
    """Return a number of rows that respects the limits, and gives each thread equal work."""
    row_seconds = max(scheme.estimate_row_seconds(method) for scheme in schemes)
    max_size = min(max(int(MAX_CHUNK_SECONDS / row_seconds), SHORT_PATH_ROWS), MAX_CHUNK_ROWS)
    useful_threads = min(
        int(row_count * row_seconds / MIN_THREAD_SECONDS), row_count // (SHORT_PATH_ROWS // 2)
    )
    return compute_balanced_size(row_count, max_size, max(min(max_threads, useful_threads), 1))


def split_columns(
    scheme: Scheme, rows: ColumnSlice, method: Method, max_threads: int, *, copy: bool = False
) -> Iterator[Chunk]:
    """Yield `rows` in chunks. With `copy`, each chunk has a private copy of its rows."""
    max_size, start = choose_chunk_size([scheme], method, rows.row_count, max_threads), 0
    while start < rows.row_count:
        chunk_rows = rows.slice(start, min(max_size, rows.row_count - start))
        while chunk_rows.row_count > 1 and chunk_rows.count_bytes() > MAX_CHUNK_BYTES:
            chunk_rows = rows.slice(start, chunk_rows.row_count // 2)
        yield Chunk([Partition(scheme, chunk_rows.copy() if copy else chunk_rows)])
        start += chunk_rows.row_count
