"""The reader of CSV and TSV files.

The parser is the standard library's, in strict mode. Unlike Arrow's, it reports text after a
closing quote, and it needs no optional dependency.
"""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple, TextIO

from .._util.encodings import ENCODED_VALUE
from .blocks import MAX_RECORD_SIZE, BlockBuilder, CellBlock, read_whole_lines
from .selection import ColumnSelection

SEPARATORS = ",;\t|"
MAX_TITLE_LINES = 100
MAX_HEADER_SIZE = 1 << 20  # In characters, including the title.
MAX_SEPARATORS = 1 << 22  # Per record. A parsed cell takes many times the memory of its text.
MAX_RECORD_LINES = 1000

_STRAY_QUOTE = "the line has a stray or unclosed quote"
_AMBIGUOUS_QUOTE = (
    "the line opens a quoted cell that spans lines which could be rows themselves; "
    "remove the stray quote, or save the data as JSON Lines or Parquet"
)


class _Header(NamedTuple):
    separator: str
    is_padded: bool  # A space follows each separator.
    width: int
    fields: list[str]  # Those of the selection that the file has.
    indices: list[int]  # Of the selected columns. The last one holds the signature.
    text_indices: list[int]  # Of the selected columns that hold free text.
    line_number: int
    kept_count: int = 0  # So many of the first `indices` are only copied to the report.

    @property
    def max_index(self) -> int:
        """The index of the last column that a verdict depends on."""
        return max(self.indices[self.kept_count :])

    def split_verbatim(self, line: str) -> list[str]:
        """Return the cells of `line`, with quotes as ordinary characters."""
        return line.rstrip("\r\n").split(self.separator)

    def has_signature(self, line: str) -> bool:
        """Return True if `line` has something like a signature in the signature's column."""
        index = self.indices[-1]
        cells = line.split(self.separator, index + 1)
        return index < len(cells) and ENCODED_VALUE.search(cells[index]) is not None

    def resembles_record(self, line: str) -> bool:
        """Return True if a program that ignores quotes could take `line` for a record."""
        return line.count(self.separator) + 1 == self.width or self.has_signature(line)


