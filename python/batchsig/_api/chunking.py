"""Splits any input of `batch_verify` into chunks, with one partition for each scheme in a chunk."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._columns.slices import RowList
from .._columns.tuples import BYTES_PER_MEMBER, copy_value, is_tuple
from .._engine import chunks
from .._engine.chunks import Chunk, Partition
from .._engine.methods import Method
from .._engine.rejections import RejectionTable, RowsWithRejections, UndecodableRows
from .._engine.scheme import Scheme
from .._schemes.registry import get_scheme
from .batch import Batch, SignedMessage

# In a stream, a shorter Batch is merged with the rows around it.
MIN_SEPARATE_BATCH_ROWS = 256
# A longer list is never one chunk, so the short path does not examine its rows.
_MAX_SHORT_LIST_ROWS = 255

_ROW_TYPES = {tuple, SignedMessage, list}
_VALUE_FIELDS = SignedMessage._fields[1:]


class _RowBuffer(NamedTuple):
    """The scheme or name of each row, and the `values` and `sizes` of a RowList."""

    schemes: list[Any]
    values: list[Any]
    sizes: list[int]


def _flatten_plain_rows(rows: Sequence[Any]) -> tuple[list[Any], list[bytes], list[int]] | None:
    """Return the fields of a _RowBuffer, or None unless all values are bytes and fit a chunk."""
    schemes: list[Any] = []
    values: list[bytes] = []
    try:
        for scheme, key, message, signature in rows:
            if not (type(key) is type(message) is type(signature) is bytes):
                return None
            schemes.append(scheme)
            values.append(key)
            values.append(message)
            values.append(signature)
    except ValueError:  # A row does not have four values.
        return None
    sizes = list(map(len, values))
    return (schemes, values, sizes) if sum(sizes) <= chunks.MAX_CHUNK_BYTES else None


def get_single_partition(sigs: object, method: Method) -> Partition | None:
    """Return the whole input if it is a few plain rows of one scheme, and otherwise None."""
    if type(sigs) is Batch:
        rows = sigs.column_slice
        if (
            rows.row_count
            and not sigs.undecodable_rows
            and rows.count_bytes() < chunks.MAX_CHUNK_BYTES
            and chunks.is_single_chunk(sigs.scheme, method, rows.row_count)
        ):
            return Partition(sigs.scheme, rows)
    elif (
        type(sigs) is list
        and len(sigs) <= _MAX_SHORT_LIST_ROWS
        and _ROW_TYPES.issuperset(map(type, sigs))
    ):
        schemes, values, sizes = _flatten_plain_rows(sigs) or ([], [], [])
        if schemes and schemes.count(schemes[0]) == len(schemes):
            scheme = _get_row_scheme(schemes[0], 0)
            if chunks.is_single_chunk(scheme, method, len(schemes)):
                return Partition(scheme, RowList(values, sizes))
    return None


class Chunker:
    """Splits the input of one call.

    Attributes:
        rejections: The rejections that the input carries. The list grows as the input is read.
        undecodable_rows: Likewise, the first row of each batch with text that did not decode, and
            the batch's `undecodable_rows`.
    """

    def __init__(self, sigs: Iterable[Any], method: Method) -> None:
        self._sigs, self._method = sigs, method
        self.rejections: list[RejectionTable] = []
        self.undecodable_rows: list[tuple[int, Sequence[UndecodableRows]]] = []

    def split_input(self, max_threads: int) -> Iterator[Chunk]:
        """Return the chunks of the input, in order."""
        sigs = self._sigs
        if isinstance(sigs, Batch):
            self._record_undecodable_rows(sigs, 0)
            return chunks.split_columns(sigs.scheme, sigs.column_slice, self._method, max_threads)
        if isinstance(sigs, list | tuple) and set(map(type, sigs)) <= _ROW_TYPES:
            return self._split_list(sigs, max_threads)
        if isinstance(sigs, str | bytes) or not isinstance(sigs, Iterable):
            raise TypeError(
                f"sigs must be a Batch or an iterable of rows, not {type(sigs).__name__}"
            )
        return self._split_stream(sigs, 0, max_threads)

    def _record_undecodable_rows(self, batch: Batch, first_row: int) -> None:
        if batch.undecodable_rows and len(batch):
            self.undecodable_rows.append((first_row, batch.undecodable_rows))

    def _split_list(self, rows: Sequence[Any], max_threads: int) -> Iterator[Chunk]:
        # A long list is shared among the threads here, and a short one by `_split_rows`.
        is_long = len(rows) > chunks.MAX_CHUNK_ROWS
        outer_threads, inner_threads = (max_threads, 1) if is_long else (1, max_threads)
        size = chunks.compute_balanced_size(len(rows), chunks.MAX_CHUNK_ROWS, outer_threads)
        for first_row in range(0, len(rows), size):
            sublist = rows[first_row : first_row + size]
            if flattened := _flatten_plain_rows(sublist):
                yield from self._split_rows(_RowBuffer(*flattened), first_row, inner_threads)
            else:
                yield from self._split_stream(sublist, first_row, inner_threads)

    def _split_stream(
        self, items: Iterable[Any], first_row: int, max_threads: int
    ) -> Iterator[Chunk]:
        """Copy each item before taking the next, because an iterator may reuse its buffers."""
        schemes, values, sizes = buffer = _RowBuffer([], [], [])
        buffered_bytes = 0

        def flush_buffer(thread_count: int = 1) -> Iterator[Chunk]:
            nonlocal first_row, buffered_bytes
            if schemes:
                yield from self._split_rows(buffer, first_row, thread_count)
            first_row += len(schemes)
            buffered_bytes = 0
            del schemes[:], values[:], sizes[:]

        def unwrap_items() -> Iterator[Any]:
            for item in items:
                if type(item) is RowsWithRejections:
                    table = RejectionTable.from_mapping(first_row + len(schemes), item.rejections)
                    self.rejections.append(table)
                    yield from item.items or [Chunk([], rejected_count=len(item.rejections))]
                else:
                    yield item

        for item in unwrap_items():
            rows: Iterable[Any] = (item,)
            if isinstance(item, Batch):
                rows, columns = item, item.column_slice
                self._record_undecodable_rows(item, first_row + len(schemes))
                if len(item) >= MIN_SEPARATE_BATCH_ROWS or columns.key_cache is not None:
                    yield from flush_buffer()
                    yield from chunks.split_columns(
                        item.scheme, columns, self._method, max_threads, copy=True
                    )
                    first_row += len(item)
                    continue
            elif type(item) is Chunk:
                yield from flush_buffer()
                yield item
                first_row += item.rejected_count
                continue
            for row in rows:
                if not isinstance(row, tuple | list) or len(row) != 4:
                    raise _make_row_error(row, first_row + len(schemes))
                scheme, key, message, signature = row
                if type(key) is type(message) is type(signature) is bytes:
                    values += key, message, signature
                    sizes += len(key), len(message), len(signature)
                else:
                    for field, value in zip(_VALUE_FIELDS, row[1:], strict=True):
                        copy, size = _copy_field(scheme, field, value, first_row + len(schemes))
                        values.append(copy)
                        sizes.append(size)
                schemes.append(scheme)
                buffered_bytes += sizes[-3] + sizes[-2] + sizes[-1]
                if len(schemes) == chunks.MAX_CHUNK_ROWS or buffered_bytes > chunks.MAX_CHUNK_BYTES:
                    yield from flush_buffer()
        yield from flush_buffer(max_threads)

    def _split_rows(self, rows: _RowBuffer, first_row: int, max_threads: int) -> Iterator[Chunk]:
        schemes, scheme_indices = _find_distinct_schemes(rows.schemes, first_row)
        row_count = len(rows.schemes)
        size = chunks.choose_chunk_size(schemes, self._method, row_count, max_threads)
        for start in range(0, row_count, size):
            fields = slice(3 * start, 3 * (start + size))
            chunk_rows = RowList(rows.values[fields], rows.sizes[fields])
            if scheme_indices is None:
                yield Chunk([Partition(schemes[0], chunk_rows)])
            else:
                yield _partition_by_scheme(
                    chunk_rows, schemes, scheme_indices[start : start + size]
                )


def _copy_field(scheme: Any, field: str, value: Any, row: int) -> tuple[Any, int]:
    """Return an immutable copy of one value of a row, and its entry for `RowList.sizes`."""
    allows_tuple = (
        field != "signature" and is_tuple(value) and _get_row_scheme(scheme, row).takes_tuples
    )
    copy = copy_value(value, f"row {row}: {field}", allows_tuple)
    if isinstance(copy, tuple):
        return copy, sum(len(member or b"") + BYTES_PER_MEMBER for member in copy)
    return (b"", -1) if copy is None else (copy, len(copy))


def _make_row_error(row: object, index: int) -> Exception:
    requirement = f"row {index} must be (scheme, public_key, message, signature)"
    if isinstance(row, tuple | list):
        return ValueError(f"{requirement}, but it has {len(row)} values")
    return TypeError(f"{requirement} or a Batch, not {type(row).__name__}")


def _get_row_scheme(scheme: Any, row: int) -> Scheme:
    try:
        return get_scheme(scheme)
    except (TypeError, ValueError) as error:
        raise type(error)(f"row {row}: {error}") from None


def _find_distinct_schemes(
    row_schemes: list[Any], first_row: int
) -> tuple[list[Scheme], NDArray[np.uint16] | None]:
    """Return the distinct schemes and, if there may be several, the index of each row's."""
    if row_schemes.count(row_schemes[0]) == len(row_schemes):
        return [_get_row_scheme(row_schemes[0], first_row)], None
    # Objects are compared by identity here, because hashing a Scheme runs Python code.
    keys = [scheme if type(scheme) is str else id(scheme) for scheme in row_schemes]
    first_occurrences = dict(zip(reversed(keys), reversed(range(len(keys))), strict=True))
    schemes: dict[Scheme, int] = {}
    index_by_key = {
        keys[row]: schemes.setdefault(
            _get_row_scheme(row_schemes[row], first_row + row), len(schemes)
        )
        for row in sorted(first_occurrences.values())
    }
    return list(schemes), np.array(list(map(index_by_key.__getitem__, keys)), np.uint16)


def _partition_by_scheme(
    rows: RowList, schemes: list[Scheme], scheme_indices: NDArray[np.uint16]
) -> Chunk:
    used_indices, partition_indices, row_counts = np.unique(
        scheme_indices, return_inverse=True, return_counts=True
    )
    sorted_rows = np.argsort(scheme_indices, kind="stable")
    value_order = (3 * sorted_rows[:, None] + np.arange(3)).ravel().tolist()
    partitions, start = [], 0
    for scheme_index, row_count in zip(used_indices.tolist(), row_counts.tolist(), strict=True):
        indices = value_order[start : start + 3 * row_count]
        values, sizes = ([field[index] for index in indices] for field in rows)
        partitions.append(Partition(schemes[scheme_index], RowList(values, sizes)))
        start += 3 * row_count
    return Chunk(partitions, partition_indices.astype(np.uint16))
