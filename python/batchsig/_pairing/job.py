"""The job that verifies a claim about pairings."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .._core import Verdict
from .._core.pairing import Refs, Words
from .._engine.bisection import sample_priorities
from .._engine.context import VerifyContext
from .._engine.job import INDIVIDUAL_PLAN, Plan
from .._engine.methods import Method, RandomizerKind, get_cached_method
from .._engine.randomizers import Group, Randomizers
from .._engine.search import search_rows
from .._engine.search_costs import RowCosts
from .claims import NO_EQUATION, Claim, e
from .conjunctions import ConjunctionPlanner
from .contexts import get_current_context
from .costs import PairingCosts, RowSizes, price_rows
from .elements import G1, G2, GT
from .planner import Planner
from .rows import PENDING, Rows
from .workspace import INVERSE, Indices

_VERDICT_BY_VALIDITY = np.array([Verdict.MISMATCH, Verdict.VALID], np.uint8)


class PairingJob:
    """The Job of a claim. It is also the RowChecker of its pending rows.

    A residue is a reference to the element of GT that a failed combined check produced.
    """

    subtracts_residues, precheck_group_size = True, 0

    def __init__(self, rows: Rows, claim: Claim, group: Group) -> None:
        self.verdicts, self._codes, self.scheme = rows.verdicts, rows.codes, group
        if claim is NO_EQUATION:
            self._codes[self._codes == Verdict.PENDING] = Verdict.VALID
            claim = e(G1.identity(), G2.identity()) == GT.identity()
        elif not isinstance(claim, Claim):
            raise TypeError(
                "claim must return a comparison of pairings, such as e(s, g2) == e(h, x), "
                f"not {type(claim).__name__}"
            )
        self.pending_count, self._check_count = self.verdicts.count(Verdict.PENDING), 0
        context, products = get_current_context(), claim.products
        self._planner = (
            Planner(context, products[0], len(rows))
            if len(products) == 1
            else ConjunctionPlanner(context, products, len(rows))
        )
        self._planner.pairing_count = rows.pairing_count
        self.backend = self._planner.workspace.context.backend
        self._planned_rows: Indices | None = None

    @cached_property
    def _sizes(self) -> RowSizes:
        planner = self._planner
        return RowSizes(planner.edges, len(self.verdicts), planner.workspace.context.lanes)

    def _get_pending_rows(self) -> Indices:
        rows: Indices = (self._codes == PENDING).nonzero()[0]
        return rows

    def _make_model(self) -> PairingCosts | None:
        """Select the rows that gain from a combined check. Return their model, if there are any."""
        planner, row_count = self._planner, len(self.verdicts)
        pair_count = int(np.bincount(planner.edges.rows, minlength=row_count).max())
        if row_count == self.pending_count and pair_count * row_count == len(planner.edges.f):
            merged = round(max(planner.estimate_merged_pairings() - 1, 0) / row_count, 2)
            lanes = planner.workspace.context.lanes
            return PairingCosts(lanes, row_count, pair_count, merged)
        # A large aggregate of distinct messages costs as much in a combined check as alone.
        selected = [
            rows
            for rows in self._sizes.classify_rows(self._get_pending_rows())
            if (model := self._sizes.make_model(rows)).saves_enough(
                model.estimate_check(len(rows)) - model.estimate_check(0)
            )
        ]
        if not selected:
            return None
        self._planned_rows = np.sort(np.concatenate(selected))
        return self._sizes.make_model(self._planned_rows)

    def choose_plan(self) -> Plan:
        model = self._make_model() if self.pending_count > 1 else None
        if model is None or not model.saves_enough(model.estimate_check(model.row_count)):
            return INDIVIDUAL_PLAN
        excluded_count = self.pending_count - model.row_count
        return Plan(get_cached_method("pairing"), price_rows(model), excluded_count)

    def run_plan(self, plan: Plan, context: VerifyContext) -> bool:
        self._method, self._sampler = plan.method, context.sampler
        return search_rows(self, plan.costs, context)

    def verify_pending(self, method: Method) -> None:
        rows = self._get_pending_rows()
        is_valid = self._planner.verify_rows(rows, method.spec.is_baseline)
        self._codes[rows] = _VERDICT_BY_VALIDITY.take(is_valid)
        self.pending_count = 0

    def get_statistics(self) -> tuple[int, int, str]:
        return self._check_count, self._planner.pairing_count, self._planner.plan_description

    def close(self) -> None:
        del self._planner

    def _make_weights(self, method: Method, randomizers: Randomizers) -> Words:
        """Return the randomizers as scalars. A NAF is unique, so the core recovers its digits."""
        pairing_context, weight_count = self._planner.workspace.context, self._planner.weight_count
        if method.spec.randomizers is RandomizerKind.NAF:
            words = np.frombuffer(randomizers.values, np.uint64).reshape(weight_count, -1)
            return np.pad(words, [(0, 0), (0, 4 - words.shape[1])])
        if method.spec.has_sparse_randomizers:
            operation, sizes = "sparse-weights", [method.weight, randomizers.bits]
        else:
            operation, sizes = "glv-weights", [randomizers.bits]
        return pairing_context.compute_scalars(
            operation, weight_count, randomizers.values, np.array(sizes, np.uint32)
        )

    @cached_property
    def _randomization(self) -> tuple[Words, int]:
        """The weights, and the width of their NAFs or 0. The first check samples them."""
        method, randomizers = self._sampler.sample_for_method(
            self._method, self.scheme, self._planner.weight_count
        )
        return self._make_weights(method, randomizers), method.window or 0

    @cached_property
    def _priorities(self) -> NDArray[np.float64]:
        return sample_priorities(len(self.verdicts)) / 2**32

    @property
    def queued_count(self) -> int:
        return len(self._queue)

    def enqueue_sample(self, start: float, end: float) -> int:
        rows = self._get_pending_rows() if self._planned_rows is None else self._planned_rows
        if start or end < 1:
            priorities = self._priorities[rows]
            rows = rows[(start <= priorities) & (priorities < end)]
        self._queue = rows
        return len(rows)

    def get_queue(self) -> Indices:
        return self._queue

    def classify_rows(self, rows: Indices) -> list[tuple[Indices, RowCosts]]:
        classes = self._sizes.classify_rows(rows[sample_priorities(len(rows)).argsort()])
        return [(members, price_rows(self._sizes.make_model(members))) for members in classes]

    def check_rows(self, rows: Indices | None) -> Refs | None:
        rows, workspace = self._queue if rows is None else rows, self._planner.workspace
        weights, workspace.naf_width = self._randomization
        residue = self._planner.evaluate_combined(rows, weights)
        workspace.naf_width = 0
        return self._accept_if_identity(rows, residue)

    def check_difference(self, rows: Indices, parent: Refs, sibling: Refs) -> Refs | None:
        factors = np.concatenate([parent, sibling ^ INVERSE])
        quotient = self._planner.workspace.multiply_powers(
            "gt", factors, None, np.zeros(2, np.intp), 1
        )
        return self._accept_if_identity(rows, quotient)

    def _accept_if_identity(self, rows: Indices, residue: Refs) -> Refs | None:
        """Mark `rows` valid and return None if `residue` is 1. Otherwise return `residue`."""
        self._check_count += 1
        if not self._planner.workspace.is_identity("gt", residue)[0]:
            return residue
        self._codes[rows] = Verdict.VALID
        self.pending_count -= len(rows)
        return None
