"""Iteration over the blocks of several files, and the location of each row in them."""

import operator
import os
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence

from .blocks import CellBlock
from .kept_cells import pack_kept_columns
from .origins import BlockOrigin
from .paths import STANDARD_INPUT
from .selection import ColumnSelection
from .sources import Source
from .whole_records import RecordFormat


class FileInput:
    """The base of `FileRows` and `FileRecords`. Each iteration reads the files again.

    Attributes:
        origins: The file and lines of each block of rows that has been read.
        on_block: A function that is shown each block of cells before it is converted, or None.
    """

    def __init__(self, sources: Sequence[Source]) -> None:
        self.origins: list[BlockOrigin] = []
        self.on_block: Callable[[CellBlock], None] | None = None
        self._sources = sources
        self._block_starts = [0]
        self._bytes_read = 0

    def _read_blocks(
        self, selection: ColumnSelection, record_format: RecordFormat | None = None
    ) -> Iterator[tuple[str, CellBlock]]:
        """Yield each block that has rows, with its file. The caller must call `_add_origin`."""
        self.origins, self._block_starts, self._bytes_read = [], [0], 0
        for source in self._sources:
            file_start = self._bytes_read
            for block, position in source.read_blocks(selection, record_format):
                if not block.line_numbers:
                    continue
                self._bytes_read = file_start + position
                if selection.kept_fields:
                    columns = dict(block.columns)
                    packed = pack_kept_columns(map(columns.pop, selection.kept_fields))
                    block = block._replace(columns=columns, kept_columns=packed)
                if self.on_block is not None:
                    self.on_block(block)
                yield source.path, block

    def _add_origin(self, path: str, block: CellBlock, problems: Mapping[int, str]) -> None:
        origin = BlockOrigin.from_block(path, block.line_numbers, problems)
        self.origins.append(origin._replace(kept_columns=block.kept_columns))
        self._block_starts.append(self._block_starts[-1] + len(block.line_numbers))

    def where(self, row: int) -> tuple[str, int]:
        """Return the location of a row.

        Args:
            row: The index of the row, from 0 and over all files.

        Returns:
            The file, and the line from 1. In Parquet, the line is the row's position in the file.

        Raises:
            IndexError: If the row has not been read.
        """
        origin, index = self._locate_row(row)
        return origin.path, int(origin.line_numbers[index])

    def estimate_row_count(self) -> int | None:
        """Return the total row count, extrapolated from the bytes read, or None if unknown."""
        paths = [source.path for source in self._sources]
        if STANDARD_INPUT in paths or not self._bytes_read:
            return None
        return self._block_starts[-1] * sum(map(os.path.getsize, paths)) // self._bytes_read or None

    def _locate_row(self, row: int) -> tuple[BlockOrigin, int]:
        if not 0 <= operator.index(row) < self._block_starts[-1]:
            raise IndexError(f"no row {row} among the {self._block_starts[-1]} read so far")
        block_index = bisect_right(self._block_starts, row) - 1
        return self.origins[block_index], row - self._block_starts[block_index]
