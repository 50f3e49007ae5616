"""Columns from pandas, Polars and Arrow producers, columns of text, and results as columns."""

import base64
import pickle
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import corrupt_row, get_reasons, make_valid_rows

from batchsig import Batch, KeySet, Result, batch_verify, get_scheme, verify
from batchsig._api import chunking
from batchsig._columns import frames
from batchsig._engine import chunks
from batchsig._util.encodings import MESSAGE_ENCODINGS, decode_cell
from batchsig.protocols import solana

ROWS = [list(row) for row in make_valid_rows("ed25519", 12)]
ROWS[4] = list(corrupt_row(ROWS[4]))
ROWS[1][0] = ROWS[7][1] = ROWS[10][2] = None
KEYS, MESSAGES, SIGNATURES = COLUMNS = [list(column) for column in zip(*ROWS, strict=True)]
ERRORS = {1: "malformed-key", 4: "mismatch", 7: "malformed-message", 10: "malformed-signature"}
REASONS = [ERRORS.get(row) for row in range(len(ROWS))]
BASE58_ALPHABET = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"


def encode_base58(data):
    number, digits = int.from_bytes(data), ""
    while number:
        number, digit = divmod(number, 58)
        digits = BASE58_ALPHABET[digit] + digits
    return "1" * (len(data) - len(data.lstrip(b"\0"))) + digits


ENCODERS = {
    "hex": bytes.hex,
    "base64": lambda data: base64.b64encode(data).decode(),
    "base64url": lambda data: base64.urlsafe_b64encode(data).decode().rstrip("="),
    "base58": encode_base58,
}


def encode_column(values, encode=bytes.hex):
    return [None if value is None else encode(value) for value in values]


class StreamProducer:
    def __init__(self, values):
        self.chunks = pa.chunked_array([values[:5], values[5:]])

    def __arrow_c_stream__(self, requested_schema=None):
        return self.chunks.__arrow_c_stream__(requested_schema)


class ArrayProducer:
    def __init__(self, values):
        self.array = pa.array(values)

    def __arrow_c_array__(self, requested_schema=None):
        return self.array.__arrow_c_array__(requested_schema)


def slice_array(values, convert=lambda array: array):
    """The offset is not a multiple of 8, so the validity bitmap starts within a byte."""
    return convert(pa.array([*values[:11], *values, None]))[11:-1]


def cast_to_view(array):
    return array.cast(pa.string_view() if array.type == pa.string() else pa.binary_view())


def make_dictionary_chunks(values):
    """The chunks have different dictionaries, whose union does not fit their index type."""
    unused = [type(values[0])(), *(values[0] + values[0] * count for count in range(1, 200))]
    parts = (values[:6], unused[:100]), (values[6:], unused[100:])
    return pa.chunked_array(
        pa.DictionaryArray.from_arrays(pa.array(range(len(part)), pa.int8()), part + extra)
        for part, extra in parts
    )


# Each of these takes bytes and strings alike.
FORMS = {
    "list": list,
    "generator": iter,
    "numpy objects": lambda values: np.array(values, object),
    "pandas": pd.Series,
    "pandas objects": lambda values: pd.Series(values, dtype=object),
    "pandas NaN": lambda values: pd.Series([value or np.nan for value in values], dtype=object),
    "pandas NA": lambda values: pd.Series([value or pd.NA for value in values], dtype=object),
    "pandas reindexed": lambda values: pd.Series(values[::-1])[::-1],
    "pandas Arrow": lambda values: pd.Series(pd.arrays.ArrowExtensionArray(slice_array(values))),
    "pandas category": lambda values: pd.Series(values, dtype="category"),
    "pandas index": pd.Index,
    "pandas array": lambda values: pd.Series(values).array,
    "Polars": pl.Series,
    "Polars chunks": lambda values: pl.Series(values[:3]).append(pl.Series(values[3:])),
    "Polars slice": lambda values: pl.Series(values * 2)[len(values) :],
    "Polars objects": lambda values: pl.Series(values, dtype=pl.Object),
    "stream producer": StreamProducer,
    "array producer": ArrayProducer,
    "Arrow slice": slice_array,
    "Arrow view": lambda values: slice_array(values, cast_to_view),
    "Arrow dictionary": lambda values: slice_array(values, pa.Array.dictionary_encode),
    "Arrow dictionary chunks": make_dictionary_chunks,
}
BINARY_FORMS = {
    "fixed size": lambda values: slice_array(values, lambda a: a.cast(pa.binary(len(values[0])))),
}
TEXT_FORMS = {
    "pandas Python strings": lambda values: pd.Series(values, dtype="string[python]"),
    "Polars categorical": lambda values: pl.Series(values, dtype=pl.Categorical),
    "Polars enum": lambda values: pl.Series(values, dtype=pl.Enum(filter(None, values))),
    "numpy strings": lambda values: np.array(values, np.dtypes.StringDType(na_object=None)),
}


