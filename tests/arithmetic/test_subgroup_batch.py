"""The batched subgroup test of G1 and G2, with points of order 3 and 13 among valid ones."""

from functools import cache
from math import log2

import numpy as np
import pytest
from py_ecc import optimized_bls12_381 as ecc
from support import get_reasons, make_valid_rows, prepend_scheme
from support.reference import bls

from batchsig import BLS, KeySet, batch_verify
from batchsig._core import pairing as core
from batchsig._core._native import ffi, lib
from batchsig._core.decode_errors import DecodeError
from batchsig._pairing.contexts import get_current_context
from batchsig.pairing import G1, G2, Scalar

GROUPS = pytest.mark.parametrize("group", [G1, G2])
# These are the least prime factor of the cofactor, the digits of a weight, and the passes.
PARAMETERS = {G1: (3, 4, 21), G2: (13, 2, 18)}
COFACTORS = {
    G1: (bls.SEED - 1) ** 2 // 3,
    G2: sum(c * bls.SEED**i for i, c in enumerate((13, -4, -4, 6, -4, 0, 5, -4, 1))) // 9,
}
COUNT = 130


@cache
def make_members(group):
    return (group.generator() ** Scalar(range(1, COUNT + 1))).encode()


@cache
def add_torsion(encoding, multiple):
    torsion = bls.get_small_order_point(len(encoding))
    return bls.add_to_encoding(encoding, ecc.multiply(torsion, multiple))


def decode_errors(group, encodings):
    return list(
        get_current_context()
        .run(
            group.group_name,
            "decode",
            len(encodings),
            batches_subgroup_tests=True,
            bytes=b"".join(encodings),
        )
        .output
    )


def fix_weights(monkeypatch, group, pass_index, weights):
    """Give the points `weights` in one pass, and the weight 0 in all others."""
    base, digits, _ = PARAMETERS[group]
    values = np.full((len(weights), lib.BATCHSIG_SUBGROUP_WEIGHTS), base**digits // 2)
    values[:, pass_index] += weights
    buffer = ffi.from_buffer("uint16_t[]", values.astype(np.uint16))
    monkeypatch.setattr(core, "_sample_subgroup_weights", lambda _: buffer)


@GROUPS
def test_parameters_reach_128_bits(group):
    base, digits, passes = PARAMETERS[group]
    assert [q for q in range(2, base + 1) if COFACTORS[group] % q == 0] == [base]
    assert passes * log2(base**-digits + 2**-16) < -133


@GROUPS
def test_only_points_outside_the_subgroup_get_an_error(backend, group):
    base, members = PARAMETERS[group][0], make_members(group)
    assert not any(decode_errors(group, members))
    # The small-order components of the last two cases cancel in an unweighted sum.
    for multiples in ({0: 1}, {COUNT - 1: 2}, {5: 1, 77: base - 1}, dict.fromkeys(range(base), 1)):
        encodings = [
            add_torsion(data, multiples[i]) if i in multiples else data
            for i, data in enumerate(members)
        ]
        expected = [DecodeError.OUTSIDE_GROUP * (i in multiples) for i in range(COUNT)]
        assert decode_errors(group, encodings) == expected


@GROUPS
def test_each_digit_of_each_pass_is_tested(monkeypatch, group):
    (base, digits, passes), members = PARAMETERS[group], make_members(group)
    encodings = [members[0], add_torsion(members[1], 1)]
    for pass_index in range(passes):
        for digit in range(digits):
            fix_weights(monkeypatch, group, pass_index, [1, base**digit])
            assert decode_errors(group, encodings) == [0, DecodeError.OUTSIDE_GROUP]


@GROUPS
def test_coefficients_are_the_digits_of_the_weights(monkeypatch, group):
    """T and 2 T pass exactly if their digits cancel, which shows what each coefficient is."""
    (base, digits, passes), members = PARAMETERS[group], make_members(group)
    encodings, half = [add_torsion(members[0], 2), add_torsion(members[1], 1)], base // 2
    for weight in range(base**digits // 2 + 1):
        shifted = weight + base**digits // 2
        coefficients = [shifted // base**i % base - half for i in range(digits)]
        cancelling = sum(
            ((half - 2 * c) % base - half) * base**i for i, c in enumerate(coefficients)
        )
        fix_weights(monkeypatch, group, weight % passes, [weight, cancelling])
        assert decode_errors(group, encodings) == [0, 0]
        if weight:
            fix_weights(monkeypatch, group, weight % passes, [weight, -cancelling])
            assert decode_errors(group, encodings) == [DecodeError.OUTSIDE_GROUP] * 2


def test_weights_are_fresh_for_each_native_call(monkeypatch):
    requests, sample = [], core.os.urandom
    monkeypatch.setattr(core.os, "urandom", lambda size: requests.append(size) or sample(size))
    encodings = make_members(G1) * 9
    encodings[-1] = add_torsion(encodings[-1], 1)
    assert np.flatnonzero(decode_errors(G1, encodings)).tolist() == [len(encodings) - 1]
    assert requests == [42 * 1024, 42 * (len(encodings) - 1024)]


@pytest.mark.parametrize("variant", ["min-pk", "min-sig"])
def test_rows_get_the_reasons_that_they_get_alone(monkeypatch, variant):
    scheme = BLS(variant)
    rows = [list(row) for row in make_valid_rows(scheme, COUNT)]
    rows[3][0], rows[90][2] = add_torsion(rows[3][0], 1), add_torsion(rows[90][2], 1)
    rows[40][2] = b"\xff" * len(rows[40][2])
    expected = [None] * COUNT
    expected[3], expected[40], expected[90] = "malformed-key", *["malformed-signature"] * 2
    rows, counts, sample = prepend_scheme(scheme, rows), [], core._sample_subgroup_weights
    monkeypatch.setattr(core, "_sample_subgroup_weights", lambda n: counts.append(n) or sample(n))
    result = batch_verify(rows, threads=1)
    assert get_reasons(result) == expected
    assert counts == [COUNT, COUNT]
    exact_result = batch_verify(rows, "individual", threads=1)
    assert [result.explain(i) for i in (3, 40, 90)] == [
        exact_result.explain(i) for i in (3, 40, 90)
    ]
    KeySet(scheme, [row[1] for row in rows])
    assert counts == [COUNT, COUNT]  # Exact methods and key sets use only exact tests.
