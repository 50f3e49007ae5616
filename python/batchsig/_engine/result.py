"""The verdicts of a call."""

import operator
from bisect import bisect_right, insort
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .._core import Verdict
from .._util.exports import export_from
from .reasons import GENERIC_EXPLANATIONS, REASONS, Reason
from .rejections import Rejection, RejectionTable, RowTable, UndecodableRows, find_entry
from .scheme import Scheme
from .steps import Step, StepRecord

if TYPE_CHECKING:
    from .diagnoses import RowDetail

# The code of a row that has a Rejection. Every Verdict is smaller.
_REJECTED = 255
_CODES_BY_NAME = {"REJECTED": _REJECTED, **Verdict.__members__}
_get_first_row = operator.attrgetter("first_row")


@export_from("batchsig")
class InvalidSignatureError(ValueError):
    """The error that `Result.raise_if_invalid` raises."""


class SchemeRange(NamedTuple):
    """The schemes of the rows from `first_row` up to the next range.

    Attributes:
        first_row: The index of the range's first row.
        schemes: The distinct schemes.
        scheme_indices: For each row, an index into `schemes`; None if there is only one scheme.
    """

    first_row: int
    schemes: Sequence[Scheme]
    scheme_indices: NDArray[np.uint16] | None = None


@export_from("batchsig")
class Result:
    """The verdict on each row of a call, in the order of the input.

    `bool(result)` is True only if there was at least one row and all rows are valid. `len(result)`
    is the number of rows. Iteration gives a bool for each row, and numpy and data frames see a
    result as its `valid`. A result can be pickled.
    """

    def __init__(
        self,
        verdicts: bytearray,
        scheme_ranges: list[SchemeRange],
        steps: Sequence[StepRecord | Step],
        rejections: Sequence[RejectionTable] = (),
        details: Sequence[RowTable[RowDetail]] = (),
    ) -> None:
        self._verdicts = verdicts
        self._scheme_ranges = scheme_ranges
        self._steps, self._details = steps, details
        self._rejections = list(rejections)
        for table in rejections:
            np.frombuffer(verdicts, np.uint8)[table.first_row :][table.offsets] = _REJECTED

    def __len__(self) -> int:
        return len(self._verdicts)

    def __bool__(self) -> bool:
        return 0 < len(self._verdicts) == self._verdicts.count(0)

    def __iter__(self) -> Iterator[bool]:
        return map(operator.not_, self._verdicts)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.valid, dtype, copy=copy)

    @cached_property
    def valid(self) -> NDArray[np.bool_]:
        """A numpy array that is True for each valid row."""
        valid: NDArray[np.bool_] = np.frombuffer(self._verdicts, np.uint8) == Verdict.VALID.value
        return valid

    @cached_property
    def invalid(self) -> list[int]:
        """The indices of the invalid rows, in ascending order."""
        rows: list[int] = np.flatnonzero(np.frombuffer(self._verdicts, np.uint8)).tolist()
        return rows

    @cached_property
    def steps(self) -> list[Step]:
        """A `Step` for each run of a method, which shows what ran and how long it took."""
        return [step if isinstance(step, Step) else step.to_step() for step in self._steps]

    def _validate_index(self, index: SupportsIndex) -> int:
        row = operator.index(index)
        if not -len(self) <= row < len(self):
            raise IndexError(f"no row {row} in a result of {len(self)}")
        return row % len(self)

    def _get_rejection(self, row: int) -> Rejection:
        rejection = find_entry(self._rejections, row)
        assert rejection is not None
        return rejection

    def _iterate_ranges(self, start: int = 0) -> Iterator[tuple[SchemeRange, int]]:
        """Yield each range of schemes from the one that holds row `start`, and its end."""
        ranges = self._scheme_ranges
        for index in range(
            max(bisect_right(ranges, start, key=_get_first_row) - 1, 0), len(ranges)
        ):
            scheme_range = ranges[index]
            stop = ranges[index + 1].first_row if index + 1 < len(ranges) else len(self)
            if scheme_range.scheme_indices is not None:  # Rejected rows may follow the range.
                stop = scheme_range.first_row + len(scheme_range.scheme_indices)
            yield scheme_range, stop

    def reason(self, index: SupportsIndex) -> Reason | None:
        """Classify a row's verdict.

        Args:
            index: The row. A negative index counts from the end.

        Returns:
            The reason why the row is invalid, or None if it is valid.

        Raises:
            IndexError: If there is no such row.
        """
        row = self._validate_index(index)
        code = self._verdicts[row]
        if code == _REJECTED:
            return self._get_rejection(row).reason
        return REASONS[code] if code else None

    def count_reasons(self) -> dict[str, int]:
        """Count the invalid rows by their reason.

        Returns:
            The number of rows for each reason that occurs, with the most frequent reason first.
        """
        counts: Counter[str] = Counter()
        for code, reason in REASONS.items():
            if code in self._verdicts:
                counts[reason.value] += self._verdicts.count(code)
        for table in self._rejections:
            entry_counts = np.bincount(table.entry_indices, minlength=len(table.entries)).tolist()
            for entry, row_count in zip(table.entries, entry_counts, strict=True):
                counts[str(entry.reason)] += row_count
        return dict((+counts).most_common())

    def to_arrow(self) -> Any:
        """Convert the verdicts to a table. This needs the `files` extra.

        Returns:
            A `pyarrow.Table` with a row for each row of the input. Its columns are `row`, which
            counts from 0, `valid`, `reason` and `explanation`. The last two are null in valid rows.

        Raises:
            ImportError: If pyarrow is not installed.
        """
        from .._util.extras import import_extra

        arrow = import_extra("pyarrow", "Result.to_arrow")
        is_valid = np.frombuffer(self._verdicts, np.uint8) == Verdict.VALID.value
        invalid_rows = np.flatnonzero(~is_valid).tolist()
        positions = arrow.array(np.cumsum(~is_valid) - 1, mask=is_valid)
        columns = {"row": np.arange(len(self), dtype=np.int64), "valid": is_valid}
        for name, describe_row in (("reason", self.reason), ("explanation", self.explain)):
            texts = arrow.array(map(describe_row, invalid_rows), arrow.large_string())
            columns[name] = texts.take(positions)
        return arrow.table(columns)

    def explain(self, index: SupportsIndex | None = None) -> str:
        """Describe a row's verdict, or the whole call.

        Args:
            index: The row, or None for the whole call. A negative index counts from the end.

        Returns:
            For a row, a sentence on its verdict, with the fix if one is likely. For the whole call,
            one line for each step.

        Raises:
            IndexError: If there is no such row.
        """
        if index is None:
            return "\n".join(step.explain() for step in self.steps)
        return self.explain_row(self._validate_index(index), for_command=False)

    def explain_row(self, row: int, *, for_command: bool) -> str:
        """Explain an existing row, with a fix in terms of the command line or of Python."""
        if self._verdicts[row] == _REJECTED:
            return self._get_rejection(row).explanation
        range_index = bisect_right(self._scheme_ranges, row, key=_get_first_row) - 1
        first_row, schemes, scheme_indices = self._scheme_ranges[range_index]
        scheme = schemes[0 if scheme_indices is None else scheme_indices[row - first_row]]
        verdict = Verdict(self._verdicts[row])
        explanation = scheme.explain_verdict(verdict)
        explanation = explanation or GENERIC_EXPLANATIONS[verdict].format(scheme=scheme.name)
        if detail := find_entry(self._details, row):
            return detail.extend_explanation(explanation, for_command=for_command)
        return explanation

    def get_scheme_names(self, start: int = 0, stop: int | None = None) -> list[str | None]:
        """List the scheme that checked each row.

        Args:
            start: The first row, as in a slice.
            stop: The row after the last, as in a slice.

        Returns:
            A name for each row, or None for a row that was rejected before it reached a scheme.
        """
        start, stop, _ = slice(start, stop).indices(len(self))
        names = np.full(max(stop - start, 0), None, object)
        for (first_row, schemes, scheme_indices), range_stop in self._iterate_ranges(start):
            begin, end = max(first_row, start), min(range_stop, stop)
            if first_row >= stop:
                break
            if begin >= end:
                continue
            rows = slice(begin - first_row, end - first_row)
            scheme_names = np.array([scheme.name for scheme in schemes], object)
            indices = 0 if scheme_indices is None else scheme_indices[rows]
            names[begin - start : end - start] = scheme_names[indices]
        names[np.frombuffer(self._verdicts, np.uint8)[start:stop] == _REJECTED] = None
        return list(names.tolist())

    def raise_if_invalid(self) -> None:
        """Do nothing if the result is true.

        Raises:
            InvalidSignatureError: If there are no rows, or any row is invalid. The message explains
                the first invalid row.
        """
        if not self._verdicts:
            raise InvalidSignatureError("there are no signatures to verify")
        if not self:
            row = self.invalid[0]
            raise InvalidSignatureError(
                f"{len(self.invalid)} of {len(self)} signatures are invalid; "
                f"the first is row {row} ({self.reason(row)}): {self.explain(row)}"
            )

    def explain_undecodable_rows(self, first_row: int, fields: Sequence[UndecodableRows]) -> None:
        """Replace the explanations of missing values, in the batch that starts at `first_row`."""
        codes = np.frombuffer(self._verdicts, np.uint8)[first_row:][: len(fields[0].mask)]
        entry_indices = np.full(len(codes), -1, np.int8)
        for index, field in enumerate(fields):
            entry_indices[field.mask & (codes == field.verdict.value)] = index
        offsets = np.flatnonzero(entry_indices >= 0)
        codes[offsets] = _REJECTED
        entries = [Rejection(REASONS[field.verdict], field.explanation) for field in fields]
        table = RejectionTable(
            first_row, offsets.astype(np.uint32), entry_indices[offsets].astype(np.uint32), entries
        )
        insort(self._rejections, table, key=_get_first_row)

    def select_rows(self, rows: NDArray[np.intp], rejections: Mapping[int, Rejection]) -> Result:
        """Return a result whose verdict i is `rejections[i]` if that exists, or that of `rows[i]`.

        Where there is a rejection, the entry of `rows` is ignored. The steps stay as they are.
        """
        is_selected = np.ones(len(rows), np.bool_)
        is_selected[list(rejections)] = False
        codes = np.full(len(rows), _REJECTED, np.uint8)
        codes[is_selected] = np.frombuffer(self._verdicts, np.uint8)[rows[is_selected]]
        inherited = np.flatnonzero(is_selected & (codes == _REJECTED)).tolist()
        rejections = {**rejections, **{i: self._get_rejection(rows[i]) for i in inherited}}

        schemes: dict[Scheme, int] = {}
        scheme_of_row = np.zeros(len(self), np.uint16)
        for (first_row, range_schemes, indices), stop in self._iterate_ranges():
            renumbered = np.array([schemes.setdefault(s, len(schemes)) for s in range_schemes])
            scheme_of_row[first_row:stop] = renumbered[0 if indices is None else indices]
        scheme_indices = None
        if len(schemes) > 1:
            scheme_indices = np.zeros(len(rows), np.uint16)
            scheme_indices[is_selected] = scheme_of_row[rows[is_selected]]
        ranges = [SchemeRange(0, list(schemes), scheme_indices)] if schemes else []
        tables = [RejectionTable.from_mapping(0, rejections)] if rejections else []
        invalid = np.flatnonzero(is_selected & (codes != 0)).tolist() if self._details else []
        details = {i: detail for i in invalid if (detail := find_entry(self._details, rows[i]))}
        detail_tables = [RowTable.from_mapping(0, details)] if details else []
        return Result(bytearray(codes), ranges, self._steps, tables, detail_tables)

    @classmethod
    def concatenate(cls, results: Iterable[Result]) -> Result:
        """Join the results of several calls.

        Args:
            results: The results, in order.

        Returns:
            One result with the rows and steps of all of them.
        """
        verdicts = bytearray()
        ranges: list[SchemeRange] = []
        steps: list[StepRecord | Step] = []
        rejections: list[RejectionTable] = []
        details: list[RowTable[RowDetail]] = []
        result: Result
        for result in results:
            shift = len(verdicts)
            new_ranges, new_rejections = result._scheme_ranges, result._rejections  # noqa: SLF001
            ranges += [r._replace(first_row=r.first_row + shift) for r in new_ranges]
            rejections += [r._replace(first_row=r.first_row + shift) for r in new_rejections]
            details += [r._replace(first_row=r.first_row + shift) for r in result._details]  # noqa: SLF001
            verdicts += result._verdicts  # noqa: SLF001
            steps += result._steps  # noqa: SLF001
        return cls(verdicts, ranges, steps, rejections, details)

    def __getstate__(self) -> dict[str, Any]:
        """Return plain values and public classes. Each verdict is an index into `verdict_names`."""
        names = [name for name, code in _CODES_BY_NAME.items() if code in self._verdicts]
        codes = bytes(_CODES_BY_NAME[name] for name in names)
        return {
            "verdict_names": names,
            "verdicts": self._verdicts.translate(bytes.maketrans(codes, bytes(range(len(codes))))),
            "scheme_ranges": [
                (first_row, [scheme.strip_secrets() for scheme in schemes], indices)
                for first_row, schemes, indices in self._scheme_ranges
            ],
            "steps": self.steps,
            "rejections": [
                (first_row, offsets, indices, list(map(tuple, entries)))
                for first_row, offsets, indices, entries in self._rejections
            ],
            "details": [
                (first_row, offsets, indices, [entry.to_plain_values() for entry in entries])
                for first_row, offsets, indices, entries in self._details
            ],
        }

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        from .diagnoses import RowDetail

        codes = bytes(_CODES_BY_NAME[name] for name in state["verdict_names"])
        self._verdicts = state["verdicts"].translate(codes.ljust(256, bytes([Verdict.MISMATCH])))
        self._scheme_ranges = list(map(SchemeRange._make, state["scheme_ranges"]))
        self._steps = state["steps"]
        self._rejections = [
            RejectionTable(first_row, offsets, indices, list(map(Rejection._make, entries)))
            for first_row, offsets, indices, entries in state["rejections"]
        ]
        self._details = [
            RowTable(first_row, offsets, indices, list(map(RowDetail.from_plain_values, entries)))
            for first_row, offsets, indices, entries in state["details"]
        ]

    def __repr__(self) -> str:
        return f"<Result: {self._verdicts.count(0)} of {len(self)} signatures valid>"
