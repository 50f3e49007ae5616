"""Batch verification for asyncio servers, which receive one signature with each request."""

import asyncio
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Self

from ._api.batch import Values
from ._api.verification import batch_verify, copy_row
from ._engine.methods import get_cached_method
from ._engine.scheme import Scheme
from ._engine.workers import validate_call_options
from ._schemes.registry import get_scheme
from ._util.arguments import validate_int
from ._util.buffers import BytesLike

__all__ = ["Verifier"]

# Handing a batch to the worker thread and back takes about this long, so a cheaper one runs inline.
_MAX_INLINE_SECONDS = 110e-6
_MAX_INLINE_ROWS = 2  # More rows always take longer than that.
_HASH_SECONDS_PER_BYTE = 3e-9
_MAX_KNOWN_SCHEMES = 1024

_Row = tuple[Scheme, Any, Any, bytes]
#: A row's verdict, or the exception that its caller receives.
_Outcome = bool | BaseException


class Verifier:
    """Gathers the concurrent calls of one event loop, and verifies them in batches.

    The calls that arrive while a batch runs form the next batch, so there is no timer and a single
    call waits for nothing. A batch runs in a worker thread, unless it takes less time than handing
    it over would. Use a verifier in `async with`, or call `aclose`. It is not thread-safe.

    Args:
        max_pending: The limit on the number of calls that are being verified at once. Further calls
            wait for their turn, in order.
        threads: The limit on the number of threads for one batch, as in `batch_verify`.

    Raises:
        TypeError: If an argument is not an integer.
        ValueError: If an argument is below 1.
    """

    def __init__(self, *, max_pending: int = 65536, threads: int | None = None) -> None:
        self._max_pending = validate_int("max_pending", max_pending)
        if self._max_pending < 1:
            raise ValueError(f"max_pending must be at least 1, not {max_pending}")
        validate_call_options(threads, None)
        self._threads = threads
        self._executor = ThreadPoolExecutor(1, "batchsig-aio")  # Its thread starts on first use.
        self._loop: asyncio.AbstractEventLoop | None = None
        self._queue: deque[tuple[_Row, asyncio.Future[bool]]] = deque()
        self._call_count = 0
        self._has_active_batch = False  # A batch is scheduled or running.
        self._is_closing = False
        self._closed = asyncio.Event()
        # The estimated time for one row of each scheme whose tables the worker has already built.
        self._row_seconds: dict[Scheme, float] = {}

    @property
    def call_count(self) -> int:
        """The number of calls of `verify` that have not returned. A server can shed load by it."""
        return self._call_count

    async def verify(
        self, scheme: str | Scheme, public_key: Values, message: Values, signature: BytesLike | None
    ) -> bool:
        """Verify one signature, with the verdict that `batchsig.verify` gives.

        Cancelling a call affects no other call.

        Args:
            scheme: The scheme, or its name. It may differ from call to call.
            public_key: The key, or a tuple of keys for an aggregate or a ring.
            message: The message, or a tuple of messages for an aggregate.
            signature: The signature.

        Returns:
            True if the signature is valid. Malformed or missing data gives False, and not an error.

        Raises:
            TypeError: If a value is not bytes-like. Text must be decoded or encoded first.
            ValueError: If the scheme's name is unknown.
            RuntimeError: If the verifier is closed, or another event loop has used it.
        """
        loop = asyncio.get_running_loop()
        if loop is not self._loop:
            self._bind_loop(loop)
        if self._is_closing:
            raise RuntimeError("the Verifier is closed")
        scheme = get_scheme(scheme)
        row: _Row
        if type(public_key) is type(message) is type(signature) is bytes:
            row = scheme, public_key, message, signature
        elif values := copy_row(scheme, public_key, message, signature):
            row = scheme, *values
        else:
            return False
        future: asyncio.Future[bool] = loop.create_future()
        self._queue.append((row, future))
        self._call_count += 1
        try:
            if not self._has_active_batch:
                self._has_active_batch = True
                loop.call_soon(self._start_batch)
                # This resumes just after that callback, one iteration before a future could.
                await asyncio.sleep(0)
            return await future
        except asyncio.CancelledError:
            if not future.cancel() and not future.cancelled():
                future.exception()  # asyncio would log an exception that nobody retrieved.
            raise
        finally:
            self._call_count -= 1

    async def aclose(self) -> None:
        """Refuse new calls, give each earlier call its verdict, and stop the worker thread.

        If this is cancelled, it still finishes those steps before it raises `CancelledError`.

        Raises:
            RuntimeError: If another event loop has calls in progress.
        """
        self._is_closing, cancellation = True, None
        while self._has_active_batch:
            self._bind_loop(asyncio.get_running_loop())
            try:
                await self._closed.wait()
            except asyncio.CancelledError as error:
                cancellation = error
        self._executor.shutdown()  # The thread is idle, so this does not block.
        self._row_seconds.clear()
        if cancellation is not None:
            raise cancellation

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    def _bind_loop(self, loop: asyncio.AbstractEventLoop) -> None:
        if self._loop not in (None, loop):
            raise RuntimeError("the Verifier belongs to another event loop; make one for each loop")
        self._loop = loop

    def _start_batch(self) -> None:
        assert self._loop is not None
        rows, futures, queue = [], [], self._queue
        for _ in range(min(len(queue), self._max_pending)):
            row, future = queue.popleft()
            if not future.cancelled():
                rows.append(row)
                futures.append(future)
        outcomes: Sequence[_Outcome]
        try:
            if not self._is_cheap(rows):
                task = self._loop.run_in_executor(self._executor, self._verify_in_worker, rows)
                task.add_done_callback(partial(self._finish_worker_batch, futures))
                return
            outcomes = _verify_rows(rows, 1)
        except BaseException as error:  # For example, Ctrl-C, or a thread that cannot start.
            self._finish_batch(futures, [error] * len(futures))
            if isinstance(error, Exception):
                return
            raise
        self._finish_batch(futures, outcomes)

    def _is_cheap(self, rows: list[_Row]) -> bool:
        """Return True if verifying `rows` takes less time than handing them to the worker."""
        if len(rows) > _MAX_INLINE_ROWS:
            return False
        seconds = 0.0
        for scheme, key, message, _ in rows:
            row_seconds = self._row_seconds.get(scheme)
            if row_seconds is None or type(key) is tuple or type(message) is tuple:
                return False
            seconds += row_seconds + _HASH_SECONDS_PER_BYTE * len(message)
        return seconds <= _MAX_INLINE_SECONDS

    def _verify_in_worker(self, rows: list[_Row]) -> list[_Outcome]:
        outcomes = _verify_rows(rows, self._threads)
        if len(self._row_seconds) >= _MAX_KNOWN_SCHEMES:
            self._row_seconds.clear()
        for (scheme, *_), outcome in zip(rows[:_MAX_INLINE_ROWS], outcomes, strict=False):
            if type(outcome) is bool and scheme not in self._row_seconds:
                # `verify` runs on one lane as this method does, and in about half of its time.
                seconds = scheme.estimate_row_seconds(get_cached_method("textbook")) / 2
                self._row_seconds[scheme] = seconds
        return outcomes

    def _finish_worker_batch(
        self, futures: list[asyncio.Future[bool]], task: asyncio.Future[list[_Outcome]]
    ) -> None:
        error = task.exception()
        self._finish_batch(futures, task.result() if error is None else [error] * len(futures))

    def _finish_batch(
        self, futures: list[asyncio.Future[bool]], outcomes: Sequence[_Outcome]
    ) -> None:
        assert self._loop is not None
        if self._queue:  # This comes first, so that the worker runs while the callers resume.
            self._loop.call_soon(self._start_batch)
        else:
            self._has_active_batch = False
        for future, outcome in zip(futures, outcomes, strict=True):
            if future.cancelled():
                continue
            if isinstance(outcome, bool):
                future.set_result(outcome)
            else:
                future.set_exception(outcome)
        if self._is_closing and not self._has_active_batch:
            self._closed.set()


def _verify_rows(rows: list[_Row], threads: int | None) -> list[_Outcome]:
    """Return the outcome of each row. An exception reaches only the rows that raise it alone."""
    if len(rows) > 1:
        try:
            return list(batch_verify(rows, threads=threads))
        except Exception:
            pass  # A user's scheme may raise for one row, and one row may exhaust the memory.
    outcomes: list[_Outcome] = []
    for scheme, key, message, signature in rows:
        try:
            outcomes.append(scheme.verify_row(key, message, signature))
        except Exception as error:
            outcomes.append(error)
    return outcomes
