"""The interface between the runner and each kind of job: linear, mint and pairing."""

from typing import NamedTuple, Protocol

from .context import VerifyContext
from .methods import Method, get_cached_method
from .search_costs import RowCosts


class Plan(NamedTuple):
    """What a job runs before its remaining rows go to the individual verifier.

    Attributes:
        method: A method other than `auto`.
        costs: Under `auto`, the costs of the rows that are meant for combined checks. With None,
            bisection goes down to single rows.
        excluded_count: The number of pending rows that are not meant for combined checks.
    """

    method: Method
    costs: RowCosts | None = None
    excluded_count: int = 0


INDIVIDUAL_PLAN = Plan(get_cached_method("individual"))


class Job(Protocol):
    """Parsed rows of one scheme. A row is pending until it has a verdict.

    Attributes:
        verdicts: A `Verdict` code for each row.
        backend: The name of the back end that runs the job.
    """

    verdicts: bytearray
    backend: str

    @property
    def pending_count(self) -> int:
        """The number of rows without a verdict."""

    def choose_plan(self) -> Plan:
        """Return the plan that `auto` runs on the pending rows."""

    def run_plan(self, plan: Plan, context: VerifyContext) -> bool:
        """Run a method that is not `individual` or `textbook`. It may leave rows pending.

        Return False if `auto` has skipped the plan, because the call has too many invalid rows.
        """

    def verify_pending(self, method: Method) -> None:
        """Give each pending row its verdict, by `individual` or `textbook`."""

    def get_statistics(self) -> tuple[int, int, str]:
        """Return the numbers of combined checks and pairings, and a description of the plan."""

    def close(self) -> None:
        """Free the job's memory. `verdicts` stays valid."""


def pad_to_lanes(count: float, lanes: int) -> int:
    """Round `count` up to a multiple of `lanes`, since an idle lane costs as much as a used one."""
    return int(-(-count // lanes) * lanes)
