"""Runs a protocol on any iterable or column of records, in blocks and on threads."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from functools import partial
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from .._columns.arrow import is_arrow_object
from .._columns.frames import import_arrow_column
from .._engine.chunks import MAX_CHUNK_BYTES, compute_balanced_size
from .._engine.result import Result
from .._engine.workers import Progress, ThreadPool, validate_call_options
from .._util.buffers import S_DTYPE_ERROR, as_optional_bytes, is_missing
from ._base import BlockResult, Protocol, RecordError, fold_verdicts

_IMMUTABLE_TYPES = {bytes, str}
_IMMUTABLE_FIELD_CLASSES = bytes, str, int, float, np.number, type(None)
_ARROW_ROWS_PER_SLICE = 1024
# A block is not made smaller than this fraction of `block_size` just to occupy another thread.
_MIN_BLOCK_FRACTION = 32


def verify_records(
    protocol: Protocol,
    records: Iterable[Any],
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Verify records under any protocol, in bounded memory.

    Args:
        protocol: The rules, such as an instance of your own subclass of `Protocol`.
        records: Any iterable or column. A missing value, such as None, is an invalid record.
        threads: The limit on the number of threads, as in `batch_verify`.
        progress: A function that is called with the number of records in each finished block.

    Returns:
        One verdict for each record, in the order of the input.

    Raises:
        TypeError: If `protocol` is not a `Protocol`, or `records` is a single record or a table.
        ValueError: If `threads` is below 1.
    """
    return run_protocol(protocol, records, threads, progress).result