@pytest.fixture(params=[False, True], ids=["listed objects", "packed objects"])
def _either_object_path(request, monkeypatch):
    if request.param:
        monkeypatch.setattr(frames, "_MIN_PACKED_OBJECTS", 0)


def assert_holds_rows(batch):
    assert [list(row[1:]) for row in batch] == ROWS
    assert get_reasons(batch_verify(batch)) == REASONS
    assert get_reasons(batch_verify(batch[3:11])) == REASONS[3:11]
    assert list(pickle.loads(pickle.dumps(batch[2:]))) == list(batch)[2:]


@pytest.mark.usefixtures("_either_object_path")
@pytest.mark.parametrize("form", FORMS | BINARY_FORMS)
def test_binary_columns(form):
    make_form = (FORMS | BINARY_FORMS)[form]
    assert_holds_rows(Batch("ed25519", *map(make_form, COLUMNS)))
    assert_holds_rows(Batch("ed25519", *map(make_form, COLUMNS), encoding="base64"))
    assert list(KeySet("ed25519", make_form(KEYS), table_bytes=0)[[5, 1]]) == [KEYS[5], None]


@pytest.mark.usefixtures("_either_object_path")
@pytest.mark.parametrize("form", FORMS | TEXT_FORMS)
def test_text_columns(form):
    make_form = (FORMS | TEXT_FORMS)[form]
    for encoding, encode in ENCODERS.items():
        columns = [make_form(encode_column(column, encode)) for column in COLUMNS]
        assert_holds_rows(Batch("ed25519", *columns, encoding=encoding))
    with pytest.raises(TypeError, match=r"^signatures"):
        Batch("ed25519", KEYS, MESSAGES, make_form(encode_column(SIGNATURES)))


@pytest.mark.parametrize("form", FORMS | TEXT_FORMS)
def test_an_undecodable_cell_invalidates_only_its_row(form):
    make_form = (FORMS | TEXT_FORMS)[form]
    keys, signatures = encode_column(KEYS), encode_column(SIGNATURES)
    keys[2], signatures[2], signatures[3] = "é", "0", "0x0x"
    keys[5], signatures[5] = "00", "zz"  # The key's error takes precedence.
    signatures[6], signatures[8] = f" {signatures[6]}\n", "\\x" + signatures[8].upper()
    batch = Batch("ed25519", make_form(keys), MESSAGES, make_form(signatures), encoding="hex")
    result = batch_verify(batch)
    errors = ERRORS | {2: "malformed-key", 3: "malformed-signature", 5: "malformed-key"}
    assert get_reasons(result) == [errors.get(row) for row in range(len(ROWS))]
    assert result.explain(1) == "the public key is missing"
    assert result.explain(2) == "the public key is not hex"
    assert result.explain(3) == batch_verify(batch[3:]).explain(0) == "the signature is not hex"
    assert "hex" not in result.explain(10)


