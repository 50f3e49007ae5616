"""The host process's floating-point rounding mode changes no result, and is left as it was."""

import ctypes
import platform
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest
from support.commands import ROOT

from batchsig import ECDSA, Batch, KeySet, batch_verify, experiments, verify

# The values of FE_UPWARD, FE_DOWNWARD and FE_TOWARDZERO on Linux and macOS.
MODES = {"x86_64": (0x800, 0x400, 0xC00), "aarch64": (1 << 22, 2 << 22, 3 << 22)}
SCHEMES = ("ed25519", "bip340", "ecdsa-p256", "ecdsa-p384", "bdhke", "bls-min-pk-pop", "chch")
ROW_COUNT = 24


@contextmanager
def use_rounding_mode(mode):
    library = ctypes.CDLL(None)
    assert library.fesetround(mode) == 0
    try:
        yield
        assert library.fegetround() == mode
    finally:
        library.fesetround(0)


def compute_results():
    """Sign, verify and recover, and return everything that was computed."""
    results = []
    for scheme in SCHEMES:
        batch, expected = experiments.workload(scheme, ROW_COUNT, invalid=0.1)
        assert batch_verify(batch).valid.tolist() == expected.tolist()
        assert verify(*batch[0]) == expected[0]
        results.append([row[1:] for row in batch] if scheme != "chch" else None)
    scheme = ECDSA("secp256k1", encoding="recoverable")
    _, keys, messages, signatures = zip(*experiments.workload(scheme, ROW_COUNT)[0], strict=True)
    assert batch_verify(Batch(scheme, KeySet(scheme, keys)[range(ROW_COUNT)], messages, signatures))
    return results, scheme.recover(messages, signatures)[0]


@pytest.mark.parametrize("mode", MODES.get(platform.machine(), ()))
def test_results_do_not_depend_on_the_mode(backend, mode):
    expected = compute_results()
    with use_rounding_mode(mode):
        assert compute_results() == expected


@pytest.mark.parametrize("mode", MODES.get(platform.machine(), ())[:1])
def test_tables_do_not_depend_on_the_rounding(mode):
    """A new process builds its contexts and tables after the mode has changed."""
    program = f"""if True:
        import ctypes
        from batchsig import batch_verify, experiments
        assert ctypes.CDLL(None).fesetround({mode}) == 0
        for scheme in {SCHEMES}:
            batch, expected = experiments.workload(scheme, 300, invalid=0.01)
            assert batch_verify(batch).valid.tolist() == expected.tolist()
    """
    subprocess.run([sys.executable, "-c", program], check=True)


def test_each_entry_point_with_an_arena_rounds_to_nearest():
    sources = [path.read_text() for path in (ROOT / "csrc/api").iterdir()]
    functions = [body for text in sources for body in re.split(r"\n\n", text) if "setjmp(" in body]
    assert len(functions) >= 10
    assert [body for body in functions if "ROUND_TO_NEAREST;" not in body] == []
