"""The reader of Parquet files."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from typing import Any, BinaryIO

import numpy as np

from .._columns.arrow import cast_to_large_type, get_array_buffers
from .._engine.chunks import MAX_CHUNK_BYTES, MAX_CHUNK_ROWS
from .._util.extras import import_extra
from .arrow_cells import normalize_array
from .blocks import MAX_RECORD_SIZE, CellBlock
from .selection import ColumnSelection

_VALUE_OVERHEAD = 64  # The bytes of memory that a member of a list takes, besides its content.


def _open_native_file(file: BinaryIO | str) -> AbstractContextManager[Any]:
    """Let Arrow read the file's descriptor, which saves a copy of each page into Python's bytes."""
    if isinstance(file, str):
        return nullcontext(file)
    try:
        descriptor = file.fileno()
    except io.UnsupportedOperation:
        return nullcontext(file)
    file.flush()
    return closing(import_extra("pyarrow", "Parquet").OSFile(os.dup(descriptor)))


@contextmanager
def _open_parquet(file: BinaryIO | str, **options: Any) -> Iterator[Any]:
    parquet = import_extra("pyarrow.parquet", "Parquet")
    try:
        with (
            _open_native_file(file) as source,
            parquet.ParquetFile(
                source,
                pre_buffer=False,
                buffer_size=1 << 14,
                page_checksum_verification=True,
                **options,
            ) as parquet_file,
        ):
            yield parquet_file
    except MemoryError:
        raise
    except (import_extra("pyarrow", "Parquet").ArrowException, OSError) as error:
        raise ValueError(f"the Parquet file is damaged ({str(error).strip()[:200]!r})") from None


def _list_columns(fields: Iterable[Any], selection: ColumnSelection, prefix: str = "") -> list[str]:
    """Return the names of Arrow's `fields`, and of the struct members that may be selected."""
    names, is_struct = [], import_extra("pyarrow", "Parquet").types.is_struct
    for field in fields:
        names.append(name := prefix + field.name)
        if is_struct(field.type) and selection.find_names_below(name):
            names += _list_columns(field.type, selection, f"{name}.")
    return names


def _get_array(batch: Any, name: str) -> Any:
    """Return the column or struct member `name` of a batch. A null struct has null members."""
    table = import_extra("pyarrow", "Parquet").Table.from_batches([batch])
    while name not in table.column_names:
        table, nested_schema = table.flatten(), table.schema
        if table.schema == nested_schema:
            raise ValueError(f"column {name!r} cannot be read; rename it without a dot")
    return table[name].chunk(0)


def _convert_array(array: Any, name: str, is_kept: bool) -> Any:
    if not is_kept:
        return normalize_array(array, name)
    # Python's types for times lack nanoseconds.
    is_temporal = import_extra("pyarrow", "Parquet").types.is_temporal(array.type)
    return array.cast("large_string") if is_temporal else array


def read_row_group_sizes(path: str, selection: ColumnSelection) -> list[int]:
    """Return the number of rows in each row group of the file at `path`.

    Raises:
        ValueError: If the file is damaged, or a selected column is missing or duplicated.
    """
    with _open_parquet(path) as parquet_file:
        all_names = _list_columns(parquet_file.schema_arrow, selection)
        selection.drop_absent_fields(all_names).find_columns(all_names)
        metadata = parquet_file.metadata
        return [metadata.row_group(index).num_rows for index in range(metadata.num_row_groups)]


