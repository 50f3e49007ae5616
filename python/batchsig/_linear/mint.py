"""Jobs whose rows are a mint's BDHKE tokens, which are checked with its secret keys."""

import numpy as np

from .._engine.budget import CallBudget
from .._engine.context import VerifyContext
from .._engine.job import INDIVIDUAL_PLAN, Plan, pad_to_lanes
from .._engine.search import search_rows
from .checker import SumChecker
from .costs import WEIGHTS_BY_LANES, CurveCosts
from .job import CoreJob
from .planning import plan_rows


class MintCosts(CurveCosts):
    """The cost model of a mint. Each sum covers the tokens of one key."""

    __slots__ = ()

    def estimate_parsing(self, row_count: int, key_count: int) -> float:
        """A token takes one square root, and its hash to the curve takes two on average."""
        return 0.38 * row_count

    def estimate_individual(self, row_count: int, key_count: int) -> float:
        return WEIGHTS_BY_LANES[self.lanes].setup + 1.2 * pad_to_lanes(row_count, self.lanes)

    def choose_msm(self, row_count: int, key_count: int) -> tuple[float, str]:
        """A check takes two sums without key terms, and multiplies one of them on one lane."""
        cost, name = super().choose_msm(row_count, 0)
        return 1.6 * cost + self.lanes, name


class MintJob(CoreJob):
    """A job of BDHKE tokens."""

    __slots__ = ()

    def _plan_key(self, row_count: int) -> Plan:
        return plan_rows(self._costs, row_count, 1)

    def choose_plan(self) -> Plan:
        """Return the plan of the most frequent key. Keys too rare for a sum are excluded."""
        row_counts = self._native.count_rows_by_key().tolist()
        excluded_count = sum(
            count for count in row_counts if self._plan_key(count) is INDIVIDUAL_PLAN
        )
        return self._plan_key(max(row_counts, default=0))._replace(excluded_count=excluded_count)

    def run_plan(self, plan: Plan, context: VerifyContext) -> bool:
        """Search the tokens of each key that has enough of them for a sum, on one budget."""
        native, has_run = self._native, False
        checker = SumChecker(native, self._group, self._costs, plan.method, context)
        if native.counters.keys == 1:
            return search_rows(checker, plan.costs, context)
        rows = native.list_pending_rows()
        rows = rows[native.get_key_indices()[rows].argsort(stable=True)]
        row_counts = native.count_rows_by_key()
        context = context._replace(budget=context.budget or CallBudget(len(rows)))
        for count, end in zip(row_counts.tolist(), np.cumsum(row_counts).tolist(), strict=True):
            if (costs := self._plan_key(count).costs) is not None:
                checker.rows = rows[end - count : end]
                has_run |= search_rows(checker, costs, context)
        return has_run
