"""Evaluation of claims that have several equations."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._core.pairing import PairingContext, Refs, Words
from .claims import Product
from .planner import Planner
from .workspace import Indices


class ConjunctionPlanner(Planner):
    """Tests whether each of several `products` is 1 in each row.

    A combined check merges the pairings of all equations. Each equation of each row has its own
    weight, since errors in two equations could otherwise cancel. That of equation k and row i is
    at index `k * row_count + i`. An exact test evaluates each equation alone.
    """

    def __init__(
        self, context: PairingContext, products: Sequence[Product], row_count: int
    ) -> None:
        terms = tuple(term for product in products for term in product.terms)
        super().__init__(context, Product(terms), row_count)
        self._equations = [Planner(context, product, row_count) for product in products]
        self.weight_count = len(products) * row_count
        # Edges are in the order of their terms, so those of each equation are consecutive.
        self._weight_indices = np.concatenate(
            [k * row_count + equation.edges.rows for k, equation in enumerate(self._equations)]
        )

    def verify_rows(self, rows: Indices, is_baseline: bool) -> NDArray[np.bool_]:
        is_valid = np.ones(len(rows), np.bool_)
        for equation in self._equations:
            if is_valid.any():
                equation.pairing_count = 0
                is_valid[is_valid] = equation.verify_rows(rows[is_valid], is_baseline)
                self.pairing_count += equation.pairing_count
        return is_valid

    def _get_edge_weights(self, rows: Indices, edge_rows: Indices, weights: Words) -> Words:
        is_selected = self._get_positions(rows)[self.edges.rows] >= 0
        return weights.take(self._weight_indices[is_selected], 0)

    def multiply_by_factor(self, values: Refs, rows: Indices, weights: Words | None) -> Refs:
        assert weights is not None, "the equations of a row are multiplied only with weights"
        for equation, equation_weights in zip(
            self._equations, np.split(weights, len(self._equations)), strict=True
        ):
            values = equation.multiply_by_factor(values, rows, equation_weights)
        return values
