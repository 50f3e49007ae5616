"""The state that all chunks of one `batch_verify` call share."""

from collections.abc import Callable
from typing import NamedTuple

from .budget import CallBudget
from .methods import Method
from .randomizers import Sampler


class CancelledError(Exception):
    """Ends a worker's chunk after the caller has already received another exception."""


class VerifyContext(NamedTuple):
    """The settings and shared state of one call.

    Attributes:
        method: The caller's method.
        sampler: The source of randomizers.
        budget: The budget of all searches under `auto`, or None if the call is one partition.
        is_cancelled: Returns True once the call has been abandoned.
    """

    method: Method
    sampler: Sampler
    budget: CallBudget | None = None
    is_cancelled: Callable[[], bool] = bool

    def raise_if_cancelled(self) -> None:
        if self.is_cancelled():
            raise CancelledError
