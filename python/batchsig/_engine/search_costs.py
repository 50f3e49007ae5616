"""The costs of checking some rows, and the sizes of checks that follow from those costs."""

from collections.abc import Callable
from functools import cache, cached_property
from math import exp, expm1
from typing import NamedTuple

from .budget import compute_loss_fraction

# In a smaller job, even the smallest probe would slow valid rows by more than _MAX_PROBE_LOSS.
MIN_PROBED_ROWS = 2048
_MAX_PROBE_LOSS, _MIN_PROBE_ROWS, _MIN_ROWS_PER_PROBE_ROW = 0.02, 16, 12
_MIN_PROBE_CLUSTERS = 3
# A stage that the credit limits costs at most this share of it. The first stage also samples the
# randomizers of all rows, which is a large part of a cheap job.
_MAX_STAGE_CREDIT = 0.92
# The size of a sample is random, so it may save a little less than was planned.
_SIZE_TOLERANCE = 1.1
# After a failure, a check must cost less than this share of what it saves if it passes.
_MAX_RISKED_COST = 0.75
# Python's time for one check, and for sampling the rows of one stage.
_CHECK_SECONDS, _STAGE_SECONDS = 20e-6, 60e-6
_SHUFFLE_SECONDS, _SHUFFLE_ROW_SECONDS = 100e-6, 40e-9


class Strategy(NamedTuple):
    """The cheapest way to search rows that have a given share of invalid ones.

    Attributes:
        group_size: The size of each check on unchecked rows, or 0 if `individual` is cheaper.
        row_cost: The expected cost of a row under that strategy.
        bisected_levels: Each k for which a failed range of about 2^k rows is worth bisecting.
    """

    group_size: int
    row_cost: float
    bisected_levels: frozenset[int]


