"""Plans that merge the edges of a claim into few pairings.

A plan depends only on the shape of the graph: which bases are equal, their flags, and the row of
each edge. It holds indices, and never an element, an exponent or a result, so calls of the same
shape share it.
"""

from collections import Counter
from collections.abc import Hashable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.pairing import Refs
from .vertex_cover import find_left_cover
from .workspace import INVERSE, UNCLEARED, Indices, Starts, sort_by_segment

# Together these bound the cache to about 15 MB.
MAX_CACHED_EDGES = 1 << 12
MAX_CACHED_PLANS = 32

# These costs are in units of one pairing's Miller loop. An MSM in G1 has a fixed cost for its
# doublings, and its later terms are cheaper because they share buckets.
_CLEARING_COST = 0.8
_MSM_COST, _TERM_COST, _BUCKETED_TERM_COST, _MAX_UNBUCKETED_TERMS = 0.13, 0.09, 0.04, 24
_G2_COST_FACTOR = 3

# This mask clears the inversion flag, so that an element and its inverse are one vertex.
BASE_MASK = ~np.uint64(INVERSE)


class GraphShape(NamedTuple):
    """What a plan depends on. The vertex list has each edge's base in G1, and then that in G2.

    Attributes:
        labels: For each entry of the vertex list, the first index with the same base, as intp.
        flags: For each edge, its INVERSE flag and the UNCLEARED flag of its base in G2, as uint64.
        segments: The product that each edge belongs to, as intp, or no bytes for a single product.
        product_count: The number of products.
        has_exponents: False if all exponents are 1.
    """

    labels: bytes
    flags: bytes
    segments: bytes
    product_count: int
    has_exponents: bool


class MergePlan(NamedTuple):
    """How to evaluate a graph. A star is a vertex of the cover with its edges, and is one pairing.

    The stars with a centre in G2 come first. A term is one power in the product over a star.

    Attributes:
        edge_order: The permutation that sorts the edges by term.
        term_starts: The first sorted edge of each term, or None if each term is one edge.
        leaves: The base of each term, as an index into the vertex list.
        inverses: The INVERSE flag of each term.
        g1_starts: The first term of each star whose product is in G1.
        g2_starts: The same for G2, counted from the first term in G2.
        g1_arguments: The G1 argument of each pairing, sorted by product. It is an index into the
            vertex list followed by the product of each star.
        g2_arguments: The same for G2.
        pair_starts: The first pairing of each product.
        description: A summary for `Step.explain`.
    """

    edge_order: Indices
    term_starts: Starts | None
    leaves: Indices
    inverses: Refs
    g1_starts: Starts
    g2_starts: Starts
    g1_arguments: Indices
    g2_arguments: Indices
    pair_starts: Starts
    description: str


def plan_merges(
    f: Refs, h: Refs, segments: Indices | None, count: int, has_exponents: bool
) -> tuple[Refs, MergePlan]:
    """Return the vertex list and the plan for `count` products, with edge i in `segments[i]`."""
    vertices = np.concatenate((f, h)) & BASE_MASK
    order = vertices.argsort(kind="stable")
    shape = GraphShape(
        order[vertices[order].searchsorted(vertices)].tobytes(),
        (f & INVERSE ^ h & (INVERSE | UNCLEARED)).tobytes(),
        b"" if segments is None else segments.astype(np.intp).tobytes(),
        count,
        has_exponents,
    )
    is_small = max(len(f), count) <= MAX_CACHED_EDGES
    return vertices, (get_cached_plan if is_small else _make_plan)(shape)


