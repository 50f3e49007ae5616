"""Opening of files, and detection of their formats."""

import gzip
import io
import sys
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from .blocks import CellBlock
from .delimited import read_delimited
from .json_records import read_json
from .parquet import read_parquet
from .paths import STANDARD_INPUT, prefix_errors
from .selection import ColumnSelection
from .whole_records import RecordFormat, add_kept_members, choose_record_reader

MAX_SPOOLED_SIZE = 1 << 34  # In bytes. Parquet from gzip or a pipe goes to a temporary file.
_FORMATS_BY_SUFFIX = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".parquet", ".parq", ".pq"), "parquet"),
}
_PREFIX_SIZE = 4096
_GZIP_MAGIC, _PARQUET_MAGIC = b"\x1f\x8b", b"PAR1"


class _PeekableStream(io.RawIOBase):
    """A stream whose first bytes are available as `prefix`, even if it is a pipe."""

    def __init__(self, stream: Any) -> None:
        self.prefix = self._unread = stream.read(_PREFIX_SIZE)
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = min(len(buffer), len(self._unread))
        buffer[:size], self._unread = self._unread[:size], self._unread[size:]
        return size or int(self._stream.readinto(buffer))


def get_format_suffix(path: str) -> str:
    """Return the lower-case suffix of `path`, ignoring a final .gz."""
    return Path(path.lower().removesuffix(".gz")).suffix


def is_parquet(path: str) -> bool:
    """Return True if the file at `path` starts like Parquet that is not wrapped in gzip."""
    with open(path, "rb") as file:
        return file.read(len(_PARQUET_MAGIC)) == _PARQUET_MAGIC


def _spool_stream(stream: _PeekableStream, file: Any) -> None:
    while data := stream.read(1 << 20):
        if file.tell() + len(data) > MAX_SPOOLED_SIZE:
            raise ValueError(
                f"Parquet in gzip or a pipe is over the limit of {MAX_SPOOLED_SIZE} bytes; "
                "save it as a plain file"
            )
        file.write(data)


class Source(NamedTuple):
    """A file, or a part of a Parquet file.

    Attributes:
        path: The file, or "-" for standard input.
        is_only_input: Whether the input has no other file. Among others, a blank file is an
            error, because their rows would hide that its content was lost.
        row_groups: The Parquet row groups to read, or None for all.
    """

    path: str
    is_only_input: bool
    row_groups: range | None = None

    def read_blocks(
        self, selection: ColumnSelection, record_format: RecordFormat | None = None
    ) -> Iterator[tuple[CellBlock, int]]:
        """Parse the file.

        Args:
            selection: The columns to extract.
            record_format: A protocol's `file_format`, or None if the file must be a table.

        Yields:
            Each block, with the number of bytes read so far, which is 0 for a pipe.

        Raises:
            OSError: If the file cannot be opened or read.
            ValueError: If the file as a whole cannot be parsed. The message names it.
        """
        with prefix_errors(self.path), ExitStack() as stack:
            if self.path != STANDARD_INPUT:
                file: Any = stack.enter_context(open(self.path, "rb"))
            elif sys.stdin is None:
                raise ValueError("it is closed")
            else:
                file = sys.stdin.buffer
            is_blank = True
            try:
                for block in self._open_reader(file, selection, record_format, stack):
                    is_blank = False
                    yield block, file.tell() if file.seekable() else 0
            except EOFError, zlib.error, gzip.BadGzipFile:
                raise ValueError("the gzip stream is damaged or truncated") from None
            if is_blank and not self.is_only_input:
                raise ValueError("the file is empty; restore its content, or remove it")

    def _open_reader(
        self,
        file: Any,
        selection: ColumnSelection,
        record_format: RecordFormat | None,
        stack: ExitStack,
    ) -> Iterator[CellBlock]:
        stream = _PeekableStream(file)
        is_compressed = stream.prefix.startswith(_GZIP_MAGIC)
        if is_compressed:
            stream = _PeekableStream(gzip.GzipFile(fileobj=io.BufferedReader(stream)))
        if not stream.prefix:
            return iter(())
        named_format = _FORMATS_BY_SUFFIX.get(get_format_suffix(self.path))
        if stream.prefix.startswith(_PARQUET_MAGIC) or named_format == "parquet":
            if is_compressed or not file.seekable():  # Parquet's metadata is at the end.
                file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                _spool_stream(stream, file)
            return read_parquet(file, selection, self.row_groups)
        # UTF-16 and most binary formats have an early NUL. A later one may be part of a cell.
        if b"\0" in stream.prefix[:16]:
            raise ValueError("it is neither UTF-8 text nor Parquet; save it as UTF-8")
        prefix = stream.prefix.decode("utf-8-sig", "replace")
        is_json = named_format == "json" if named_format else prefix.lstrip().startswith(("{", "["))
        read_records = None
        if record_format is not None and named_format != "csv":
            read_records = choose_record_reader(record_format, prefix, selection)
        # Bytes that are not UTF-8 become surrogates, which invalidate only their own cell.
        text = io.TextIOWrapper(
            io.BufferedReader(stream),
            "utf-8-sig",
            "surrogateescape",
            newline=None if is_json or read_records else "",
        )
        if read_records is not None:
            blocks = read_records(text, selection.last_field)
            return add_kept_members(blocks, selection) if selection.kept_fields else blocks
        return read_json(text, prefix, selection) if is_json else read_delimited(text, selection)


def make_sources(files: Sequence[str]) -> list[Source]:
    """Return a Source for each of `files`, in which directories have already been expanded."""
    return [Source(path, len(files) == 1) for path in files]
