"""The cost of each way to verify parsed rows on an elliptic curve.

The unit is one point addition for each bit of a scalar, so the model serves curves of every size.
`python benchmarks/costs.py --fit` prints new weights. Only their ratios matter.
"""

from math import log2, sqrt
from typing import NamedTuple

from .._core import MAX_GROUP_SIZE, get_min_comb_rows
from .._engine.job import pad_to_lanes
from .._engine.methods import Method, RandomizerKind
from .._engine.randomizers import SECURITY_BITS
from .traits import SchemeTraits


class CostWeights(NamedTuple):
    """The fitted factor of each term in the formulas of CurveCosts.

    A `setup` is paid once for each call, and `doublings` once for each chain of doublings.
    """

    setup: float
    comb_setup: float
    comb_row: float
    comb_table: float
    comb_doublings: float
    straus_setup: float
    straus_doublings: float
    straus_serial_doublings: float
    straus_nonce: float
    straus_key: float
    pippenger_setup: float
    pippenger_doublings: float
    edwards_bucket: float
    affine_bucket: float
    sign_search_setup: float
    sign_search_row: float
    sign_search_term: float
    sign_search_doublings: float


_FITTED_WEIGHTS = {
    1: (.22, 1.4, .32, 1.9, 2.1, 1.3, 1.3, .26, .58, .46, .49, 3, 1.3, .81, .52, .22, .36, 1.4),
    4: (1.3, 8.2, .25, 1.9, 1.6, 4, 4.2, 2.8, .58, .42, 4.2, 3.1, 1, .81, 1.3, .25, .28, 1.3),
    8: (.64, 7.9, .25, 2.2, 1.1, 5.5, 6.5, 6.5, .62, .46, 5.3, 7.4, 1.2, .99, 4.8, .25, .3, 1.1),
}  # fmt: skip
WEIGHTS_BY_LANES = {lanes: CostWeights(*weights) for lanes, weights in _FITTED_WEIGHTS.items()}
# The part of a row's cost that is u*G, from the generator's comb.
_GENERATOR_COST = 0.14
# By the number of lanes, for each lane of a curve of 256 bits.
_ADDITION_SECONDS = {1: 110e-9, 4: 45e-9, 8: 20e-9}
_MAX_SIGN_SEARCH_ROW_SECONDS = 500e-6


