"""All back ends give the same signatures and verdicts. This file also runs under qemu."""

import random
from pathlib import Path

import pytest
from support import flip_bit, get_reasons

from batchsig import backends, batch_verify, experiments, verify
from batchsig.cli import main

# The list covers each scheme family and each assembly kernel.
SCHEMES = (
    *("ed25519", "ed25519-libsodium", "bip340", "schnorr-glv521", "exp-ed25519", "bdhke", "dleq"),
    *(f"ecdsa-{curve}" for curve in ("p192", "p224", "p256", "p384", "p521", "brainpoolp512r1")),
    *("ecdsa-secp256k1:encoding=recoverable,hash=sha1", "ecdsa-b163", "ecdsa-b283"),
    *("ecdsa-k233:encoding=star", "ecdsa-k409", "ecdsa-k571"),
    *("dsa-2048", "bls-min-pk-pop", "bls-min-sig-basic", "hess"),
)


def flip_random_bit(row, rng):
    field = rng.randrange(1, 4)
    return (*row[:field], flip_bit(row[field], rng.randrange(10**4)), *row[field + 1 :])


@pytest.mark.parametrize("scheme", SCHEMES)
def test_back_ends_agree(monkeypatch, scheme):
    outcomes = {}
    for backend in backends():
        monkeypatch.setenv("BATCHSIG_BACKEND", backend)
        rows, rng = list(experiments.workload(scheme, 9, 3)[0]), random.Random(1)
        rows += [flip_random_bit(row, rng) for row in rows[:5]]
        reasons = get_reasons(batch_verify(rows, "individual"))
        assert reasons[:9] == [None] * 9
        assert all(reasons[9:])
        batch_method = rows[0].scheme.methods[-1]
        assert (
            get_reasons(batch_verify(rows, batch_method))
            == reasons
            == get_reasons(batch_verify(rows))
        )
        assert [verify(*row) for row in rows[8:10]] == [True, False]
        outcomes[backend] = reasons, [row[1:] for row in rows]
    assert all(outcome == outcomes["portable"] for outcome in outcomes.values())


@pytest.mark.parametrize(
    ("scheme", "row_count", "method", "simd_backends"),
    [
        ("ed25519", 16, "auto", "avx512 avx2 neon emulated"),
        ("ed25519", 1, "auto", ""),
        ("ed25519", 16, "textbook", ""),
        ("bdhke", 16, "auto", "avx512 avx2 neon emulated"),
        ("bdhke", 1, "auto", ""),
        ("bls-min-pk-pop", 16, "auto", "avx512 avx2 neon emulated"),
        ("bls-min-pk-pop", 2, "textbook", ""),
        ("dsa-2048", 16, "individual", "avx512 emulated"),
        ("dsa-2048", 1, "auto", "avx512"),
    ],
)
def test_a_step_names_the_back_end_that_ran(backend, scheme, row_count, method, simd_backends):
    serial_backends = {
        "avx512": "x86-64",
        "avx2": "x86-64",
        "neon": "aarch64",
        "emulated": "portable",
    }
    expected = (
        backend if backend in simd_backends.split() else serial_backends.get(backend, backend)
    )
    (step,) = batch_verify(experiments.workload(scheme, row_count, 1)[0], method, threads=1).steps
    assert step.backend == expected


@pytest.mark.parametrize("name", backends())
def test_the_sample_file_is_valid(monkeypatch, name):
    monkeypatch.setenv("BATCHSIG_BACKEND", name)
    assert main(["verify", str(Path(__file__).parents[2] / "vectors/sample.jsonl")]) == 0


@pytest.mark.parametrize(
    "name", sorted({"avx512", "avx2", "neon", "aarch64", "sse9"} - set(backends()))
)
def test_an_unavailable_back_end_raises_and_lists_the_available_ones(monkeypatch, name):
    monkeypatch.setenv("BATCHSIG_BACKEND", name)
    for scheme in ("ed25519", "bls-min-pk-pop"):
        with pytest.raises(ValueError, match=f"{name}.*choose from {', '.join(backends())}$"):
            verify(scheme, b"", b"", b"")
