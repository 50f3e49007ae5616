"""The cost of each way to verify parsed rows in Z_p*. The unit is one product on one lane."""

from typing import NamedTuple

from .._engine.job import pad_to_lanes
from .._engine.methods import Method
from .._engine.randomizers import SECURITY_BITS
from .traits import SchemeTraits

_SQUARING_COST = 0.85
# By the number of lanes. A sum ends on one lane, with one squaring for each bit of a scalar.
_FINAL_SQUARING_COST = {1: 0.8, 8: 2}
# By the number of lanes, for a modulus of 2048 bits.
_JACOBI_COST = {1: 26, 8: 22}
_PRODUCT_SECONDS = {1: 800e-9, 8: 200e-9}


class ModularCosts(NamedTuple):
    """The cost model of a scheme in Z_p*. It has the attributes and methods of CurveCosts."""

    traits: SchemeTraits
    lanes: int
    comb_width: int = 0

    @property
    def unit_seconds(self) -> float:
        """The approximate time of one unit of cost."""
        return (self.traits.modulus_bits / 2048) ** 2 * _PRODUCT_SECONDS[self.lanes]

    @property
    def _power_cost(self) -> float:
        """The cost of one exponentiation with windows of 4 bits."""
        return self.traits.order_bits * (_SQUARING_COST + 1 / 4) + 15

    def _estimate_buckets(self, bits: int, element_count: int) -> float:
        products = min(bits / width * (element_count + (1 << width)) for width in range(2, 15))
        # In SIMD, some lanes are idle while the lane with the fullest bucket finishes.
        return products * (1.1 if self.lanes == 1 else 1.5)

    def estimate_parsing(self, row_count: int, key_count: int) -> float:
        key_cost = 0 if self.comb_width else self._power_cost  # A KeySet has tested each order.
        return 3 * row_count + key_cost * pad_to_lanes(key_count, self.lanes)

    def estimate_individual(self, row_count: int, key_count: int) -> float:
        bits, padded_rows = self.traits.order_bits, pad_to_lanes(row_count, self.lanes)
        generator_cost = padded_rows * bits / 8 * self.traits.has_generator
        if self.comb_width:
            return generator_cost + padded_rows * bits / self.comb_width
        comb_cost = pad_to_lanes(key_count, self.lanes) * bits + min(
            bits / width * (padded_rows + key_count * 2**width) for width in range(3, 11)
        )
        return generator_cost + min(padded_rows * self._power_cost, comb_cost)

    def estimate_precheck(self, row_count: int, key_count: int) -> float:
        """Return the cost of the subgroup test that precedes a sum."""
        if self.traits.has_certificate:
            jacobi_cost = _JACOBI_COST[self.lanes] * 2048 / self.traits.modulus_bits
            return pad_to_lanes(row_count, self.lanes) * jacobi_cost
        power_count = pad_to_lanes(min(row_count, SECURITY_BITS), self.lanes)
        has_subsets = row_count > SECURITY_BITS
        subset_cost = self._estimate_buckets(SECURITY_BITS, row_count) if has_subsets else 0
        return subset_cost + power_count * self._power_cost

    def choose_msm(self, row_count: int, key_count: int) -> tuple[float, str]:
        """Return the cost and the name of the cheapest multi-exponentiation."""
        bits, key_count = self.traits.order_bits, min(row_count, key_count)
        straus_cost = (
            pad_to_lanes(row_count, self.lanes) * (SECURITY_BITS / 4 + 15)
            + pad_to_lanes(key_count, self.lanes) * (bits / 4 + 15)
            + (self.lanes - 1) * bits
        )
        pippenger_cost = self._estimate_buckets(SECURITY_BITS, row_count + key_count)
        pippenger_cost += self._estimate_buckets(bits - SECURITY_BITS, key_count)
        cost, name = min((straus_cost, "straus"), (pippenger_cost, "pippenger"))
        return cost + bits * _FINAL_SQUARING_COST[self.lanes], name

    def estimate_row_seconds(self, method: Method) -> float:
        """Return the time for one row of the worst input, within a factor of about three."""
        products = 1.2 * self._power_cost * (1 + (method.window or 0) ** 3 / 200)
        return products * (self._replace(lanes=1) if method.spec.is_serial else self).unit_seconds
