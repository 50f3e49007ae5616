"""Runs a function on each item of an iterator, on threads that end with the call."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from itertools import chain, islice
from threading import Thread
from typing import TYPE_CHECKING, Any

from .._util.arguments import validate_int

if TYPE_CHECKING:
    from queue import SimpleQueue

Progress = Callable[[int], object]
MAX_THREADS = 1024  # Each thread adds two chunks to the input that is held in memory.


def validate_call_options(threads: int | None, progress: Progress | None) -> None:
    """Raise TypeError or ValueError for a bad `threads` or `progress` argument."""
    if threads is not None and validate_int("threads", threads) < 1:
        raise ValueError(f"threads must be at least 1, or None for all cores, not {threads}")
    if progress is not None and not callable(progress):
        raise TypeError("progress must be a function of a row count, such as bar.update")


class ThreadPool:
    """Threads that start only if there are two items, and are joined when the `with` block ends.

    Unlike a ThreadPoolExecutor, this also works while the interpreter shuts down, and when the
    operating system refuses another thread.

    Attributes:
        max_threads: The limit on the number of threads.
        is_closed: True once the `with` block has ended. A long task polls this and returns early.
    """

    def __init__(self, max_threads: int | None) -> None:
        from queue import SimpleQueue  # This takes a millisecond, which a small call need not pay.

        self._make_queue = SimpleQueue
        self.max_threads = min(int(max_threads or os.process_cpu_count() or 1), MAX_THREADS)
        self.is_closed = False
        self._threads: list[Thread] = []
        self._tasks: SimpleQueue[Any] = SimpleQueue()

    def __enter__(self) -> ThreadPool:
        return self

    def __exit__(self, *exception: Any) -> None:
        self.is_closed = True
        self._tasks.put(None)
        for thread in self._threads:
            thread.join()

    def _run_tasks(self, function: Callable[[Any], object]) -> None:
        while (task := self._tasks.get()) and not self.is_closed:
            item, future = task
            try:
                future.put((function(item), None))
            except BaseException as error:
                future.put((None, error))
        self._tasks.put(None)  # The sentinel stops the next thread too.

    def _start_thread(self, function: Callable[[Any], object]) -> None:
        thread = Thread(target=self._run_tasks, args=(function,), name="batchsig")
        try:
            thread.start()
        except RuntimeError:
            self.max_threads = len(self._threads)
        else:
            self._threads.append(thread)

    def map[T, R](self, function: Callable[[T], R], items: Iterator[T]) -> Iterator[R]:
        """Yield `function(item)` in order. At most two items for each thread are read ahead."""
        prefetched = deque(islice(items, 2 if self.max_threads > 1 else 0))
        if len(prefetched) < 2:
            self.max_threads = 0
        futures: deque[SimpleQueue[tuple[R, BaseException | None]]] = deque()
        for item in chain((prefetched.popleft() for _ in range(len(prefetched))), items):
            if len(self._threads) < self.max_threads:
                self._start_thread(function)
            if not self._threads:
                yield function(item)
                continue
            futures.append(self._make_queue())
            self._tasks.put((item, futures[-1]))
            if len(futures) > 2 * self.max_threads:
                yield _wait_for_result(futures.popleft())
        yield from map(_wait_for_result, futures)


def _wait_for_result[R](future: SimpleQueue[tuple[R, BaseException | None]]) -> R:
    result, error = future.get()
    if error is not None:
        raise error
    return result
