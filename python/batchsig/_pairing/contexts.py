"""The pairing context in which the current thread creates group elements."""

from contextlib import AbstractContextManager
from contextvars import ContextVar

from .._core import get_backend
from .._core.pairing import PairingContext, get_pairing_context

_CURRENT_CONTEXT: ContextVar[PairingContext | None] = ContextVar("pairing_context", default=None)
#: True while a job that allows randomized checks parses its rows.
BATCHES_SUBGROUP_TESTS = ContextVar("batches_subgroup_tests", default=False)


def get_current_context() -> PairingContext:
    """Return the context that `use_context` selected, or else the back end's widest context."""
    return _CURRENT_CONTEXT.get() or get_pairing_context(get_backend(), False)


def use_context(context: PairingContext) -> AbstractContextManager[object]:
    """Create new elements in `context` for the duration of a `with` block."""
    return _CURRENT_CONTEXT.set(context)


def get_serial_context() -> PairingContext:
    """Return the one-lane context, which single rows and all operations on secrets use."""
    return get_pairing_context(get_backend(), True)
