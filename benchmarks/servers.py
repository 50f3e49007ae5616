"""Compare `aio.Verifier` with a loop of `verify`, for several numbers of concurrent callers."""

import asyncio
from functools import partial

from cases import make_signed_rows
from timing import measure_best_seconds, print_row, print_table

from batchsig import verify
from batchsig.aio import Verifier

SCHEMES = {"Ed25519": "ed25519", "P-256": "ecdsa-p256"}
CALLER_COUNTS = 1, 2, 4, 16, 256
ROW_COUNT = 1024


def verify_in_loop(rows):
    for row in rows:
        assert verify(*row)


async def run_caller(verifier, rows):
    """Verify one row after another, as the handler of one connection does."""
    for row in rows:
        assert await verifier.verify(*row)


async def run_callers(verifier, rows, caller_count):
    async with asyncio.TaskGroup() as group:
        for first_row in range(caller_count):
            group.create_task(run_caller(verifier, rows[first_row::caller_count]))


async def run_tasks(verifier, rows, caller_count):
    """Give each row a task of its own, as a server with a task for each request does."""
    for start in range(0, len(rows), caller_count):
        calls = (verifier.verify(*row) for row in rows[start : start + caller_count])
        assert all(await asyncio.gather(*calls))


def time_scheme(runner, verifier, title, rows):
    def run_function(function, *arguments):
        runner.run(function(verifier, *arguments))

    cases = [(count, run_callers, count) for count in CALLER_COUNTS]
    for label, function, caller_count in [*cases, ("256, a task for each call", run_tasks, 256)]:
        # Short runs are less likely to be disturbed, and few callers need few rows.
        sample = rows[: 128 * caller_count]
        seconds = measure_best_seconds(
            partial(verify_in_loop, sample),
            partial(run_function, function, sample, caller_count),
            budget=0.4,
        )
        microseconds = (1e6 * total / len(sample) for total in seconds)
        print_row(title, label, *microseconds, f"{seconds[0] / seconds[1]:.2f}x")


def main():
    print_table("Scheme", "Callers", "`verify`, µs", "`Verifier`, µs", "Speedup")
    with asyncio.Runner() as runner:
        verifier = Verifier(threads=1)
        for title, name in SCHEMES.items():
            rows = [(name, *row[1:]) for row in make_signed_rows(name, ROW_COUNT)]
            time_scheme(runner, verifier, title, rows)
        runner.run(verifier.aclose())


if __name__ == "__main__":
    main()
