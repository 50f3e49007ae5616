"""Floating-point limbs match Python integers at the limits of their bounds.

No input of the public interface reaches those limits, so these tests write the limbs directly.
"""

import ctypes
import math
import random
import re
from itertools import pairwise

import numpy as np
import pytest
from support.commands import ROOT, require_programs, run_checked
from support.reference import ed25519
from support.reference.ecdsa import CURVES

from batchsig import backends

BACKEND_FLAGS = {"avx2": ["-mavx2", "-mfma", "-mpclmul"], "neon": []}
BACKEND = next((name for name in backends() if name in BACKEND_FLAGS), None)
pytestmark = pytest.mark.skipif(not BACKEND, reason="no back end has floating-point limbs")

BLS12_SEED = -0xD201000000010000
BLS12_PRIME = (BLS12_SEED - 1) ** 2 * (BLS12_SEED**4 - BLS12_SEED**2 + 1) // 3 + BLS12_SEED
LANE_COUNT, BLOCK_COUNT = 4, 150
# A shared unit is tested with the largest and the smallest odd moduli that it serves.
MODULI = {
    "ed25519": [ed25519.P],
    "secp256k1": [CURVES["secp256k1"].p],
    "p256": [CURVES["P-256"].p],
    "p521": [CURVES["P-521"].p],
    "bls12_g1": [BLS12_PRIME],
    "montgomery192": [2**192 - 1, 2**162 + 3**90],
    "montgomery256": [2**256 - 1, 2**223 + 3**130],
    "montgomery384": [2**384 - 1, 2**383 + 3**230],
    "montgomery512": [2**512 - 1, 2**511 + 3**320],
    "montgomery560": [2**560 - 1, 2**520 + 3**320],
}


