"""Products and pairings of raw references, and ownership of the memory that they point into."""

from functools import reduce
from operator import or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.pairing import PairingContext, Refs, Words
from .scalars import ORDER, Scalar

Indices = NDArray[np.intp]

# This flag of a reference denotes the inverse of the element.
INVERSE = 1
# This flag denotes the point's multiple by the cofactor. Clearing the cofactor is a homomorphism,
# so it can be deferred until after a sum. Affines are aligned, which leaves the bit unused, and the
# flag is removed before a reference reaches the core.
UNCLEARED = 2

# Clearing the cofactor in G1 multiplies by h_eff of RFC 9380.
_G1_MULTIPLIER = 0xD201000000010001
_G1_MULTIPLIER_WORDS = Scalar(_G1_MULTIPLIER).words
_G1_INVERSE_MULTIPLIER_WORDS = Scalar(pow(_G1_MULTIPLIER, -1, ORDER)).words
# A power in GT, or a power with a long exponent in G1, costs about this many clearings in G1.
_CLEARINGS_PER_POWER = 10
# Python tests so few references in less time than numpy takes to start.
_MAX_LIST_REFS = 32


Starts = NDArray[np.uint32]  # Segment i is the terms from starts[i] to starts[i + 1].


def sort_by_segment(segments: Indices, count: int) -> tuple[Indices | slice, Starts]:
    """Return the index that sorts terms by segment, and the starts of `count` segments."""
    if count == 1:
        return slice(None), np.array((0, len(segments)), np.uint32)
    order = segments.argsort(kind="stable")
    return order, segments[order].searchsorted(np.arange(count + 1)).astype(np.uint32)


def _has_uncleared(refs: Refs) -> bool:
    if len(refs) <= _MAX_LIST_REFS:
        return bool(reduce(or_, refs.tolist(), 0) & UNCLEARED)
    return bool(np.count_nonzero(refs & UNCLEARED))


class Workspace:
    """Runs group operations, and keeps the memory of their results.

    Attributes:
        context: The pairing context of all references.
        storage: The buffers of the results. A returned reference is valid while this list lives.
        naf_width: If it is not 0, products interleave NAFs of this width.
    """

    def __init__(self, context: PairingContext) -> None:
        self.context = context
        self.storage: list[object] = []
        self.naf_width = 0
        self._cleared: dict[int, int] = {}

    def run(self, group: str, operation: str, count: int, **inputs: Any) -> Refs:
        """Run `PairingContext.run`, keep the storage, and return the references."""
        refs, storage, _ = self.context.run(group, operation, count, self.naf_width, **inputs)
        self.storage.append(storage)
        return refs

    def clear_cofactors(self, group: str, refs: Refs) -> Refs:
        """Return `refs` without UNCLEARED flags. Each point is cleared once, and then cached."""
        if not _has_uncleared(refs):
            return refs
        input_refs, cache = refs.tolist(), self._cleared
        uncleared_refs = {ref & ~INVERSE: None for ref in input_refs if ref & UNCLEARED}
        if new_refs := [ref for ref in uncleared_refs if ref not in cache]:
            cleared_refs = self.run(
                group,
                "clear-cofactor",
                len(new_refs),
                refs=np.array(new_refs, np.uint64) ^ UNCLEARED,
            )
            cache.update(zip(new_refs, cleared_refs.tolist(), strict=True))
        return np.array(
            [
                cache[ref & ~INVERSE] ^ ref & INVERSE if ref & UNCLEARED else ref
                for ref in input_refs
            ],
            np.uint64,
        )

    def multiply_powers(
        self, group: str, refs: Refs, exponents: Words | None, segments: Indices, count: int
    ) -> Refs:
        """Return `count` products, where `refs[i]^exponents[i]` is a factor of `segments[i]`."""
        order, starts = sort_by_segment(segments, count)
        return self.multiply_sorted_powers(
            group, refs[order], None if exponents is None else exponents[order], starts
        )

    def multiply_sorted_powers(
        self, group: str, refs: Refs, exponents: Words | None, starts: Starts
    ) -> Refs:
        """Like `multiply_powers`, for terms that are already sorted by segment.

        A product is UNCLEARED if all its terms are. If any segment mixes both kinds of term, the
        two kinds are multiplied separately, and the UNCLEARED partial products are cleared.
        """
        count = len(starts) - 1
        scalars = {} if exponents is None else {"scalars": exponents}
        if not _has_uncleared(refs):
            return self.run(group, "sum", count, refs=refs, starts=starts, **scalars)
        flags, segments = refs & UNCLEARED, np.arange(count).repeat(starts[1:] - starts[:-1])
        segment_flags = np.zeros(count, np.uint64)
        segment_flags[segments] = flags
        if (segment_flags[segments] == flags).all():
            return (
                self.run(group, "sum", count, refs=refs ^ flags, starts=starts, **scalars)
                | segment_flags
            )
        partial_products = self.multiply_powers(
            group, refs, exponents, 2 * segments + (flags != 0), 2 * count
        )
        return self.multiply_sorted_powers(
            group,
            self.clear_cofactors(group, partial_products),
            None,
            np.arange(0, 2 * count + 1, 2, dtype=np.uint32),
        )

    def multiply_pairings(self, in_g1: Refs, in_g2: Refs, starts: Starts) -> Refs:
        """Return each segment's product, by a multi-Miller loop and one final exponentiation."""
        if len(starts) == 2 and len(in_g1) > _CLEARINGS_PER_POWER:
            (cleared,) = (in_g1 & UNCLEARED == 0).nonzero()
            if len(in_g1) > _CLEARINGS_PER_POWER * (2 + len(cleared)):
                return self._multiply_uncleared_pairings(in_g1, in_g2, starts, cleared)
        in_g1, in_g2 = self.clear_cofactors("g1", in_g1), self.clear_cofactors("g2", in_g2)
        return self.run("gt", "pair", len(starts) - 1, refs=in_g1, g2_refs=in_g2, starts=starts)

    def _multiply_uncleared_pairings(
        self, in_g1: Refs, in_g2: Refs, starts: Starts, cleared: Indices
    ) -> Refs:
        """Return one product of pairings, without clearing any cofactor in G1.

        The pairing ignores the part of a point of G1's curve that lies outside the subgroup, so
        e(h P, Q) = e(P, Q)^h. The few arguments at the indices `cleared` are divided by h instead,
        and the whole product is raised to h.
        """
        arguments = in_g1 & ~np.uint64(UNCLEARED)
        arguments[cleared] = self.multiply_sorted_powers(
            "g1",
            arguments[cleared],
            _G1_INVERSE_MULTIPLIER_WORDS.repeat(len(cleared), 0),
            np.arange(len(cleared) + 1, dtype=np.uint32),
        )
        root = self.multiply_pairings(arguments, in_g2, starts)
        return self.multiply_sorted_powers(
            "gt", root, _G1_MULTIPLIER_WORDS, np.array((0, 1), np.uint32)
        )

    def is_identity(self, group: str, refs: Refs) -> NDArray[np.bool_]:
        """Test cleared `refs` for the identity, which the core always gives one reference."""
        result: NDArray[np.bool_] = (
            refs | INVERSE == self.context.group_info[group].identity | INVERSE
        )
        return result
