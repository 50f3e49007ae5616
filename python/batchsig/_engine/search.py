"""Accepts the valid rows of a job by combined checks. All kinds of job share this.

`auto` takes the rows in stages, each of which is a secret random sample. While no check has failed,
a stage is one check. After a failure, each check has the size that is cheapest for the share of
invalid rows seen so far. The credit, which is the job's budget plus what passed checks have
saved, limits what each step may risk.

The choice of rows depends on that budget and on the outcomes of this job's earlier checks, and on
nothing else that the randomizers could affect. The proof in docs/security.md relies on that.
"""

from bisect import bisect_right
from itertools import accumulate
from math import expm1, log2

import numpy as np

from .._core import Residue
from .bisection import RowChecker, bisect_queue
from .budget import CallBudget, Sample, SearchBudget
from .context import VerifyContext
from .search_costs import MIN_PROBED_ROWS, RowCosts, Strategy

# The estimate counts this fraction of the job as valid rows that were already seen, so that a large
# job, which has more to gain, gives up later.
_PRIOR_ROW_FRACTION = 1 / 32
# The estimate rests on the latest rows only, because invalid rows may cluster under one key.
_MAX_SAMPLE_INVALID = 8
# A failed range may have any number of invalid rows, so a check is at most this many times as large
# as the sample behind the estimate, unless a smaller check would save too little.
_MAX_GROWTH = 2
# If a stage fails, its search may lose at least this share of what that stage has cost.
# A few invalid rows then cost little, even if the stage has used up the credit.
_MIN_SEARCH_CREDIT = 0.15
# An estimate that has prevented every check shrinks by this factor, so that a later search retries.
_UNTESTED_WEIGHT = 0.85
# Shares of invalid rows within a factor of 2^(1 / this) have the same strategy.
_STRATEGIES_PER_OCTAVE = 2


