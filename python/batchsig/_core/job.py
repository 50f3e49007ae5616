"""Parsed rows of one scheme in C memory, and the checks that give them their verdicts."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ._native import ffi, lib
from .enums import encode_enums
from .scheme import NativeScheme

MAX_GROUP_SIZE: int = lib.BATCHSIG_MAX_GROUP_SIZE
# A job of at most this many rows needs no secret seed: it is fast even if all its keys collide in
# the hash table, and in any order.
_MAX_UNSEEDED_ROWS = 32
# batchsig_probe_fractions writes nine words of magnitude, and a word whose low byte is the sign.
_FRACTION_PART_SIZE = 80
_BYTES = ffi.typeof("uint8_t[]")
_WORDS = ffi.typeof("uint32_t[]")
_SELECTION = ffi.typeof("batchsig_selection *")
_RESIDUE = ffi.typeof(f"uint64_t[{lib.BATCHSIG_RESIDUE_WORDS}]")

#: The weighted sum of the errors in a range that failed a check. Only its job can read it.
Residue = Any
#: The indices of distinct rows of one job.
RowIndices = NDArray[np.intp]
#: A batchsig_options, from `bind_options`.
NativeOptions = Any


class Selection(NamedTuple):
    """The fields of a batchsig_selection."""

    start: float
    end: float
    by_key: bool
    max_key_uses: int
    rows: RowIndices | None


class ColumnBuffers(Protocol):
    """The buffers behind a batchsig_column. A `length` of None means one value for every row."""

    @property
    def data(self) -> memoryview: ...
    @property
    def length(self) -> int | None: ...
    @property
    def width(self) -> int: ...
    @property
    def offsets(self) -> memoryview | None: ...
    @property
    def missing(self) -> memoryview | None: ...
    @property
    def indices(self) -> memoryview | None: ...


def _get_address(array_type: object, view: memoryview | bytes | None) -> Any:
    """Return a pointer that stays valid for as long as `view` does."""
    return ffi.from_buffer(array_type, view) if view else ffi.NULL


class BoundColumns:
    """An array of batchsig_column, and the owner of all that it points to.

    Args:
        columns: The keys, and then perhaps the messages and the signatures.
        key_set: The NativeKeySet that the indices of the first column refer to, if any.
    """

    __slots__ = ("_owners", "pointer")

    def __init__(self, columns: Sequence[ColumnBuffers], key_set: Any = None) -> None:
        fields = [
            (
                # A null address means a missing value, and an empty buffer may have one.
                _get_address(_BYTES, column.data or b"\0"),
                len(column.data) if column.offsets else column.width,
                0 if column.length is None else column.width,
                _get_address("int64_t[]", column.offsets),
                _get_address(_BYTES, column.missing),
                _get_address("uint32_t[]", column.indices),
            )
            for column in columns
        ]
        self._owners = tuple(columns), key_set
        self.pointer = ffi.new("batchsig_column[3]", fields)
        if key_set is not None:
            self.pointer[0].key_set = key_set.pointer


#: The rows of a job, in one of three forms: bound columns and the index of the first row; the
#: joined key, message and signature of each row and their sizes, where -1 is a missing value; or
#: all keys, all messages and all signatures, if the values in each have one size.
BoundRows = tuple[BoundColumns, int] | tuple[bytes, list[int]] | tuple[bytes, bytes, bytes]


def bind_options(method: str, options: Mapping[str, object]) -> NativeOptions:
    """Return the batchsig_options for a method's name and its other fields."""
    return ffi.new("batchsig_options *", encode_enums({"method": method, **options}))


def check_status(status: int) -> int:
    """Return the result of a C function, or raise MemoryError for BATCHSIG_NO_MEMORY."""
    if status < 0:
        raise MemoryError("out of memory while verifying this batch; fewer threads need less")
    return status