@pytest.mark.parametrize("min_separate_rows", [1, 100])
def test_undecodable_cells_in_a_stream(monkeypatch, min_separate_rows):
    monkeypatch.setattr(chunking, "MIN_SEPARATE_BATCH_ROWS", min_separate_rows)
    key_set = KeySet("ed25519", ["?", KEYS[0].hex()], encoding="hex", table_bytes=0)
    batch = Batch("ed25519", KEYS[0], [MESSAGES[0], "?"], SIGNATURES[0], encoding="base58")
    valid_row = ("ed25519", *ROWS[0])
    items = [valid_row, batch, batch[:1], batch[1:], Batch("ed25519", key_set, *ROWS[0][1:]), batch]
    result = pickle.loads(pickle.dumps(batch_verify(iter(items))))
    assert result.invalid == [2, 4, 5, 8]
    assert [result.explain(row) for row in (2, 4, 8)] == ["the message is not base58"] * 3
    assert result.explain(5) == "the public key is not hex"
    assert result.count_reasons() == {"malformed-message": 3, "malformed-key": 1}


def test_one_string_serves_every_row():
    key = get_scheme("ed25519").generate_key()
    signatures = [key.sign("é".encode()), key.sign(b"e")]
    options = {"encoding": "HEX", "message_encoding": "text"}
    result = batch_verify(Batch("ed25519", key.public_key.hex(), "é", signatures, **options))
    assert result.invalid == [1]
    result = batch_verify(Batch("ed25519", "key", "é", signatures, **options))
    assert [result.explain(row) for row in (0, 1)] == ["the public key is not hex"] * 2


@pytest.mark.usefixtures("_either_object_path")
def test_text_that_is_not_utf8_is_not_a_message():
    key = get_scheme("ed25519").generate_key()
    contents = [b"a", b"\xed\xb3\xbf", b"", b""]
    signatures = list(map(key.sign, contents))
    strings = ["a", "\udcff", "", None]
    array = pa.array([*contents[:3], None]).view(pa.string())
    for messages in (strings, pd.Series(strings, dtype=object), array):
        batch = Batch("ed25519", key.public_key, messages, signatures, message_encoding="text")
        result = batch_verify(batch)
        assert result.invalid == [1, 3]
        assert result.explain(1) == "the message is not UTF-8 text"
        assert result.explain(3) == "the message is missing"


@st.composite
def sample_cell(draw, encoding):
    """Return a valid cell of up to 300 bytes, which may have one character changed or inserted."""
    data = draw(st.binary(max_size=40)) * draw(st.sampled_from([1, 1, 7]))
    cell = draw(st.sampled_from(["", "", "0x", "\\x", "0X"])) if encoding == "hex" else ""
    cell += ENCODERS.get(encoding, bytes.hex)(bytes(draw(st.integers(0, 2))) + data)
    index = draw(st.integers(0, len(cell)))
    insertion = draw(st.just("") | st.characters(max_codepoint=0xA0))
    return cell[:index] + insertion + cell[index + draw(st.integers(0, 1)) :]


@pytest.mark.parametrize("encoding", MESSAGE_ENCODINGS)
@settings(max_examples=150)
@given(data=st.data())
def test_the_core_decodes_as_decode_cell_does(encoding, data):
    cells = data.draw(st.lists(sample_cell(encoding), min_size=1, max_size=4))
    assert_decodes_as_cells_do(cells, encoding)


@pytest.mark.parametrize("encoding", ENCODERS)
def test_every_ascii_character_at_every_index(encoding):
    cells = [
        cell[:index] + chr(code) + cell[index + 1 :]
        for cell in (ENCODERS[encoding](bytes(range(7, 7 + size))) for size in (1, 2, 9, 16))
        for index in range(len(cell) + 1)
        for code in range(128)
    ]
    assert_decodes_as_cells_do(cells, encoding)


def assert_decodes_as_cells_do(cells, encoding):
    def decode_or_none(cell):
        try:
            return decode_cell(cell, encoding)
        except ValueError:
            return None

    expected = list(map(decode_or_none, cells))
    for column in (cells, pa.array(cells)):
        batch = Batch("ed25519", b"", column, b"", message_encoding=encoding)
        assert [row.message for row in batch] == expected


