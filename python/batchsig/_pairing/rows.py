"""The view of a chunk of rows that a pairing scheme's `claim` receives."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._columns.column import Column
from .._columns.slices import RowInput
from .._columns.tuples import TupleColumn
from .._core import Verdict
from .._core.decode_errors import DecodeError
from .._util.exports import export_from
from .claims import Product, validate_booleans
from .contexts import get_current_context
from .elements import GT, Elements, deduplicate
from .layouts import Layout
from .planner import Planner
from .workspace import Indices

PENDING = Verdict.PENDING.value


def _make_verdict_table(verdicts: dict[DecodeError, Verdict]) -> NDArray[np.uint8]:
    table = np.full(max(DecodeError) + 1, PENDING, np.uint8)
    table[list(verdicts)] = list(verdicts.values())
    return table


# For each field, this table maps a DecodeError to the row's verdict.
_VERDICTS = {
    "key": _make_verdict_table(
        {
            DecodeError.FLAGS: Verdict.KEY_PREFIX,
            DecodeError.RANGE: Verdict.KEY_RANGE,
            DecodeError.OFF_CURVE: Verdict.KEY_OFF_CURVE,
            DecodeError.OUTSIDE_GROUP: Verdict.KEY_OUTSIDE_GROUP,
            DecodeError.IDENTITY: Verdict.KEY_IDENTITY,
            DecodeError.LENGTH: Verdict.KEY_LENGTH,
            DecodeError.UNPROVEN: Verdict.KEY_UNPROVEN,
        }
    ),
    "message": _make_verdict_table({error: Verdict.MESSAGE_FORM for error in DecodeError if error}),
    "signature": _make_verdict_table(
        {
            DecodeError.FLAGS: Verdict.SIGNATURE_POINT,
            DecodeError.RANGE: Verdict.SIGNATURE_POINT,
            DecodeError.OFF_CURVE: Verdict.SIGNATURE_OFF_CURVE,
            DecodeError.OUTSIDE_GROUP: Verdict.SIGNATURE_OUTSIDE_GROUP,
            DecodeError.IDENTITY: Verdict.SIGNATURE_IDENTITY,
            DecodeError.LENGTH: Verdict.SIGNATURE_LENGTH,
        }
    ),
}
_MISSING_VERDICTS = {
    "key": Verdict.KEY_MISSING,
    "message": Verdict.MESSAGE_MISSING,
    "signature": Verdict.SIGNATURE_MISSING,
}

KeyParser = Callable[[Sequence[bytes]], tuple[list[Any], NDArray[np.uint8]]]


class DecodedKeys(NamedTuple):
    """The decoded keys of a KeySet. Pairing schemes precompute no tables.

    Attributes:
        columns: One column for each kind of the scheme's `key_layout`.
        error_codes: A DecodeError code for each key.
        is_missing: True for each key that is None.
        table_bytes: Always 0.
    """

    columns: list[Any]
    error_codes: NDArray[np.uint8]
    is_missing: NDArray[np.bool_]
    table_bytes: int = 0


def select_values(column: Any, indices: Indices) -> Any:
    """Return the entries at `indices` of a column or a list."""
    return [column[index] for index in indices] if isinstance(column, list) else column[indices]


@export_from("batchsig.pairing")
class RowField:
    """The keys, the messages or the signatures of a chunk of rows.

    Each value in a row's tuple is one member of that row. A row without a tuple has one member.

    Attributes:
        rows: The row index of each member.
        has_tuples: False if no row has a tuple.
    """

    def __init__(
        self, name: str, column: Column | TupleColumn, codes: NDArray[np.uint8], rows: Indices
    ) -> None:
        self.name, self._column, self._codes = name, column, codes
        self.has_tuples = isinstance(column, TupleColumn)
        self.members = column.members if isinstance(column, TupleColumn) else column
        self.rows: Indices = rows.repeat(self.counts) if self.has_tuples else rows

    @cached_property
    def counts(self) -> Indices:
        """The number of members of each row."""
        column = self._column
        return (
            column.starts[1:] - column.starts[:-1]
            if isinstance(column, TupleColumn)
            else np.ones(len(self._codes), np.intp)
        )

    @cached_property
    def starts(self) -> Indices:
        """The index of each row's first member, followed by the total number of members."""
        return np.concatenate([[0], self.counts.cumsum()])

    @cached_property
    def is_single(self) -> NDArray[np.bool_]:
        """True for each row that has a single value and not a tuple."""
        column = self._column
        return (
            column.is_single
            if isinstance(column, TupleColumn)
            else np.ones(len(self._codes), np.bool_)
        )

    @cached_property
    def optional_values(self) -> list[bytes | None]:
        """A private copy of each member's bytes, or None for a missing member."""
        return self.members.get_values(len(self.rows))

    @cached_property
    def values(self) -> list[bytes]:
        """The bytes of each member. A missing member is empty, and its row is rejected."""
        return [value or b"" for value in self.optional_values]

    @cached_property
    def tuples(self) -> list[list[bytes]]:
        """The same values, as one list for each row."""
        return [self.values[start:end] for start, end in pairwise(self.starts.tolist())]

    def parse(self, layout: Layout) -> list[Any]:
        """Decode every member, and reject each row that has a malformed one.

        Args:
            layout: The encoding of one member.

        Returns:
            A column for each kind of `layout`, with one entry for each member.
        """
        columns, error_codes = layout.parse(self.values)
        self.report_errors(self.rows, error_codes)
        return columns

    def report_errors(self, rows: Indices, error_codes: NDArray[np.uint8]) -> None:
        """Reject `rows[i]` for each nonzero DecodeError code `error_codes[i]`."""
        if np.count_nonzero(error_codes):
            np.minimum.at(self._codes, rows, _VERDICTS[self.name][error_codes])


