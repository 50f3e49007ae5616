"""Timing on a noisy machine, by interleaving the calls and keeping the minimum of each."""

import os
import platform
import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import closing, contextmanager
from math import inf
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from .._api.batch import Batch
from .._core import NativeJob, backends, get_backend
from .._engine.methods import Method
from .._engine.randomizers import SECURITY_BITS
from .._linear.scheme import LinearScheme
from .unsafe import verify

Call = Callable[[], object]
_SIMD_BACKENDS = ("avx512", "avx2", "neon", "emulated")


def measure_best_seconds(*calls: Call, budget: float = 1.0, rounds: int = 3) -> list[float]:
    """Time several calls in interleaved rounds.

    Args:
        *calls: The functions to time, which take no arguments.
        budget: The minimum total duration in seconds.
        rounds: The minimum number of rounds.

    Returns:
        The shortest time of each call, in seconds.
    """
    best, round_count, deadline = [inf] * len(calls), 0, perf_counter() + budget
    while round_count < rounds or perf_counter() < deadline:
        for index, call in enumerate(calls):
            for _ in range(2):  # The first run in each round warms the CPU caches.
                start_time = perf_counter()
                call()
                best[index] = min(best[index], perf_counter() - start_time)
        round_count += 1
    return best


def get_processor_name() -> str:
    """Return the CPU's model name on Linux, and the machine's architecture elsewhere."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return model[1] if model else platform.machine()


def get_one_lane_backend() -> str:
    """Return the current back end if it has one lane, or else the fastest one that does."""
    candidates = [name for name in (get_backend(), *backends()) if name not in _SIMD_BACKENDS]
    return candidates[0]


@contextmanager
def use_one_lane_backend() -> Iterator[None]:
    """Set BATCHSIG_BACKEND to a one-lane back end, in a `with` block or a decorated call."""
    previous_backend = os.environ.get("BATCHSIG_BACKEND")
    os.environ["BATCHSIG_BACKEND"] = get_one_lane_backend()
    try:
        yield
    finally:
        del os.environ["BATCHSIG_BACKEND"]
        os.environ.update(
            {} if previous_backend is None else {"BATCHSIG_BACKEND": previous_backend}
        )


class Task(NamedTuple):
    """A call for `Bench.time` to measure.

    Attributes:
        call: A function that takes no arguments.
        row_count: The number of rows that one call processes, by which its time is divided.
    """

    call: Call
    row_count: int = 1


def _restrict_to_one_lane(task: Task) -> Task:
    return task._replace(call=use_one_lane_backend()(task.call))


def verifying(batch: Batch, method: str | Method, bits: int = SECURITY_BITS) -> Task:
    """Create a task that runs `experiments.verify`. Its errors are raised when the task runs.

    Args:
        batch: The rows to verify.
        method: A `Method` or its name.
        bits: The length of the randomizers, as in `experiments.verify`.

    Returns:
        The task, for `Bench.time`.
    """
    return Task(lambda: verify(batch, method, bits), len(batch))


def make_parsing_task(batch: Batch, method: Method | None = None) -> Task:
    """Create a task that parses and hashes `batch`, and runs the row tests of `method` if given."""
    scheme, rows = batch.scheme, batch.column_slice
    assert isinstance(scheme, LinearScheme)

    def parse_rows() -> None:
        with closing(NativeJob(scheme.get_native(), rows.bind(), len(batch), False)) as job:
            if method:
                job.enqueue(method.native_options)

    return Task(parse_rows, len(batch))


class Timing(NamedTuple):
    """The measured time of one task.

    Attributes:
        one_lane: Microseconds per row on a one-lane back end.
        lanes: Microseconds per row on the current back end, which is by default the fastest.
    """

    one_lane: float
    lanes: float

    @property
    def lanes_add(self) -> float:
        """The speedup of the current back end over the one-lane back end."""
        return self.one_lane / self.lanes


class Bench(NamedTuple):
    """The settings with which an experiment measures its tasks.

    Attributes:
        quick: If True, each measurement takes one round, and experiments run fewer cases.
        progress: A function that is called without arguments after each measurement.
    """

    quick: bool = False
    progress: Callable[[], object] = lambda: None

    def time[Key: Hashable](
        self, tasks: Mapping[Key, Task], budget: float = 0.3
    ) -> dict[Key, Timing]:
        """Time each task on a one-lane back end and on the current back end.

        It changes `BATCHSIG_BACKEND` while it runs, so other threads must not verify meanwhile.

        Args:
            tasks: The tasks, under any keys. They run in interleaved rounds.
            budget: The minimum total duration in seconds. A `quick` bench ignores it.

        Returns:
            The `Timing` of each task, under the same keys and in the same order.
        """
        both_tasks = [
            variant for task in tasks.values() for variant in (_restrict_to_one_lane(task), task)
        ]
        times = iter(self._measure_microseconds(both_tasks, budget))
        return {key: Timing(next(times), next(times)) for key in tasks}

    def time_one_lane[Key: Hashable](
        self, tasks: Mapping[Key, Task], budget: float = 0.3
    ) -> dict[Key, float]:
        """Time each task as `time` does, but only on a one-lane back end.

        Args:
            tasks: The tasks, under any keys. They run in interleaved rounds.
            budget: The minimum total duration in seconds. A `quick` bench ignores it.

        Returns:
            The microseconds per row of each task, under the same keys and in the same order.
        """
        times = self._measure_microseconds(list(map(_restrict_to_one_lane, tasks.values())), budget)
        return dict(zip(tasks, times, strict=True))

    def _measure_microseconds(self, tasks: list[Task], budget: float) -> list[float]:
        seconds = measure_best_seconds(
            *(task.call for task in tasks),
            budget=0 if self.quick else budget,
            rounds=1 if self.quick else 2,
        )
        self.progress()
        return [1e6 * time / task.row_count for time, task in zip(seconds, tasks, strict=True)]
