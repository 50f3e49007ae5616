"""The forms that input can take, and the errors that an incorrect call raises."""

import pickle
from collections import deque

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pytest
from support import corrupt_row, get_reasons, make_valid_rows, prepend_scheme

from batchsig import (
    ECDSA,
    Batch,
    KeySet,
    SignedMessage,
    batch_verify,
    experiments,
    get_scheme,
    verify,
)
from batchsig._api import chunking
from batchsig._engine import chunks
from batchsig._engine.reasons import Reason
from batchsig._engine.rejections import Rejection, RowsWithRejections

ROWS = [corrupt_row(row) if i == 4 else row for i, row in enumerate(make_valid_rows("ed25519", 10))]
KEYS, MESSAGES, SIGNATURES = COLUMNS = [list(column) for column in zip(*ROWS, strict=True)]


def to_array(values):
    return np.array([list(value) for value in values], np.uint8)


COLUMN_FORMS = {
    "list": list,
    "tuple": tuple,
    "generator": iter,
    "bytearrays": lambda values: list(map(bytearray, values)),
    "memoryviews": lambda values: list(map(memoryview, values)),
    "objects": lambda values: np.array(values, object),
    "array": to_array,
    "array rows": lambda values: list(to_array(values)),
    "column-major array": lambda values: np.asfortranarray(to_array(values)),
    "strided array": lambda values: to_array(values[::-1])[::-1],
    "arrow": pa.array,
    "arrow large": lambda values: pa.array(values, pa.large_binary()),
    "arrow fixed": lambda values: pa.array(values, pa.binary(len(values[0]))),
    "arrow view": lambda values: pa.array(values, pa.binary_view()),
    "masked array": lambda values: np.ma.masked_array(to_array(values), False),
    "arrow slice": lambda values: pa.array([b"x", None, *values, b"y"])[2:-1],
    "arrow chunks": lambda values: pa.chunked_array([values[:3], values[3:]]),
    "arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
}


@pytest.mark.parametrize("form", COLUMN_FORMS)
def test_column_forms(form):
    batch = Batch("ed25519", *map(COLUMN_FORMS[form], COLUMNS))
    assert batch_verify(batch).invalid == [4]
    assert [row[1:] for row in batch] == ROWS
    assert batch_verify(batch[3:7]).invalid == [1]
    assert batch_verify(batch[::-2]).invalid == []
    assert batch[-1] == SignedMessage(batch.scheme, *ROWS[-1])
    assert list(pickle.loads(pickle.dumps(batch[2:]))) == list(batch)[2:]
    assert len(batch[5:2]) == len(batch_verify(batch[5:2])) == 0


@pytest.mark.parametrize("repeat_count", [1, 100])
def test_arrays_are_used_in_place(repeat_count):
    arrays = [to_array(column * repeat_count) for column in COLUMNS]
    batch = Batch("ed25519", *arrays)
    assert batch_verify(batch).invalid[:1] == [4]
    arrays[1][2, 0] ^= 1
    assert batch_verify(batch).invalid[:2] == batch_verify(batch[:5]).invalid == [2, 4]


@pytest.mark.parametrize("scheme", ["ed25519", "ecdsa-p256:encoding=raw", "bls-min-pk-pop"])
def test_small_arrays_of_any_width(scheme):
    key = get_scheme(scheme).generate_key()
    keys, signatures = to_array([key.public_key] * 3), to_array([key.sign(b"")] * 3)
    messages = np.empty((3, 0), np.uint8)
    assert batch_verify(Batch(scheme, keys, messages, signatures))
    for columns, reason in (
        ((keys[:, 1:], messages, signatures), "malformed-key"),
        ((keys, keys, signatures), "mismatch"),
        ((keys, messages, messages), "malformed-signature"),
    ):
        assert get_reasons(batch_verify(Batch(scheme, *columns))) == [reason] * 3
    with pytest.raises(ValueError, match="3 public_keys, 2 messages"):
        Batch(scheme, keys, messages[1:], signatures)


def test_a_single_value_is_broadcast_to_every_row():
    key = ECDSA("P-256").generate_key()
    batch = Batch(key.scheme, key.public_key, b"", [key.sign(b""), key.sign(b"x"), key.sign(b"")])
    assert batch_verify(batch).invalid == [1]
    assert batch_verify(batch[1:]).invalid == [0]
    assert batch_verify(Batch(key.scheme, key.public_key, [b""], [key.sign(b"")]))
    assert batch_verify(
        Batch(key.scheme, key.public_key, np.empty((1, 0), np.uint8), key.sign(b""))
    )