def read_delimited(file: TextIO, selection: ColumnSelection) -> Iterator[CellBlock]:
    """Parse a CSV or TSV file.

    Args:
        file: A stream that does not translate line breaks.
        selection: The columns to extract.

    Yields:
        At least one block, unless the file is blank.

    Raises:
        ValueError: If there is no usable header, or a line is over the size limit.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_SIZE))
    header = _find_header(file, selection)
    if header is not None:
        reader = _RecordReader(file, header)
        while True:
            yield reader.read_block(BlockBuilder(header.fields))
            if not reader.has_more_lines():
                return


def _find_header(file: TextIO, selection: ColumnSelection) -> _Header | None:
    """Consume the first line that names every field, and the title above it."""
    best_score, best_cells = (-1, 0), list[str]()
    title: list[str] = []
    capacity = MAX_HEADER_SIZE
    while len(title) <= MAX_TITLE_LINES and (line := file.readline(capacity + 1)):
        capacity -= len(line)
        if capacity < 0:
            if best_score[0] > 0:  # An earlier line was the header, and it lacks a column.
                break
            raise ValueError(f"no header ends within the limit of {MAX_HEADER_SIZE} characters")
        for separator in SEPARATORS if line.strip() else "":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            present = selection.drop_absent_fields(cells)
            match_count = sum(map(bool, present.match_columns(cells).values()))
            if match_count == len(present.names):
                indices = present.find_columns(cells)
                header = _Header(
                    separator,
                    line.count(separator + " ") == line.count(separator) > 0,
                    len(cells),
                    list(indices),
                    list(indices.values()),
                    [indices[field] for field in selection.text_fields],
                    len(title) + 1,
                    len(selection.kept_fields),
                )
                _check_title(title, header)
                return header
            if (match_count, len(cells)) > best_score:
                best_score, best_cells = (match_count, len(cells)), cells
        title.append(line)
    if best_cells:
        selection.drop_absent_fields(best_cells).find_columns(best_cells)
    if len(title) > MAX_TITLE_LINES:
        raise ValueError(f"there is no header in the first {len(title)} lines")
    return None


def _check_title(title: Sequence[str], header: _Header) -> None:
    """Raise ValueError if skipping the lines above the header would skip a record."""
    for line_number, line in enumerate(title, 1):
        if line.count(header.separator) >= header.max_index and header.has_signature(line):
            raise ValueError(
                f"line {line_number} looks like a row, but the header is on line "
                f"{header.line_number}; move the header above all rows"
            )


def _split_lines(text: str) -> list[str]:
    """Split after each LF, CRLF or CR, and keep the line breaks."""
    # `splitlines` is faster, but it also splits at form feeds and Unicode separators.
    lines = text.splitlines(keepends=True)
    if len(lines) == text.count("\n") + (not text.endswith("\n")):
        return lines
    return io.StringIO(text, newline="").readlines()


def _split_quoted_lines(text: str, line_count: int, header: _Header) -> list[list[str]] | None:
    """Return what the parser would, but faster, if every cell is quoted and holds no quote."""
    line_end = '"\r\n' if text.endswith("\r\n") else '"\n'
    if not (text.startswith('"') and text.endswith(line_end, 1)):
        return None
    if text.count('"') != 2 * header.width * line_count:
        return None
    lines = text[1 : -len(line_end)].split(f'{line_end}"')
    records = list(map(str.split, lines, repeat(f'"{header.separator}"')))
    # With these counts, the splits have consumed every quote and every line break.
    is_regular = len(lines) == line_count and set(map(len, records)) == {header.width}
    return records if is_regular else None


class _RecordReader:
    """Parses the lines below the header. No result depends on where a block ends."""

    def __init__(self, file: TextIO, header: _Header) -> None:
        self._file, self._header = file, header
        self._dialect = csv.reader(
            (), delimiter=header.separator, skipinitialspace=header.is_padded, strict=True
        ).dialect
        self._is_tsv = header.separator == "\t"
        self._lines: list[str] = []
        self._position = 0  # The number of characters read so far.
        self._first_line = header.line_number + 1  # The line number of `_lines[0]`.
        # Lines before this number were inside a stray quote. They cannot start a multi-line
        # record, because otherwise each of them could scan the same lines again.
        self._single_line_end = 0

    def _buffer_lines(self) -> bool:
        text = read_whole_lines(self._file, self._first_line + len(self._lines))
        self._lines += _split_lines(text)
        self._position += len(text)
        return bool(text)

    def has_more_lines(self) -> bool:
        """Return True unless every line of the file has been parsed."""
        return bool(self._lines) or self._buffer_lines()

    def read_block(self, builder: BlockBuilder) -> CellBlock:
        """Parse records into `builder` until it is full."""
        block_start = self._position
        while not builder.is_full(self._position - block_start) and self.has_more_lines():
            # A multi-line record may buffer more lines, which are left for the next run.
            run_length = len(self._lines)
            index = run_length if self._add_regular_run(builder) else 0
            while index < run_length:
                index += self._add_record(index, builder)
            del self._lines[:index]
            self._first_line += index
        return builder.build_block()

    def _add_regular_run(self, builder: BlockBuilder) -> bool:
        """Add all buffered lines and return True, if each is one complete record."""
        header, lines = self._header, self._lines
        if max(map(len, lines)) > MAX_SEPARATORS:
            return False
        text = "".join(lines)
        has_quotes = '"' in text
        if has_quotes and self._is_tsv and header.text_indices:
            return False
        if has_quotes or header.is_padded:
            records = _split_quoted_lines(text, len(lines), header)
            try:
                records = records or list(csv.reader(lines, self._dialect))
            except csv.Error:
                return False
        else:  # Splitting gives the same cells as the parser, and is faster.
            records = list(map(header.split_verbatim, lines))
        if len(records) != len(lines) or set(map(len, records)) != {header.width}:
            return False
        columns = [list(map(itemgetter(index), records)) for index in header.indices]
        if not all(map(str.strip, columns[-1])):  # The whole record may be blank.
            return False
        builder.add_run(range(self._first_line, self._first_line + len(lines)), columns)
        return True

    def _add_record(self, index: int, builder: BlockBuilder) -> int:
        """Add the record that starts at `_lines[index]`, and return its number of lines."""
        header, line_number = self._header, self._first_line + index
        try:
            cells, line_count = self._parse_record(index)
        except ValueError as error:
            builder.add_error(line_number, str(error))
            return 1
        if any(map(str.strip, cells[header.width :])):
            explanation = f"the row has {len(cells)} cells, but the header has {header.width}"
            builder.add_error(line_number, explanation)
        elif any(map(str.strip, cells)):
            selected = [cells[column] if column < len(cells) else None for column in header.indices]
            builder.add_record(line_number, selected)
        return line_count

    def _iterate_record_lines(self, start: int) -> Iterator[str]:
        """Yield the lines from index `start` that one record may span within the limits."""
        is_single_line = self._first_line + start < self._single_line_end
        size = separator_count = 0
        for index in range(start, start + (1 if is_single_line else MAX_RECORD_LINES)):
            if index == len(self._lines) and not self._buffer_lines():
                return
            line = self._lines[index]
            size += len(line)
            separator_count += line.count(self._header.separator)
            if index > start and (size > MAX_RECORD_SIZE or separator_count > MAX_SEPARATORS):
                return
            if separator_count > MAX_SEPARATORS:
                raise ValueError(f"the row is over the limit of {MAX_SEPARATORS} separators")
            yield line

    def _parse_record(self, index: int) -> tuple[list[str], int]:
        """Return the cells and the number of lines of a record, or raise ValueError."""
        header, line = self._header, self._lines[index]
        reader = csv.reader(self._iterate_record_lines(index), self._dialect)
        try:
            cells = next(reader)
        except csv.Error:
            cells = None
        line_count, is_ambiguous = reader.line_num, False
        if cells is not None and line_count == 1:
            is_verbatim = self._is_tsv and '"' in line and self._has_literal_quotes(line, cells)
            return header.split_verbatim(line) if is_verbatim else cells, 1
        if cells is not None and len(cells) == header.width:
            # A real multi-line cell in the first or last column leaves one full-width line.
            first, *middle, last = map(
                header.resembles_record, self._lines[index : index + line_count]
            )
            is_ambiguous = any(middle) or (first and last)
            if not is_ambiguous:
                return cells, line_count
        last_line = self._first_line + index + line_count - 1
        self._single_line_end = max(self._single_line_end, last_line)
        if self._is_tsv and not is_ambiguous:  # Many programs write TSV with no quoting at all.
            return header.split_verbatim(line), 1
        raise ValueError(_AMBIGUOUS_QUOTE if is_ambiguous else _STRAY_QUOTE)

    def _has_literal_quotes(self, line: str, cells: Sequence[str]) -> bool:
        """Return True if a TSV line has quotes around its text that no writer would have added.

        Writers quote either every string, including the signature, or only the cells that contain
        a quote, a tab, a line break or (in Excel) a comma.
        """
        header = self._header
        verbatim = header.split_verbatim(line)
        return (
            len(verbatim) == len(cells) > header.max_index
            and '"' not in verbatim[header.indices[-1]]
            and any(
                cells[index] and "," not in cells[index] and verbatim[index] == f'"{cells[index]}"'
                for index in header.text_indices
            )
        )
