"""Print each workload's lower bound: the time of its IFMA instructions at peak throughput.

It builds a second core that counts them. An argument selects the workloads whose names contain it.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from cases import CASES, prepare_signing, prepare_single_calls
from timing import measure_best_seconds, print_row, print_table

from batchsig import backends
from batchsig._core import _native

BENCHMARK_DIRECTORY = Path(__file__).resolve().parent
SAMPLE_INSTRUCTIONS = 1 << 20


def select_cases(name_filter):
    """Return the cases that match `name_filter` and run in AVX-512 lanes on a prime field."""
    simd_cases = (
        case
        for case in CASES
        if not case.backend and case.ours not in (prepare_single_calls, prepare_signing)
    )
    return [case for case in simd_cases if name_filter in case.name and "K-233" not in case.name]


def print_counts(name_filter):
    """Print the IFMA instructions for each row of each case. It needs the counting core."""
    counter = ctypes.c_ulonglong.in_dll(ctypes.CDLL(_native.__file__), "multiplications")
    for case in select_cases(name_filter):
        call = case.ours(case.make_rows())
        for _ in range(3):  # The first calls build tables.
            counter.value = 0
            assert call()
        print(counter.value / case.count)


def run_python(*arguments, directory, **environment):
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, cwd=directory, env=os.environ | environment, text=True)


def main(name_filter=""):
    if "avx512" not in backends():
        sys.exit("this CPU has no AVX-512 IFMA")
    with tempfile.TemporaryDirectory() as build_directory:
        flags = f"-O1 -DUNROLL= -include {BENCHMARK_DIRECTORY.name}/multiplier.h"
        directory_options = (
            "--build-lib",
            build_directory,
            "--build-temp",
            f"{build_directory}/objects",
        )
        run_python(
            "setup.py",
            "-q",
            "build",
            *directory_options,
            directory=BENCHMARK_DIRECTORY.parent,
            BATCHSIG_CFLAGS=flags,
        )
        code = f"import floors; floors.print_counts({name_filter!r})"
        counts = run_python(
            "-c", code, directory=BENCHMARK_DIRECTORY, PYTHONPATH=build_directory
        ).split()
        core = ctypes.CDLL(next(Path(build_directory).glob("batchsig/_core/_native*.so")))
    sample = partial(core.run_multiplications, ctypes.c_long(SAMPLE_INSTRUCTIONS))
    print_table("Workload", "IFMA a row", "Floor, µs", "batchsig, µs", "Floor's share")
    for case, count in zip(select_cases(name_filter), map(float, counts), strict=True):
        sample_seconds, our_time = measure_best_seconds(sample, case.ours(case.make_rows()))
        floor, our_time = (
            1e6 * count * sample_seconds / SAMPLE_INSTRUCTIONS,
            1e6 * our_time / case.count,
        )
        print_row(case.name, round(count), floor, our_time, f"{floor / our_time:.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