@pytest.mark.parametrize("form", [list, pa.array])
def test_missing_values_are_verdicts(form):
    key = ECDSA("P-256").generate_key()
    valid_row = (key.public_key, b"", key.sign(b""))
    rows = [
        valid_row,
        (None, *valid_row[1:]),
        (valid_row[0], None, valid_row[2]),
        (*valid_row[:2], None),
        (None,) * 3,
    ]
    rows += [(b"", None, None), (valid_row[0], None, b"")]
    expected = [None, "key", "message", "signature", "key", "key", "signature"]
    expected = [field and f"malformed-{field}" for field in expected]
    batch = Batch(key.scheme, *(form(column) for column in zip(*rows, strict=True)))
    assert get_reasons(batch_verify(batch)) == expected
    assert get_reasons(batch_verify(batch[2:])) == expected[2:]
    assert get_reasons(batch_verify(prepend_scheme(key.scheme, rows))) == expected
    assert [verify(key.scheme, *row) for row in rows] == [True] + [False] * 6


@pytest.mark.parametrize("container", [list, tuple, iter, deque])
@pytest.mark.parametrize("row_type", [tuple, list, SignedMessage._make])
def test_row_forms(container, row_type):
    assert batch_verify(container(map(row_type, prepend_scheme("ed25519", ROWS)))).invalid == [4]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("container", [list, iter])
def test_mixed_schemes_rows_and_batches_keep_their_order(monkeypatch, container, threads):
    monkeypatch.setattr(chunks, "MAX_CHUNK_ROWS", 7)
    monkeypatch.setattr(chunking, "MIN_SEPARATE_BATCH_ROWS", 5)
    batch, p256 = Batch("ed25519", *COLUMNS), make_valid_rows("ecdsa-p256", 2)
    mixed = [("ecdsa-p256", *p256[0]), ("ed25519", *ROWS[0]), (ECDSA("p256"), *p256[1])]
    mixed += [("ecdsa-p256", *ROWS[0]), ("ED25519", *ROWS[4])]
    progress_counts = []
    items = [*mixed, batch, *mixed, batch[3:5], *mixed]
    result = batch_verify(container(items), threads=threads, progress=progress_counts.append)
    assert result.invalid == [3, 4, 9, 18, 19, 21, 25, 26]
    assert sum(progress_counts) == sum(step.size for step in result.steps) == len(result) == 27
    assert "SEC 1" in result.explain(25)
    assert "under ed25519" in result.explain(26)
    assert batch_verify(container(mixed * 3), threads=threads).invalid == [3, 4, 8, 9, 13, 14]


def test_long_messages_make_smaller_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "MAX_CHUNK_BYTES", 300)
    monkeypatch.setattr(chunking, "MIN_SEPARATE_BATCH_ROWS", 5)
    for sigs in (prepend_scheme("ed25519", ROWS), Batch("ed25519", *COLUMNS)):
        result = batch_verify(sigs, threads=1)
        assert (result.invalid, len(result.steps) > 1) == ([4], True)


@pytest.mark.parametrize("threads", [1, 2])
def test_buffers_that_an_iterator_reuses_are_copied(monkeypatch, threads):
    monkeypatch.setattr(chunking, "MIN_SEPARATE_BATCH_ROWS", 2)

    def generate_rows():
        buffers = [bytearray(value) for value in ROWS[0]]
        for row in ROWS:
            for buffer, value in zip(buffers, row, strict=True):
                buffer[:] = value
            yield "ed25519", *buffers

    def generate_batches():
        arrays = [to_array(column[:2]) for column in COLUMNS]
        for start in range(0, 10, 2):
            for array, column in zip(arrays, COLUMNS, strict=True):
                array[:] = to_array(column[start : start + 2])
            yield Batch("ed25519", *arrays)

    assert batch_verify(generate_rows(), threads=threads).invalid == [4]
    assert batch_verify(generate_batches(), threads=threads).invalid == [4]


