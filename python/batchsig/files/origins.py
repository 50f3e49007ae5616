"""The file, line and read error of each row, stored in a few bytes per row."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class BlockOrigin(NamedTuple):
    """Where the rows of one block came from.

    Attributes:
        path: The file.
        line_numbers: The line of each row.
        problems: The distinct descriptions of why rows could not be read, after None.
        problem_indices: For each row, an index into `problems`. None if no row has a problem.
        kept_columns: The result of `pack_kept_columns`, or None if no column is kept.
    """

    path: str
    line_numbers: range | NDArray[np.int64]
    problems: Sequence[str | None] = (None,)
    problem_indices: NDArray[np.unsignedinteger] | None = None
    kept_columns: bytes | None = None

    @classmethod
    def from_block(
        cls, path: str, line_numbers: Sequence[int], problems: Mapping[int, str]
    ) -> BlockOrigin:
        """Return the compact form of `line_numbers`, and of `problems` by row index."""
        lines = line_numbers if isinstance(line_numbers, range) else np.array(line_numbers, "int64")
        if not problems:
            return cls(path, lines)
        distinct: dict[str | None, int] = {None: 0}
        indices = [distinct.setdefault(problem, len(distinct)) for problem in problems.values()]
        problem_indices = np.zeros(len(lines), np.min_scalar_type(len(distinct)))
        problem_indices[list(problems)] = indices
        return cls(path, lines, list(distinct), problem_indices)

    def get_problem(self, index: int) -> str | None:
        """Return why the row at `index` in the block could not be read, or None."""
        if self.problem_indices is None:
            return None
        return self.problems[int(self.problem_indices[index])]