def _make_plan(shape: GraphShape) -> MergePlan:
    f, h = np.frombuffer(shape.labels, np.intp).reshape(2, -1)
    flags, edge_count = np.frombuffer(shape.flags, np.uint64), len(f)
    segments = np.frombuffer(shape.segments, np.intp) if shape.segments else np.zeros_like(f)
    offsets = 2 * edge_count * segments  # Different products share no vertex.
    is_centred_on_f = _choose_centres(f + offsets, h + offsets, flags, shape.has_exponents)
    centres, leaves = np.where(is_centred_on_f, f, h), np.where(is_centred_on_f, h, f)
    inverses = flags & INVERSE

    # Sorting makes the edges of each star consecutive. Parallel edges, which also share their leaf,
    # become one term whose exponent is the sum of theirs.
    order = np.lexsort((inverses, leaves, centres, segments, is_centred_on_f))
    is_star_start = _mark_run_starts((centres + offsets)[order])
    is_term_start = (
        is_star_start | _mark_run_starts(leaves[order]) | _mark_run_starts(inverses[order])
    )
    term_starts = is_term_start.nonzero()[0].astype(np.uint32)
    starts = is_star_start[term_starts].nonzero()[0].astype(np.uint32)
    terms, stars = order[term_starts[:-1]], order[is_star_start[:-1]]
    has_g2_product = is_centred_on_f[stars]
    g1_count = len(stars) - np.count_nonzero(has_g2_product)
    products = 2 * edge_count + np.arange(len(stars))
    pair_order, pair_starts = sort_by_segment(segments[stars], shape.product_count)
    return MergePlan(
        order,
        term_starts if len(terms) < edge_count else None,
        leaves[terms],
        inverses[terms],
        starts[: g1_count + 1],
        starts[g1_count:] - starts[g1_count],
        np.where(has_g2_product, centres[stars], products)[pair_order],
        np.where(has_g2_product, products, centres[stars])[pair_order],
        pair_starts,
        f"{edge_count} pairs of bases merge into {len(stars)} pairings: "
        f"{g1_count} with {starts[g1_count]} powers in G1, "
        f"and {len(stars) - g1_count} with {len(terms) - starts[g1_count]} powers in G2",
    )


get_cached_plan = lru_cache(MAX_CACHED_PLANS)(_make_plan)


def _choose_centres(f: Indices, h: Indices, flags: Refs, has_exponents: bool) -> NDArray[np.bool_]:
    """Return True for each edge that its vertex in G1 covers, in the cheaper of two covers.

    The first is a minimum cover, with ties broken towards vertices in G2. The second contains every
    vertex in G2 that has several neighbours, which adds pairings but moves products into G1.
    """
    edges = list(dict.fromkeys(zip(h.tolist(), f.tolist(), strict=True)))
    cover = _cover_edges(edges)
    shared = {vertex for vertex, degree in Counter(h for h, _ in edges).items() if degree > 1}
    if has_exponents and not shared <= cover:
        uncleared = set(h[flags & UNCLEARED != 0].tolist())
        other = shared | _cover_edges([edge for edge in edges if edge[0] not in shared])
        cover = min(cover, other, key=lambda cover: _estimate_cost(edges, cover, uncleared))
    return np.array([vertex not in cover for vertex in h.tolist()], np.bool_)


def _cover_edges(edges: list[tuple[int, int]]) -> set[Hashable]:
    return find_left_cover([h for h, _ in edges], [f for _, f in edges])


def _estimate_cost(
    edges: list[tuple[int, int]], cover: set[Hashable], uncleared: set[int]
) -> float:
    """Return the cost of `edges`, each a vertex in G2 and one in G1, for the G2 part of a cover."""
    g1_sizes = Counter(h for h, _ in edges if h in cover)
    g2_sizes = Counter(f for h, f in edges if h not in cover)
    clearing_count = len({h if h in cover else f for h, f in edges if h in uncleared})
    return (
        sum(1 + _estimate_msm_cost(size) for size in g1_sizes.values())
        + sum(1 + _G2_COST_FACTOR * _estimate_msm_cost(size) for size in g2_sizes.values())
        + _CLEARING_COST * clearing_count
    )


def _estimate_msm_cost(term_count: int) -> float:
    bucketed_count = max(term_count - _MAX_UNBUCKETED_TERMS, 0)
    return (
        _MSM_COST
        + _TERM_COST * (term_count - bucketed_count)
        + _BUCKETED_TERM_COST * bucketed_count
    )


def _mark_run_starts(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Return a mask of where each run of equal values starts, with an extra True at the end."""
    is_start = np.empty(len(values) + 1, np.bool_)
    is_start[0] = is_start[-1] = True
    np.not_equal(values[1:], values[:-1], is_start[1:-1])
    return is_start
