"""Print Python's overhead in small calls, and the time to import and verify once."""

import subprocess
import sys
from unittest import mock

from cases import make_signed_rows
from scaling import convert_to_arrays
from timing import measure_best_seconds, print_row, print_table

from batchsig import Batch, batch_verify, verify
from batchsig._core import job, scheme
from batchsig._core._native import ffi, lib

REPEATS = 100


def make_repeated_call(function, *arguments):
    def call():
        for _ in range(REPEATS):
            function(*arguments)

    return call


class ReplayLibrary:
    """A mock of the core, which records each function's first result and effect and replays it."""

    def __init__(self):
        self.job, self.job_copy = None, ffi.new("batchsig_job *")

    def __getattr__(self, name):
        def record(*arguments):
            result = getattr(lib, name)(*(self.job if a is self.job_copy else a for a in arguments))
            if name.startswith("batchsig_job_open"):
                self.job, result = result, self.job_copy
            has_open_job = self.job and name != "batchsig_job_close"
            job_state = (
                ffi.new("batchsig_job *", self.job[0])[0] if has_open_job else self.job_copy[0]
            )

            def repeat(*_):
                self.job_copy[0] = job_state
                return result

            setattr(self, name, repeat)
            return repeat()

        return record if name.islower() else getattr(lib, name)


def measure_python_overhead(function, *arguments):
    """Return an upper bound on Python's seconds in the call, since the mock takes time too."""
    function(*arguments)
    library = ReplayLibrary()

    def check_sum(_, *check_arguments):
        return library.batchsig_check_sum(*check_arguments)

    with (
        mock.patch.object(job, "lib", library),
        mock.patch.object(scheme, "lib", library),
        mock.patch.object(job.NativeJob, "_check_sum", check_sum),  # The class binds it at import.
    ):
        return (
            measure_best_seconds(make_repeated_call(function, *arguments), budget=0.5)[0] / REPEATS
        )


def build_and_verify(public_keys, messages, signatures):
    return batch_verify(Batch("ed25519", public_keys, messages, signatures))


def make_subprocess_call(code):
    return lambda: subprocess.run([sys.executable, "-c", code], check=True)


def main():
    print_table("Cost", "µs")
    rows = [("ed25519", *row[1:]) for row in make_signed_rows("ed25519", 8)]
    lists = list(map(list, zip(*rows, strict=True)))[1:]
    batch = Batch("ed25519", *lists)
    print_row("Python's share of `verify`", 1e6 * measure_python_overhead(verify, *rows[0]))
    for form, columns in (("arrays", convert_to_arrays(batch)), ("lists", lists)):
        seconds = measure_python_overhead(build_and_verify, *columns)
        print_row(f"Python's share of building and verifying a `Batch` of 8, {form}", 1e6 * seconds)
    print_row("Python's share of 8 tuples", 1e6 * measure_python_overhead(batch_verify, rows))
    for name in ("ed25519", "ecdsa-p256"):
        row = (name, *make_signed_rows(name, 1)[0][1:])
        our_call = make_subprocess_call(f"import batchsig; assert batchsig.verify(*{row})")
        baseline, total = measure_best_seconds(
            make_subprocess_call("import numpy"), our_call, budget=4
        )
        print_row(f"Import and one {name}, beyond numpy", round(1e6 * (total - baseline), -2))


if __name__ == "__main__":
    main()
