"""Runs the search of `auto` without arithmetic, and counts its cost in units of the cost model."""

import numpy as np

from batchsig import get_scheme
from batchsig._engine.budget import CallBudget
from batchsig._engine.context import VerifyContext
from batchsig._engine.methods import get_cached_method
from batchsig._engine.randomizers import Sampler
from batchsig._engine.search import search_rows
from batchsig._linear.costs import CurveCosts
from batchsig._linear.planning import KeyClass, plan_rows, price_key_class


class SimulatedChecker:
    """A RowChecker whose residue is the number of invalid rows. Keys sign in rotation.

    Attributes:
        checks: The rows of each check so far, including those by subtraction.
        outcomes: Whether each of them passed.
        cost: The cost of those checks and of the prechecks.
    """

    subtracts_residues = True

    def __init__(self, model, is_invalid, key_count, rng, scheme=None, errors_cancel=False):
        self.model, self.is_invalid, self.scheme, self._rng = model, is_invalid, scheme, rng
        self.precheck_group_size = 0 if model.traits.has_r_point else 12
        self._drops_rows = self.precheck_group_size and not errors_cancel
        self._keys, self._key_count = np.arange(len(is_invalid)) % key_count, key_count
        self.is_pending = np.ones(len(is_invalid), bool)
        self._was_queued = np.zeros(len(is_invalid), bool)
        self._priorities = rng.random(len(is_invalid))
        if self.precheck_group_size:
            self._priorities = self._priorities[self._keys]
        self.checks, self.outcomes, self.cost = [], [], 0

    def count_rows_and_keys(self, rows):
        return KeyClass(len(rows), int(np.count_nonzero(np.bincount(self._keys[rows]))))

    def _shuffle_rows(self, rows):
        rows = self._rng.permutation(rows)
        return rows[self._rng.random(self._key_count)[self._keys[rows]].argsort(stable=True)]

    def enqueue_sample(self, start, end):
        rows = np.flatnonzero((start <= self._priorities) & (self._priorities < end))
        if not (size := len(rows)):
            return 0
        self.cost += self.model.estimate_precheck(*self.count_rows_and_keys(rows))
        if self._drops_rows:
            rows, groups = self._shuffle_rows(rows), np.arange(len(rows)) // 12
            rows = rows[np.bincount(groups, self.is_invalid[rows])[groups] == 0]
        self._queue, self.queued_count, self._was_queued[rows] = rows, len(rows), True
        return size

    def get_queue(self):
        return self._queue

    def classify_rows(self, rows):
        key_class = KeyClass(len(self._keys), self._key_count)
        costs = price_key_class(self.model, key_class, self.count_rows_and_keys(rows))
        return [(self._shuffle_rows(rows), costs)]

    def compute_residue(self, rows):
        return int(self.is_invalid[rows].sum())

    def _record_check(self, rows, residue):
        assert len(rows)
        assert (self.is_pending & self._was_queued)[rows].all()
        self.checks.append(rows)
        self.outcomes.append(not residue)
        self.is_pending[rows] = bool(residue)
        return residue or None

    def check_rows(self, rows):
        rows = self._queue if rows is None else rows
        self.cost += self.model.choose_msm(*self.count_rows_and_keys(rows))[0]
        return self._record_check(rows, self.compute_residue(rows))

    def check_difference(self, rows, parent, sibling):
        assert parent - sibling == self.compute_residue(rows)
        return self._record_check(rows, parent - sibling)


def make_cost_model(scheme, lanes=4):
    return CurveCosts(get_scheme(scheme).traits, lanes)


def make_context(budget):
    return VerifyContext(get_cached_method("auto"), Sampler(), budget)


def simulate_call(scheme, jobs, rows_per_key=1, *, seed=0, is_stream=False, **options):
    """Return the cost of `auto` over that of `individual`, and the checker of each job.

    `jobs` has a pair of the numbers of rows and of invalid rows for each job of the call.
    """
    model, rng = make_cost_model(scheme), np.random.default_rng(seed)
    budget = CallBudget(0 if is_stream else sum(row_count for row_count, _ in jobs))
    auto, individual, checkers = 0, 0, []
    for row_count, invalid_count in jobs:
        key_count = max(row_count // rows_per_key, 1)
        is_invalid = rng.permutation(row_count) < invalid_count
        checker = SimulatedChecker(model, is_invalid, key_count, rng, **options)
        if costs := plan_rows(model, row_count, key_count).costs:
            search_rows(checker, costs, make_context(budget))
            budget.record_verdicts(checker.scheme, invalid_count, row_count)
        assert checker.is_pending[is_invalid].all()
        parsing = model.estimate_parsing(row_count, key_count)
        pending_rows = np.flatnonzero(checker.is_pending)
        auto += parsing + checker.cost
        if len(pending_rows):
            auto += model.estimate_individual(*checker.count_rows_and_keys(pending_rows))
        individual += parsing + model.estimate_individual(row_count, key_count)
        checkers.append(checker)
    return auto / individual, checkers