def run_protocol(
    protocol: Protocol, records: Iterable[Any], threads: int | None, progress: Progress | None
) -> BlockResult:
    """Like `verify_records`, but also return the protocol's outputs."""
    if not isinstance(protocol, Protocol):
        raise TypeError(f"protocol must be a Protocol object, not {type(protocol).__name__}")
    validate_call_options(threads, progress)
    block_results = []
    with ThreadPool(threads) as pool:
        block_size = protocol.block_size
        if isinstance(records, Sized):
            useful_threads = max(len(records) * _MIN_BLOCK_FRACTION // block_size, 1)
            thread_count = min(pool.max_threads, useful_threads)
            block_size = compute_balanced_size(len(records), block_size, thread_count)
        if type(records) is list:
            blocks = _split_list(records, block_size)
        else:
            blocks = _split_records(iterate_column(records, "records"), block_size)
        for block_result in pool.map(partial(_verify_block, protocol), blocks):
            block_results.append(block_result)
            if progress is not None:
                progress(len(block_result.result))
    return concatenate_blocks(block_results)


def concatenate_blocks(blocks: Sequence[BlockResult]) -> BlockResult:
    """Return one BlockResult with the records of all `blocks`."""
    result = Result.concatenate(block.result for block in blocks)
    widths = [block.outputs.shape[1] for block in blocks if block.outputs is not None]
    if not widths:
        return BlockResult(result)
    outputs = [
        np.zeros((len(block.result), widths[0]), np.uint8)
        if block.outputs is None
        else block.outputs
        for block in blocks
    ]
    return BlockResult(result, np.concatenate(outputs))


def iterate_column(values: Any, argument: str) -> Iterator[Any]:
    """Return an iterator over the Python values of any iterable or column."""
    if not isinstance(values, Iterable) and not hasattr(values, "columns"):
        values = import_arrow_column(values, argument)
    is_single_value = isinstance(values, str | bytes | bytearray | memoryview | Mapping)
    if is_single_value or hasattr(values, "columns") or not isinstance(values, Iterable):
        raise TypeError(
            f"{argument} must be an iterable or a column, not {type(values).__name__}; "
            "put a single value in a list"
        )
    if isinstance(values, np.ndarray) and values.dtype.kind == "S":
        raise TypeError(f"{argument} has {S_DTYPE_ERROR}")
    if not is_arrow_object(values):
        return iter(values)
    column: Any = values
    starts = range(0, len(column), _ARROW_ROWS_PER_SLICE)
    return chain.from_iterable(column.slice(i, _ARROW_ROWS_PER_SLICE).to_pylist() for i in starts)


class _SizedRecords:
    """An iterator's records, whose number is known and lets `run_protocol` balance its blocks."""

    def __init__(self, records: Iterator[Any], length: int) -> None:
        self._records, self._length = records, length

    def __iter__(self) -> Iterator[Any]:
        return self._records

    def __len__(self) -> int:
        return self._length


def zip_columns(columns: Mapping[str, Any]) -> Iterable[tuple[Any, ...]]:
    """Return a record for each row of the columns, which are keyed by their arguments' names.

    Columns of unequal length raise ValueError: at once if they have a length, or else when read.
    """
    iterators = [iterate_column(values, name) for name, values in columns.items()]
    lengths = {name: len(values) for name, values in columns.items() if isinstance(values, Sized)}
    if len(set(lengths.values())) > 1:
        counts = ", ".join(f"{length} {name}" for name, length in lengths.items())
        raise ValueError(f"columns must have the same length, but there are {counts}")
    if len(lengths) == len(columns):
        return _SizedRecords(zip(*iterators, strict=True), max(lengths.values()))
    return _zip_iterators(iterators, list(columns))


def _zip_iterators(iterators: list[Iterator[Any]], names: list[str]) -> Iterator[tuple[Any, ...]]:
    end = object()
    for record in zip_longest(*iterators, fillvalue=end):
        for value in record:
            if value is end:
                name = next(name for name, v in zip(names, record, strict=True) if v is end)
                raise ValueError(f"columns must have the same length, but {name} ended first")
        yield record


def _copy_field(value: Any) -> tuple[Any, int]:
    """Like `_copy_record`, for a value that is not a tuple, dict or list."""
    if isinstance(value, str | bytes):
        return value, len(value)
    try:
        data = as_optional_bytes(value, "record")
    except TypeError:
        return value, 0  # It is an object that only the protocol understands.
    return data, len(data or b"")


def _copy_record(record: Any) -> tuple[Any, int]:
    """Return a copy that an iterator cannot change by reusing its objects, and its size."""
    if type(record) is tuple and record:
        for field in record:  # A loop is faster here than `all` with a generator.
            if not isinstance(field, _IMMUTABLE_FIELD_CLASSES):
                break
        else:
            return record, len(record[0]) if isinstance(record[0], (bytes, str)) else 0
        if not any(isinstance(field, tuple | dict | list) for field in record):
            fields, sizes = zip(*map(_copy_field, record), strict=True)
            return fields, sum(sizes)
    elif is_missing(record):
        return RecordError("the record is missing"), 0
    elif not isinstance(record, tuple | dict | list):
        return _copy_field(record)
    try:
        serialized = pickle.dumps(record, pickle.HIGHEST_PROTOCOL)  # This beats deepcopy tenfold.
    except RecursionError, TypeError, pickle.PicklingError:
        return RecordError("the record is nested too deeply, or holds more than plain data"), 0
    return pickle.loads(serialized), len(serialized)


def _split_list(records: list[Any], block_size: int) -> Iterator[list[Any]]:
    """Like `_split_records`, but with no loop over the records that need no copy."""
    for start in range(0, len(records), block_size):
        block = records[start : start + block_size]
        if set(map(type, block)) <= _IMMUTABLE_TYPES and sum(map(len, block)) <= MAX_CHUNK_BYTES:
            yield block
        else:
            yield from _split_records(iter(block), block_size)


def _split_records(records: Iterator[Any], block_size: int) -> Iterator[list[Any]]:
    block: list[Any] = []
    byte_count = 0
    for record in records:
        if type(record) in _IMMUTABLE_TYPES:
            byte_count += len(record)
        else:
            record, size = _copy_record(record)
            byte_count += size
        block.append(record)
        if len(block) == block_size or byte_count > MAX_CHUNK_BYTES:
            yield block
            block, byte_count = [], 0
    if block:
        yield block


def _verify_block(protocol: Protocol, records: list[Any]) -> BlockResult:
    """Verify a block in which a RecordError stands for each record that could not be read."""
    errors: dict[int, RecordError] = {}
    if RecordError in set(map(type, records)):
        errors = {i: record for i, record in enumerate(records) if type(record) is RecordError}
    readable = [r for i, r in enumerate(records) if i not in errors] if errors else records
    result, outputs = (
        protocol.verify_block(readable) if readable else (Result.concatenate([]), None)
    )
    if len(result) != len(readable):
        raise ValueError(f"verify_block gave {len(result)} verdicts for {len(readable)} records")
    if not errors:
        return BlockResult(result, outputs)
    is_readable = np.ones(len(records), np.bool_)
    is_readable[list(errors)] = False
    if outputs is not None:
        readable_outputs, outputs = outputs, np.zeros((len(records), outputs.shape[1]), np.uint8)
        outputs[is_readable] = readable_outputs
    return BlockResult(fold_verdicts(result, is_readable, errors), outputs)
