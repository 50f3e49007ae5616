"""The limit on what `auto` may lose to failed combined checks, over a whole call."""

from threading import Lock
from typing import NamedTuple

# A call of n rows may lose the time that `individual` takes for _BASE_LOSS_ROWS + _LOSS_SLOPE * n
# of them, within the two limits. That is 52% of 1024 rows and 20% of 4096. The documented bounds
# are a little higher, to cover the error of the cost models.
_BASE_LOSS_ROWS, _LOSS_SLOPE = 430, 0.1
_MIN_LOSS_FRACTION, _MAX_LOSS_FRACTION = 0.18, 1
# A lower bound on the time of `individual` for one row of any scheme.
_MIN_ROW_SECONDS = 2e-6
# Each job halves the weight of all earlier ones. An estimate that rests on many invalid rows is
# scaled down to _MAX_HISTORY_INVALID of them, so that a few passed checks can overturn it.
_HISTORY_DECAY, _MIN_HISTORY_INVALID, _MAX_HISTORY_INVALID = 0.5, 0.2, 2


def compute_loss_fraction(row_count: int) -> float:
    """Return what a call of `row_count` rows may lose, relative to the time of `individual`."""
    fraction = _BASE_LOSS_ROWS / max(row_count, 1) + _LOSS_SLOPE
    return min(max(fraction, _MIN_LOSS_FRACTION), _MAX_LOSS_FRACTION)


class Sample(NamedTuple):
    """The evidence for the share of invalid rows: `invalid_count` among `row_count` rows."""

    invalid_count: float = 0
    row_count: float = 0

    def add_rows(self, invalid_count: float, row_count: float, max_invalid: float) -> Sample:
        """Return the union with other rows, scaled down to at most `max_invalid` invalid ones."""
        invalid_count += self.invalid_count
        scale = max_invalid / max(invalid_count, max_invalid)
        return Sample(scale * invalid_count, scale * (self.row_count + row_count))


class SearchBudget(NamedTuple):
    """All that a search learns from the rest of its call. It is fixed before the search starts.

    Attributes:
        seconds: The time that the search may lose.
        advance_seconds: The time that it may borrow from later rows, until a check fails.
        history: The recent rows of its scheme, or else of any scheme.
    """

    seconds: float
    advance_seconds: float = 0
    history: Sample = Sample()


class CallBudget:
    """The account that all searches of a call share. Its unit is an estimated second.

    Each row adds a fraction of its time under `individual`. A search withdraws a budget, adds
    what its passed checks save, subtracts the cost of each check, and deposits the remainder.

    Args:
        min_row_count: A lower bound on the number of rows in the call.
    """

    def __init__(self, min_row_count: int) -> None:
        self._min_row_count, self._row_count, self._balance = min_row_count, 0, 0.0
        self._histories: dict[object, Sample] = {}
        self._latest_history = Sample()
        self._lock = Lock()

    def _count_loss_rows(self, row_count: int) -> float:
        """Return the part of the call's limit, in rows, that its first `row_count` rows add."""
        return row_count * compute_loss_fraction(max(row_count, self._min_row_count))

    def withdraw_search_budget(
        self, scheme: object, row_count: int, seconds: float
    ) -> SearchBudget:
        """Return the budget for `row_count` rows that take `seconds` under `individual`."""
        with self._lock:
            previous_rows = self._count_loss_rows(self._row_count)
            self._row_count += row_count
            loss_rows = self._count_loss_rows(self._row_count)
            self._balance += (loss_rows - previous_rows) * seconds / row_count
            amount = min(self._balance, _MAX_LOSS_FRACTION * seconds)
            self._balance -= amount
            later_rows = max(self._count_loss_rows(self._min_row_count) - loss_rows, 0)
            history = self._histories.get(scheme, self._latest_history)
        return SearchBudget(amount, later_rows * _MIN_ROW_SECONDS, history)

    def deposit_remainder(self, scheme: object, seconds: float, sample: Sample) -> None:
        """Return the rest of a search budget, which is negative if an advance was lost.

        `sample` is the estimate that the search ends with. If it has invalid rows, it serves the
        searches that start before the job has its verdicts, such as those of a mint's other keys.
        """
        with self._lock:
            self._balance += seconds
            if sample.invalid_count:
                self._set_history(scheme, sample)

    def _set_history(self, scheme: object, history: Sample) -> None:
        history = history.add_rows(0, 0, _MAX_HISTORY_INVALID)
        if history.invalid_count < _MIN_HISTORY_INVALID:
            history = Sample(0, history.row_count)
        self._histories[scheme] = self._latest_history = history

    def record_verdicts(self, scheme: object, mismatch_count: int, row_count: float) -> None:
        """Add a finished job, with `row_count` well-formed rows, to the history of `scheme`."""
        with self._lock:
            history = self._histories.get(scheme, Sample())
            invalid_count = _HISTORY_DECAY * history.invalid_count + mismatch_count
            row_count += _HISTORY_DECAY * history.row_count
            self._set_history(scheme, Sample(invalid_count, row_count))