class RowCosts:
    """The costs of `row_count` pending rows, in the unit of their job's cost model.

    Args:
        row_count: The number of rows.
        unit_seconds: The approximate time of one unit.
        parsing: The cost of parsing all rows, which every method pays.
        individual: The cost of the individual verifier on all rows.
        row_saving: The part of that cost that one accepted row saves. It is below the mean if the
            rows share tables.
        estimate_check: Returns the cost of one combined check on a given number of the rows.
        estimate_precheck: Returns the cost of what precedes that check, such as a subgroup test.
        cluster_size: The mean number of rows that a sample takes or omits together.

    Attributes:
        total: The cost of all rows under `individual`, with parsing.
        fits_one_check: True if a call that has only these rows starts by checking all of them.
    """

    def __init__(
        self,
        row_count: int,
        unit_seconds: float,
        *,
        parsing: float,
        individual: float,
        row_saving: float,
        estimate_check: Callable[[int], float],
        estimate_precheck: Callable[[int], float] = lambda _: 0,
        cluster_size: int = 1,
    ) -> None:
        self.row_count, self.unit_seconds, self.row_saving = row_count, unit_seconds, row_saving
        self.individual, self.total = individual, parsing + individual
        self._min_sample_size = max(_MIN_PROBE_ROWS, _MIN_PROBE_CLUSTERS * cluster_size)
        overhead = _CHECK_SECONDS / unit_seconds
        self.estimate_check = cache(lambda count: estimate_check(count) + overhead)
        self.estimate_precheck = cache(estimate_precheck)
        self.fits_one_check = (
            row_count < MIN_PROBED_ROWS
            and estimate_precheck(row_count) + estimate_check(row_count)
            <= compute_loss_fraction(row_count) * self.total
        )

    def estimate_stage(self, row_count: int) -> float:
        """Return the cost of the precheck and one combined check on `row_count` rows."""
        overhead = _STAGE_SECONDS / self.unit_seconds
        return overhead + self.estimate_precheck(row_count) + self.estimate_check(row_count)

    def estimate_shuffle(self, row_count: int) -> float:
        """Return the cost of shuffling and classifying `row_count` rows for a search."""
        return (_SHUFFLE_SECONDS + _SHUFFLE_ROW_SECONDS * row_count) / self.unit_seconds

    def saves_enough(self, row_count: int) -> bool:
        """Return True if a check on `row_count` rows is cheap enough to risk after a failure."""
        saving = row_count * self.row_saving
        return row_count > 0 and self.estimate_check(row_count) < _MAX_RISKED_COST * saving

    @cached_property
    def _recoverable_share(self) -> float:
        """A share of invalid rows below which a search still saves a large part of the cost.

        It is 0 if no check costs less than half of what it saves.
        """
        size = _MIN_PROBE_ROWS
        while size < self.row_count and self.estimate_check(size) > size * self.row_saving / 2:
            size *= 2
        return 0.5 / size if size < self.row_count else 0

    def choose_stage_size(self, row_count: int, credit: float, passed_count: float | None) -> int:
        """Return how many of `row_count` rows to check next, risking at most `credit`.

        A stage risks its cost. If a sample of `passed_count` rows has passed and no check has
        failed, it risks only that cost times the probability that the sample has missed a share of
        invalid rows that is too high to recover from.

        If all rows risk too much, the size is the smallest that would permit the others, since two
        checks cost least when their sizes are most unequal. It is 0 if that leaves no gain.
        """
        estimate = self.estimate_stage
        if estimate(row_count) <= credit:
            return row_count
        if passed_count is not None:

            def estimate_risk(size: int, sample_size: float) -> float:
                return estimate(size) * exp(-self._recoverable_share * sample_size)

            if passed_count and estimate_risk(row_count, passed_count) <= _SIZE_TOLERANCE * credit:
                return row_count
            size = max(self._min_sample_size, row_count // 64)
            while 2 * size <= row_count and estimate(size) <= credit:
                next_credit = credit - estimate(size) + size * self.row_saving
                if estimate_risk(row_count - size, passed_count + size) <= next_credit:
                    individual = self.individual * row_count / self.row_count
                    return size if estimate(size) + estimate(row_count - size) < individual else 0
                size += size // 2
        size, max_cost = row_count, _MAX_STAGE_CREDIT * credit
        while size > 0 and (cost := estimate(size)) > max_cost:
            size = int(0.97 * size * max_cost / cost)
        return size if size > 0 and estimate(size) < size * self.row_saving else 0

    def choose_probe_size(self, stage_size: int) -> int:
        """Return the size of a first stage that detects many invalid rows at a small cost.

        It is as large as possible without slowing a valid job by more than _MAX_PROBE_LOSS.
        `stage_size` is the size that the budget allows.
        """
        row_count, estimate = self.row_count, self.estimate_stage
        min_size = stage_size if stage_size < row_count else _MIN_PROBE_ROWS
        valid_cost = self.total - self.individual + estimate(row_count)
        max_loss = _MAX_PROBE_LOSS * valid_cost
        size = row_count // _MIN_ROWS_PER_PROBE_ROW
        while size >= min_size and max_loss > 0:
            loss = estimate(size) + estimate(row_count - size) - estimate(row_count)
            if loss <= max_loss:
                return size
            size = int(0.9 * size * (max_loss / loss) ** 1.4)  # The loss grows about as size^0.7.
        return stage_size

    def choose_strategy(self, invalid_share: float, subtracts_residues: bool) -> Strategy:
        """Minimize the expected cost, by dynamic programming over ranges of 2^k rows."""
        group_size, row_cost, bisected_levels = 0, self.row_saving, []
        failed_cost = self.row_saving  # The cost of a range that is known to have an invalid row.
        for level in range(1, self.row_count.bit_length() + 1):
            size, half = 1 << level, 1 << level - 1
            half_failure_rate = 1 / (1 + exp(-invalid_share * half))
            check_count = 1 if subtracts_residues else 1 + half_failure_rate
            bisection_cost = (
                check_count * self.estimate_check(half) + 2 * half_failure_rate * failed_cost
            )
            failed_cost = min(bisection_cost, size * self.row_saving)
            if bisection_cost == failed_cost:
                bisected_levels.append(level)
            cost = (self.estimate_check(size) - expm1(-invalid_share * size) * failed_cost) / size
            if cost < row_cost:
                group_size, row_cost = size, cost
        return Strategy(group_size, row_cost, frozenset(bisected_levels))