@pytest.mark.parametrize(
    ("column", "error", "message"),
    [
        (np.array(MESSAGES), TypeError, "messages has numpy's S dtype"),
        (list(np.array(MESSAGES)), TypeError, r"messages\[0\] has numpy's S dtype"),
        (np.zeros(10, np.uint8), TypeError, "2-D uint8"),
        (np.zeros((10, 4), np.int64), TypeError, "2-D uint8"),
        ([*MESSAGES[:9], "00"], TypeError, r"messages\[9\] must be bytes-like.*fromhex"),
        ([*MESSAGES[:9], 32], TypeError, "not int"),
        ([*MESSAGES[:9], np.int64(1)], TypeError, "not int64"),
        ("text", TypeError, "messages must be a sequence"),
        (set(MESSAGES), TypeError, "not set"),
        (None, TypeError, "not NoneType"),
        (pa.array(["00"] * 10), TypeError, "Arrow binary array, not string"),
        (pa.array([{"binary": b""}] * 10), TypeError, "Arrow binary array, not struct"),
        (pa.array([[b""]] * 10), TypeError, "Arrow binary array, not list"),
        (pa.array([1] * 10, pa.decimal128(5)), TypeError, "Arrow binary array, not decimal"),
        (pa.array([bytes(16)] * 10, pa.uuid()), TypeError, "Arrow binary array, not extension"),
        (pa.compute.run_end_encode(pa.array(MESSAGES)), TypeError, "not run_end_encoded"),
        (pa.scalar(b""), TypeError, "Arrow binary array, not .*Scalar"),
        ([*MESSAGES[:9], 1.5], TypeError, "not float"),
        (MESSAGES[1:], ValueError, "10 public_keys, 9 messages"),
    ],
)
def test_invalid_columns_raise(column, error, message):
    with pytest.raises(error, match=message):
        Batch("ed25519", KEYS, column, SIGNATURES)


VALID_ROW = ("ed25519", *ROWS[0])


@pytest.mark.parametrize(
    ("sigs", "options", "error", "message"),
    [
        (None, {}, TypeError, "sigs must be"),
        (b"bytes", {}, TypeError, "sigs must be"),
        (VALID_ROW, {}, TypeError, "row 0 must be"),
        ([VALID_ROW, VALID_ROW[1:]], {}, ValueError, "row 1 .* has 3 values"),
        ([VALID_ROW, (*VALID_ROW[:3], "00")], {}, TypeError, "row 1: signature must be bytes-like"),
        (
            [VALID_ROW, ("rsa", *VALID_ROW[1:])],
            {},
            ValueError,
            "row 1: unknown scheme 'rsa'; RSA is supported only in tokens",
        ),
        ([VALID_ROW, ([], *VALID_ROW[1:])], {}, TypeError, "row 1: a scheme is a name"),
        ([VALID_ROW[::-1]], {}, TypeError, "row 0"),
        ([VALID_ROW], {"method": "S2'"}, ValueError, "S2' does not apply to ed25519.*pippenger"),
        ([VALID_ROW], {"method": "fast"}, ValueError, "unknown method"),
        ([VALID_ROW], {"method": None}, TypeError, "method must be"),
        ([VALID_ROW], {"threads": 0}, ValueError, "threads must be at least 1"),
        ([VALID_ROW], {"threads": 1.5}, TypeError, "threads must be an integer"),
        ([VALID_ROW], {"progress": True}, TypeError, "progress must be a function"),
    ],
)
def test_invalid_calls_raise(sigs, options, error, message):
    with pytest.raises(error, match=message):
        batch_verify(sigs, **options)


def test_verify_accepts_bytes_like_values_and_rejects_text():
    assert verify("ed25519", *map(bytearray, ROWS[0]))
    with pytest.raises(TypeError, match="message must be bytes-like"):
        verify("ed25519", None, "text", ROWS[0][2])


@pytest.mark.parametrize("threads", [1, 2])
def test_rejections_replace_only_the_verdicts_of_their_rows(monkeypatch, threads):
    monkeypatch.setattr(chunks, "MAX_CHUNK_ROWS", 7)
    monkeypatch.setattr(chunking, "MIN_SEPARATE_BATCH_ROWS", 5)
    unparsed, refused = Rejection(Reason.MALFORMED_RECORD, "a"), Rejection(Reason.REFUSED, "b")
    items = [Batch("ed25519", *COLUMNS), ("ecdsa-p256", None, None, None)]
    block = RowsWithRejections(items, {10: refused, 0: unparsed})
    p256 = ("ecdsa-p256", *make_valid_rows("ecdsa-p256", 1)[0])
    result = batch_verify([p256, block, VALID_ROW, block], threads=threads)
    block_reasons = ["malformed-record", *[None] * 3, "mismatch", *[None] * 5, "refused"]
    block_schemes = [None, *["ed25519"] * 9, None]
    for loaded in (result, pickle.loads(pickle.dumps(result))):
        assert get_reasons(loaded) == [None, *block_reasons] * 2
        assert [loaded.explain(row) for row in (1, 11, 13, -1)] == ["a", "b"] * 2
        names = ["ecdsa-p256", *block_schemes, "ed25519", *block_schemes]
        assert loaded.get_scheme_names() == names
        assert loaded.get_scheme_names(9, 15) == names[9:15]


