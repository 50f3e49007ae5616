"""Combined checks on the rows of a job that the core holds."""

import numpy as np

from .._core import NativeJob, Residue, RowIndices, Selection
from .._engine.bisection import sample_priorities
from .._engine.context import VerifyContext
from .._engine.methods import Method, MethodKind, get_cached_method
from .._engine.randomizers import Group, Randomizers
from .._engine.search_costs import RowCosts
from .planning import CostModel, KeyClass, classify_keys, count_key_classes, price_key_class

_SUM, _TWO_PASS = MethodKind.SUM, MethodKind.TWO_PASS


class SumChecker:
    """The RowChecker of a native job.

    Args:
        native: The job.
        scheme: Its scheme.
        model: Its cost model.
        method: The method of its plan.
        context: The state of the call.
        max_rows_per_key: The rows of more frequent keys are not checked, unless this is 0.

    Attributes:
        rows: The rows to check, or None for all. A mint assigns the rows of each key in turn.
    """

    __slots__ = (
        "_context",
        "_max_rows_per_key",
        "_method",
        "_model",
        "_native",
        "_randomizers",
        "rows",
        "scheme",
    )

    def __init__(
        self,
        native: NativeJob,
        scheme: Group,
        model: CostModel,
        method: Method,
        context: VerifyContext,
        max_rows_per_key: int = 0,
    ) -> None:
        self._native, self.scheme, self._model = native, scheme, model
        self._method, self._context, self._max_rows_per_key = method, context, max_rows_per_key
        self._randomizers: Randomizers | None = None
        self.rows: RowIndices | None = None

    @property
    def subtracts_residues(self) -> bool:
        return not self._model.traits.modulus_bits  # In Z_p*, inversion is expensive.

    @property
    def precheck_group_size(self) -> int:
        return self._method.effective_group_size if self._method.spec.kind is _TWO_PASS else 0

    @property
    def queued_count(self) -> int:
        queued_count: int = self._native.counters.queued
        return queued_count

    def enqueue_sample(self, start: float, end: float) -> int:
        native, selection = self._native, None
        if start or end < 1 or self._max_rows_per_key or self.rows is not None:
            # Errors that cancel under one key pass the first pass of two-pass only together. A
            # sample of whole keys therefore shows what they will cost.
            by_key = bool(self.precheck_group_size) and native.counters.keys > 1
            selection = Selection(start, end, by_key, self._max_rows_per_key, self.rows)
        size = native.enqueue(self._method.native_options, selection)
        if self._model.traits.modulus_bits and size:
            native.check_subgroup(*self._context.sampler.sample_uniform(len(native.verdicts)))
        return size

    def get_queue(self) -> RowIndices:
        return self._native.get_queue()

    def classify_rows(self, rows: RowIndices) -> list[tuple[RowIndices, RowCosts]]:
        """The rows of a key stay adjacent, so that a range has few keys and saves their tables."""
        native, model = self._native, self._model
        priorities = sample_priorities(len(rows))
        if native.counters.keys == len(native.verdicts):
            key_class = KeyClass(len(native.verdicts), len(native.verdicts))
            costs = price_key_class(model, key_class, KeyClass(len(rows), len(rows)))
            return [(rows[priorities.argsort()], costs)]
        row_counts, keys = native.count_rows_by_key(), native.get_key_indices()[rows]
        key_priorities = sample_priorities(len(row_counts)).astype(np.uint64)
        order = (key_priorities[keys] << 32 | priorities).argsort()
        rows, keys = rows[order], keys[order]
        class_indices, classes = classify_keys(row_counts)[keys], []
        for index, key_class in count_key_classes(row_counts).items():
            is_member = class_indices == index
            if len(class_keys := keys[is_member]):
                key_count = 1 + int(np.count_nonzero(class_keys[1:] != class_keys[:-1]))
                subset = KeyClass(len(class_keys), key_count)
                classes.append((rows[is_member], price_key_class(model, key_class, subset)))
        return classes

    def check_rows(self, rows: RowIndices | None) -> Residue | None:
        native, context = self._native, self._context
        if self._randomizers is None:
            self._method, self._randomizers = context.sampler.sample_for_method(
                self._method, self.scheme, len(native.verdicts)
            )
        if rows is not None:
            native.set_queue(rows)
        method, counters = self._method, native.counters
        row_count = counters.queued
        # `auto` has chosen the algorithm only for a sum of all rows, and `two-pass` for none.
        is_whole_job = rows is None and row_count == counters.pending
        if method.spec.kind is not _SUM or not (is_whole_job or context.method.spec.kind is _SUM):
            key_count = -(-row_count * counters.keys // len(native.verdicts))
            method = get_cached_method(self._model.choose_msm(row_count, key_count)[1])
        return native.check_sum(method.native_options, *self._randomizers)

    def check_difference(
        self, rows: RowIndices, parent: Residue, sibling: Residue
    ) -> Residue | None:
        self._native.set_queue(rows)
        return self._native.check_difference(parent, sibling)
