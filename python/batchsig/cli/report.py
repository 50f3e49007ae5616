"""The output of `batchsig verify`, which is produced one block of rows at a time."""

import json
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._engine.result import Result
from .._util.encodings import escape_unprintable
from ..files.kept_cells import unpack_kept_columns
from ..files.origins import BlockOrigin
from ..files.paths import describe_path
from ..files.writing import Table

_MAX_LISTED_CELL_LENGTH = 80


def _get_success_word(output_field: str | None) -> str:
    """A value that was only computed, and compared with nothing, is never called valid."""
    return "valid" if output_field is None else "recovered"


def get_column_types(
    file_count: int, output_field: str | None, kept_names: Sequence[str] = ()
) -> dict[str, str]:
    """Return the Arrow type of each column in the report on `file_count` input files.

    The kept columns come last. A name that is already in use gets the prefix `input_`.
    """
    types = {
        "row": "int64",
        **({"file": "string"} if file_count > 1 else {}),
        "line": "int64",
        _get_success_word(output_field): "bool",
        **({} if output_field is None else {output_field: "string"}),
        **dict.fromkeys(("reason", "explanation", "scheme"), "string"),
    }
    for name in kept_names:
        while name.lower() in {"file", *map(str.lower, types)}:
            name = f"input_{name}"
        types[name] = "string"
    return types


class Report(NamedTuple):
    """A result together with the location of each row.

    Attributes:
        result: The verdicts.
        origins: The origin of each block of rows, in order.
        files: All input files, including those without rows.
        protocol: The value of `--protocol`, or None if the rows are plain signatures.
        output_field: The name of the value that the protocol computes, if it computes one.
        outputs: The bytes of that value for each row.
        kept_names: The values of `--keep`.
        hint: The options under which a sample of the rows is valid, if nearly all have failed.
    """

    result: Result
    origins: Sequence[BlockOrigin]
    files: Sequence[str]
    protocol: str | None = None
    output_field: str | None = None
    outputs: NDArray[np.uint8] | None = None
    kept_names: Sequence[str] = ()
    hint: str | None = None

    def _list_kept_columns(self) -> list[str]:
        names = list(get_column_types(len(self.files), self.output_field, self.kept_names))
        return names[len(names) - len(self.kept_names) :]

    def _iterate_blocks(self) -> Iterator[tuple[BlockOrigin, int, int]]:
        """Yield each origin with the start and stop of its rows in the result."""
        stop = 0
        for origin in self.origins:
            start, stop = stop, stop + len(origin.line_numbers)
            yield origin, start, stop

    def iterate_tables(self, *, only_invalid: bool) -> Iterator[Table]:
        """Yield a table for each block, with the columns of `get_column_types`."""
        result = self.result
        for origin, start, stop in self._iterate_blocks():
            valid = result.valid[start:stop]
            indices = np.flatnonzero(~valid) if only_invalid else np.arange(len(valid))
            if not len(indices):
                continue
            rows, verdicts = (start + indices).tolist(), valid[indices].tolist()
            invalid_rows = [
                None if is_valid else row for row, is_valid in zip(rows, verdicts, strict=True)
            ]
            scheme_names = result.get_scheme_names(start, stop)
            columns: dict[str, list[Any]] = {
                "row": rows,
                "file": [escape_unprintable(origin.path)] * len(rows),
                "line": np.asarray(origin.line_numbers)[indices].tolist(),
                _get_success_word(self.output_field): verdicts,
                "reason": [
                    None if row is None else str(result.reason(row)) for row in invalid_rows
                ],
                "explanation": [
                    None
                    if row is None
                    else origin.get_problem(row - start)
                    or result.explain_row(row, for_command=True)
                    for row in invalid_rows
                ],
                "scheme": list(map(scheme_names.__getitem__, indices.tolist())),
            }
            if self.output_field is not None:
                columns[self.output_field] = [
                    f"0x{self.outputs[row].tobytes().hex()}"
                    if is_valid and self.outputs is not None
                    else None
                    for row, is_valid in zip(rows, verdicts, strict=True)
                ]
            if origin.kept_columns is not None:
                kept_columns = unpack_kept_columns(origin.kept_columns)
                for name, cells in zip(self._list_kept_columns(), kept_columns, strict=True):
                    columns[name] = list(map(cells.__getitem__, indices.tolist()))
            names = get_column_types(len(self.files), self.output_field, self.kept_names)
            yield {name: columns[name] for name in names}

    def _iterate_invalid_rows(self) -> Iterator[dict[str, Any]]:
        constant_columns = _get_success_word(self.output_field), self.output_field
        for table in self.iterate_tables(only_invalid=True):
            names = [name for name in table if name not in constant_columns]
            for values in zip(*(table[name] for name in names), strict=True):
                yield dict(zip(names, values, strict=True))

    def _count_valid_rows(self) -> int:
        return int(np.count_nonzero(self.result.valid))

    def _list_schemes(self) -> list[str]:
        """Return the sorted names of the schemes that checked at least one row."""
        names: set[str | None] = set()
        for _, start, stop in self._iterate_blocks():
            names.update(self.result.get_scheme_names(start, stop))
        return sorted(filter(None, names))

    def _list_empty_files(self) -> list[str]:
        paths_with_rows = {origin.path for origin in self.origins}
        return [describe_path(path) for path in self.files if path not in paths_with_rows]

    def print_json(self) -> None:
        """Print the report as one JSON object, without holding all invalid rows in memory."""
        totals = {
            "total": len(self.result),
            _get_success_word(self.output_field): self._count_valid_rows(),
            **({} if self.protocol is None else {"protocol": self.protocol}),
            "reasons": self.result.count_reasons(),
            "hint": self.hint,
            "schemes": self._list_schemes(),
            "empty_files": self._list_empty_files(),
        }
        sys.stdout.write(json.dumps(totals).removesuffix("}") + ', "invalid": [')
        for index, entry in enumerate(self._iterate_invalid_rows()):
            sys.stdout.write((", " if index else "") + json.dumps(entry))
        print("]}")

    def _format_invalid_row(self, entry: dict[str, Any]) -> str:
        location = [entry["file"]] if len(self.files) > 1 else []
        location.append(f"line {entry['line']}")
        for name in self._list_kept_columns():
            if entry[name] is not None:
                location.append(f"{name} {entry[name][:_MAX_LISTED_CELL_LENGTH]!r}")
        verdict = f"{entry['reason']}: {entry['explanation']}"
        return escape_unprintable(f"row {entry['row']} ({', '.join(location)}): {verdict}")

    def print_summary(self, max_listed: int) -> None:
        """Print the first `max_listed` invalid rows, the empty files, the hint and the counts."""
        for entry in islice(self._iterate_invalid_rows(), max_listed):
            print(self._format_invalid_row(entry))
        if (unlisted_count := len(self.result) - self._count_valid_rows() - max_listed) > 0:
            print(
                f"invalid rows not listed: {unlisted_count}; see --max-listed, --json or --output"
            )
        for name in self._list_empty_files():
            print(f"{name} has no rows")
        if reasons := self.result.count_reasons():
            print(f"reasons: {', '.join(f'{count} {name}' for name, count in reasons.items())}")
        if self.hint is not None:
            print(escape_unprintable(f"hint: {self.hint}"))
        print(f"schemes: {', '.join(self._list_schemes()) or 'none'}")
        if self.output_field is not None:
            noun = f"{self.output_field}s"
        else:
            noun = "signatures" if self.protocol is None else "records"
        counts = f"{self._count_valid_rows()} of {len(self.result)}"
        print(f"{counts} {noun} {_get_success_word(self.output_field)}")
