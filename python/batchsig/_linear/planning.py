"""Chooses what `auto` runs on rows that are relations u*G + v*Q = R, and prices those rows."""

from bisect import bisect_right
from functools import lru_cache
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._engine.job import INDIVIDUAL_PLAN, Plan
from .._engine.methods import get_cached_method
from .._engine.search_costs import RowCosts
from .costs import CurveCosts
from .modular_costs import ModularCosts

CostModel = CurveCosts | ModularCosts

# Keys whose numbers of rows lie between two of these have about the same cost for each row. The
# individual verifier starts to build combs at 4, 8 or 12 rows, depending on the group.
_CLASS_BOUNDS = (4, 8, 12, 33, 256)


class KeyClass(NamedTuple):
    """Keys that have similar numbers of pending rows."""

    row_count: int
    key_count: int


def classify_keys(row_counts: NDArray[np.uint32]) -> NDArray[np.intp]:
    """Return the index of each key's class, given the number of rows of each key."""
    return np.searchsorted(_CLASS_BOUNDS, row_counts, "right")


def count_key_classes(
    row_counts: NDArray[np.uint32], max_rows_per_key: float = inf
) -> dict[int, KeyClass]:
    """Return each class by its index, given the number of rows of each key.

    This runs on valid input too, where each call of numpy costs several microseconds.
    """
    key_counts, classes = np.bincount(row_counts), dict[int, KeyClass]()
    for size in key_counts.nonzero()[0].tolist():
        if 0 < size <= max_rows_per_key:
            index, count = bisect_right(_CLASS_BOUNDS, size), key_counts.item(size)
            row_count, key_count = classes.get(index, (0, 0))
            classes[index] = KeyClass(row_count + size * count, key_count + count)
    return classes


def _estimate_row_saving(model: CostModel, row_count: int, key_count: int) -> float:
    """Return what a row saves the individual verifier, if its key keeps other rows pending."""
    half = row_count // 2
    cost = model.estimate_individual(row_count, key_count)
    saving = cost - model.estimate_individual(half, min(half, key_count) or 1)
    return max(saving / (row_count - half), 0.5 * cost / row_count)


def price_key_class(model: CostModel, key_class: KeyClass, subset: KeyClass) -> RowCosts:
    """Return the costs of a `subset` of `key_class`, in which the rows of each key are adjacent."""
    row_count, key_count = subset
    row_saving = _estimate_row_saving(model, *key_class)
    return RowCosts(
        row_count,
        model.unit_seconds,
        parsing=0,
        individual=row_count * row_saving,
        row_saving=row_saving,
        estimate_check=lambda count: model.choose_msm(count, -(-count * key_count // row_count))[0],
    )


def _price_rows(model: CostModel, classes: tuple[KeyClass, ...]) -> RowCosts:
    """Return the costs of all rows of `classes`, and of random samples of them."""
    row_count, key_count = map(sum, zip(*classes, strict=True))
    individual = sum(model.estimate_individual(*key_class) for key_class in classes)
    # Without the point R, a sample consists of whole keys, so it shares no tables with other rows.
    samples_keys = not model.traits.has_r_point and key_count > 1

    def count_keys(count: int) -> int:
        fraction = min(count / row_count, 1)
        if samples_keys:
            return max(round(fraction * key_count), 1)
        expected = sum(keys * (1 - (1 - fraction) ** (rows / keys)) for rows, keys in classes)
        return max(round(expected), 1)

    savings = (rows * _estimate_row_saving(model, rows, keys) for rows, keys in classes)
    return RowCosts(
        row_count,
        model.unit_seconds,
        parsing=model.estimate_parsing(row_count, key_count),
        individual=individual,
        row_saving=(individual if samples_keys else sum(savings)) / row_count,
        estimate_check=lambda count: model.choose_msm(count, count_keys(count))[0],
        estimate_precheck=lambda count: model.estimate_precheck(count, count_keys(count)),
        cluster_size=row_count // key_count if samples_keys else 1,
    )


# `typed` keeps apart two cost models of different classes, which are equal as tuples.
@lru_cache(maxsize=1024, typed=True)
def plan_rows(
    model: CostModel, row_count: int, key_count: int, classes: tuple[KeyClass, ...] = ()
) -> Plan:
    """Return the cheapest plan for valid rows. Without `classes`, all keys are equally frequent."""
    if row_count < 2 or not key_count or not model.traits.allows_combined_checks:
        return INDIVIDUAL_PLAN
    classes = classes or (KeyClass(row_count, key_count),)
    msm_cost, msm_name = model.choose_msm(row_count, key_count)
    individual = sum(model.estimate_individual(*key_class) for key_class in classes)
    if individual <= model.estimate_precheck(row_count, key_count) + msm_cost:
        return INDIVIDUAL_PLAN
    method = get_cached_method(msm_name if model.traits.has_r_point else "two-pass")
    return Plan(method, _price_rows(model, classes))
