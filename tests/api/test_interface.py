"""The interface of schemes, methods, keys, results and back ends."""

import os
import pickle

import numpy as np
import pytest
from support import corrupt_row, make_valid_rows, prepend_scheme

from batchsig import (
    BDHKE,
    BLS,
    ECDSA,
    Ed25519,
    InvalidSignatureError,
    Method,
    backends,
    batch_verify,
    experiments,
    get_scheme,
    verify,
)
from batchsig._core import Verdict
from batchsig._core._native import ffi
from batchsig._engine.reasons import GENERIC_EXPLANATIONS, REASONS


@pytest.mark.parametrize(
    ("name", "scheme"),
    [
        ("ed25519", Ed25519()),
        ("Ed25519-ZIP215", Ed25519("zip215")),
        ("ed25519:rules=openssl, variant=ctx, context=666F6f", Ed25519("openssl", "ctx", b"foo")),
        ("ecdsa-p256", ECDSA("secp256r1", "SHA-256")),
        ("ecdsa-brainpoolp384r1:low_s=true", ECDSA("BrainpoolP384r1", "sha384", low_s=True)),
        ("ecdsa-p256:encoding=raw", ECDSA("p-256", encoding="raw")),
        ("ecdsa-p256:prehashed=true,hash=sha512", ECDSA("P-256", "sha512", prehashed=True)),
    ],
)
def test_names_and_objects_are_interchangeable(name, scheme):
    scheme.generate_key()
    assert get_scheme(name) == scheme == get_scheme(scheme.name)
    assert hash(get_scheme(name)) == hash(scheme)
    assert pickle.loads(pickle.dumps(scheme)) == scheme
    assert get_scheme(scheme) is scheme


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: get_scheme("ecdsa-p257"), ValueError, "unknown scheme.*ecdsa-p256"),
        (lambda: get_scheme("ecdsa-p256:colour=red"), ValueError, "bad option.*encoding"),
        (lambda: get_scheme("ecdsa-p256:raw"), ValueError, "option=value"),
        (lambda: get_scheme("ecdsa-p256:prehashed=no"), ValueError, "true or false"),
        (lambda: get_scheme("ed25519:variant=ctx,context=foo"), ValueError, "hex"),
        (lambda: ECDSA("P-256", encoding="pem"), ValueError, "der, raw"),
        (lambda: ECDSA("P-256", hash="md5"), ValueError, "unknown hash"),
        (lambda: ECDSA("P-256", prehashed="false"), TypeError, "True or False"),
        (lambda: ECDSA(256), TypeError, "curve must be a str"),
        (lambda: Ed25519("strict"), ValueError, "unknown rules"),
        (lambda: Ed25519(context=b"x"), ValueError, "no context"),
        (lambda: Ed25519(variant="ctx"), ValueError, "needs a context"),
        (lambda: Ed25519(variant="ph", context=bytes(256)), ValueError, "at most 255"),
        (lambda: Method("S2'", group_size=13), ValueError, "from 1 to 12"),
        (lambda: Method("S1'", group_size=9), ValueError, "from 1 to 8"),
        (lambda: Method("N'", ladder=True), ValueError, "N' has no ladder"),
        (lambda: Method("S2", ladder=1), TypeError, "True or False"),
        (lambda: Method("straus", group_size=4), ValueError, "straus has no group_size"),
        (lambda: Method("pippenger", window="4"), TypeError, "must be an integer"),
        (lambda: Ed25519().load_key(bytes(64)), ValueError, "32 bytes, not 64"),
        (lambda: ECDSA("P-256").load_key(bytes(32)), ValueError, "above 0"),
        (lambda: ECDSA("P-256").load_key(b"\xff" * 32), ValueError, "below the order"),
        (lambda: experiments.workload("ed25519", 4, invalid=2), ValueError, "share"),
        (lambda: experiments.workload("ed25519", 4, signers=0), ValueError, "signers"),
        (lambda: experiments.verify([], "auto", bits=-1), ValueError, "bits"),
    ],
)
def test_invalid_arguments_raise(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize("name", ["ed25519", "ecdsa-p256"])
def test_keys_round_trip_and_do_not_expose_their_secret(name):
    key = get_scheme(name).generate_key()
    secret = key.export_secret()
    assert key.scheme.load_key(secret).public_key == key.public_key
    assert key.scheme.generate_key().public_key != key.public_key
    assert verify(name, key.public_key, b"m", key.sign(bytearray(b"m")))
    assert secret.hex() not in repr(key)
    with pytest.raises(TypeError, match="export_secret"):
        pickle.dumps(key)


def test_the_attributes_of_a_result():
    valid_row, other_row = make_valid_rows("ed25519", 2)
    result = batch_verify(
        prepend_scheme("ed25519", [valid_row, corrupt_row(other_row), (b"", *valid_row[1:])])
    )
    result = pickle.loads(pickle.dumps(result))
    assert not result
    assert (result.valid.dtype, result.valid.tolist()) == (np.bool_, [True, False, False])
    assert result.invalid == [1, 2]
    assert (result.reason(0), f"{result.reason(np.int64(1))}") == (None, "mismatch")
    assert result.explain(-1).startswith("the public key is not 32 bytes long (it has")
    assert set(result.steps[0].seconds) == {"prepare", "combined", "individual"}
    assert repr(result) == "<Result: 1 of 3 signatures valid>"
    with pytest.raises(InvalidSignatureError, match=r"2 of 3 .* row 1 \(mismatch\)"):
        result.raise_if_invalid()
    with pytest.raises(IndexError):
        result.reason(3)
    with pytest.raises(InvalidSignatureError, match="no signatures"):
        batch_verify([]).raise_if_invalid()
    assert batch_verify([("ed25519", *valid_row)]).raise_if_invalid() is None


def test_every_verdict_of_the_core_has_a_reason_and_an_explanation():
    assert set(Verdict) == set(ffi.typeof("enum batchsig_verdict").elements)
    assert set(Verdict) - set(REASONS) == {Verdict.VALID, Verdict.PENDING}
    schemes = Ed25519(), ECDSA("P-256"), BDHKE([]), BLS()
    for verdict in set(REASONS) - set(GENERIC_EXPLANATIONS):
        assert any(scheme.explain_verdict(verdict) for scheme in schemes)


def test_back_end_selection(monkeypatch):
    rows = prepend_scheme("ed25519", make_valid_rows("ed25519", 16))
    monkeypatch.delenv("BATCHSIG_BACKEND", raising=False)
    assert "portable" in backends()
    assert "emulated" in backends() or os.environ.get("BATCHSIG_DEBUG") != "1"
    assert batch_verify(rows).steps[0].backend == backends()[0]
    monkeypatch.setenv("BATCHSIG_BACKEND", "unknown")
    with pytest.raises(ValueError, match=r"BATCHSIG_BACKEND is 'unknown'.*portable"):
        batch_verify(rows)


def test_workloads_are_deterministic_and_follow_their_arguments():
    batch, expected = experiments.workload("ecdsa-p256", 40, signers=3, invalid=0.25, seed=7)
    assert list(batch) == list(experiments.workload("ecdsa-p256", 40, 3, 0.25, 7)[0])
    assert list(batch) != list(experiments.workload("ecdsa-p256", 40, 3, 0.25, 8)[0])
    assert (len({row.public_key for row in batch}), expected.sum()) == (3, 30)
    result = batch_verify(batch)
    assert {result.reason(row) for row in result.invalid} == {"mismatch"}
    assert len(experiments.workload("ed25519", 0)[0]) == 0
