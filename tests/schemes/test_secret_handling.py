"""Secrets stay in C memory, and the work of ring signing does not depend on the signer."""

import gc
import sys

import pytest

from batchsig import BDHKE, BLS, batch_verify, experiments, get_scheme, verify
from batchsig._core import NativeKey
from batchsig._core.pairing import NativeSecret, PairingContext
from batchsig.pairing import BGLS, CYH, LOSSW, Boyen


@pytest.fixture
def exported(monkeypatch):
    """Every value that leaves secret C memory as `bytes`."""
    values = []

    def record_exports(secret_class):
        export = secret_class.export
        monkeypatch.setattr(
            secret_class, "export", lambda secret: values.append(export(secret)) or values[-1]
        )

    record_exports(NativeKey)
    record_exports(NativeSecret)
    return values


@pytest.mark.parametrize("name", ["ecdsa-secp256k1", "bip340", "dleq"])
def test_a_mint_copies_its_keys_within_c_memory(exported, name):
    key = get_scheme(name).generate_key()
    mint = BDHKE([key])
    assert batch_verify(experiments.workload(mint, 2)[0])
    assert not exported
    assert mint == BDHKE([key.export_secret()])


def test_bls_keys_and_proofs_of_possession_export_nothing(exported):
    key = BLS().generate_key()
    assert verify(BLS().possession, key.public_key, key.public_key, BLS().prove_possession(key))
    BGLS.setup().issue()
    assert not exported


def test_a_lossw_key_exports_only_the_public_responses_of_its_proof(exported):
    key = LOSSW(z=2).generate_key()
    assert b"".join(exported) == key.public_key[-4 * 32 :]


@pytest.mark.parametrize("scheme_class", [CYH, Boyen])
def test_ring_signing_does_the_same_work_for_each_signer(monkeypatch, scheme_class):
    authority = scheme_class.setup()
    keys = [authority.issue(b"member %d" % index) for index in range(4)]
    ring, run, events = [key.public_key for key in keys], PairingContext.run, []

    def record_operation(context, group, operation, count, *arguments, **inputs):
        sizes = {
            name: data if isinstance(data, bool) else memoryview(data).nbytes
            for name, data in inputs.items()
        }
        events.append((group, operation, count, sizes))
        return run(context, group, operation, count, *arguments, **inputs)

    def record_line(frame, event, argument):
        events.append((frame.f_code.co_name, frame.f_lineno))
        return record_line if "batchsig" in frame.f_code.co_filename else None

    def trace_signing(key):
        events.clear()
        tracer = sys.gettrace()
        gc.disable()  # It would run finalizers at arbitrary lines.
        sys.settrace(record_line)
        try:
            signature = key.sign(b"m", ring=ring)
        finally:
            sys.settrace(tracer)
            gc.enable()
        trace = list(events)
        assert verify(authority.scheme, tuple(ring), b"m", signature)
        return trace

    monkeypatch.setattr(PairingContext, "run", record_operation)
    _, first, *others = map(trace_signing, [keys[0], *keys])  # The first call fills caches.
    assert others == [first] * 3
