"""C memory outlives its users, even when threads race to build it or have small stacks."""

import gc
import pickle
import subprocess
import sys
import textwrap
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import make_valid_rows
from support.free_threading import IS_FREE_THREADED

from batchsig import Batch, Ed25519, KeySet, Method, backends, batch_verify, experiments
from batchsig._core import NativeJob

# Each thread waits at the barrier, so that all find the caches empty.
COLD_START = """
    import os, pickle, sys, threading
    from concurrent.futures import ThreadPoolExecutor
    from batchsig import BDHKE, Batch, KeySet, batch_verify

    scheme, columns, expected = pickle.load(sys.stdin.buffer)
    if isinstance(scheme, list):
        scheme = BDHKE(scheme)
    if sys.argv[1] == "key set":
        # The set is built on another back end, so that the threads race to build it again.
        os.environ["BATCHSIG_BACKEND"] = "portable"
        columns[0] = KeySet(scheme, columns[0])
        del os.environ["BATCHSIG_BACKEND"]
    batch, barrier = Batch(scheme, *columns), threading.Barrier(4)
    sys.setswitchinterval(1e-6)

    def verify_batch(_):
        barrier.wait()
        return batch_verify(batch, threads=1).valid.tolist()

    with ThreadPoolExecutor(4) as pool:
        print(list(pool.map(verify_batch, range(4))) == [expected] * 4)
"""


def run_script(script, *arguments, stdin=b""):
    command = [sys.executable, "-c", textwrap.dedent(script), *arguments]
    process = subprocess.run(command, input=stdin, capture_output=True, timeout=300)
    assert (process.returncode, process.stderr) == (0, b"")
    return process.stdout.decode().strip()


@pytest.mark.parametrize(
    ("name", "row_count", "key_form"),
    [
        ("ecdsa-p521", 400, "list"),
        ("ed25519", 400, "list"),
        ("ed25519", 400, "key set"),
        ("bip340", 400, "list"),
        ("ecdsa-k233", 100, "list"),
        ("dsa-2048", 20, "key set"),
        ("bdhke", 100, "list"),
        ("bls-min-pk-pop", 12, "list"),
        ("bls-min-pk-pop", 12, "key set"),
        ("chch", 12, "list"),
    ],
)
def test_concurrent_first_use_of_a_scheme(name, row_count, key_form):
    batch, expected = experiments.workload(name, row_count, 5, invalid=0.1)
    scheme, columns = batch.scheme, [[row[field] for row in batch] for field in (1, 2, 3)]
    if name == "bdhke":
        scheme = [key.export_secret() for key in scheme.keys_by_public_key.values()]
    payload = pickle.dumps((scheme, columns, expected.tolist()))
    assert run_script(COLD_START, key_form, stdin=payload) == "True"


@pytest.mark.skipif(not IS_FREE_THREADED, reason="this Python always has the GIL")
def test_no_import_enables_the_gil(monkeypatch):
    monkeypatch.delenv("PYTHON_GIL", raising=False)
    script = """
        import sys
        from batchsig import aio, cli, files, pairing
        from batchsig.protocols import beacon, ethereum, jws, nostr, solana
        print(sys._is_gil_enabled())
    """
    assert run_script(script) == "False"


@pytest.mark.parametrize("name", ["ed25519", "ecdsa-p256", "dsa-2048", "bls-min-pk-pop", "hess"])
def test_threads_share_a_new_scheme_batch_and_result(name):
    """Each round's objects are new, so the threads race to fill their cached attributes."""
    batch, expected = experiments.workload(name, 10, 3, invalid=0.2)
    barrier, pickled_batch = threading.Barrier(4), pickle.dumps(batch)

    def use_objects(batch, method, result):
        barrier.wait(timeout=60)
        valid = batch_verify(batch, method, threads=1).valid
        return valid.tolist(), result.valid.tolist(), result.explain(result.invalid[0])

    with ThreadPoolExecutor(4) as pool:
        for _ in range(5):
            objects = pickle.loads(pickled_batch), Method("individual"), batch_verify(batch)
            futures = [pool.submit(use_objects, *objects) for _ in range(4)]
            outcome = expected.tolist(), expected.tolist(), objects[2].explain(expected.argmin())
            assert [future.result() for future in futures] == [outcome] * 4


def test_an_open_job_keeps_its_c_memory_alive(monkeypatch):
    """Clear each cache while the job is open, as a thread that loses a race could."""
    scheme, (keys, *columns) = Ed25519(), zip(*make_valid_rows("ed25519", 20), strict=True)
    key_set, verify_pending, alive = KeySet(scheme, keys), NativeJob.verify_pending, []
    owners = [weakref.ref(scheme.get_native()), weakref.ref(key_set.key_cache.get_keys())]

    def drop_caches_and_verify(job, method):
        scheme._native_by_backend.clear()
        key_set.key_cache._by_backend.clear()
        gc.collect()
        alive.extend(owner() is not None for owner in owners)
        verify_pending(job, method)

    monkeypatch.setattr(NativeJob, "verify_pending", drop_caches_and_verify)
    assert batch_verify(Batch(scheme, key_set, *columns), "individual", threads=1)
    assert alive == [True, True]


@pytest.mark.parametrize(
    ("backend_name", "stack_kib"),
    [(backends()[0], 128), ("portable", 80)],  # musl gives a thread 128 KiB.
)
def test_every_method_runs_on_a_small_stack(monkeypatch, backend_name, stack_kib):
    script = """
        import sys, threading
        from batchsig import batch_verify, experiments

        names = "ed25519 ecdsa-p521 schnorr-glv521 exp-k571 bdhke bls-min-pk-pop hess".split()

        def sign_and_verify():
            for name in names:
                batch, expected = experiments.workload(name, 6, invalid=0.2)
                for method in batch.scheme.methods:
                    assert (batch_verify(batch, method, threads=1).valid == expected).all()
            print("done")

        sign_and_verify()  # Imports need a larger stack.
        threading.stack_size(int(sys.argv[1]) << 10)
        threading.Thread(target=sign_and_verify).start()
    """
    monkeypatch.setenv("BATCHSIG_BACKEND", backend_name)
    assert run_script(script, str(stack_kib)).split() == ["done", "done"]
