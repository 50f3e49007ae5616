"""Jobs whose rows are relations u*G + v*Q = R, which the core parses and checks."""

from .._core import NativeJob
from .._engine.context import VerifyContext
from .._engine.job import Plan
from .._engine.methods import Method, MethodKind
from .._engine.randomizers import Group
from .._engine.search import search_rows
from .checker import SumChecker
from .costs import CurveCosts
from .planning import CostModel, count_key_classes, plan_rows
from .subbatches import check_subbatches

# A key with more rows than this is cheaper with a comb than with two-pass.
MAX_TWO_PASS_ROWS_PER_KEY = 32
# A job with fewer rows, whose signatures give R, has the same plan for any frequencies of its keys.
_MIN_CLASSIFIED_ROWS = 256

_SUBBATCHES, _SCALED_EQUATION = MethodKind.SUBBATCHES, MethodKind.SCALED_EQUATION


class CoreJob:
    """The part of the Job interface that is the same for every job that the core holds."""

    __slots__ = ("_costs", "_group", "_native", "backend", "verdicts")

    def __init__(self, native: NativeJob, backend: str, group: Group, costs: CostModel) -> None:
        self._native, self._group, self._costs = native, group, costs
        self.verdicts, self.backend = native.verdicts, backend

    @property
    def pending_count(self) -> int:
        pending_count: int = self._native.counters.pending
        return pending_count

    def verify_pending(self, method: Method) -> None:
        self._native.verify_pending(method.native_options)

    def get_statistics(self) -> tuple[int, int, str]:
        return self._native.counters.checks, 0, ""

    def close(self) -> None:
        self._native.close()


class LinearJob(CoreJob):
    """A job of relations on an elliptic curve or in Z_p*."""

    __slots__ = ()

    def choose_plan(self) -> Plan:
        counters, costs = self._native.counters, self._costs
        row_count, key_count = counters.pending, counters.keys
        has_r_point = costs.traits.has_r_point
        if (
            len(self.verdicts) - key_count < MAX_TWO_PASS_ROWS_PER_KEY
            or key_count == 1
            or (has_r_point and row_count < _MIN_CLASSIFIED_ROWS)
        ):
            return plan_rows(costs, row_count, min(row_count, key_count))
        max_rows_per_key = row_count if has_r_point else MAX_TWO_PASS_ROWS_PER_KEY
        row_counts = self._native.count_rows_by_key()
        classes = tuple(count_key_classes(row_counts, max_rows_per_key).values())
        planned_count, key_count = map(sum, zip((0, 0), *classes, strict=True))
        plan = plan_rows(costs, planned_count, key_count, classes)
        return Plan(plan.method, plan.costs, row_count - planned_count)

    def run_plan(self, plan: Plan, context: VerifyContext) -> bool:
        native, method = self._native, plan.method
        if method.spec.kind is _SUBBATCHES:
            native.enqueue(method.native_options)
            assert isinstance(self._costs, CurveCosts)
            check_subbatches(native, self._costs, method, context)
        elif method.spec.kind is _SCALED_EQUATION:
            native.enqueue(method.native_options)
            native.verify_queued(method.native_options)
        else:
            max_rows_per_key = MAX_TWO_PASS_ROWS_PER_KEY if plan.excluded_count else 0
            checker = SumChecker(
                native, self._group, self._costs, method, context, max_rows_per_key
            )
            return search_rows(checker, plan.costs, context)
        return True
