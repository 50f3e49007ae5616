"""`aio.Verifier` gives every caller its own verdict, off the event loop, and leaks no thread."""

import asyncio
import functools
import random
import subprocess
import sys
import threading

import pytest
from support import corrupt_row, make_valid_rows

import batchsig
from batchsig import Ed25519, aio, get_scheme
from batchsig.aio import Verifier

TIMEOUT_SECONDS = 60
ROWS = [("ed25519", *row) for row in make_valid_rows("ed25519", 300)]
FORGERY = ("ed25519", *corrupt_row(ROWS[0][1:]))


def run_in_event_loop(test):
    """Run an async test, and check that it leaves no thread and reports no error to the loop."""

    async def run_with_timeout(arguments, errors):
        asyncio.get_running_loop().set_exception_handler(lambda _, error: errors.append(error))
        async with asyncio.timeout(TIMEOUT_SECONDS):
            await test(**arguments)

    @functools.wraps(test)
    def run_test(**arguments):
        threads, errors = set(threading.enumerate()), []
        asyncio.run(run_with_timeout(arguments, errors))
        assert set(threading.enumerate()) <= threads
        assert errors == []

    return run_test


class BatchRecorder:
    """Records each batch, and holds those in the worker thread while `may_run` is clear."""

    def __init__(self, monkeypatch):
        self.sizes, self.inline_sizes = [], []
        self.has_started, self.may_run = threading.Event(), threading.Event()
        self.may_run.set()
        self._verify_rows = aio._verify_rows
        monkeypatch.setattr(aio, "_verify_rows", self._record_batch)

    def _record_batch(self, rows, threads):
        if threading.current_thread() is threading.main_thread():
            self.inline_sizes.append(len(rows))
        else:
            self.sizes.append(len(rows))
            self.has_started.set()
            assert self.may_run.wait(TIMEOUT_SECONDS)
        return self._verify_rows(rows, threads)

    async def start_blocked_batch(self, verifier, rows):
        self.may_run.clear()
        tasks = await start_calls(verifier, rows)
        while not self.has_started.is_set():
            await asyncio.sleep(0.001)
        return tasks


@pytest.fixture
def batches(monkeypatch):
    recorder = BatchRecorder(monkeypatch)
    yield recorder
    recorder.may_run.set()


async def start_calls(verifier, rows):
    tasks = [asyncio.create_task(verifier.verify(*row)) for row in rows]
    await asyncio.sleep(0)
    return tasks


def verify_concurrently(verifier, rows):
    return asyncio.gather(*(verifier.verify(*row) for row in rows), return_exceptions=True)


@run_in_event_loop
async def test_a_server_rejects_exactly_the_forgeries_of_hundreds_of_clients(batches):
    rng, request_count = random.Random(1), 3
    is_forged = [[rng.random() < 0.05 for _ in range(request_count)] for _ in ROWS]
    all_connected = asyncio.Barrier(len(ROWS))

    async def handle_connection(reader, writer):
        while line := await reader.readline():
            values = map(bytes.fromhex, line.decode().split())
            writer.write(b"valid\n" if await verifier.verify("ed25519", *values) else b"invalid\n")
        writer.close()
        await writer.wait_closed()

    async def run_client(port, row, forgeries):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        await all_connected.wait()
        rejections = []
        for should_forge in forgeries:
            values = corrupt_row(row[1:]) if should_forge else row[1:]
            writer.write(" ".join(value.hex() for value in values).encode() + b"\n")
            rejections.append({b"valid\n": False, b"invalid\n": True}[await reader.readline()])
        writer.close()
        await writer.wait_closed()
        return rejections

    async with (
        Verifier() as verifier,
        await asyncio.start_server(handle_connection, "127.0.0.1", 0, backlog=len(ROWS)) as server,
    ):
        ports = [server.sockets[0].getsockname()[1]] * len(ROWS)
        assert (
            await asyncio.gather(*map(run_client, ports, ROWS, is_forged, strict=True)) == is_forged
        )
    assert sum(map(sum, is_forged)) > 20
    assert sum(batches.sizes + batches.inline_sizes) == request_count * len(ROWS)
    assert max(batches.sizes) >= 32


