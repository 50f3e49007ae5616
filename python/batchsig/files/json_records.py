"""The reader of JSON Lines, JSON arrays and sequences of multi-line objects."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, TextIO

from .blocks import BlockBuilder, CellBlock, read_line_blocks
from .json_members import MemberSelector, list_paths
from .json_runs import RunParser
from .json_syntax import ValueStream, parse_line
from .selection import ColumnSelection

# A field that none of the first so many objects has is a mistake in the options.
SAMPLED_OBJECT_COUNT = 10_000

_MULTI_LINE_START = re.compile(r"\s*(\[|\{[ \t]*[\r\n]\s*\")")


def read_json(file: TextIO, prefix: str, selection: ColumnSelection) -> Iterator[CellBlock]:
    """Parse a file of JSON objects.

    Args:
        file: A stream that translates line breaks.
        prefix: The first characters of the file, which show whether objects span lines.
        selection: The members to extract.

    Yields:
        At least one block, unless the file is blank.

    Raises:
        ValueError: If no object has some field, or if an error hides where the next record starts.
    """
    reader = _ObjectReader(selection)
    read_blocks = reader.read_stream if _MULTI_LINE_START.match(prefix) else reader.read_lines
    yield from read_blocks(file)
    reader.check_fields_seen()


class _ObjectReader:
    """Extracts the selected members from the objects of one file."""

    def __init__(self, selection: ColumnSelection) -> None:
        self._selection = selection
        self._unseen_fields = list(selection.names)
        self._object_count = 0  # It is exact only while a field is unseen.
        self._first_names: Sequence[str] = ()
        self._selector = MemberSelector(selection)
        self._run_parser = RunParser(self._selector)

    def check_fields_seen(self) -> None:
        """Raise ValueError if there have been objects, and some field was in none of them."""
        for field in self._unseen_fields if self._object_count else ():
            if field not in self._selection.optional_fields:
                raise self._selection.make_missing_error(field, self._first_names)

    def _finish_block(self, block: CellBlock) -> CellBlock:
        """Return the block, without the optional fields that no object has had so far."""
        self._selector.clear_caches()
        absent = self._selection.optional_fields.intersection(self._unseen_fields)
        return block._replace(columns={f: c for f, c in block.columns.items() if f not in absent})

    def read_stream(self, file: TextIO) -> Iterator[CellBlock]:
        """Yield the blocks of an array, or of objects that span lines."""
        stream, builder, block_start = ValueStream(file), BlockBuilder(self._selection.names), 0
        for line_number, value, _ in stream:
            self._add_value(line_number, value, builder)
            if builder.is_full(stream.position - block_start):
                yield self._finish_block(builder.build_block())
                builder, block_start = BlockBuilder(self._selection.names), stream.position
        yield self._finish_block(builder.build_block())

    def read_lines(self, file: TextIO) -> Iterator[CellBlock]:
        """Yield the blocks of JSON Lines."""
        for block in read_line_blocks(file, self._selection.names, self._add_lines):
            yield self._finish_block(block)

    def _add_lines(self, first_line: int, lines: list[str], builder: BlockBuilder) -> None:
        if columns := self._run_parser.parse_run(lines):
            self._unseen_fields.clear()
            builder.add_run(range(first_line, first_line + len(lines)), columns)
        else:
            for line_number, line in enumerate(lines, first_line):
                self._add_line(line_number, line, builder)

    def _add_line(self, line_number: int, line: str, builder: BlockBuilder) -> None:
        if not line or line.isspace():
            return
        try:
            value = parse_line(line)
        except ValueError as error:
            builder.add_error(line_number, str(error))
        else:
            self._add_value(line_number, value, builder)

    def _add_value(self, line_number: int, value: Any, builder: BlockBuilder) -> None:
        if not isinstance(value, tuple):
            builder.add_error(line_number, "the row is not a JSON object")
            return
        matches = self._selector.match_values(value)
        if self._unseen_fields:
            self._unseen_fields = [field for field in self._unseen_fields if not matches[field]]
            self._first_names = self._first_names or list_paths(value)
            self._object_count += 1
            if self._object_count == SAMPLED_OBJECT_COUNT:
                self.check_fields_seen()
        try:
            builder.add_record(line_number, self._selector.select_cells(matches))
        except ValueError as error:
            builder.add_error(line_number, str(error))