def test_overlapping_cells_do_not_overflow_the_output():
    offsets = np.array([0, 64, 0, 64, 0, 64], np.int64)
    array = pa.array(["0" * 64, *[""] * 4], pa.large_string())
    memoryview(array.buffers()[1]).cast("B")[:48] = offsets.tobytes()
    batch = Batch("ed25519", b"", array, b"", encoding="hex")
    assert [row.message for row in batch] == [bytes(32), None, None, None, None]


@pytest.mark.parametrize("form", [list, pa.array, pl.Series, lambda v: pa.array(v).to_pandas()])
def test_lists_of_keys_are_aggregates(form):
    scheme = get_scheme("bls-min-pk-pop")
    keys = [scheme.generate_key() for _ in range(2)]
    signature = scheme.aggregate([key.sign(b"m") for key in keys])
    members = [key.public_key for key in keys]
    column = form([members, members[:1], None])
    expected = [None, "mismatch", "malformed-key"]
    assert get_reasons(batch_verify(Batch(scheme, column, b"m", signature))) == expected
    column = form([encode_column(members), [members[0].hex(), "?"]])
    result = batch_verify(Batch(scheme, column, b"m", signature, encoding="hex"))
    assert (result.invalid, result.explain(1)) == ([1], "the public key is not hex")


@pytest.mark.parametrize("scheme", ["bls-min-pk-pop", "ecdsa-p256"])
def test_dictionaries_in_a_stream_of_batches(monkeypatch, scheme):
    monkeypatch.setattr(chunking, "MIN_SEPARATE_BATCH_ROWS", 1)
    rows = list(make_valid_rows(scheme, 9, 2))
    rows[3], rows[8] = corrupt_row(rows[3]), (None, *rows[8][1:])
    columns = (pd.Series(column, dtype="category") for column in zip(*rows, strict=True))
    batch = Batch(scheme, *columns)
    assert batch_verify(batch).invalid == [3, 8]
    assert batch_verify(iter([batch[2:], batch])).invalid == [1, 6, 10, 15]


def test_a_dictionary_is_not_expanded(monkeypatch):
    monkeypatch.setattr(chunks, "MAX_CHUNK_BYTES", 5000)
    key, messages = get_scheme("ed25519").generate_key(), [b"", bytes(1000)]
    indices = pa.array([1] * 40 + [2, -1])
    column = pa.DictionaryArray.from_arrays(indices, pa.array(messages), safe=False)
    batch = Batch("ed25519", key.public_key, column, key.sign(messages[1]))
    assert len(batch.column_slice.get_columns()[1].data) == 1000
    result = batch_verify(batch, threads=1)
    assert get_reasons(result) == [None] * 40 + ["malformed-message"] * 2
    assert max(step.size for step in result.steps) <= 7


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([np.nan] * 2),
        pd.Series([None] * 2, dtype="str"),
        pd.Series([None] * 2, dtype="category"),
        pl.Series([None] * 2),
        pa.array([None] * 2, pa.string()).dictionary_encode(),
    ],
    ids=["floats", "strings", "category", "null", "dictionary"],
)
@pytest.mark.parametrize("encoding", [None, "hex"])
def test_columns_without_values(column, encoding):
    result = batch_verify(Batch("ed25519", column, b"", b"", encoding=encoding))
    assert get_reasons(result) == ["malformed-key"] * 2
    assert len(Batch("ed25519", column[:0], b"", b"", encoding=encoding)) == 0


