"""Conversion of blocks of cells into rows for `batch_verify`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._api.batch import Batch, SignedMessage
from .._columns.arrow import convert_to_list, select_cells
from .._engine.diagnoses import PREFIX_SIZE, RowDetail
from .._engine.reasons import Reason
from .._engine.rejections import Rejection, RowsWithRejections
from .._engine.scheme import Scheme
from .._engine.value_forms import diagnose_key_container
from .blocks import CellBlock
from .decoding import DecodedColumn, decode_column, expand_column
from .options import VALUE_FIELDS, ReadOptions
from .scheme_policy import SchemePolicy

InputItem = Batch | SignedMessage | RowsWithRejections

_AGGREGATE_REFUSAL = Rejection(
    Reason.REFUSED,
    "the row has a list of keys or messages; if you expect lists and trust every key in them, "
    "pass `--allow-aggregates` (allow_aggregates in Python)",
)


class ConvertedBlock(NamedTuple):
    """The rows of one block.

    Attributes:
        items: The input for `batch_verify`, with one row for each record.
        problems: By index in the block, why a row could not be read or was refused.
    """

    items: Sequence[InputItem]
    problems: dict[int, str]


class RowConverter:
    """Applies the caller's `options` to the blocks of one input."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._policy = SchemePolicy(options.allowed_schemes)

    def convert_block(self, block: CellBlock) -> ConvertedBlock:
        """Return the rows of `block`, in which None replaces each value that cannot be read."""
        options, row_count = self._options, len(block.line_numbers)
        if not row_count:
            return ConvertedBlock([], {})
        rejections = {
            index: Rejection(Reason.MALFORMED_RECORD, explanation)
            for index, explanation in block.errors.items()
        }
        schemes = self._resolve_schemes(block, rejections)
        problems: dict[int, str] = {}
        if not schemes:
            problems = {index: rejection.explanation for index, rejection in rejections.items()}
            return ConvertedBlock([RowsWithRejections([], rejections)], problems)
        columns: list[Any] = [] if options.public_key is None else [options.public_key]
        for field in VALUE_FIELDS[len(columns) :]:
            column = decode_column(
                block.columns[field], options.encodings[field], allow_empty=field == "message"
            )
            self._check_lists(field, column, schemes, rejections)
            columns.append(column.values)
            for index, error in column.errors.items():
                problem = f"the {options.selection.names[field]} field is {error}"
                if field == "public_key":
                    problem = self._diagnose_key_cell(problem, block.columns[field], index)
                problems[index] = f"{problems[index]}; {problem}" if index in problems else problem
        if rejections or len(schemes) > 1:
            columns = [expand_column(column, row_count) for column in columns]
        for index, rejection in rejections.items():
            problems[index] = rejection.explanation
            for values in columns:
                values[index] = None
        items: Sequence[InputItem]
        if len(schemes) == 1:
            items = [Batch(schemes[0], *columns)]
        else:
            items = list(map(SignedMessage, schemes, *columns, strict=True))
        return ConvertedBlock(
            [RowsWithRejections(items, rejections)] if rejections else items, problems
        )

    def _resolve_schemes(self, block: CellBlock, rejections: dict[int, Rejection]) -> list[Scheme]:
        """Return one scheme for all rows, one for each or none at all, and add to `rejections`."""
        if self._options.scheme is not None:
            return [self._options.scheme]
        cells = block.columns["scheme"]
        outcomes = list(map(self._policy.resolve_cell, _collapse_column(cells)))
        # A rejected row among others takes one of their schemes, which fits the caller's method.
        placeholder = next((outcome for outcome in outcomes if isinstance(outcome, Scheme)), None)
        if len(outcomes) == 1 and isinstance(outcomes[0], Rejection):
            outcomes *= len(cells)
        schemes = []
        for index, outcome in enumerate(outcomes):
            if isinstance(outcome, Rejection):
                rejections.setdefault(index, outcome)
                if placeholder is not None:
                    schemes.append(placeholder)
            else:
                schemes.append(outcome)
        return schemes[:1] if len(set(map(id, schemes))) == 1 else schemes

    def _diagnose_key_cell(self, problem: str, cells: Any, index: int) -> str:
        """Extend `problem` if the key's cell holds a container, such as PEM."""
        (cell,) = select_cells(cells, [index])
        prefix = cell[:PREFIX_SIZE].encode(errors="replace") if isinstance(cell, str) else b""
        detail = RowDetail(diagnosis=diagnose_key_container(prefix))
        return detail.extend_explanation(problem, for_command=self._options.for_command)

    def _check_lists(
        self,
        field: str,
        column: DecodedColumn,
        schemes: list[Scheme],
        rejections: dict[int, Rejection],
    ) -> None:
        """Invalidate each row whose cell is a list that its scheme or the caller does not allow."""
        for index in column.list_indices:
            scheme = schemes[index if len(schemes) > 1 else 0]
            if field == "signature" or not scheme.takes_tuples:
                assert isinstance(column.values, list)
                column.values[index], column.errors[index] = None, "a list, and not a string"
            elif not self._options.allow_aggregates:
                rejections.setdefault(index, _AGGREGATE_REFUSAL)


def _collapse_column(cells: Any) -> list[Any]:
    """Return the cells as a list, or only the first cell if all are equal."""
    if not isinstance(cells, list):
        is_constant = cells.slice(1).equals(cells.slice(0, len(cells) - 1))
        return convert_to_list(cells.slice(0, 1) if is_constant else cells)
    # Only a string is compared, since comparing deeply nested cells could overflow the stack.
    is_constant = isinstance(cells[0], str) and cells.count(cells[0]) == len(cells)
    return cells[:1] if is_constant else cells
