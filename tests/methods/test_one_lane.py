"""The paths for single rows and small calls agree with Python integers at their edge cases."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import corrupt_row, make_valid_rows, prepend_scheme
from support.reference import ed25519
from support.reference.ecdsa import CURVES

from batchsig import ECDSA, Exponentiation, batch_verify, get_scheme, verify
from batchsig._core import contexts


def list_edge_scalars(order):
    """Return scalars whose digits carry across words and halves, or are 0 for long runs."""
    half_bits = (order.bit_length() + 1) // 2
    exponents = 5, 11, 32, 37, 64, half_bits, order.bit_length() - 1
    near_powers = [2**exponent + offset for exponent in exponents for offset in (-1, 0, 1)]
    return [1, 2, 15, 17, 1023, 1025, order // 3, order // 2, order - 2, order - 1, *near_powers]


@pytest.mark.parametrize("name", ["P-256", "secp256k1", "P-384"])
def test_ecdsa_with_edge_scalars(backend, name):
    """The key is +-G, so additions meet equal points, opposite points and the identity."""
    curve, scheme = CURVES[name], ECDSA(name, encoding="raw", prehashed=True)
    scalars = list_edge_scalars(curve.n)
    for u, sign in itertools.product([0, *scalars], (1, -1)):
        key = curve.encode(curve.multiply(sign % curve.n))
        for v in (u or 1, scalars[u % len(scalars)]):
            nonce = (u + sign * v) % curve.n
            r = curve.multiply(nonce)[0] % curve.n if nonce else 1
            s = curve.divide(r, v)
            digest = curve.to_bytes(u * s % curve.n)
            assert verify(scheme, key, digest, curve.to_bytes(r, s)) == bool(nonce), (u, v, sign)


def test_edwards_multiples_with_edge_scalars(backend):
    scheme, base = Exponentiation("ed25519"), ed25519.multiply(7, ed25519.G)
    for scalar in list_edge_scalars(ed25519.L):
        claim = ed25519.encode(base), scalar.to_bytes(32, "little")
        assert verify(scheme, *claim, ed25519.encode(ed25519.multiply(scalar, base)))
        assert not verify(scheme, *claim, ed25519.encode(ed25519.multiply(scalar + 1, base)))


@pytest.mark.parametrize("signers", [None, 2])
@pytest.mark.parametrize("scheme", ["ed25519", "ed25519-libsodium", "ecdsa-p256", "bip340"])
def test_each_remainder_of_rows(backend, scheme, signers):
    for count in range(1, 12):
        rows = make_valid_rows(scheme, count, signers)
        for index in range(max(count - 3, 0), count):
            mixed_rows = [*rows[:index], corrupt_row(rows[index]), *rows[index + 1 :]]
            assert batch_verify(prepend_scheme(scheme, mixed_rows), "individual").invalid == [index]


def test_threads_may_race_for_the_first_batch(backend, monkeypatch):
    rows = make_valid_rows("ed25519", 8)
    scheme = get_scheme("ed25519")
    monkeypatch.setattr(contexts, "_get_curve_context", contexts.build_context)
    monkeypatch.setitem(vars(scheme), "_native_by_backend", {})
    assert verify(scheme, *rows[0])  # This builds a new context, without the comb of its lanes.
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(batch_verify, [prepend_scheme(scheme, rows)] * 8))
