"""The checks that test_avx512.py runs under Bochs. Usage: avx512_guest.py CASES.

CASES is a pickled dictionary that maps a case's name to a function's name and its arguments. This
script does not use pytest, which is slow to start in the guest.
"""

import pickle
import sys
import termios
import traceback
from pathlib import Path

import batchsig
from batchsig import Batch, KeySet, backends, batch_verify


def check_batch(scheme, columns, expected, methods, table_bytes=None):
    """Check the verdicts of each method, with a key set unless `table_bytes` is None."""
    if isinstance(scheme, list):  # A mint cannot be pickled.
        scheme = batchsig.BDHKE(scheme)
    keys, messages, signatures = columns
    if table_bytes is not None:
        distinct_keys = list(dict.fromkeys(keys))
        key_set = KeySet(scheme, distinct_keys, table_bytes=table_bytes)
        keys = key_set[[distinct_keys.index(key) for key in keys]]
    for method in methods:
        result = batch_verify(Batch(scheme, keys, messages, signatures), method, threads=1)
        assert result.valid.tolist() == expected, method
        # The individual verifier would hide a combined check that fails on valid rows.
        assert not all(expected) or not any(step.fallbacks for step in result.steps), method


def check_signatures(scheme, secret, signatures_by_message):
    key = scheme.load_key(secret)
    assert {message: key.sign(message) for message in signatures_by_message} == (
        signatures_by_message
    )


def check_recovery(scheme, messages, signatures, expected):
    assert scheme.recover(messages, signatures, threads=1)[0] == expected


def check_records(verify, columns, expected):
    assert verify(*columns, threads=1).invalid == expected


def main():
    print("back ends:", *backends())
    for name, (function_name, arguments) in pickle.loads(Path(sys.argv[1]).read_bytes()).items():
        try:
            globals()[function_name](*arguments)
            print(f"passed: {name}")
        except Exception:
            print(f"failed: {name}\n{traceback.format_exc()}")
    if sys.stdout.isatty():
        termios.tcdrain(sys.stdout)  # The guest stops as soon as this process exits.


if __name__ == "__main__":
    main()