@run_in_event_loop
async def test_verdicts_equal_those_of_verify():
    bls = get_scheme("bls-min-pk-pop")
    keys = [bls.generate_key() for _ in range(2)]
    aggregate = bls.aggregate([key.sign(b"m") for key in keys])
    rows = [ROWS[0], FORGERY, ("ecdsa-p256", *make_valid_rows("ecdsa-p256", 1)[0])]
    rows += [(bls, [key.public_key for key in keys[:count]], b"m", aggregate) for count in (1, 2)]
    rows += [("ed25519", *map(bytearray, ROWS[1][1:])), (*ROWS[2][:3], None), (*ROWS[2][:3], b"")]
    expected = [True, False, True, False, True, True, False, False]
    assert [batchsig.verify(*row) for row in rows] == expected
    async with Verifier() as verifier:
        assert await verify_concurrently(verifier, rows) == expected
        assert [await verifier.verify(*row) for row in rows * 2] == expected * 2


@run_in_event_loop
async def test_calls_that_arrive_during_a_batch_form_the_next_one(batches):
    async with Verifier() as verifier:
        tasks = await batches.start_blocked_batch(verifier, ROWS[:5])
        for row in ROWS[5:12]:  # The loop keeps running while the worker is blocked.
            tasks += await start_calls(verifier, [row])
        assert verifier.call_count == 12
        batches.may_run.set()
        assert await asyncio.gather(*tasks) == [True] * 12
        assert (batches.sizes, verifier.call_count) == ([5, 7], 0)


@run_in_event_loop
async def test_only_cheap_batches_run_in_the_event_loop(batches):
    slow_rows = [(name, *make_valid_rows(name, 1)[0]) for name in ("bls-min-pk-pop", "ecdsa-p521")]
    async with Verifier() as verifier:
        for row in (*slow_rows, *slow_rows, ROWS[0]):  # The first use builds a scheme's tables.
            assert await verifier.verify(*row)
        assert not await verifier.verify(*ROWS[0][:2], bytes(1 << 20), ROWS[0][3])
        assert await verify_concurrently(verifier, ROWS[:8]) == [True] * 8
        assert (batches.sizes, batches.inline_sizes) == ([1] * 6 + [8], [])
        assert [await verifier.verify(*row) for row in (ROWS[0], FORGERY)] == [True, False]
        assert batches.inline_sizes == [1, 1]


@run_in_event_loop
async def test_a_buffer_is_copied_when_the_call_starts(batches):
    message = bytearray(ROWS[0][2])
    async with Verifier() as verifier:
        (task,) = await batches.start_blocked_batch(verifier, [(*ROWS[0][:2], message, ROWS[0][3])])
        message.clear()
        batches.may_run.set()
        assert await task


class FailingScheme(Ed25519):
    name = "failing"

    def verify_row(self, *arguments):
        raise MemoryError

    open_job = verify_row


@run_in_event_loop
async def test_a_bad_call_raises_only_for_its_caller():
    bad_rows = [("rsa", *ROWS[0][1:]), (*ROWS[0][:3], "00"), (FailingScheme(), *ROWS[0][1:])]
    async with Verifier() as verifier:
        for _ in range(2):
            first, *errors, last = await verify_concurrently(
                verifier, [ROWS[0], *bad_rows, FORGERY]
            )
            assert (first, last) == (True, False)
            assert list(map(type, errors[1:])) == [TypeError, MemoryError]
            assert isinstance(errors[0], ValueError)


@run_in_event_loop
async def test_a_thread_that_cannot_start_is_an_error_and_not_a_hang(monkeypatch):
    def refuse_thread(_):
        raise RuntimeError("can't start new thread")

    async with Verifier() as verifier:
        with monkeypatch.context() as patch:
            patch.setattr(threading.Thread, "start", refuse_thread)
            errors = await verify_concurrently(verifier, ROWS[:3])
        assert list(map(type, errors)) == [RuntimeError] * 3
        assert await verify_concurrently(verifier, [FORGERY, *ROWS[:2]]) == [False, True, True]