class NativeJob:
    """A batchsig_job, which writes a `Verdict` for each row to `verdicts`. It must be closed.

    Args:
        scheme: The scheme of all rows.
        rows: The result of a `bind` method.
        row_count: The number of rows.
        is_serial: Use one lane, and not the SIMD back end.

    Attributes:
        counters: The C structure with `pending`, `queued`, `checks`, `keys` and `comb_width`.
    """

    __slots__ = ("_owners", "counters", "verdicts")

    def __init__(
        self,
        scheme: NativeScheme,
        rows: BoundRows,
        row_count: int,
        is_serial: bool,
    ) -> None:
        self.verdicts = bytearray(row_count)
        verdicts = ffi.from_buffer(_BYTES, self.verdicts)
        # The C job points into the scheme, its context, the columns and their key set.
        self._owners: object = scheme, rows, verdicts
        seed = os.urandom(lib.BATCHSIG_SEED_SIZE) if row_count > _MAX_UNSEEDED_ROWS else ffi.NULL
        self.counters: Any
        if len(rows) == 3:
            keys, messages, signatures = rows
            self.counters = lib.batchsig_job_open_packed(
                scheme.pointer, verdicts, row_count, is_serial, seed,
                keys, len(keys), messages, len(messages), signatures, len(signatures),
            )  # fmt: skip
        elif isinstance(data := rows[0], bytes):
            self.counters = lib.batchsig_job_open_joined(
                scheme.pointer, verdicts, row_count, is_serial, seed, data, rows[1]
            )
        else:
            self.counters = lib.batchsig_job_open_columns(
                scheme.pointer, verdicts, row_count, is_serial, seed, data.pointer, rows[1]
            )
        if not self.counters:
            check_status(lib.BATCHSIG_NO_MEMORY)

    def close(self) -> None:
        lib.batchsig_job_close(self.counters)
        self.counters = self._owners = None

    def _view_words(self, pointer: Any, count: int) -> NDArray[np.uint32]:
        """Return an array over C memory, which must not be used after `close`."""
        return np.frombuffer(ffi.buffer(pointer, 4 * count), np.uint32)

    def list_pending_rows(self) -> RowIndices:
        return np.flatnonzero(np.frombuffer(self.verdicts, np.uint8) == lib.BATCHSIG_PENDING)

    def get_key_indices(self) -> NDArray[np.uint32]:
        """Return a view of the index of each pending row's key among the distinct keys."""
        return self._view_words(lib.batchsig_get_key_indices(self.counters), len(self.verdicts))

    def count_rows_by_key(self) -> NDArray[np.uint32]:
        """Return a view of the number of well-formed rows that each distinct key has."""
        return self._view_words(self.counters.key_uses, self.counters.keys)

    def verify_pending(self, options: NativeOptions) -> None:
        """Give each pending row its verdict by an exact test."""
        check_status(lib.batchsig_verify_each(self.counters, options))

    def recover_keys(self, key_size: int) -> bytes:
        """Return an uncompressed key for each row, back to back. An invalid row's is undefined."""
        keys = ffi.new(_BYTES, len(self.verdicts) * key_size)
        check_status(lib.batchsig_recover_keys(self.counters, keys))
        return bytes(ffi.buffer(keys))

    def enqueue(self, options: NativeOptions, selection: Selection | None = None) -> int:
        """Queue the rows of `selection`, or all pending rows, that a method can verify.

        Return the number of selected rows.
        """
        pointer = ffi.NULL
        if selection is not None:
            *fields, rows = selection
            array = ffi.NULL if rows is None else ffi.from_buffer(_WORDS, rows.astype(np.uint32))
            pointer = ffi.new(_SELECTION, (*fields, array, 0 if rows is None else len(rows)))
        return check_status(lib.batchsig_enqueue_rows(self.counters, options, pointer))

    def get_queue(self) -> RowIndices:
        queue = self._view_words(lib.batchsig_get_queue(self.counters), self.counters.queued)
        return queue.astype(np.intp)

    def set_queue(self, rows: RowIndices) -> None:
        """Replace the queue by `rows`, each of which `enqueue` must have queued before."""
        queue = self._view_words(lib.batchsig_get_queue(self.counters), len(self.verdicts))
        queue[: len(rows)], self.counters.queued = rows, len(rows)

    def check_subgroup(self, randomizers: bytes, bits: int) -> None:
        """In Z_p*, remove from the queue the rows whose R may have a part of small order."""
        check_status(lib.batchsig_check_subgroup(self.counters, randomizers, bits))

    def verify_queued(self, options: NativeOptions) -> None:
        """Give each queued row its verdict by an exact test with shortened scalars."""
        check_status(lib.batchsig_verify_queue(self.counters, options))

    def probe_fractions(self, options: NativeOptions, part_count: int) -> list[int]:
        """Return the `part_count` short integers into which a method splits each row's scalar."""
        words = ffi.new("uint64_t[]", _FRACTION_PART_SIZE // 8 * part_count * len(self.verdicts))
        check_status(lib.batchsig_probe_fractions(self.counters, options, words))
        data, sign = ffi.buffer(words)[:], _FRACTION_PART_SIZE - 8
        return [
            int.from_bytes(data[start : start + sign], "little") * (-1 if data[start + sign] else 1)
            for start in range(0, len(data), _FRACTION_PART_SIZE)
        ]

    def check_subbatches(
        self, options: NativeOptions, randomizers: bytes | None, bits: int
    ) -> None:
        """Check the queue in sub-batches by one of Karati's methods. Failed ones stay queued."""
        values = randomizers or ffi.NULL
        check_status(lib.batchsig_check_subbatches(self.counters, options, values, bits))

    _check_sum = lib.batchsig_check_sum
    _check_difference = lib.batchsig_check_difference

    def check_sum(self, options: NativeOptions, randomizers: bytes, bits: int) -> Residue | None:
        """Accept the queued rows and return None, or return their residue."""
        job, residue = self.counters, ffi.new(_RESIDUE)
        status = self._check_sum(job, options, 0, job.queued, randomizers, bits, residue)
        return None if check_status(status) else residue

    def check_difference(self, parent: Residue, sibling: Residue) -> Residue | None:
        """Like `check_sum`, for a queue whose residue is `parent` minus `sibling`."""
        job, residue = self.counters, ffi.new(_RESIDUE)
        status = self._check_difference(job, 0, job.queued, parent, sibling, residue)
        return None if check_status(status) else residue


class NativeMintJob(NativeJob):
    """A job of BDHKE tokens. All rows of one check must have the same key."""

    __slots__ = ()
    _check_sum = lib.batchsig_check_mint_sum
    _check_difference = lib.batchsig_check_mint_difference


def get_min_comb_rows(key_count: int, lanes: int, is_koblitz: bool, halves_doublings: bool) -> int:
    """Return the number of rows from which the core builds combs for `key_count` keys."""
    row_count: int = lib.batchsig_min_comb_rows(key_count, lanes, is_koblitz, halves_doublings)
    return row_count
