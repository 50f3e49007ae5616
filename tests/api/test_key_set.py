"""A KeySet changes the speed, and never a verdict or a reason."""

import pickle

import numpy as np
import pytest
from support import corrupt_row, flip_bit, get_reasons, make_valid_rows

from batchsig import Batch, KeySet, batch_verify, get_scheme

SCHEMES = (
    "ed25519",
    "ed25519-libsodium",
    "ecdsa-p256",
    "bip340",
    "exp-p192",
    "exp-ed25519",
    "dleq",
)


def make_indexed_rows(scheme, count=60, signers=10):
    """Return keys, of which the last nine are corrupt, and the rows' other three columns.

    The columns are the key indices, the messages and the signatures.
    """
    rows = list(make_valid_rows(scheme, count, signers))
    rows[7] = corrupt_row(rows[7])
    keys = [row[0] for row in rows[:signers]]
    keys += [None, b"short", bytes(len(keys[0])), *(flip_bit(keys[0], 8 + bit) for bit in range(6))]
    indices = [*(row % signers for row in range(count)), *range(signers, len(keys))]
    _, messages, signatures = zip(*rows, *rows[: len(keys) - signers], strict=True)
    return keys, indices, messages, signatures


@pytest.mark.parametrize("table_bytes", [0, 500_000, 10**8])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_reasons_equal_those_without_a_key_set(backend, scheme, table_bytes):
    keys, indices, *other_columns = make_indexed_rows(scheme)
    expected = get_reasons(batch_verify(Batch(scheme, [keys[i] for i in indices], *other_columns)))
    assert {None, "mismatch", "malformed-key"} <= set(expected)
    key_set = KeySet(scheme, keys, table_bytes=table_bytes)
    assert key_set.table_bytes <= table_bytes
    batch = Batch(scheme, key_set[indices], *other_columns)
    for method in get_scheme(scheme).methods:
        assert get_reasons(batch_verify(batch, method)) == expected, method
    row_by_row = batch_verify(batch[row : row + 1] for row in range(len(batch)))
    assert get_reasons(row_by_row) == get_reasons(batch_verify(list(batch))) == expected


def test_a_key_set_works_after_the_back_end_changes(monkeypatch):
    keys, indices, *other_columns = make_indexed_rows("ed25519")
    batch = Batch("ed25519", KeySet("ed25519", keys)[indices], *other_columns)
    expected = batch_verify(batch).invalid
    monkeypatch.setenv("BATCHSIG_BACKEND", "portable")
    assert batch_verify(batch).invalid == expected


def test_keys_and_indices_are_copied():
    keys, messages, signatures = zip(*make_valid_rows("ed25519", 4), strict=True)
    array, indices = np.array([list(key) for key in keys], np.uint8), np.arange(4, dtype=np.uint32)
    column = KeySet("ed25519", array)[indices]
    array[:], indices[:] = 0, 99
    assert list(column) == list(keys)
    assert batch_verify(Batch("ed25519", column, messages, signatures))


@pytest.mark.parametrize(
    ("indices", "error"),
    [([-1], IndexError), (-1, IndexError), ([0, 3], IndexError), ([2**32], IndexError)]
    + [([True] * length, IndexError) for length in (1, 4)]
    + [(value, TypeError) for value in ([0.0], True, [[0]], "0", [True, None, True])],
)
def test_invalid_indices_raise(indices, error):
    with pytest.raises(error):
        KeySet("ed25519", [row[0] for row in make_valid_rows("ed25519", 3)])[indices]


def test_a_key_set_of_another_scheme_raises():
    key, message, signature = make_valid_rows("ecdsa-p256:encoding=raw", 1)[0]
    keys = KeySet("ecdsa-p256", [key])
    assert batch_verify(Batch("ecdsa-p256:encoding=raw", keys, [message], [signature]))
    with pytest.raises(ValueError, match="make a KeySet for ecdsa-secp256k1"):
        Batch("ecdsa-secp256k1", keys, [message], [signature])


@pytest.mark.parametrize("scheme", SCHEMES)
def test_schemes_key_sets_batches_and_results_pickle(scheme):
    keys, indices, *other_columns = make_indexed_rows(scheme)
    key_set = KeySet(scheme, keys)
    batch = Batch(scheme, key_set[indices], *other_columns)[3:]
    result = batch_verify(batch)
    copies = pickle.loads(pickle.dumps((batch.scheme, key_set, batch, result)))
    assert (copies[0], list(copies[1]), list(copies[2])) == (batch.scheme, keys, list(batch))
    assert get_reasons(batch_verify(copies[2])) == get_reasons(copies[3]) == get_reasons(result)
