"""The blocks of cells that the reader of every format yields."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TextIO

from .._engine.chunks import MAX_CHUNK_ROWS

MAX_RECORD_SIZE = 1 << 28  # In characters, or in bytes for Parquet.
# A block ends after this many characters or records, and then at the end of the current run. A
# larger batch verifies faster, up to the limit of a chunk, which the last run should not exceed.
BLOCK_SIZE = 6 << 20
BLOCK_RECORDS = MAX_CHUNK_ROWS - 512
# The characters in a run of lines that is parsed at once. So little text stays in the CPU cache,
# and the containers parsed from it are freed before the garbage collector would scan them.
RUN_SIZE = 1 << 15


class CellBlock(NamedTuple):
    """The selected cells of consecutive records.

    Attributes:
        line_numbers: The line on which each record starts, counted from 1.
        columns: For each field, a list or an Arrow array of cells. None is a missing cell.
        errors: By index in the block, why a record could not be parsed. Its cells are None.
        kept_columns: The result of `pack_kept_columns`, once those have left `columns`.
    """

    line_numbers: Sequence[int]
    columns: Mapping[str, Any]
    errors: Mapping[int, str] = {}
    kept_columns: bytes | None = None


class BlockBuilder:
    """Collects the records of a text file into a `CellBlock`."""

    def __init__(self, fields: Iterable[str]) -> None:
        self._columns: dict[str, list[Any]] = {field: [] for field in fields}
        self._line_numbers: list[int] = []
        self._errors: dict[int, str] = {}

    def is_full(self, character_count: int) -> bool:
        """Return True if the block should end, now that it has `character_count` characters."""
        return character_count >= BLOCK_SIZE or len(self._line_numbers) >= BLOCK_RECORDS

    def add_run(self, line_numbers: Iterable[int], columns: Iterable[Iterable[Any]]) -> None:
        """Append several records, given as one column for each field."""
        self._line_numbers += line_numbers
        for column, cells in zip(self._columns.values(), columns, strict=True):
            column.extend(cells)

    def add_record(self, line_number: int, cells: Iterable[Any]) -> None:
        """Append one record, given as one cell for each field."""
        self._line_numbers.append(line_number)
        for column, cell in zip(self._columns.values(), cells, strict=True):
            column.append(cell)

    def add_error(self, line_number: int, explanation: str) -> None:
        """Append a record that could not be parsed."""
        self._errors[len(self._line_numbers)] = explanation
        self.add_record(line_number, [None] * len(self._columns))

    def build_block(self) -> CellBlock:
        """Return the block. Consecutive line numbers become a range, which takes no memory."""
        numbers = self._line_numbers
        # Records may share a line, so the first and last numbers alone do not prove a range.
        consecutive = range(numbers[0], numbers[0] + len(numbers)) if numbers else range(0)
        is_consecutive = numbers == list(consecutive)
        return CellBlock(consecutive if is_consecutive else numbers, self._columns, self._errors)


def read_whole_lines(file: TextIO, first_line: int) -> str:
    """Read about `RUN_SIZE` characters, up to the end of a line.

    Args:
        file: The stream, positioned at the start of a line.
        first_line: The number of that line, for error messages.

    Returns:
        The text, which is empty at the end of the file.

    Raises:
        ValueError: If a line is longer than `MAX_RECORD_SIZE`.
    """
    text = file.read(RUN_SIZE)
    if not text or text[-1] == "\n":
        return text
    last_break = text.rfind("\n")
    last_break = max(last_break, text.rfind("\r", last_break + 1))
    capacity = MAX_RECORD_SIZE - (len(text) - 1 - last_break)
    remainder = file.readline(capacity + 1)
    if len(remainder) > capacity and remainder[-1] not in "\r\n":
        line_number = first_line + text.count("\n")
        raise ValueError(
            f"line {line_number} is longer than the limit of {MAX_RECORD_SIZE} characters"
        )
    return text + remainder


def read_line_blocks(
    file: TextIO, fields: Iterable[str], add_lines: Callable[[int, list[str], BlockBuilder], None]
) -> Iterator[CellBlock]:
    """Yield the blocks, none of them empty, of a file that has a record on each line.

    Args:
        file: A stream that translates line breaks.
        fields: The fields of a block.
        add_lines: Adds a run of lines to a block. It takes the number of the first line, the lines
            without their breaks, and the block's builder.
    """
    first_line, is_full = 1, True
    while is_full:
        builder, block_size, is_full = BlockBuilder(fields), 0, False
        while not is_full and (text := read_whole_lines(file, first_line)):
            lines = text.split("\n")
            if not lines[-1]:
                lines.pop()
            add_lines(first_line, lines, builder)
            first_line += len(lines)
            block_size += len(text)
            is_full = builder.is_full(block_size)
        if (block := builder.build_block()).line_numbers:
            yield block
