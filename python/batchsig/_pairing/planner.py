"""Evaluation of claims with few pairings, by techniques 2 to 4 of Ferrara et al.

Each argument of a pairing is split into its bases, and every exponent moves out to the pair of
bases. Those pairs are the edges of a bipartite graph between G1 and G2. All edges at one vertex
merge into one pairing, whose other argument is the product of powers over those edges. A plan is
therefore a vertex cover, which `merging` chooses.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.pairing import PairingContext, Refs, Words
from .claims import Product, Term
from .contexts import get_current_context
from .elements import GT, ByRow, Power, concatenate_powers
from .merging import MergePlan, plan_merges
from .scalars import ONE, broadcast, multiply_words
from .workspace import Indices, Starts, Workspace, sort_by_segment


class Edges(NamedTuple):
    """Parallel arrays, in which entry i is the factor e(f[i], h[i])^c[i] of row `rows[i]`."""

    f: Refs
    h: Refs
    c: Words | None
    rows: Indices


def _make_edges(terms: list[Term], row_count: int) -> Edges:
    """Expand `terms` by bilinearity into one edge for each pair of bases in each row."""
    in_g1, in_g2, rows = [], [], []
    for term in map(Term.flatten, terms):
        for f in term.f.powers:
            for h in term.h.powers:
                in_g1.append(
                    Power(f.refs, multiply_words(multiply_words(f.exponents, h.exponents), term.c))
                )
                in_g2.append(Power(h.refs))
                rows.append(term.get_row_indices(row_count))
    lengths = list(map(len, rows))
    f_refs, exponents = concatenate_powers(in_g1, lengths)
    return Edges(f_refs, concatenate_powers(in_g2, lengths).refs, exponents, np.concatenate(rows))


def _has_plain_arguments(term: Term) -> bool:
    return all(
        not isinstance(argument, ByRow) and argument.is_plain for argument in (term.f, term.h)
    )


class Planner:
    """Evaluates a product over `row_count` rows. Its results are references to elements of GT.

    Attributes:
        workspace: Owns the memory that the results point into.
        edges: The pairs of bases of all rows.
        weight_count: The number of weights that `evaluate_combined` takes.
        pairing_count: The number of Miller loops so far.
        plan_description: How the first combined check merged its pairings, for `Step.explain`.
    """

    def __init__(self, context: PairingContext, product: Product, row_count: int) -> None:
        self.workspace, self._row_count = Workspace(context), row_count
        self._terms = [
            Term(f.to_context(context), h.to_context(context), c, rows)
            for f, h, c, rows in product.terms
        ]
        self._factor = None if product.factor is None else product.factor.to_context(context)
        self.edges = _make_edges(self._terms, row_count)
        self.weight_count, self.pairing_count = row_count, 0
        self.plan_description = ""

    @cached_property
    def _combined_plan(self) -> tuple[Refs, MergePlan]:
        """The vertex list and the plan of a combined check of all rows."""
        return plan_merges(self.edges.f, self.edges.h, None, 1, True)

    def estimate_merged_pairings(self) -> int:
        """Return the number of pairings in a combined check of all rows."""
        return len(self._combined_plan[1].g1_arguments)

    def evaluate_combined(self, rows: Indices, weights: Words) -> Refs:
        """Return the product over `rows` of each row's value raised to `weights[row]`."""
        if len(rows) == self._row_count:
            edges, (vertices, plan) = self.edges, self._combined_plan
            edge_rows = edges.rows
        else:
            edges = self._select_edges(rows)
            edge_rows = rows[edges.rows]
            vertices, plan = plan_merges(edges.f, edges.h, None, 1, True)
        self.plan_description = self.plan_description or plan.description
        merged = self._merge_and_pair(
            vertices,
            plan,
            multiply_words(edges.c, self._get_edge_weights(rows, edge_rows, weights)),
        )
        return self.multiply_by_factor(merged, rows, weights)

    def _get_edge_weights(self, rows: Indices, edge_rows: Indices, weights: Words) -> Words:
        """Return the weight of each edge of `rows`. Edge i belongs to row `edge_rows[i]`."""
        return weights.take(edge_rows, 0)

    def verify_rows(self, rows: Indices, is_baseline: bool) -> NDArray[np.bool_]:
        """Return True for each of the ascending `rows` whose value is 1, by an exact test."""
        values = self.evaluate_as_written(rows) if is_baseline else self.evaluate_rows(rows)
        return self.workspace.is_identity("gt", values)

    def evaluate_rows(self, rows: Indices) -> Refs:
        """Return the value of each of the ascending `rows`, merging pairings only within a row."""
        f, h, c, segments = self.edges if len(rows) == self._row_count else self._select_edges(rows)
        if c is None and all(map(_has_plain_arguments, self._terms)):
            order, starts = sort_by_segment(segments, len(rows))
            values = self._pair_segments(f[order], h[order], starts)
        else:
            vertices, plan = plan_merges(f, h, segments, len(rows), c is not None)
            if len(rows) == 1:
                self.plan_description = self.plan_description or plan.description
            values = self._merge_and_pair(vertices, plan, c)
        return self.multiply_by_factor(values, rows, None)

    def evaluate_as_written(self, rows: Indices) -> Refs:
        """Return the value of each of `rows` by whole pairings and powers in GT, unmerged."""
        indices, powers, segments = self._get_positions(rows), [], []
        for term in self._terms:
            term = term._replace(f=self._multiply_members(term.f), h=self._multiply_members(term.h))
            positions = indices[term.get_row_indices(self._row_count)]
            selected = np.flatnonzero(positions >= 0)
            columns = (
                column if len(column) == 1 else column[selected] for column in (term.f, term.h)
            )
            f, h = (
                broadcast(column.evaluate_refs(self.workspace), len(selected)) for column in columns
            )
            values = self._pair_segments(f, h, np.arange(len(selected) + 1, dtype=np.uint32))
            powers.append(
                Power(
                    values, None if term.c is None else broadcast(term.c, len(positions))[selected]
                )
            )
            segments.append(positions[selected])
        all_powers = concatenate_powers(powers, list(map(len, segments)))
        values = self.workspace.multiply_powers(
            "gt", *all_powers, np.concatenate(segments), len(rows)
        )
        return self.multiply_by_factor(values, rows, None)

    def _multiply_members(self, argument: Any) -> Any:
        """Return a pairing's argument as a column, with the members of a ByRow multiplied out."""
        if not isinstance(argument, ByRow):
            return argument
        column = argument.members.multiply_segments(argument.rows, self._row_count)
        self.workspace.storage.append(column)
        return column

    def _get_positions(self, rows: Indices) -> Indices:
        """Return each row's position within `rows`, or -1 for a row that is not among them."""
        indices = np.full(self._row_count, -1)
        indices[rows] = np.arange(len(rows))
        return indices

    def _select_edges(self, rows: Indices) -> Edges:
        """Return the edges of `rows`, with each row index replaced by its position in `rows`."""
        f, h, c, segments = self.edges
        indices = self._get_positions(rows)[segments]
        is_selected = indices >= 0
        return Edges(
            f[is_selected],
            h[is_selected],
            None if c is None else c[is_selected],
            indices[is_selected],
        )

    def _pair_segments(self, f: Refs, h: Refs, starts: Starts) -> Refs:
        self.pairing_count += len(f)
        return self.workspace.multiply_pairings(f, h, starts)

    def _merge_and_pair(self, vertices: Refs, plan: MergePlan, exponents: Words | None) -> Refs:
        """Return the products of `plan`, for its vertex list and the exponent of each edge."""
        if exponents is not None:
            exponents = exponents.take(plan.edge_order, 0)
        if plan.term_starts is not None:
            exponents = self.workspace.context.compute_scalars(
                "sum-segments",
                len(plan.leaves),
                broadcast(ONE, len(plan.edge_order)) if exponents is None else exponents,
                plan.term_starts,
            )
        leaves, g1_count = vertices[plan.leaves] | plan.inverses, int(plan.g1_starts[-1])
        products = [
            self.workspace.multiply_sorted_powers(
                group, leaves[terms], None if exponents is None else exponents[terms], starts
            )
            for group, terms, starts in (
                ("g1", slice(g1_count), plan.g1_starts),
                ("g2", slice(g1_count, None), plan.g2_starts),
            )
            if len(starts) > 1
        ]
        arguments = np.concatenate((vertices, *products))
        return self._pair_segments(
            arguments[plan.g1_arguments], arguments[plan.g2_arguments], plan.pair_starts
        )

    def multiply_by_factor(self, values: Refs, rows: Indices, weights: Words | None) -> Refs:
        """Multiply the `values` of `rows` by the product's GT factor.

        With `weights`, there is one value, and each row's factor is raised to `weights[row]`.
        """
        if self._factor is None:
            return values
        segments = np.arange(len(rows)) if weights is None else np.zeros(len(rows), np.intp)
        weights = None if weights is None else weights[rows]
        powers = [power.select(rows) for power in self._factor.powers]
        powers = [Power(refs, multiply_words(exponents, weights)) for refs, exponents in powers]
        if weights is not None and all(len(power.refs) == 1 for power in powers):
            bounds, segments = np.array([0, len(rows)], np.uint32), segments[:1]
            powers = [
                Power(refs, self.workspace.context.compute_scalars("sum-segments", 1, c, bounds))
                for refs, c in powers
            ]
        all_powers = concatenate_powers(
            [Power(values), *powers], [len(values)] + [len(segments)] * len(powers)
        )
        all_segments = np.concatenate([np.arange(len(values)), np.tile(segments, len(powers))])
        return self.workspace.multiply_powers("gt", *all_powers, all_segments, len(values))


def evaluate(product: Product, size: int = 1) -> GT:
    """Compute a product of pairings, with one final exponentiation for each row.

    Args:
        product: The result of `e`, or an expression of such results.
        size: The number of rows.

    Returns:
        A column with the value of each row.

    Raises:
        ValueError: If a column in `product` cannot be broadcast to its rows.
    """
    planner = Planner(get_current_context(), product, size)
    return GT.from_refs(planner.workspace, planner.evaluate_rows(np.arange(size)))