def search_rows(checker: RowChecker, costs: RowCosts | None, context: VerifyContext) -> bool:
    """Accept valid rows, and leave the others pending. Return False if no row was examined.

    Args:
        checker: The rows, and the checks on them.
        costs: Their costs under `auto`. With None, bisection goes down to single rows.
        context: The state of the call.
    """
    budget, residue = context.budget, None
    if costs is None or (budget is None and costs.fits_one_check):
        checker.enqueue_sample(0, 1)
        if not checker.queued_count or (residue := checker.check_rows(None)) is None:
            return True
        if costs is None:
            bisect_queue(checker, residue, context)
            return True
        if not costs.saves_enough(checker.queued_count // 2):
            return True
    budget = budget or CallBudget(costs.row_count)
    seconds = costs.total * costs.unit_seconds
    search_budget = budget.withdraw_search_budget(checker.scheme, costs.row_count, seconds)
    search = _Search(checker, costs, search_budget, context)
    if residue is None:
        has_run = search.run_stages()
    else:
        search.credit -= costs.estimate_stage(costs.row_count)
        search.search_queue(residue)
        has_run = True
    sample = search.sample
    if not has_run:
        sample = Sample(_UNTESTED_WEIGHT * sample.invalid_count, sample.row_count)
    budget.deposit_remainder(checker.scheme, search.credit * costs.unit_seconds, sample)
    return has_run


class _Search:
    """The state of one job's search under `auto`.

    Attributes:
        credit: The cost that the search may still lose.
        sample: The evidence for the share of rows that fail a check.
    """

    def __init__(
        self,
        checker: RowChecker,
        costs: RowCosts,
        search_budget: SearchBudget,
        context: VerifyContext,
    ) -> None:
        self._checker, self._costs, self._context = checker, costs, context
        self.credit = search_budget.seconds / costs.unit_seconds
        self._advance = search_budget.advance_seconds / costs.unit_seconds
        self._overdraft = 0.0
        self._prior_rows = _PRIOR_ROW_FRACTION * costs.row_count
        self._strategies: dict[tuple[RowCosts, int], Strategy] = {}
        history, group_size = search_budget.history, checker.precheck_group_size
        self._has_valid_history = history.row_count >= costs.row_count and not history.invalid_count
        # `_dropped` is the evidence for the share of rows that fail the precheck.
        self.sample, self._dropped = history if history.invalid_count else Sample(), Sample()
        if group_size and history.invalid_count:
            kept_share = (1 - self._estimate_share()) ** group_size
            weight = self._prior_rows + group_size
            self.sample, self._dropped = Sample(), Sample((1 - kept_share) * weight, weight)

    def _estimate_share(self, failed_count: int = 0) -> float:
        """Return the share of invalid rows, given a failed range of `failed_count` rows, if any."""
        invalid_count, row_count = self.sample
        row_count += self._prior_rows
        if not failed_count:
            return invalid_count / row_count
        return max(invalid_count / row_count, (invalid_count + 1) / (row_count + failed_count))

    def _get_strategy(self, costs: RowCosts, share: float) -> Strategy:
        key = costs, round(_STRATEGIES_PER_OCTAVE * log2(share))
        if key not in self._strategies:
            self._strategies[key] = costs.choose_strategy(
                2 ** (key[1] / _STRATEGIES_PER_OCTAVE), self._checker.subtracts_residues
            )
        return self._strategies[key]

    def _record_rows(self, invalid_count: float, row_count: int) -> None:
        self.sample = self.sample.add_rows(invalid_count, row_count, _MAX_SAMPLE_INVALID)

    def _record_pass(self, costs: RowCosts, row_count: int) -> None:
        self.credit += row_count * costs.row_saving
        self._record_rows(0, row_count)

    def _record_failure(self, row_count: int) -> None:
        """Record a failed range of `row_count` rows that is not searched further."""
        mean = row_count * self._estimate_share(row_count)
        # This is the mean of a Poisson variable, given that it is not zero.
        self._record_rows(mean / -expm1(-mean), row_count)

    def _choose_stage_size(self, row_count: int) -> int:
        """Return how many of the remaining `row_count` rows form the next stage. 0 ends it."""
        costs, share = self._costs, self._estimate_share()
        credit = self.credit
        if share or self._dropped.invalid_count:
            check_cost = costs.estimate_check(row_count) / row_count
            row_cost = self._get_strategy(costs, share).row_cost if share else check_cost
            kept_share = 1 - self._dropped.invalid_count / (self._dropped.row_count or 1)
            saving = row_count * kept_share * (costs.row_saving - row_cost)
            if saving <= costs.estimate_precheck(row_count):
                return 0
        else:
            credit += self._advance
        size = costs.choose_stage_size(row_count, credit, None if share else self.sample.row_count)
        is_first_stage = row_count == costs.row_count >= MIN_PROBED_ROWS
        if size and is_first_stage and not (self._has_valid_history or share):
            return costs.choose_probe_size(size)
        return size

    def run_stages(self) -> bool:
        """Search all rows. Return False if the budget or the history allowed no stage."""
        costs = self._costs
        remaining_count, start = costs.row_count, 0.0
        while remaining_count and (size := self._choose_stage_size(remaining_count)):
            self._context.raise_if_cancelled()
            end = 1 - (1 - start) * (1 - size / remaining_count)
            size, start = self._checker.enqueue_sample(start, end), end
            remaining_count = remaining_count - size if end < 1 else 0
            if size:
                self._run_stage(size, self._checker.queued_count)
        if not (remaining_count or self.sample.invalid_count or self._dropped.invalid_count):
            # No row is left, so the tables that the rows would share are saved too.
            self.credit += costs.individual - costs.row_count * costs.row_saving
        return remaining_count < costs.row_count

    def _run_stage(self, size: int, queued_count: int) -> None:
        """Search the `queued_count` rows that the precheck has kept of a stage of `size` rows."""
        costs = self._costs
        self.credit -= costs.estimate_stage(size) - costs.estimate_check(size)
        self._dropped = self._dropped.add_rows(size - queued_count, size, costs.row_count)
        if not queued_count:
            return
        if self.sample.invalid_count:
            self.search_queue(None)
            return
        self.credit -= costs.estimate_check(queued_count)
        if (residue := self._checker.check_rows(None)) is None:
            self._record_pass(costs, queued_count)
        elif costs.saves_enough(queued_count // 2):
            self.search_queue(residue)
        else:
            self._record_failure(queued_count)

    def _choose_check_size(self, costs: RowCosts, row_count: int, failed_count: int) -> int:
        """Return how many of the next `row_count` rows to check. 0 leaves them all pending.

        They are the start of a failed range of `failed_count` rows, or unchecked if that is 0.
        """
        share = self._estimate_share(failed_count) or 1 / self._costs.row_count
        strategy = self._get_strategy(costs, share)
        size = min(strategy.group_size, row_count)
        if failed_count == row_count and not 0 < 2 * size <= row_count:
            size = row_count // 2 if round(log2(row_count)) in strategy.bisected_levels else 0
        max_size = _MAX_GROWTH * (self.sample.row_count + self._prior_rows)
        credit = self.credit + self._overdraft
        # If possible, a failure leaves enough credit for another check.
        while costs.saves_enough(size // 2) and (
            size > max_size or 2 * costs.estimate_check(size) > credit
        ):
            size //= 2
        while size and costs.estimate_check(size) > credit:
            size //= 2
        return size if costs.saves_enough(size) else 0

    def search_queue(self, residue: Residue | None) -> None:
        """Search the queue, whose check has failed with `residue`, or has not run if it is None."""
        checker, self._advance = self._checker, 0
        if residue is not None:
            min_credit = _MIN_SEARCH_CREDIT * self._costs.estimate_stage(checker.queued_count)
            self._overdraft = max(min_credit - self.credit, 0)
        self.credit -= self._costs.estimate_shuffle(checker.queued_count)
        classes = checker.classify_rows(checker.get_queue())
        rows = np.concatenate([class_rows for class_rows, _ in classes])
        class_ends = list(accumulate(len(class_rows) for class_rows, _ in classes))
        ranges = [(0, len(rows), residue)]
        while ranges:
            self._context.raise_if_cancelled()
            first, end, parent = ranges.pop()
            if first == end:
                continue
            class_index = bisect_right(class_ends, first)
            costs, class_end = classes[class_index][1], min(class_ends[class_index], end)
            failed_count = 0 if parent is None else end - first
            middle = first + self._choose_check_size(costs, class_end - first, failed_count)
            if middle == first:
                if failed_count and class_end == end:
                    self._record_failure(failed_count)
                ranges.append((class_end, end, None))
                continue
            self.credit -= costs.estimate_check(middle - first)
            left = checker.check_rows(rows[first:middle])
            if left is None:
                self._record_pass(costs, middle - first)
                ranges.append((middle, end, parent))
                continue
            if parent is None or not checker.subtracts_residues:
                ranges.append((middle, end, None))
            elif (right := checker.check_difference(rows[middle:end], parent, left)) is not None:
                ranges.append((middle, end, right))
            else:
                for (members, costs), class_end in zip(classes, class_ends, strict=True):
                    start = max(class_end - len(members), middle)
                    self._record_pass(costs, max(min(class_end, end) - start, 0))
            ranges.append((first, middle, left))
