"""Atomic writing of tables to CSV, TSV, JSON Lines and Parquet files."""

import csv
import gzip
import io
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from .._util.encodings import escape_unprintable
from .._util.extras import import_extra
from .sources import get_format_suffix

Table = Mapping[str, list[Any]]  # The values of each column.
TableWriter = Callable[[Table], None]

_SUFFIXES = (".csv", ".tsv", ".jsonl", ".parquet")
_JSON_ENCODER = json.JSONEncoder(separators=(",", ":"), default=bytes.hex)
# A spreadsheet may split on another separator than the file's, and then ignores the file's quotes,
# so a formula can start after any of them. An operator between spaces in a sentence starts none.
# In some locales, the full-width forms of the four operators start a formula too.
_FORMULA_START = re.compile(r'(?<![^\s,;:|"])(?=[=+@\-\uff1d\uff0b\uff20\uff0d])(?!(?<=\w ). )')


@contextmanager
def open_table_writer(
    path: str, column_types: Mapping[str, str], *, overwrite: bool = True
) -> Iterator[TableWriter]:
    """Create a file that appears at `path` only if the `with` block completes.

    Args:
        path: The destination. Its suffix selects the format, and a final .gz compresses it.
        column_types: The name of the Arrow type of each column. Text formats write bytes as hex.
        overwrite: Whether an existing file may be replaced.

    Yields:
        A function that appends the rows of a table.

    Raises:
        ValueError: If `path` has an unknown suffix, cannot be a file, or may not be replaced.
        OSError: If writing fails.
    """
    suffix, target, name = get_format_suffix(path), Path(path).resolve(), escape_unprintable(path)
    if suffix not in _SUFFIXES:
        raise ValueError(f"{name}: the name must end in one of {', '.join(_SUFFIXES)}")
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise ValueError(f"{name}: that is not a file in a directory that exists")

    def check_overwrite() -> None:
        if not overwrite and target.exists():
            raise ValueError(f"{name}: the file exists; pass --force to overwrite it")

    check_overwrite()
    temporary_path = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with ExitStack() as stack:
            file: Any = stack.enter_context(temporary_path.open("xb"))
            if target.exists():
                temporary_path.chmod(target.stat().st_mode)
            if path.lower().endswith(".gz"):
                file = stack.enter_context(gzip.GzipFile("", "wb", 6, file))
            if suffix == ".parquet":
                yield _open_parquet_writer(file, column_types, stack)
            else:
                text = stack.enter_context(io.TextIOWrapper(file, "utf-8", newline=""))
                if suffix == ".jsonl":
                    yield partial(_write_json_lines, text)
                else:
                    yield _open_csv_writer(text, column_types, "," if suffix == ".csv" else "\t")
        check_overwrite()  # Writing may have taken minutes.
        temporary_path.replace(target)
    finally:
        temporary_path.unlink(missing_ok=True)


def _open_parquet_writer(file: Any, types: Mapping[str, str], stack: ExitStack) -> TableWriter:
    arrow, parquet = (import_extra(name, "Parquet") for name in ("pyarrow", "pyarrow.parquet"))
    schema = arrow.schema(types.items())
    dictionary_columns = [name for name, type_name in types.items() if type_name != "binary"]
    writer = parquet.ParquetWriter(
        file, schema, use_dictionary=dictionary_columns, write_page_checksum=True
    )
    stack.enter_context(writer)
    return lambda table: writer.write_table(arrow.table(dict(table), schema=schema))


def _write_json_lines(file: io.TextIOBase, table: Table) -> None:
    for row in zip(*table.values(), strict=True):
        file.write(_JSON_ENCODER.encode(dict(zip(table, row, strict=True))) + "\n")


@lru_cache(maxsize=256)
def _escape_text(text: str) -> str:
    return _FORMULA_START.sub("'", escape_unprintable(text))


def _format_csv_cell(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.hex() or "0x"  # Other programs would take an empty cell for a missing value.
    if isinstance(value, bool):
        return "true" if value else "false"
    return _escape_text(value) if isinstance(value, str) else value


def _open_csv_writer(file: io.TextIOBase, types: Mapping[str, str], separator: str) -> TableWriter:
    writer = csv.writer(file, delimiter=separator, lineterminator="\n")
    writer.writerow(map(_escape_text, types))
    return lambda table: writer.writerows(
        zip(*(map(_format_csv_cell, column) for column in table.values()), strict=True)
    )