@run_in_event_loop
async def test_cancellation_affects_no_other_call(batches):
    async with Verifier() as verifier:
        running = await batches.start_blocked_batch(verifier, [ROWS[0], FORGERY, ROWS[1]])
        queued = await start_calls(verifier, [ROWS[2], ROWS[3], FORGERY, ROWS[4]])
        for task in (running[0], queued[0]):
            task.cancel()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(verifier.verify(*ROWS[5]), 0.001)
        batches.may_run.set()
        assert await asyncio.gather(*running[1:], *queued[1:]) == [False, True, True, False, True]
        assert [task.cancelled() for task in (running[0], queued[0])] == [True, True]
        assert (batches.sizes, verifier.call_count) == ([3, 3], 0)


@pytest.mark.parametrize("other_count", [0, 1, 5])
@pytest.mark.parametrize("iteration_count", [0, 1])
@run_in_event_loop
async def test_cancelling_the_call_that_scheduled_a_batch(other_count, iteration_count):
    async with Verifier() as verifier:
        assert await verifier.verify(*ROWS[0])
        first, *others = await start_calls(verifier, [ROWS[0], *[FORGERY] * other_count])
        for _ in range(iteration_count):
            await asyncio.sleep(0)
        first.cancel()
        assert await asyncio.gather(*others) == [False] * other_count
        assert await verifier.verify(*ROWS[1])


@pytest.mark.parametrize("max_pending", [1, 7])
@run_in_event_loop
async def test_calls_beyond_max_pending_wait_in_order(batches, max_pending):
    rows, finished = [FORGERY if index % 9 == 0 else ROWS[index] for index in range(50)], []
    async with Verifier(max_pending=max_pending) as verifier:
        tasks = await start_calls(verifier, rows)
        for task in tasks:
            task.add_done_callback(finished.append)
        assert await asyncio.gather(*tasks) == [row is not FORGERY for row in rows]
    assert finished == tasks
    assert max(batches.sizes + batches.inline_sizes) == max_pending


@pytest.mark.parametrize("cancels_closing", [False, True])
@run_in_event_loop
async def test_closing_finishes_the_pending_calls(batches, cancels_closing):
    verifier = Verifier(max_pending=3)
    tasks = await batches.start_blocked_batch(verifier, [*ROWS[:7], FORGERY])
    first_closing, second_closing = (asyncio.create_task(verifier.aclose()) for _ in range(2))
    await asyncio.sleep(0)
    with pytest.raises(RuntimeError, match="closed"):
        await verifier.verify(*ROWS[0])
    if cancels_closing:
        first_closing.cancel()
    await asyncio.sleep(0.001)
    assert not first_closing.done()
    batches.may_run.set()
    await asyncio.wait([first_closing])
    assert first_closing.cancelled() == cancels_closing
    assert [task.result() for task in tasks] == [True] * 7 + [False]
    assert not any(thread.name.startswith("batchsig") for thread in threading.enumerate())
    await second_closing
    await verifier.aclose()


def test_another_event_loop_raises():
    verifier = Verifier()
    assert asyncio.run(verifier.verify(*ROWS[0]))
    with pytest.raises(RuntimeError, match="another event loop"):
        asyncio.run(verifier.verify(*ROWS[0]))
    asyncio.run(verifier.aclose())
    assert not any(thread.name.startswith("batchsig") for thread in threading.enumerate())


def test_a_program_that_abandons_its_calls_exits_cleanly():
    code = f"""
import asyncio, sys
import batchsig
assert "batchsig.aio" not in sys.modules
async def main():
    verifier = batchsig.aio.Verifier(max_pending=100)
    tasks = [asyncio.create_task(verifier.verify(*{ROWS[0]})) for _ in range(1000)]
    assert await tasks[0]
asyncio.run(main())
"""
    process = subprocess.run(
        [sys.executable, "-W", "error", "-c", code], capture_output=True, timeout=TIMEOUT_SECONDS
    )
    assert (process.returncode, process.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"max_pending": 0}, ValueError),
        ({"max_pending": None}, TypeError),
        ({"threads": 0}, ValueError),
    ],
)
def test_invalid_options_raise(options, error):
    with pytest.raises(error, match=next(iter(options))):
        Verifier(**options)