class CurveCosts(NamedTuple):
    """The cost model of a scheme on an elliptic curve. `key_count` counts distinct keys.

    Attributes:
        traits: The properties of the scheme.
        lanes: The number of lanes that the job runs on.
        comb_width: The width of the combs that the job's KeySet has, or 0.
    """

    traits: SchemeTraits
    lanes: int
    comb_width: int = 0

    @property
    def unit_seconds(self) -> float:
        """The approximate time of one unit of cost."""
        bits = self.traits.order_bits
        return bits * (bits / 256) ** 2 * _ADDITION_SECONDS[self.lanes]

    @property
    def _doubling_cost(self) -> float:
        """The cost of the doublings in one scalar multiplication."""
        if self.traits.is_edwards:
            return 0.87
        return 0.8 if self.traits.is_binary else 0.5 if self.traits.has_endomorphism else 1.1

    @property
    def _randomizer_fraction(self) -> float:
        """The length of a randomizer divided by that of a scalar."""
        return SECURITY_BITS / self.traits.order_bits

    def estimate_parsing(self, row_count: int, key_count: int) -> float:
        row_cost = 0.14 if self.traits.lifts_nonces and not self.traits.is_binary else 0.015
        return row_cost * row_count + 0.11 * key_count * self.traits.lifts_keys

    def _count_charged_rows(self, row_count: int, has_short_scalars: bool) -> float:
        """Return the cost of `row_count` rows without combs, in rows of a full block."""
        remainder = row_count % self.lanes
        if remainder == 1:  # The last row runs on one lane.
            return row_count - 1 + 0.55 * self.lanes
        if has_short_scalars and 0 < remainder <= self.lanes // 2:  # Each scalar gets a lane.
            return row_count - remainder + 0.85 * self.lanes
        return pad_to_lanes(row_count, self.lanes)

    def estimate_individual(self, row_count: int, key_count: int) -> float:
        cost = self._estimate_with_generator(row_count, key_count)
        if self.traits.has_generator:
            return cost
        return cost - _GENERATOR_COST * pad_to_lanes(row_count, self.lanes)

    def _estimate_with_generator(self, row_count: int, key_count: int) -> float:
        weights, traits = WEIGHTS_BY_LANES[self.lanes], self.traits
        padded_rows = pad_to_lanes(row_count, self.lanes)
        if self.comb_width:
            return weights.setup + padded_rows * (0.1 + 1.2 / self.comb_width)
        halves_doublings = traits.has_r_point and not (
            traits.is_cofactorless or traits.has_endomorphism
        )
        if traits.is_koblitz:
            row_cost = 1.1
        elif halves_doublings:
            row_cost = self._doubling_cost / 2 + 0.8
        else:
            row_cost = self._doubling_cost + 0.65
        has_short_scalars = halves_doublings or traits.has_endomorphism
        charged_rows = self._count_charged_rows(row_count, has_short_scalars)
        cost_without_combs = weights.setup + charged_rows * row_cost
        if row_count < get_min_comb_rows(
            key_count, self.lanes, traits.is_koblitz, has_short_scalars
        ):
            return cost_without_combs
        table_cost = weights.comb_table * sqrt(row_count * key_count) + (
            weights.comb_doublings * pad_to_lanes(key_count, self.lanes) * self._doubling_cost
        )
        setup = weights.setup if traits.is_edwards else weights.comb_setup
        return min(cost_without_combs, setup + weights.comb_row * padded_rows + table_cost)

    def estimate_straus(self, row_count: int, key_count: int) -> float:
        weights = WEIGHTS_BY_LANES[self.lanes]
        nonce_cost = weights.straus_nonce * self._randomizer_fraction
        if self.traits.is_edwards:  # The lanes hold windows, so none is idle for lack of rows.
            setup = weights.straus_setup + weights.straus_serial_doublings * self._doubling_cost
            return setup + nonce_cost * row_count + weights.straus_key * key_count
        return (
            weights.straus_setup
            + weights.straus_doublings * self._doubling_cost
            + nonce_cost * pad_to_lanes(row_count, self.lanes)
            + weights.straus_key * pad_to_lanes(key_count, self.lanes)
        )

    def estimate_pippenger(self, row_count: int, key_count: int) -> float:
        def count_additions_per_bit(point_count: int) -> float:
            return point_count / max(0.39 * log2(point_count + 1), 1.5)

        weights, fraction = WEIGHTS_BY_LANES[self.lanes], self._randomizer_fraction
        # Only the keys have scalars that are longer than a randomizer.
        additions = fraction * count_additions_per_bit(row_count + key_count)
        additions += (1 - fraction) * count_additions_per_bit(key_count)
        bucket_cost = weights.edwards_bucket if self.traits.is_edwards else weights.affine_bucket
        setup = weights.pippenger_setup + weights.pippenger_doublings * self._doubling_cost
        return setup + bucket_cost * additions

    def choose_msm(self, row_count: int, key_count: int) -> tuple[float, str]:
        """Return the cost and the name of the cheapest multi-scalar multiplication."""
        key_count = min(row_count, key_count)
        return min(
            (self.estimate_straus(row_count, key_count), "straus"),
            (self.estimate_pippenger(row_count, key_count), "pippenger"),
        )

    def estimate_precheck(self, row_count: int, key_count: int) -> float:
        """Return the cost of what precedes a sum: a subgroup test, or two-pass's sign search."""
        if self.traits.has_r_point:
            return 0.25 * pad_to_lanes(row_count, self.lanes) * self.traits.is_cofactorless
        weights = WEIGHTS_BY_LANES[self.lanes]
        subbatch_count = pad_to_lanes(-(-row_count // MAX_GROUP_SIZE), self.lanes)
        group_size = -(-row_count // subbatch_count)
        term_count = min(group_size, key_count, (group_size - 1) * key_count / row_count + 1)
        subbatch_cost = (
            weights.sign_search_row * group_size
            + weights.sign_search_term * term_count
            + weights.sign_search_doublings * self._doubling_cost
        )
        # The search makes many inversions, which cost more in a binary field.
        setup = weights.sign_search_setup * (4 if self.traits.is_binary else 1)
        return setup + subbatch_count * subbatch_cost

    def estimate_two_pass(self, row_count: int, key_count: int) -> float:
        precheck_cost = self.estimate_precheck(row_count, key_count)
        return precheck_cost + self.choose_msm(row_count, key_count)[0]

    def estimate_subbatch_seconds(self, method: Method) -> float:
        """Return the time that one of Karati's methods searches for the signs of one sub-batch."""
        sign_search_cost = method.spec.sign_search_cost
        additions = sign_search_cost(method.effective_group_size) if sign_search_cost else 0
        return additions * self.unit_seconds / self.traits.order_bits

    def estimate_row_seconds(self, method: Method) -> float:
        """Return the time for one row of the worst input, within a factor of about three.

        A long search for signs counts only in part, so that a chunk still fills the lanes.
        """
        bits, spec = self.traits.order_bits, method.spec
        # A method in powers of the Frobenius map builds no table for each row.
        window = 0 if spec.randomizers is RandomizerKind.SPARSE_TAU else method.window or 0
        additions, search_seconds = 2.0 * bits * (1 + window**3 / 100), 0.0
        if spec.sign_search_cost is not None:
            additions += 2 * bits
            search_seconds = self.estimate_subbatch_seconds(method) / method.effective_group_size
        addition_seconds = 200e-9 if spec.is_serial or self.lanes == 1 else 20e-9
        seconds = additions * (bits / 256) ** 2 * addition_seconds
        return seconds + min(search_seconds, _MAX_SIGN_SEARCH_ROW_SECONDS)
