"""Each back end's field arithmetic matches Python integers."""

import itertools
import operator

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.reference import binary, ed25519
from support.reference.ecdsa import CURVES

from batchsig import ECDSA
from batchsig._core._native import ffi, lib
from batchsig._core.contexts import get_context

MODULI = {("ed25519", False): ed25519.P, ("ed25519", True): ed25519.L}
for name, record in CURVES.items():
    key = ECDSA(name).name.removeprefix("ecdsa-")
    MODULI |= {(key, False): record.p, (key, True): record.n}
BINARY_CURVES = {name.replace("-", "").lower(): curve for name, curve in binary.CURVES.items()}
MODULI |= {(key, True): curve.n for key, curve in BINARY_CURVES.items()}


def make_edge_strategy(p):
    """Return a strategy for integers with as many words as `p`, biased to field and limb bounds."""
    bits = -(-p.bit_length() // 64) * 64
    anchors = [
        0,
        p,
        p // 2,
        2**bits,
        *(2**i for step in (43, 44, 52, 64) for i in range(0, bits, step)),
    ]
    near_anchor = st.builds(operator.add, st.sampled_from(anchors), st.integers(-20, 20))
    bit_runs = st.builds(lambda a, b: 2**a - 2**b, st.integers(0, bits), st.integers(0, bits))
    uniform = st.binary(min_size=bits // 8, max_size=bits // 8).map(
        lambda data: int.from_bytes(data, "big")
    )
    return (near_anchor | bit_runs | uniform).map(lambda value: value % 2**bits)


def compute_in_core(field, backend, operation, a, b):
    size = -(-MODULI.get(field, MODULI[field[0], True]).bit_length() // 64) * 8
    buffers = [bytearray().join(v.to_bytes(size, "little") for v in rows) for rows in (a, a, b)]
    pointers = [ffi.from_buffer("uint64_t[]", buffer) for buffer in buffers]
    code = getattr(lib, "BATCHSIG_PROBE_" + operation.upper().replace("-", "_"))
    context = get_context(field[0], backend)
    assert lib.batchsig_probe_field(context, field[1], code, *pointers, len(a)) == 0
    return [
        int.from_bytes(buffers[0][i : i + size], "little") for i in range(0, size * len(a), size)
    ]


@pytest.mark.parametrize("field", MODULI, ids=str)
@given(data=st.data())
def test_operations_match_integers(backend, field, data):
    p = MODULI[field]
    pairs = data.draw(
        st.lists(st.tuples(make_edge_strategy(p), make_edge_strategy(p)), min_size=1, max_size=25)
    )
    a, b = map(list, zip(*pairs, strict=True))
    for operation in ("add", "sub", "mul"):
        expected = [getattr(operator, operation)(x, y) % p for x, y in pairs]
        assert compute_in_core(field, backend, operation, a, b) == expected
    assert compute_in_core(field, backend, "square", a, b) == [x * x % p for x in a]
    if b[0]:
        assert compute_in_core(field, backend, "pow", a, b) == [pow(x, b[0], p) for x in a]
    assert compute_in_core(field, backend, "invert", a, b) == [pow(x % p or 1, -1, p) for x in a]
    units = [x % p or 1 for x in a]
    assert compute_in_core(field, backend, "invert_secret", units, b) == [
        pow(x, -1, p) for x in units
    ]


@pytest.mark.parametrize("field", MODULI, ids=str)
def test_products_of_extreme_limbs(backend, field):
    """The values' Montgomery forms are runs of ones, for each R that a back end may use."""
    p = MODULI[field]
    bits, words = p.bit_length(), -(-p.bit_length() // 64)
    limb_boundaries = [*range(0, bits, 52), bits - 1]
    forms = [
        p - 1,
        *(2**a - 2**b for a in limb_boundaries for b in limb_boundaries if b < a),
        *(2**a for a in limb_boundaries),
    ]
    for r_bits in {64 * words, 52 * (bits // 52 + 1), 52 * (64 * words // 52 + 1)}:
        values = [form * pow(2, -r_bits, p) % p for form in forms]
        a, b = zip(*itertools.product(values, values[::3]), strict=True)
        assert compute_in_core(field, backend, "mul", a, b) == [
            x * y % p for x, y in zip(a, b, strict=True)
        ]
        assert compute_in_core(field, backend, "square", values, values) == [
            x * x % p for x in values
        ]


@pytest.mark.parametrize("curve", [key for key in BINARY_CURVES if key[0] == "k"])
@given(data=st.data())
def test_binary_operations_match_polynomials(backend, curve, data):
    f, field = BINARY_CURVES[curve].field, (curve, False)
    values = make_edge_strategy(2**f.m)
    pairs = data.draw(st.lists(st.tuples(values, values), min_size=1, max_size=17))
    a, b = map(list, zip(*pairs, strict=True))
    assert compute_in_core(field, backend, "add", a, b) == [f.reduce(x ^ y) for x, y in pairs]
    assert compute_in_core(field, backend, "mul", a, b) == [f.mul(x, y) for x, y in pairs]
    assert compute_in_core(field, backend, "square", a, b) == [f.mul(x, x) for x in a]
    assert compute_in_core(field, backend, "invert", a, b) == [
        f.divide(1, f.reduce(x) or 1) for x in a
    ]
