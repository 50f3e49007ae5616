"""Products of pairings, and claims that two are equal."""

from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from .._core.pairing import Words
from .._util.exports import export_from
from .elements import G1, G2, GT, ByRow
from .scalars import Scalar, get_broadcast_length, multiply_words, to_words
from .workspace import Indices


def _select_rows(column: Any, rows: Indices) -> Any:
    """Return `column[rows]`, unless `column` is None or has one value that is broadcast."""
    return column if column is None or len(column) == 1 else column[rows]


class Term(NamedTuple):
    """A column of pairings e(f, h)^c.

    Attributes:
        f: A column of G1, or a ByRow of one.
        h: A column of G2, or a ByRow of one.
        c: The exponents, or None if all are 1.
        rows: The row that each element belongs to, or None if element i belongs to row i.
    """

    f: Any
    h: Any
    c: Words | None
    rows: Indices | None

    def flatten(self) -> Term:
        """Return an equal term without a ByRow argument, which has one pairing for each member."""
        if isinstance(self.f, ByRow):
            rows = self.f.rows
            return Term(
                self.f.members, _select_rows(self.h, rows), _select_rows(self.c, rows), rows
            )
        if isinstance(self.h, ByRow):
            rows = self.h.rows
            return Term(
                _select_rows(self.f, rows), self.h.members, _select_rows(self.c, rows), rows
            )
        return self

    def get_row_indices(self, size: int) -> Indices:
        """Return the row of each element among `size` rows, or raise if the lengths conflict."""
        rows = np.arange(size) if self.rows is None else self.rows
        lengths = len(self.f), len(self.h), 1 if self.c is None else len(self.c)
        if not {1, len(rows)}.issuperset(lengths):
            raise ValueError(
                f"a pairing has {get_broadcast_length(*lengths)} elements for {len(rows)} rows"
            )
        return rows


@export_from("batchsig.pairing")
class Product:
    """An unevaluated product of pairings and elements of GT, with one value for each row.

    Get one from `e`. The operators `*` and `/` take another product or a `GT` column, `**` takes a
    `Scalar` or an int, and `~` inverts. Comparing with `==` to a product or a `GT` column returns a
    `Claim`, and comparing to anything else raises `TypeError`.
    """

    def __init__(self, terms: tuple[Term, ...], factor: GT | None = None) -> None:
        self.terms, self.factor = terms, factor

    def __mul__(self, other: Product | GT) -> Product:
        other = Product((), other) if isinstance(other, GT) else other
        if self.factor is None or other.factor is None:
            return Product(
                self.terms + other.terms, other.factor if self.factor is None else self.factor
            )
        return Product(self.terms + other.terms, self.factor * other.factor)

    __rmul__ = __mul__

    def __invert__(self) -> Product:
        terms = tuple([Term(~f, h, c, rows) for f, h, c, rows in self.terms])
        return Product(terms, None if self.factor is None else ~self.factor)

    def __truediv__(self, other: Product | GT) -> Product:
        return self * ~other

    def __pow__(self, exponent: Scalar | int) -> Product:
        """Raise each row to `exponent`, which has one value for each row or one for all."""
        words = to_words(exponent)
        terms = tuple(
            term._replace(
                c=multiply_words(
                    term.c, words if term.rows is None else _select_rows(words, term.rows)
                )
            )
            for term in self.terms
        )
        return Product(terms, None if self.factor is None else self.factor**exponent)

    def __eq__(self, other: Any) -> Claim:  # type: ignore[override]
        if not isinstance(other, Product | GT):
            raise TypeError(
                f"cannot compare a Product with {type(other).__name__}; use a Product or GT"
            )
        return Claim((self / other,))

    def __and__(self, other: object) -> NoReturn:
        raise TypeError("& binds more tightly than ==; write (a == b) & (c == d)")

    __rand__ = __and__


@export_from("batchsig.pairing")
@dataclass(frozen=True, eq=False)
class Claim:
    """The equations that each valid row satisfies, which `Scheme.claim` returns.

    Get one by comparing a `Product` with `==`, and join several with `&`. In a combined check, each
    equation of each row has its own randomizer. A claim has no truth value, so `bool`, `and` and
    `or` raise `TypeError`.

    Attributes:
        products: For each equation, its left side divided by its right side.
    """

    products: tuple[Product, ...]

    def __and__(self, other: Claim) -> Claim:
        if not isinstance(other, Claim):
            raise TypeError(
                f"& joins a Claim with another Claim, not with {type(other).__name__}; "
                "pass exact tests to rows.require"
            )
        return Claim(self.products + other.products)

    def __bool__(self) -> bool:
        raise TypeError(
            "a claim is not true or false until its rows are verified; join equations with &"
        )


#: The claim of a scheme whose tests are all exact and have been passed to `rows.require`.
NO_EQUATION = Claim(())


def validate_booleans(name: str, values: object) -> NDArray[np.bool_]:
    """Return `values` as an array, or raise TypeError: any other object would count as true."""
    is_plain = isinstance(values, bool | np.bool_ | np.ndarray | list | tuple)
    array = np.asarray(values if is_plain else None)
    if array.dtype != np.bool_:
        hint = "; return a Claim from `claim`, or test evaluate(...).is_identity()"
        raise TypeError(
            f"{name} must be a bool for each row, not {type(values).__name__}"
            + (hint if isinstance(values, Claim | Product) else "")
        )
    return array


def e(f: G1 | ByRow[G1], h: G2 | ByRow[G2], rows: Indices | None = None) -> Product:
    """Pair each element of `f` with the matching element of `h`.

    Nothing is computed until the result is verified or passed to `evaluate`. A column of length 1
    is broadcast to the length of the other.

    Args:
        f: A column of G1, or the result of its `by_row`.
        h: A column of G2, or the result of its `by_row`.
        rows: The row that each pairing belongs to. A row's value is the product of its pairings. By
            default, pairing i belongs to row i.

    Returns:
        The product of pairings for each row.

    Raises:
        TypeError: If `f` or `h` is in the wrong group, or if more than one of the three arguments
            assigns rows.
    """
    if type(f) is G1 and type(h) is G2:
        return Product((Term(f, h, None, rows),))
    by_row_arguments = [argument for argument in (f, h) if isinstance(argument, ByRow)]
    types = [
        type(argument.members if isinstance(argument, ByRow) else argument) for argument in (f, h)
    ]
    if types != [G1, G2]:
        raise TypeError(
            f"e takes f in G1 and h in G2, not {types[0].__name__} and {types[1].__name__}"
        )
    if len(by_row_arguments) + (rows is not None) > 1:
        raise TypeError("e takes at most one of: `rows`, f from by_row, and h from by_row")
    return Product((Term(f, h, None, rows),))
