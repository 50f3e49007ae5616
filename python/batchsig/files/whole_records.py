"""The readers of files in which a line or a JSON value is a whole record of some protocol."""

import re
from collections.abc import Callable, Iterator
from itertools import compress, count, repeat
from typing import Any, Literal, TextIO

from .blocks import BlockBuilder, CellBlock, read_line_blocks
from .delimited import SEPARATORS
from .json_members import MemberSelector, get_members, list_paths
from .json_syntax import ValueStream, parse_line
from .selection import ColumnSelection

RecordFormat = Literal["lines", "json", "binary"]
RecordReader = Callable[[TextIO, str], Iterator[CellBlock]]

# An array of objects, or an object that spans lines. A Nostr relay's frame starts with `["`.
_MULTI_LINE_JSON = re.compile(r"\s*(\[\s*\{|\{[ \t]*[\r\n]\s*\")")
_SEPARATOR = re.compile(f"[{SEPARATORS}\r\n]")


def choose_record_reader(
    record_format: RecordFormat, prefix: str, selection: ColumnSelection
) -> RecordReader | None:
    """Return the reader for a file that starts with `prefix`, or None if the file is a table."""
    if record_format != "binary":
        is_json = record_format == "json" or _MULTI_LINE_JSON.match(prefix)
        return read_json_values if is_json else read_lines
    # A table is JSON, or has a header that names a selected column, perhaps below a title.
    header_cells = _SEPARATOR.split(prefix.replace('"', ""))
    is_table = prefix.lstrip().startswith(("{", "[")) or any(
        selection.match_columns(header_cells).values()
    )
    return None if is_table else read_lines


def add_kept_members(
    blocks: Iterator[CellBlock], selection: ColumnSelection
) -> Iterator[CellBlock]:
    """Add the kept columns to blocks of whole records, from the members of those that are JSON.

    Raises:
        ValueError: If no record of the first block has some kept member.
    """
    fields = selection.kept_fields
    selector = MemberSelector(selection._replace(names={f: selection.names[f] for f in fields}))
    unseen_fields, first_names = set(fields), list[str]()
    for block in blocks:
        rows = []
        for text in block.columns[selection.last_field]:
            members = get_members(_try_parse_json(text))
            matches = selector.match_values(members)
            unseen_fields = {field for field in unseen_fields if not matches[field]}
            first_names = first_names or list_paths(members)
            rows.append(selector.select_cells(matches))
        if rows and unseen_fields:
            raise selection.make_missing_error(min(unseen_fields), first_names)
        selector.clear_caches()
        columns = {field: [row[index] for row in rows] for index, field in enumerate(fields)}
        yield block._replace(columns={**columns, **block.columns})


def _try_parse_json(text: str) -> Any:
    try:
        return parse_line(text)
    except ValueError:
        return None


def read_lines(file: TextIO, field: str) -> Iterator[CellBlock]:
    """Yield blocks whose one column, `field`, has each line that is not blank, without padding."""

    def add_lines(first_line: int, lines: list[str], builder: BlockBuilder) -> None:
        # Concatenated files keep their byte order marks.
        lines = list(map(str.strip, map(str.removeprefix, lines, repeat("\ufeff"))))
        builder.add_run(compress(count(first_line), lines), [filter(None, lines)])

    return read_line_blocks(file, [field], add_lines)


def read_json_values(file: TextIO, field: str) -> Iterator[CellBlock]:
    """Yield blocks whose one column, `field`, has the text of each JSON record."""
    stream, builder, block_start = ValueStream(file, allows_response=True), BlockBuilder([field]), 0
    for line_number, _, text in stream:
        builder.add_record(line_number, [text])
        if builder.is_full(stream.position - block_start):
            yield builder.build_block()
            builder, block_start = BlockBuilder([field]), stream.position
    yield builder.build_block()
