"""The adaptive search of `auto` under all randomizers, with each step of its soundness proof."""

from itertools import product

import numpy as np
import pytest
from support.search import SimulatedChecker, make_context, make_cost_model

from batchsig._engine.budget import CallBudget
from batchsig._engine.search import search_rows
from batchsig._engine.search_costs import RowCosts

from .groups import GROUPS
from .test_relations import open_with_errors

ROW_COUNT, BITS = 4, 3
LARGEST_GROUPS = {
    group.shape: group for group in sorted(GROUPS, key=lambda group: group.order)
}.values()
# Checks are so cheap that the search uses them on four rows.
COSTS = RowCosts(
    ROW_COUNT,
    1,
    parsing=0,
    individual=ROW_COUNT,
    row_saving=1,
    estimate_check=lambda row_count: 0.25 * row_count,
)


class IdealChecker(SimulatedChecker):
    """Its checks never err. Its shuffle depends only on `seed`."""

    def __init__(self, errors, seed):
        super().__init__(make_cost_model("ed25519"), errors != 0, 1, np.random.default_rng(seed))

    def classify_rows(self, rows):
        return [(self._shuffle_rows(rows), COSTS)]

    def run_search(self, min_row_count):
        search_rows(self, COSTS, make_context(CallBudget(min_row_count)))
        return [rows.tolist() for rows in self.checks]


class CoreChecker(IdealChecker):
    """Its checks run on a tiny group in the core, under the given `randomizers`."""

    def __init__(self, errors, seed, job, randomizers):
        super().__init__(errors, seed)
        self._job, self._randomizers = job, randomizers

    def compute_residue(self, rows):
        return self._job.check_rows(rows, self._randomizers, BITS)

    def check_difference(self, rows, parent, sibling):
        return self._record_check(rows, self._job.check_difference(rows, parent, sibling))


@pytest.mark.parametrize(
    ("errors", "min_row_count"),
    [((0, 1, 0, 0), 0), ((1, -1, 0, 2), 0), ((1, 0, 0, -1), 10**4)],
    ids=["one-error", "errors-that-cancel", "small-budget"],
)
@pytest.mark.parametrize("group", LARGEST_GROUPS, ids=str)
def test_a_search_follows_the_ideal_search_until_a_check_errs(group, errors, min_row_count):
    errors = np.array(errors) * group.cofactor % group.size
    job = open_with_errors(group, True, errors).set_method("straus").enqueue()
    ideal_checks = IdealChecker(errors, seed=1).run_search(min_row_count)
    failing_checks = [rows for rows in ideal_checks if errors[rows].any()]
    assert len(ideal_checks) > 1
    first_error_counts = dict.fromkeys(map(tuple, failing_checks), 0)
    for values in product(range(2**BITS), repeat=ROW_COUNT):
        job.verdicts[:] = job.lib.BATCHSIG_PENDING
        checker = CoreChecker(errors, 1, job, np.array(values, np.uint64))
        checks = checker.run_search(min_row_count)
        assert (job.accepted == ~checker.is_pending).all()
        if not errors[job.accepted].any():
            assert checks == ideal_checks
            continue
        index = next(
            index
            for index, rows in enumerate(checks)
            if checker.outcomes[index] and errors[rows].any()
        )
        assert checks[: index + 1] == ideal_checks[: index + 1]
        first_error_counts[tuple(checks[index])] += 1
    assert 0 < max(first_error_counts.values()) <= 2 ** (BITS * (ROW_COUNT - 1))