@export_from("batchsig.pairing")
class Rows:
    """A chunk of rows, which `Scheme.claim` receives. `len(rows)` is the number of rows.

    It records the first reason that applies to each rejected row. A rejected row keeps its entries
    in every column, but the claim is not evaluated for it.

    Attributes:
        keys: The public keys, as a `RowField`.
        messages: The messages, as a `RowField`.
        signatures: The signatures, as a `RowField`.
    """

    def __init__(
        self, source: RowInput, parse_keys: KeyParser, is_baseline: bool, most_members: int
    ) -> None:
        self.verdicts = bytearray([PENDING]) * source.row_count
        self.codes = np.frombuffer(self.verdicts, np.uint8)
        self._parse_and_check_keys, self._is_baseline = parse_keys, is_baseline
        self.pairing_count = 0
        key_cache, columns = source.key_cache, source.get_columns()
        self._decoded_keys: DecodedKeys | None = None if key_cache is None else key_cache.get_keys()
        for field_index, verdict in enumerate((Verdict.KEY_COUNT, Verdict.MESSAGE_FORM)):
            column = columns[field_index]
            if isinstance(column, TupleColumn) and column.starts[-1] > most_members:
                is_too_long = np.diff(column.starts) > most_members
                self.reject(is_too_long, verdict)
                columns[field_index] = (
                    column.drop_members(is_too_long) if is_too_long.any() else column
                )
        row_indices = np.arange(source.row_count)
        self.keys, self.messages, self.signatures = fields = [
            RowField(name, column, self.codes, row_indices)
            for name, column in zip(("key", "message", "signature"), columns, strict=True)
        ]
        for field in fields:
            if field is self.keys and self._decoded_keys:
                is_missing = self._decoded_keys.is_missing[self._key_indices]
                if np.count_nonzero(is_missing):
                    self.reject(field.rows[is_missing], Verdict.KEY_MISSING)
            elif None in field.optional_values:
                missing = [value is None for value in field.optional_values]
                self.reject(field.rows[missing], _MISSING_VERDICTS[field.name])

    @cached_property
    def _key_indices(self) -> Indices:
        return np.array(self.keys.members.indices, np.intp)

    def __len__(self) -> int:
        return len(self.verdicts)

    def reject(self, rows: Any, verdict: Verdict) -> None:
        """Give `verdict` to `rows`, a mask or indices, unless an earlier verdict applies."""
        if len(codes := self.codes[rows]):
            self.codes[rows] = np.minimum(codes, int(verdict))

    def require(self, holds: ArrayLike) -> None:
        """Reject each row that fails an exact test, with the reason `mismatch`.

        Args:
            holds: A bool for each row that is True if the row passes, or one bool for all rows.

        Raises:
            TypeError: If `holds` is not boolean, such as a `Claim`.
            ValueError: If `holds` cannot be broadcast to the number of rows.
        """
        self.reject(
            ~np.broadcast_to(validate_booleans("holds", holds), len(self)), Verdict.MISMATCH
        )

    def parse_keys(self) -> list[Any]:
        """Decode the public keys, and reject each row that has a malformed one.

        Each distinct key is decoded and passed to `check_keys` once.

        Returns:
            A column for each kind of the scheme's `key_layout`, with one entry for each member.
        """
        indices: Indices | slice
        if self._decoded_keys:
            (columns, error_codes), indices = self._decoded_keys[:2], self._key_indices
        else:
            distinct, indices = deduplicate(self.keys.values)
            columns, error_codes = self._parse_and_check_keys(distinct)
        self.keys.report_errors(self.keys.rows, error_codes[indices])
        if not isinstance(indices, slice):
            columns = [select_values(column, indices) for column in columns]
        return [
            column.to_context(get_current_context()) if isinstance(column, Elements) else column
            for column in columns
        ]

    def evaluate(self, product: Product) -> GT:
        """Compute a product for each row, for a test that cannot be part of a combined check.

        Args:
            product: The result of `e`, or an expression of such results.

        Returns:
            A column with the value of each row.

        Raises:
            ValueError: If a column in `product` cannot be broadcast to the rows.
        """
        planner, rows = Planner(get_current_context(), product, len(self)), np.arange(len(self))
        values = (
            planner.evaluate_as_written(rows) if self._is_baseline else planner.evaluate_rows(rows)
        )
        self.pairing_count += planner.pairing_count
        return GT.from_refs(planner.workspace, values)
