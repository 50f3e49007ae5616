"""Builds the products of floating-point limbs as graphs of operations, and proves them exact.

The sum of a column of width w is held in two parts. `high` starts at 1.5 2^(52 + w), where doubles
are multiples of 2^w, so a fused multiply-add rounds each term at the boundary of the limb. A second
one recovers the remainder, which is within one unit, for `low`.

Every value carries the largest magnitude that any permitted operands can give it, and each step
asserts that a double holds its result. So the generator fails if a kernel could lose a bit.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import ceil
from typing import NamedTuple

from float_fields import FloatField
from float_graph import Graph, Value

# Doubles from 2^52 to 2^53 are integers, so adding this rounds a number below 2^51 to one.
BIAS = 3 << 51
MAX_EXACT = 1 << 53
# The number of ordinary rounds that end Montgomery's reduction by table.
ROUNDS = 2


@dataclass(frozen=True)
class Limb:
    """An integer `value` whose magnitude is at most `bound`."""

    value: Value
    bound: int

    def __post_init__(self) -> None:
        assert self.bound < MAX_EXACT


@dataclass(frozen=True)
class Column:
    """The sum (high - BIAS radix) + (low + low_bias). The bounds are those of the two brackets."""

    radix: int
    high: Value
    low: Value
    low_bias: int
    high_bound: int
    low_bound: int

    def __post_init__(self) -> None:
        assert self.high_bound < self.radix << 51
        assert self.low_bound + self.low_bias < MAX_EXACT


class Excess(NamedTuple):
    """A multiple `value` of `radix`, whose quotient is a carry of at most `carry_bound`."""

    value: Value
    radix: int
    carry_bound: int


Term = tuple[int, Limb, Limb]  # The index of the first factor's limb, and both factors.


class Builder:
    """Adds the steps of one kernel of `field` to `graph`."""

    def __init__(self, field: FloatField, tile_size: int) -> None:
        self.field, self.tile_size = field, tile_size
        self.n = field.limb_count
        self.graph = Graph()
        self.columns: dict[int, Column] = {}
        self.multiples: dict[tuple[Limb, int], Limb] = {}

    def read_element(self, name: str, units: float) -> list[Limb]:
        """Return the limbs of the operand `name`, which are within `units`."""
        shares = [1.0] * (self.n - 1) + [self.field.top_share]
        return [
            Limb(self.graph.read(name, i), ceil(units * share * self.field.get_radix(i) / 2))
            for i, share in enumerate(shares)
        ]

    def get_constant(self, number: int) -> Limb:
        return Limb(self.graph.get_constant(number), abs(number))

    def add(self, a: Limb, b: Limb) -> Limb:
        return Limb(self.graph.add(a.value, b.value), a.bound + b.bound)

    def add_small_product(self, total: Limb, a: Limb, factor: int) -> Limb:
        """Return total + a factor, which must fit in one double."""
        value = self.graph.fma(a.value, self.graph.get_constant(factor), total.value)
        return Limb(value, total.bound + a.bound * abs(factor))

    def scale(self, a: Limb, factor: int) -> Limb:
        """Return a factor, and compute it only once."""
        if factor != 1 and (a, factor) not in self.multiples:
            self.multiples[a, factor] = (
                self.add(a, a)
                if factor == 2
                else Limb(
                    self.graph.mul(a.value, self.graph.get_constant(factor)), a.bound * factor
                )
            )
        return self.multiples.get((a, factor), a)

    def add_term(self, k: int, a: Limb, b: Limb, *, receives_carry: bool = True) -> None:
        """Add a b to column `k`.

        If the column `receives_carry` and has spare bits, its low part starts at -BIAS at no cost.
        That cancels the bias of the carry.
        """
        graph, radix = self.graph, self.field.get_radix(k)
        column = self.columns.get(k)
        previous = column.high if column else graph.get_constant(BIAS * radix)
        high = graph.fma(a.value, b.value, previous)
        low_bias = BIAS if receives_carry and radix <= 1 << 44 else 0
        start = column.high if column else graph.get_constant(BIAS * radix - low_bias)
        low = graph.fma(a.value, b.value, graph.sub(start, high))
        bound = a.bound * b.bound + radix // 2
        self.columns[k] = (
            replace(
                column,
                high=high,
                low=graph.add(column.low, low),
                high_bound=column.high_bound + bound,
                low_bound=column.low_bound + radix // 2,
            )
            if column
            else Column(radix, high, low, low_bias, bound, radix // 2)
        )

    def add_to_column(self, k: int, limb: Limb) -> None:
        column = self.columns[k]
        low = self.graph.add(column.low, limb.value)
        self.columns[k] = replace(column, low=low, low_bound=column.low_bound + limb.bound)

    def get_carry(self, k: int) -> Limb:
        """Return the high part of column `k`, divided by its radix."""
        column, graph = self.columns[k], self.graph
        scale, unbias = graph.get_constant(1 / column.radix), graph.get_constant(-BIAS)
        return Limb(graph.fma(column.high, scale, unbias), column.high_bound // column.radix)

    def close_column(self, k: int, *, receives_carry: bool = True) -> Limb:
        """Return the low part of column `k`, plus the previous carry if it `receives_carry`."""
        column = self.columns[k]
        low = Limb(column.low, column.low_bound)
        if not column.low_bias:
            return self.add(low, self.get_carry(k - 1)) if receives_carry else low
        assert receives_carry
        previous = self.columns[k - 1]
        value = self.graph.fma(
            previous.high, self.graph.get_constant(1 / previous.radix), low.value
        )
        return Limb(value, low.bound + previous.high_bound // previous.radix)

    def split(self, limb: Limb, k: int) -> tuple[Limb, Excess]:
        """Return limb `k` within one unit, and the excess that was removed from it.

        This uses additions, because products keep the multipliers busier than the adders.
        """
        graph, radix = self.graph, self.field.get_radix(k)
        bias = graph.get_constant(BIAS * radix)
        rounded = graph.sub(graph.add(limb.value, bias), bias)
        excess = Excess(rounded, radix, limb.bound // radix + 1)
        return Limb(graph.sub(limb.value, rounded), radix // 2), excess

    def add_excess(self, total: Limb, excess: Excess, factor: int = 1) -> Limb:
        """Return `total` plus `factor` times the carry in `excess`."""
        scale = self.graph.get_constant(factor / excess.radix)
        value = self.graph.fma(excess.value, scale, total.value)
        return Limb(value, total.bound + excess.carry_bound * factor)

    def carry(self, limbs: Iterable[Limb], count: int) -> Iterator[Limb]:
        """Yield `limbs`, with each of the first `count` carried into the next.

        A carry is not carried further, so the steps are independent.
        """
        previous = None
        for k, limb in enumerate(limbs):
            remainder, excess = self.split(limb, k) if k < count else (limb, None)
            yield self.add_excess(remainder, previous) if previous else remainder
            previous = excess

    def list_terms(self, k: int, a: Sequence[Limb], b: Sequence[Limb], fold: int = 0) -> list[Term]:
        """Return the terms of column `k` of a b, which is a square if `a` is `b`.

        If `fold` is not 0, they include the terms of column k + n, times `fold`.
        """
        terms, position = [], self.field.get_position
        for i in range(self.n):
            wraps = fold and k < i
            j = k - i + (self.n if wraps else 0)
            if not 0 <= j < self.n or (a is b and j < i):
                continue
            # Limbs of unequal widths can have a product of twice the column's weight.
            factor = 1 << position(i) + position(j) - position(i + j) + (a is b and i != j)
            # This split between the operands needs few distinct multiples of limbs.
            b_factor = 2 if a is b and factor >= (2 if wraps else 4) else 1
            x = self.scale(a[i], factor // b_factor)
            terms.append((i, x, self.scale(b[j], b_factor * (fold if wraps else 1))))
        return terms

    def multiply_tile(
        self, tile: range, a: Sequence[Limb], b: Sequence[Limb], fold: int = 0, first: int = 0
    ) -> None:
        """Compute the columns `tile` of a b, a row at a time. Column `first` receives no carry."""
        terms = [(*term, k) for k in tile for term in self.list_terms(k, a, b, fold)]
        for _, x, y, k in sorted(terms, key=lambda term: term[0]):
            self.add_term(k, x, y, receives_carry=k != first)

    def split_tiles(self, first: int, end: int) -> list[range]:
        """Return the ranges of columns that advance together, which hides a column's latency."""
        return [range(k, min(k + self.tile_size, end)) for k in range(first, end, self.tile_size)]

    def multiply_wide(
        self, a: Sequence[Limb], b: Sequence[Limb], addend: Sequence[Limb] = ()
    ) -> Iterator[Limb]:
        """Yield the 2 n limbs of a b + `addend`, without carrying them."""
        for tile in self.split_tiles(0, 2 * self.n - 1):
            self.multiply_tile(tile, a, b)
            for k in tile:
                if addend:
                    self.add_to_column(k, addend[k])
                yield self.close_column(k, receives_carry=k > 0)
        top = self.get_carry(2 * self.n - 2)
        yield self.add(top, addend[-1]) if addend else top

    def multiply_and_fold(self, a: Sequence[Limb], b: Sequence[Limb], fold: int) -> list[Limb]:
        """Return a b mod 2^bits - `fold`. A small `fold` is multiplied into the operand `b`."""
        n, is_small = self.n, fold < 32
        upper: list[Limb] = []
        for tile in [] if is_small else self.split_tiles(n, 2 * n - 1):
            self.multiply_tile(tile, a, b, first=n)
            upper += [self.close_column(k, receives_carry=k > n) for k in tile]
        if not is_small:
            upper.append(self.get_carry(2 * n - 2))
        # The top column comes first, because its carry has the longest path, into the lowest limb.
        parts: dict[int, tuple[Limb, Excess]] = {}
        for tile in reversed(self.split_tiles(0, n)):
            self.multiply_tile(tile, a, b, fold if is_small else 0)
            for k in [] if is_small else reversed(tile):
                limb = upper[k] if k else self.add(upper[0], self.get_carry(n - 1))
                self.add_term(k, limb, self.get_constant(fold))
            for k in range(tile.start + 1, min(tile.stop + 1, n)):
                parts[k] = self.split(self.close_column(k), k)
        lowest = self.close_column(0, receives_carry=False)
        if is_small:
            lowest = self.add_small_product(lowest, self.get_carry(n - 1), fold)
        parts[0] = self.split(lowest, 0)
        return [
            self.add_excess(parts[k][0], parts[(k - 1) % n][1], 1 if k else fold) for k in range(n)
        ]

    def multiply_and_reduce_sparse(
        self, a: Sequence[Limb], b: Sequence[Limb], prime: int
    ) -> list[Limb]:
        """Return a b / 2^bits mod `prime`, which is -1 mod the radix and has few nonzero limbs.

        Each low limb is its own clearing multiple, and its products with the limbs of prime + 1
        join the columns above it.
        """
        n, radix = self.n, self.field.get_radix(0)
        modulus, rest = {}, prime + 1
        for j in range(n):
            modulus[j] = (rest + radix // 2) % radix - radix // 2
            rest = (rest - modulus[j]) // radix
        assert (modulus[0], rest) == (0, 0)
        limbs: list[Limb] = []

        def close_columns() -> Iterator[Limb]:
            for tile in self.split_tiles(0, 2 * n - 1):
                self.multiply_tile(tile, a, b)
                for k in tile:
                    terms = [(limbs[k - j], q) for j, q in modulus.items() if q and 0 <= k - j < n]
                    small = [term for term in terms if abs(term[1]) * radix <= 1 << 52]
                    for multiple, factor in (term for term in terms if term not in small):
                        self.add_term(k, multiple, self.get_constant(factor))
                    limb = self.close_column(k, receives_carry=k > 0)
                    for multiple, factor in small:
                        limb = self.add_small_product(limb, multiple, factor)
                    yield limb
            yield self.get_carry(2 * n - 2)

        for limb in self.carry(close_columns(), 2 * n - 1):
            limbs.append(limb)  # close_columns reads the earlier limbs.
        return limbs[n:]

    def reduce_by_table(self, wide: Sequence[Limb]) -> list[Limb]:
        """Return wide / 2^bits mod p, with the constants in the operand `table`.

        Each round of Montgomery's reduction waits for the previous one. So instead, each of the
        lowest m = n - ROUNDS limbs is multiplied by an entry of a table, radix^(i - m) mod p for
        limb i, and added at limb m. Those products are independent, and ordinary rounds then
        remove their excess. The constants are the table's entries, p, and -1/p mod the radix.
        """
        n, graph, radix = self.n, self.graph, self.field.get_radix(0)
        m, self.columns = n - ROUNDS, {}
        constants = [Limb(graph.read("table", i), radix // 2) for i in range((m + 1) * n + 1)]
        modulus, inverse = constants[m * n :], constants[-1].value
        wide = [*self.carry(wide[: n + 1], n), *wide[n + 1 :]]
        multiples: list[Limb] = []

        def clear_column(k: int) -> None:
            low, column = self.close_column(k, receives_carry=k > 0), self.columns[k]
            assert low.bound < 1 << 52
            bias = graph.get_constant(BIAS * radix)
            rounded = graph.sub(bias, graph.fma(low.value, inverse, bias))
            multiples.append(Limb(graph.fma(low.value, inverse, rounded), radix // 2))
            # This is a multiple of the radix, so it is exact.
            cleared = graph.fma(multiples[k].value, modulus[0].value, low.value)
            bound = column.high_bound + radix**2 // 4 + low.bound
            self.columns[k] = replace(
                column, high=graph.add(column.high, cleared), high_bound=bound
            )

        def add_table_terms(tile: range) -> None:
            for i, k in product(range(m), tile):
                self.add_term(k, wide[i], constants[i * n + k], receives_carry=k > 0)
                if not i:
                    self.add_to_column(k, wide[m + k])

        def close_columns() -> Iterator[Limb]:
            # The rounds start early, so that the terms of the other columns hide their latency.
            add_table_terms(range(ROUNDS))
            for k in range(ROUNDS):
                for i in range(k):
                    self.add_term(k, multiples[i], modulus[k - i])
                clear_column(k)
            for tile in self.split_tiles(ROUNDS, n + ROUNDS - 1):
                add_table_terms(range(tile.start, min(tile.stop, n)))
                for i, k in product(range(ROUNDS), tile):
                    if k - i < n:
                        self.add_term(k, multiples[i], modulus[k - i])
                for k in tile:
                    limb = self.close_column(k)
                    yield limb if k < n else self.add(limb, wide[m + k])
            yield self.add(self.get_carry(n + ROUNDS - 2), wide[-1])

        return list(self.carry(close_columns(), n - 1))

    def multiply_and_reduce(self, a: Sequence[Limb], b: Sequence[Limb], prime: int) -> list[Limb]:
        """Return the reduced product of `a` and `b`, for a `prime` of a special form."""
        if self.field.fold:
            return self.multiply_and_fold(a, b, self.field.fold)
        return self.multiply_and_reduce_sparse(a, b, prime)

    def write_element(self, limbs: Sequence[Limb]) -> None:
        """Store the carried `limbs` as the result. In Montgomery form, its value bounds the top."""
        for i, limb in enumerate(limbs):
            is_carried = limb.bound <= self.field.result_units * self.field.get_radix(i) / 2
            assert is_carried or (i == self.n - 1 and not self.field.fold)
            self.graph.write(i, limb.value)

    def write_wide(self, limbs: Iterable[Limb]) -> None:
        """Store the `limbs` of an unreduced product as the result."""
        for k, limb in enumerate(list(limbs)):
            self.graph.write(k, limb.value)
