"""The record of what ran: one step for each run of a method on the rows of one scheme."""

from typing import NamedTuple

from .._util.exports import export_from
from .scheme import Scheme


class _StepFields(NamedTuple):
    scheme: str
    method: str
    backend: str
    size: int
    checks: int
    fallbacks: int
    seconds: dict[str, float]


@export_from("batchsig")
class Step(_StepFields):
    """One run of a method on some rows of one scheme. It is a named tuple of its first 7 fields.

    Attributes:
        scheme: The name of the scheme.
        method: The name of the method that ran. Under `auto`, this is the method that it chose.
        backend: The back end whose arithmetic ran. Where `avx512` or `avx2` uses one lane, as for
            a single row or for DSA on `avx2`, that is `x86-64`.
        size: The number of rows.
        checks: The number of combined checks.
        fallbacks: The number of rows that the combined checks left to the individual verifier.
        seconds: The time of each phase: `"prepare"`, `"combined"` and `"individual"`.
        pairings: The number of Miller loops, not counting those that validate keys.
        plan: For a pairing scheme, a description of how the pairings were merged.
    """

    pairings: int = 0
    plan: str = ""

    def explain(self) -> str:
        """Describe this step.

        Returns:
            One line with the scheme, the method and the counts.
        """
        counts = f"{self.checks} combined checks, {self.fallbacks} rows left to exact tests"
        pairings = f", {self.pairings} pairings" if self.pairings else ""
        plan = f"; {self.plan}" if self.plan and self.checks else ""
        return f"{self.size} rows of {self.scheme} by {self.method}: {counts}{pairings}{plan}"

    def __repr__(self) -> str:
        fields = super().__repr__()
        return f"{fields[:-1]}, pairings={self.pairings})" if self.pairings else fields


class StepRecord(NamedTuple):
    """What the runner records of a step. It is cheap to make, and becomes a Step on access."""

    scheme: Scheme
    method: str
    backend: str
    row_count: int
    timestamps: tuple[float, float, float, float]  # At the start, and after each phase.
    fallback_count: int = 0
    check_count: int = 0
    pairing_count: int = 0
    plan: str = ""

    def to_step(self) -> Step:
        start, parsed, checked, end = self.timestamps
        seconds = {
            "prepare": parsed - start,
            "combined": checked - parsed,
            "individual": end - checked,
        }
        counts = self.row_count, self.check_count, self.fallback_count
        step = Step(self.scheme.name, self.method, self.backend, *counts, seconds)
        step.pairings, step.plan = self.pairing_count, self.plan
        return step