def read_parquet(
    file: BinaryIO, selection: ColumnSelection, row_groups: range | None = None
) -> Iterator[CellBlock]:
    """Parse a Parquet file. The line number of a row is its position in the file, from 1.

    Args:
        file: A seekable stream.
        selection: The columns to extract.
        row_groups: The indices of the row groups to read, or None for all.

    Yields:
        At least one block.

    Raises:
        ValueError: If the file is damaged, or a selected column is unusable or over the limit.
    """
    with _open_parquet(file) as parquet_file:
        metadata = parquet_file.metadata
        all_names = _list_columns(parquet_file.schema_arrow, selection)
        selection = selection.drop_absent_fields(all_names)
        names = {
            field: all_names[index] for field, index in selection.find_columns(all_names).items()
        }
        columns, group_end = list(dict.fromkeys(names.values())), 1
        yield CellBlock(range(0), {field: [] for field in names})
        for index in range(metadata.num_row_groups):
            line_number, group_end = group_end, group_end + metadata.row_group(index).num_rows
            if line_number == group_end or (row_groups is not None and index not in row_groups):
                continue
            batch_size = _choose_batch_size(file, metadata, index, columns)
            for batch in parquet_file.iter_batches(batch_size, [index], columns, use_threads=False):
                cells = {
                    field: _convert_array(
                        _get_array(batch, name), name, field in selection.kept_fields
                    )
                    for field, name in names.items()
                }
                yield CellBlock(range(line_number, line_number + len(batch)), cells)
                line_number += len(batch)
            if line_number != group_end:
                raise ValueError(f"the Parquet file is damaged (row group {index} lacks rows)")
        if group_end - 1 != metadata.num_rows:
            raise ValueError("the Parquet file is damaged (its row counts disagree)")


def _choose_batch_size(file: BinaryIO, metadata: Any, group_index: int, columns: list[str]) -> int:
    """Return how many rows of a row group to decode at once.

    The stored size alone is no guide, because a dictionary holds each repeated value once.
    """
    group, stored_size, expanded_size = metadata.row_group(group_index), 0, 0
    prefixes = tuple(f"{name}." for name in columns)
    for leaf_index in range(group.num_columns):
        chunk = group.column(leaf_index)
        if f"{chunk.path_in_schema}.".startswith(prefixes):
            entry_size = _measure_longest_entry(file, metadata, group_index, leaf_index)
            stored_size += chunk.total_uncompressed_size
            expanded_size += chunk.num_values * max(entry_size, _VALUE_OVERHEAD)
    if max(stored_size, expanded_size) > MAX_RECORD_SIZE * group.num_rows:
        raise ValueError(
            f"row group {group_index} is over the limit of {MAX_RECORD_SIZE} bytes a row"
        )
    # The longest entry is rarely typical, so its estimate may exceed the budget by a factor of 4.
    size = max(stored_size, expanded_size // 4) + 1
    return int(min(MAX_CHUNK_ROWS, MAX_CHUNK_BYTES * group.num_rows // size + 1))


def _measure_longest_entry(file: BinaryIO, metadata: Any, group_index: int, leaf_index: int) -> int:
    """Return the size of the longest entry in the dictionary of a column chunk."""
    group = metadata.row_group(group_index)
    chunk = group.column(leaf_index)
    has_dictionary = any("DICTIONARY" in encoding for encoding in chunk.encodings)
    if chunk.physical_type != "BYTE_ARRAY" or not has_dictionary:
        return int(metadata.schema.column(leaf_index).length)
    if chunk.total_uncompressed_size > MAX_RECORD_SIZE * group.num_rows:
        return 0  # The caller refuses the row group without reading it.
    # The whole dictionary comes with the first row.
    with _open_parquet(file, metadata=metadata, read_dictionary=[leaf_index]) as parquet_file:
        batches = parquet_file.reader.iter_batches(
            1, [group_index], [leaf_index], use_threads=False
        )
        array = next(batches).column(0)
    while array.type.num_fields:  # Descend into a list, or a struct that has only this leaf.
        array = array.values if hasattr(array, "values") else array.field(0)
    if not hasattr(array, "dictionary"):
        return int(array.nbytes)
    # Arrow's `to_numpy` is avoided, because it imports pandas.
    _, offsets = get_array_buffers(cast_to_large_type(array.dictionary))
    return int(np.diff(offsets).max(initial=0))