class Field:
    """The build of float_limbs.c for `unit`."""

    def __init__(self, unit, directory):
        require_programs("gcc")
        macros = re.findall(r"#define (FE_\w+) ?(.*)", (ROOT / f"csrc/units/{unit}.c").read_text())
        sources = "field/field.c", "field/prime/inverse.c", "base/arena.c"
        run_checked(
            *("gcc", "-std=gnu23", "-O1", "-shared", "-fPIC", "-fno-strict-aliasing"),
            *(f"-DBACKEND={BACKEND}", f"-DBACKEND_{BACKEND.upper()}", f"-I{ROOT}/csrc"),
            *BACKEND_FLAGS[BACKEND],
            *(f"-D{name}={value}" for name, value in macros),
            ROOT / "tests/arithmetic/float_limbs.c",
            *(ROOT / "csrc" / source for source in sources),
            *("-o", directory / f"{unit}.so"),
        )
        self.unit = unit
        self.library = ctypes.CDLL(directory / f"{unit}.so")
        limits = (ctypes.c_double * 6).in_dll(self.library, "limits")
        self.limb_count, self.bits, self.is_montgomery = map(int, limits[:3])
        self.max_units, self.product_units, self.max_terms = limits[3:]
        self.positions = [-(-i * self.bits // self.limb_count) for i in range(self.limb_count + 1)]
        self.units = [2 ** (b - a - 1) for a, b in pairwise(self.positions)]
        self.random = random.Random(unit)

    def iterate_moduli(self):
        for p in MODULI[self.unit]:
            self.library.set_modulus(p.to_bytes(72, "little"))
            yield from [p] * BLOCK_COUNT

    def make_block(self, p, units):
        """Return lanes of limbs within `units`: two of equal signs, one of mixed, and one random.

        In Montgomery form, the value is bounded too, by `units` times 2 p.
        """
        limits = [int(units * unit) for unit in self.units]
        if self.is_montgomery:
            limits[-1] = int(units * 2 * p) >> self.positions[-2]
            limits[-2] = min(limits[-2], int(units * 2 * p) >> self.positions[-3])
        sign = self.random.choice([1, -1])
        jitters = [self.random.choice([1, 2**8, 2**30]) for _ in limits]
        near = [
            max(limit - self.random.randrange(jitter), 0)
            for limit, jitter in zip(limits, jitters, strict=True)
        ]
        return [
            [sign * limit for limit in limits],
            [sign * limb for limb in near],
            [self.random.choice([1, -1]) * limb for limb in near],
            [self.random.randint(-limit, limit) for limit in limits],
        ]

    def get_values(self, block):
        return [sum(limb << self.positions[i] for i, limb in enumerate(lane)) for lane in block]

    def call(self, name, *arguments):
        """Call `name` on lists of blocks or on integers, and return its value and first block."""
        arrays = [make_aligned_array(x) for x in arguments if isinstance(x, list)]
        sizes = [ctypes.c_size_t(x) for x in arguments if isinstance(x, int)]
        value = getattr(self.library, name)(*(array.ctypes for array in arrays), *sizes)
        assert (arrays[0] == np.rint(arrays[0])).all()
        return value, arrays[0][0].T.astype(np.int64).tolist()

    def assert_carried(self, block, p, expected_values):
        assert [value % p for value in self.get_values(block)] == [x % p for x in expected_values]
        for lane in block:
            assert all(abs(x) <= self.product_units * self.units[i] for i, x in enumerate(lane))

    def assert_product(self, block, p, products):
        r = 2**self.bits if self.is_montgomery else 1
        self.assert_carried(block, p, [product * pow(r, -1, p) for product in products])
        if self.is_montgomery:
            for value, product in zip(self.get_values(block), products, strict=True):
                assert abs(value) <= p * 501 // 1000 + abs(product) // r


def make_aligned_array(blocks):
    limbs = np.array(blocks, np.float64).transpose(0, 2, 1)
    buffer = np.empty(limbs.size + LANE_COUNT)
    start = -buffer.ctypes.data // 8 % LANE_COUNT
    array = buffer[start : start + limbs.size].reshape(limbs.shape)
    array[...] = limbs
    return array


def multiply_values(field, a, b):
    return [x * y for x, y in zip(field.get_values(a), field.get_values(b), strict=True)]


@pytest.fixture(scope="module", params=MODULI)
def field(request, tmp_path_factory):
    return Field(request.param, tmp_path_factory.mktemp("float_limbs"))


def test_products(field):
    for p in field.iterate_moduli():
        units = field.random.choice([1, math.sqrt(field.max_units), field.max_units])
        a, b = field.make_block(p, units), field.make_block(p, field.max_units / units)
        field.assert_product(field.call("multiply", [a], [b])[1], p, multiply_values(field, a, b))


def test_squares(field):
    for p in field.iterate_moduli():
        a = field.make_block(p, math.sqrt(field.max_units))
        field.assert_product(field.call("square", [a])[1], p, multiply_values(field, a, a))


@pytest.mark.parametrize("field", ["bls12_g1"], indirect=True)
@pytest.mark.parametrize("count", [1, 2, 3])
def test_sums_of_products(field, count):
    for p in field.iterate_moduli():
        a = [field.make_block(p, 1.001)] * 6
        b = [field.make_block(p, 2.002 if count == 1 else 1.001)] * 6
        products = [2 * count * product for product in multiply_values(field, a[0], b[0])]
        _, block = field.call("sum_products", a, b, count)
        field.assert_carried(block, p, [x * pow(2, -field.bits, p) for x in products])


def test_halves_and_reductions(field):
    for p in field.iterate_moduli():
        a = field.make_block(p, 15)
        values = field.get_values(a)
        halves = field.get_values(field.call("halve", [a])[1])
        assert [2 * half % p for half in halves] == [value % p for value in values]
        field.assert_carried(field.call("reduce", [a])[1], p, values)
        canonical = field.call("make_canonical", [a])[1]
        assert field.get_values(canonical) == [value % p for value in values]
        assert min(map(min, canonical)) >= 0


def test_values_next_to_multiples_of_p(field):
    for p in field.iterate_moduli():
        multiple = field.random.randint(-8, 8) * p
        values = [multiple, multiple - 1, multiple + 1, multiple + p // 2]
        *lower, top = field.positions[:-1]
        a = [
            [*((value >> at) % (2 * field.units[i]) for i, at in enumerate(lower)), value >> top]
            for value in values
        ]
        assert field.call("find_possible_zeros", [a])[0] & 1
        assert field.get_values(field.call("make_canonical", [a])[1]) == [x % p for x in values]
