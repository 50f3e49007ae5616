"""Pickles in format version 1 load with the same rows, verdicts and reasons."""

import io
import json
import pickle
import zlib
from base64 import b64decode
from importlib import import_module
from pathlib import Path

import pytest
from support import get_reasons

from batchsig import (
    BDHKE,
    Batch,
    DSAParameters,
    InvalidSignatureError,
    Method,
    Reason,
    SignedMessage,
    batch_verify,
    pairing,
)

PINNED = json.loads((Path(__file__).parents[2] / "vectors/pickles-v1.json").read_text("ascii"))


class PublicNameUnpickler(pickle.Unpickler):
    def find_class(self, module, name):
        if module.startswith("batchsig"):
            assert module in ("batchsig", "batchsig.pairing")
            assert name.partition(".")[0] in import_module(module).__all__
        return super().find_class(module, name)


@pytest.fixture(params=["as pinned", "pickled again"])
def load_pickle(request):
    """Provide a function that loads a pinned pickle.

    The second variant pickles the object again, to check that it survives the current format.
    """

    def load(text):
        value = pickle.loads(zlib.decompress(b64decode(text)))
        if request.param == "as pinned":
            return value
        return PublicNameUnpickler(io.BytesIO(pickle.dumps(value))).load()

    return load


def encode_value(value):
    if isinstance(value, tuple):
        return list(map(encode_value, value))
    return value.hex() if value else None


def assert_result(result, expected):
    assert get_reasons(result) == expected["reasons"]
    assert result.valid.tolist() == [reason is None for reason in expected["reasons"]]
    assert [[*step[:6], step.pairings] for step in result.steps] == expected["steps"]
    for row, reason in enumerate(expected["reasons"]):
        assert (result.explain(row) == "the signature is valid") == (reason is None)


@pytest.mark.parametrize("name", PINNED["batches"])
def test_schemes_batches_and_their_results(load_pickle, name):
    case = PINNED["batches"][name]
    scheme, batch, result = map(load_pickle, case["pickles"].values())
    assert (scheme.name, batch.scheme) == (case["scheme"], scheme)
    assert [list(map(encode_value, row[1:])) for row in batch] == case["rows"]
    assert_result(result, case)
    for current in (batch_verify(batch), batch_verify([(scheme, *row[1:]) for row in batch])):
        assert get_reasons(current) == case["reasons"]
        for row in result.invalid:  # The pinned results have no sizes or diagnoses.
            assert current.explain(row).startswith(result.explain(row))


@pytest.mark.parametrize("name", PINNED["results"])
def test_results(load_pickle, name):
    case = PINNED["results"][name]
    assert_result(load_pickle(case["pickle"]), case)


@pytest.mark.parametrize("name", PINNED["key_sets"])
def test_key_sets(load_pickle, name):
    case = PINNED["key_sets"][name]
    assert list(map(encode_value, load_pickle(case["pickle"]))) == case["keys"]


def test_a_key_set_keeps_its_table_limit_and_verifies(load_pickle):
    key_set = load_pickle(PINNED["key_sets"]["ed25519"]["pickle"])
    assert 0 < key_set.table_bytes <= 1 << 20
    case = PINNED["batches"]["key-set"]
    _, *columns = ([bytes.fromhex(row[i] or "") for row in case["rows"]] for i in range(3))
    batch = Batch("ed25519", key_set[[3, 2, 1, 0, 4, 5]], *columns)
    assert get_reasons(batch_verify(batch)) == case["reasons"]


@pytest.mark.parametrize("case", PINNED["methods"], ids=lambda case: case["arguments"]["name"])
def test_methods(load_pickle, case):
    assert load_pickle(case["pickle"]) == Method(**case["arguments"])


@pytest.mark.parametrize("name", PINNED["columns"])
def test_pairing_columns(load_pickle, name):
    column = load_pickle(PINNED["columns"][name]["pickle"])
    assert type(column) is getattr(pairing, name)
    assert list(map(bytes.hex, column.encode())) == PINNED["columns"][name]["values"]


def test_other_objects(load_pickle):
    loaded = {name: load_pickle(text) for name, text in PINNED["others"].items()}
    assert loaded["mint_without_keys"] == BDHKE([])
    parameters = loaded["dsa_parameters"]
    assert parameters == DSAParameters(parameters.p, parameters.q, parameters.g, parameters.factors)
    keys = PINNED["key_sets"]["ed25519"]["keys"]
    assert list(map(encode_value, loaded["key_column"])) == [keys[1], keys[0]]
    case = PINNED["batches"]["ed25519"]
    assert type(loaded["signed_message"]) is SignedMessage
    assert list(map(encode_value, loaded["signed_message"][1:])) == case["rows"][0]
    assert loaded["reason"] is Reason.REFUSED
    assert [*loaded["step"][:6], loaded["step"].pairings] == case["steps"][0]
    assert (type(loaded["error"]), loaded["error"].args) == (InvalidSignatureError, ("text",))
    values = pairing.G1.generator(), pairing.Scalar(7), bytes(8)
    assert loaded["layout"].pack(*values) == pairing.Layout(
        pairing.G1, pairing.Scalar, 8, version=1
    ).pack(*values)
    key_set_case = PINNED["batches"]["key-set"]
    assert get_reasons(batch_verify(loaded["batch_in_protocol_2"])) == key_set_case["reasons"]


def test_a_pickled_result_names_its_verdicts():
    state = batch_verify([("ed25519", b"", b"", b""), ("ed25519", None, b"", b"")]).__getstate__()
    assert [state["verdict_names"][i] for i in state["verdicts"]] == ["KEY_LENGTH", "KEY_MISSING"]
