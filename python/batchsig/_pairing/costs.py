"""The cost model of a claim, and the classes of rows that have similar costs."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._engine.job import pad_to_lanes
from .._engine.search_costs import RowCosts
from .planner import Edges
from .workspace import INVERSE, Indices

# By the number of lanes.
_MILLER_LOOP_SECONDS = {1: 210e-6, 4: 85e-6, 8: 45e-6}
# Rows join a combined check only if it saves this share of their time, since a failure wastes it.
_MIN_SAVING = 0.05


class PairingCosts(NamedTuple):
    """The cost model of similar rows. The unit is one Miller loop on one lane of a block.

    Attributes:
        lanes: The number of lanes that the job runs on.
        row_count: The number of rows.
        pairs_per_row: The number of pairs of bases in each row.
        merged_pairs_per_row: The same, after a combined check has merged all rows.
    """

    lanes: int
    row_count: int
    pairs_per_row: float
    merged_pairs_per_row: float

    @property
    def row_cost(self) -> float:
        """The cost of verifying one more row individually.

        Pairs that merge across rows usually merge within a row too, into about three pairings.
        """
        pairing_count = min(self.pairs_per_row, 3 + self.merged_pairs_per_row)
        return 2.5 + pairing_count + 0.25 * (self.pairs_per_row - pairing_count)

    def estimate_parsing(self) -> float:
        return 0.5 * self.pairs_per_row * self.row_count

    def estimate_individual(self) -> float:
        # The pairings of a large aggregate fill the lanes by themselves.
        idle_lanes = pad_to_lanes(self.row_count, self.lanes) - self.row_count
        return 3 + self.row_count * self.row_cost + idle_lanes * min(self.row_cost, 8)

    def estimate_check(self, row_count: int) -> float:
        """Return the cost of one combined check on `row_count` of the rows.

        The pairs of fewer rows merge less: each base that they share may still be among them.
        """
        merged_count = self.merged_pairs_per_row * self.row_count
        pairs_per_row = max(self.merged_pairs_per_row, min(self.pairs_per_row - 1, 1))
        pair_count = 1 + min(merged_count, pairs_per_row * row_count)
        if self.lanes <= 4:
            setup = 5 if self.lanes == 1 else 13  # The final exponentiation runs on one lane.
            return setup + pair_count + 0.2 * self.pairs_per_row * row_count
        # The doublings, the final exponentiation and the planning are paid once. So is clearing the
        # cofactor of hashes that merge, which every method otherwise pays for each row.
        setup = 16 if self.merged_pairs_per_row >= 1 else 26
        msm_cost = self.pairs_per_row * (0.15 * row_count + 0.1 * min(row_count, 128))
        return setup + pad_to_lanes(pair_count, self.lanes) + msm_cost

    def saves_enough(self, check_cost: float) -> bool:
        """Return True if all rows should join a combined check, to which they add `check_cost`."""
        individual = self.estimate_individual()
        return individual - check_cost > _MIN_SAVING * (individual + self.estimate_parsing())


@lru_cache(maxsize=1024)
def price_rows(model: PairingCosts) -> RowCosts:
    return RowCosts(
        model.row_count,
        _MILLER_LOOP_SECONDS[model.lanes],
        parsing=model.estimate_parsing(),
        individual=model.estimate_individual(),
        row_saving=model.row_cost,
        estimate_check=model.estimate_check,
    )


class RowSizes:
    """The number of pairs of bases in each row, before and after all rows are merged."""

    def __init__(self, edges: Edges, row_count: int, lanes: int) -> None:
        self._lanes, self._pairs = lanes, np.bincount(edges.rows, minlength=row_count)
        # The d edges at a vertex merge into one pairing, so each counts as 1/d of a pairing.
        degrees = np.maximum(_count_occurrences(edges.f), _count_occurrences(edges.h))
        self._merged_pairs = np.bincount(edges.rows, 1 / degrees, row_count)

    def make_model(self, rows: Indices) -> PairingCosts:
        """Return the model of `rows`, in which each has their mean size."""
        means = (round(float(sizes[rows].mean()), 2) for sizes in (self._pairs, self._merged_pairs))
        return PairingCosts(self._lanes, len(rows), *means)

    def classify_rows(self, rows: Indices) -> list[Indices]:
        """Split `rows`, in their order, by the logarithms of both numbers of pairs."""
        pairs_exponents = np.frexp(self._pairs[rows])[1]
        merged_exponents = np.frexp(self._merged_pairs[rows] + 0.5)[1]
        labels = 64 * pairs_exponents + merged_exponents
        return [rows[labels == label] for label in sorted(set(labels.tolist()))]


def _count_occurrences(refs: NDArray[np.uint64]) -> Indices:
    """Return how often each entry's base occurs in `refs`."""
    bases = refs & ~np.uint64(INVERSE)
    sorted_bases = np.sort(bases)
    return sorted_bases.searchsorted(bases, "right") - sorted_bases.searchsorted(bases)
