"""Details on malformed rows: the size of the bad value, and the form that it appears to have.

A result keeps no part of its input, so this runs on each partition that has a malformed row. It
reads a bounded prefix of a value and never quotes it, since a misplaced value may be a secret. A
diagnosis only adds words to an explanation, and never affects a verdict.
"""

from collections.abc import Callable, Mapping
from itertools import compress, count
from typing import Any, NamedTuple

from .._columns.slices import RowInput
from .._core import Verdict
from .reasons import REASONS, Reason

# This exceeds the size of a key or signature in DER on any curve.
PREFIX_SIZE = 256

_KEY, _MESSAGE, _SIGNATURE = range(3)
_FIELD_BY_REASON = {Reason.MALFORMED_KEY: _KEY, Reason.MALFORMED_MESSAGE: _MESSAGE}
_FIELD_BY_VERDICT = {code: _FIELD_BY_REASON.get(REASONS[code], _SIGNATURE) for code in REASONS}
SIGNATURE_FORM_VERDICTS = (
    Verdict.SIGNATURE_LENGTH,
    Verdict.SIGNATURE_LOOKS_DER,
    Verdict.SIGNATURE_LOOKS_RAW,
    Verdict.SIGNATURE_LOOKS_RECOVERABLE,
    Verdict.SIGNATURE_NOT_DER,
)
# The explanations of these verdicts give the expected size.
_VERDICTS_WITH_SIZE = {Verdict.KEY_LENGTH, Verdict.MESSAGE_FORM, *SIGNATURE_FORM_VERDICTS}


class Diagnosis(NamedTuple):
    """The likely form of a malformed value, and how to correct the call.

    Attributes:
        form: A clause such as "it looks like hex text".
        fix: An imperative clause in terms of the Python API.
        command_fix: The same in terms of the command line, if that differs.
    """

    form: str
    fix: str
    command_fix: str | None = None


class RowDetail(NamedTuple):
    """What the explanation of a row adds to that of its verdict."""

    size: int | None = None
    diagnosis: Diagnosis | None = None

    def to_plain_values(self) -> tuple[Any, ...]:
        """Return the form that a pickle stores, which names no private class."""
        return self.size, *(self.diagnosis or ())

    @classmethod
    def from_plain_values(cls, values: tuple[Any, ...]) -> RowDetail:
        size, *diagnosis = values
        return cls(size, Diagnosis(*diagnosis) if diagnosis else None)

    def extend_explanation(self, explanation: str, *, for_command: bool) -> str:
        """Return `explanation`, followed by the size and the diagnosis."""
        if self.size is not None:
            explanation += f" (it has {self.size} byte{'s' * (self.size != 1)})"
        if self.diagnosis is None:
            return explanation
        form, fix, command_fix = self.diagnosis
        return f"{explanation}; {form}, so {(for_command and command_fix) or fix}"


#: Takes a value's first PREFIX_SIZE bytes, the value's size, and the row's message.
Diagnoser = Callable[[bytes, int, bytes | memoryview], Diagnosis | None]


def diagnose_rows(
    diagnosers: Mapping[int, Diagnoser], rows: RowInput, verdicts: bytearray
) -> dict[int, RowDetail]:
    """Return the detail of each row whose verdict has a diagnoser, by its index in `rows`."""
    details: dict[int, RowDetail] = {}
    distinct: dict[tuple[int | None, Diagnosis | None], RowDetail] = {}
    for verdict, diagnose in diagnosers.items():
        if verdict not in verdicts:
            continue
        field, has_size = _FIELD_BY_VERDICT[verdict], verdict in _VERDICTS_WITH_SIZE
        is_selected = verdicts.translate((b"\0" * verdict + b"\1").ljust(256, b"\0"))
        for row in compress(count(), is_selected):
            if (value := rows.get_view(row, field)) is None:
                continue
            message = rows.get_view(row, _MESSAGE) if field == _SIGNATURE else None
            diagnosis = diagnose(bytes(value[:PREFIX_SIZE]), len(value), message or b"")
            if has_size or diagnosis:
                key = len(value) if has_size else None, diagnosis
                details[row] = distinct.get(key) or distinct.setdefault(key, RowDetail(*key))
    return details
