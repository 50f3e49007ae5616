"""Combined checks on any rows of a job, and the bisection that named methods run with them."""

import os
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .._core import Residue, RowIndices
from .context import VerifyContext
from .search_costs import RowCosts


class RowChecker(Protocol):
    """Combined checks with fixed randomizers. Each kind of job implements this.

    A check either accepts all its rows and returns None, or returns their residue. It takes only
    rows that have been in the queue.
    """

    @property
    def scheme(self) -> object:
        """The scheme of the rows."""

    @property
    def subtracts_residues(self) -> bool:
        """True if `check_difference` is supported. It costs almost nothing."""

    @property
    def precheck_group_size(self) -> int:
        """The number of rows that the precheck drops with each invalid row, or 0."""

    @property
    def queued_count(self) -> int:
        """The number of queued rows."""

    def enqueue_sample(self, start: float, end: float) -> int:
        """Queue the rows of a sample that pass the precheck. Return the size of the sample.

        Each row that is meant for combined checks has a fixed, secret, uniform priority in [0, 1).
        The sample has the rows whose priority is in [`start`, `end`).
        """

    def get_queue(self) -> RowIndices:
        """Return the queued rows. They are undefined after `check_rows` on other rows."""

    def classify_rows(self, rows: RowIndices) -> list[tuple[RowIndices, RowCosts]]:
        """Split `rows` into classes of similar cost, and shuffle each class secretly."""

    def check_rows(self, rows: RowIndices | None) -> Residue | None:
        """Check `rows`, or the whole queue if `rows` is None."""

    def check_difference(
        self, rows: RowIndices, parent: Residue, sibling: Residue
    ) -> Residue | None:
        """Check `rows`, whose residue is `parent` minus `sibling`."""


def sample_priorities(count: int) -> NDArray[np.uint32]:
    """Return `count` secret random numbers, by which rows or keys are shuffled."""
    return np.frombuffer(os.urandom(4 * count), np.uint32)


def bisect_queue(checker: RowChecker, residue: Residue, context: VerifyContext) -> None:
    """Accept each valid row of the queue, whose check has failed with `residue`."""
    classes = checker.classify_rows(checker.get_queue())
    failed_ranges = [(np.concatenate([rows for rows, _ in classes]), residue)]
    while failed_ranges:
        context.raise_if_cancelled()
        rows, parent = failed_ranges.pop()
        if len(rows) == 1:
            continue
        left_rows, right_rows = rows[: len(rows) // 2], rows[len(rows) // 2 :]
        left, right = checker.check_rows(left_rows), parent
        if left is not None and checker.subtracts_residues:
            right = checker.check_difference(right_rows, parent, left)
        elif left is not None:
            right = checker.check_rows(right_rows)
        if right is not None:
            failed_ranges.append((right_rows, right))
        if left is not None:
            failed_ranges.append((left_rows, left))