@pytest.mark.usefixtures("_either_object_path")
@pytest.mark.parametrize(
    ("column", "options", "error", "message"),
    [
        (pd.Series(["a"]), {}, TypeError, "as in message_encoding='text'"),
        (pd.Series([b"a", "a"]), {}, TypeError, r"messages\[1\] .* message_encoding"),
        (pd.Series([np.bytes_(b"a")], dtype=object), {}, TypeError, "S dtype"),
        (pd.Series([b"a", 1.5]), {}, TypeError, "not float"),
        (pd.Series(["00", 12]), {"encoding": "hex"}, TypeError, r"messages\[1\] .* not int"),
        (pl.Series([12]), {"encoding": "hex"}, TypeError, "not int64"),
        ([["00"]], {"encoding": "hex"}, TypeError, "not list"),
        (pd.DataFrame({"a": [b""]}), {}, TypeError, "one column, not a whole DataFrame"),
        (pd.NaT, {}, TypeError, "not NaTType"),
        (pl.DataFrame({"a": [b""]}), {}, TypeError, "one column, not a whole DataFrame"),
        ([b""], {"encoding": "text"}, ValueError, "unknown encoding 'text'"),
        ([b""], {"message_encoding": "utf-16"}, ValueError, "unknown message_encoding"),
        ([b""], {"encoding": True}, TypeError, "encoding must be a str"),
    ],
)
def test_invalid_calls_raise(column, options, error, message):
    with pytest.raises(error, match=message):
        Batch("ed25519", b"", column, b"", **options)


def test_polars_works_without_pyarrow(monkeypatch):
    columns, producer = [pl.Series(encode_column(c)) for c in COLUMNS], ArrayProducer(KEYS)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert_holds_rows(Batch("ed25519", *columns, encoding="hex"))
    with pytest.raises(ImportError, match=r"public_keys.*needs pyarrow.*\[files\]"):
        Batch("ed25519", producer, b"", b"")


def test_a_protocol_reads_an_arrow_producer():
    result = solana.verify_transactions(ArrayProducer([b"", None]))
    assert result.count_reasons() == {"malformed-record": 2}


def test_a_result_is_a_column_of_booleans():
    result = batch_verify(Batch("ed25519", *COLUMNS))
    expected = [reason is None for reason in REASONS]
    frame = pd.DataFrame(index=range(100, 112)).assign(valid=result)
    assert (frame["valid"].dtype, frame["valid"].tolist()) == (bool, expected)
    assert list(result) == np.asarray(result).tolist() == pa.array(result).to_pylist() == expected
    np.array(result)[:] = False
    assert result.valid.tolist() == expected


def test_count_reasons_and_to_arrow():
    batch = Batch("ed25519", *COLUMNS)
    result = batch_verify(
        [batch, batch[4:5], Batch("ed25519", "?", b"", [b""] * 2, encoding="hex")]
    )
    assert list(result.count_reasons().items())[:2] == [("malformed-key", 3), ("mismatch", 2)]
    assert sum(result.count_reasons().values()) == len(result.invalid)
    assert result.to_arrow().to_pylist() == [
        {
            "row": row,
            "valid": reason is None,
            "reason": reason,
            "explanation": reason and result.explain(row),
        }
        for row, reason in enumerate(get_reasons(result))
    ]
    for other in (batch_verify(batch[:1]), Result.concatenate([])):
        assert other.count_reasons() == {}
        assert (other.to_arrow().schema, len(other.to_arrow())) == (
            result.to_arrow().schema,
            len(other),
        )


def test_a_mask_selects_keys():
    scheme = get_scheme("bls-min-pk-pop")
    keys = [scheme.generate_key() for _ in range(3)]
    key_set, masks = KeySet(scheme, [key.public_key for key in keys]), [[True, False, True]]
    masks += [[True] * 3, [False] * 3]
    signatures = [keys[0].sign(b"m"), keys[2].sign(b"m")]
    aggregate = scheme.aggregate(signatures)
    for form in (list, np.array, pd.Series, pl.Series, pa.array):
        assert batch_verify(Batch(scheme, key_set[form(masks[0])], b"m", signatures))
    assert verify(scheme, key_set[masks[0]], b"m", aggregate)
    for nested in (masks, np.array(masks)):
        result = batch_verify(Batch(scheme, key_set[nested], b"m", aggregate))
        assert get_reasons(result) == [None, "mismatch", "malformed-key"]