@pytest.mark.parametrize("scheme", ["ed25519", "bls-min-pk-pop"])
@pytest.mark.parametrize("field", range(3))
def test_missing_values_of_other_libraries_are_verdicts(scheme, field):
    (valid_row,) = make_valid_rows(scheme, 1)
    masked = np.ma.masked_array(
        list(valid_row[field]), np.arange(len(valid_row[field])) == 3, np.uint8
    )
    markers = [pd.NA, pd.NaT, float("nan"), np.float32("nan"), np.ma.masked, masked]
    markers.append(pa.scalar(None, pa.binary()))
    rows = [
        valid_row,
        *((*valid_row[:field], marker, *valid_row[field + 1 :]) for marker in markers),
    ]
    expected = [None] + [f"malformed-{('key', 'message', 'signature')[field]}"] * len(markers)
    assert get_reasons(batch_verify(prepend_scheme(scheme, rows))) == expected
    assert get_reasons(batch_verify(Batch(scheme, *zip(*rows, strict=True)))) == expected
    assert [verify(scheme, *row) for row in rows] == [True] + [False] * len(markers)


def test_masked_rows_of_an_array_are_missing_values():
    messages = np.ma.masked_array(to_array(MESSAGES))
    messages[2] = messages[7, 5] = np.ma.masked
    batch = Batch("ed25519", KEYS, messages, SIGNATURES)
    assert batch_verify(batch).invalid == [2, 4, 7]
    assert batch_verify(batch[5:]).reason(2) == "malformed-message"
    with pytest.raises(TypeError, match="indices must be"):
        KeySet("ed25519", KEYS)[np.ma.masked_array([0, 1], [False, True])]


@pytest.mark.parametrize("dtype", [object, pd.ArrowDtype(pa.binary())])
@pytest.mark.parametrize("key_count", [0, 8])
def test_keys_missing_after_a_join_are_malformed(dtype, key_count):
    keys = pd.DataFrame({"key": pd.Series(KEYS[:key_count], dtype=dtype)})
    frame = pd.DataFrame({"message": MESSAGES}).join(keys)
    for column in (frame["key"], frame["key"].to_numpy()):
        result = batch_verify(Batch("ed25519", column, frame["message"], SIGNATURES))
        assert get_reasons(result)[key_count:] == ["malformed-key"] * (10 - key_count)
        assert result.invalid == sorted({4, *range(key_count, 10)})
    nan_keys = np.full(10, np.nan)
    assert batch_verify(Batch("ed25519", nan_keys, MESSAGES, SIGNATURES)).invalid == [*range(10)]


def test_only_arrow_lists_of_binary_values_are_tuples():
    (key, *other_fields), scheme = make_valid_rows("bls-min-pk-pop", 1)[0], "bls-min-pk-pop"
    assert batch_verify(Batch(scheme, pa.array([[key], None, [None]]), *other_fields)).invalid == [
        1,
        2,
    ]
    for column in (
        pa.array([{"list": key}]),
        pa.array([[(key, key)]], pa.map_(pa.binary(), pa.binary())),
    ):
        with pytest.raises(TypeError, match="Arrow binary array"):
            Batch(scheme, column, *other_fields)


@pytest.mark.parametrize("row_count", [1, 64, 65])
@pytest.mark.parametrize("has_array", [False, True])
def test_a_batch_copies_its_lists(row_count, has_array):
    batch, expected = experiments.workload("ecdsa-p256", row_count, invalid=0.1)
    _, *columns = map(list, zip(*batch, strict=True))
    copy = Batch("ecdsa-p256", to_array(columns[0]) if has_array else columns[0], *columns[1:])
    for column in columns:
        column[0] = b""
    assert list(copy) == list(batch)
    assert batch_verify(copy).valid.tolist() == expected.tolist()
    assert batch_verify(copy[1:]).valid.tolist() == expected[1:].tolist()
