"""No method, batch size, row position or option changes a verdict."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    EQUATION_METHODS,
    EXACT_METHODS,
    SIGN_METHODS,
    corrupt_row,
    make_valid_rows,
    prepend_scheme,
)

from batchsig import ECDSA, Method, batch_verify, experiments, get_scheme
from batchsig._engine.methods import METHOD_SPECS
from batchsig._schemes.curves import CURVES

SCHEMES = (
    "ed25519",
    "ed25519-libsodium",
    "ecdsa-p256",
    "ecdsa-secp256k1:encoding=recoverable",
    "bip340",
    "ecdsa-b163",
    "ecdsa-k163:encoding=star",
)
SCHEME_METHOD_PAIRS = [(name, method) for name in SCHEMES for method in get_scheme(name).methods]


def assert_detected_at(scheme, rows, method, indices):
    """Corrupt the row at each of `indices` in turn, and assert that only it is invalid."""
    for index in indices:
        corrupted_rows = [*rows[:index], corrupt_row(rows[index]), *rows[index + 1 :]]
        assert batch_verify(prepend_scheme(scheme, corrupted_rows), method).invalid == [index]


@pytest.mark.parametrize(("scheme", "method"), SCHEME_METHOD_PAIRS)
def test_an_invalid_row_in_each_lane(backend, scheme, method):
    empty = batch_verify([], method)
    assert (bool(empty), empty.invalid, empty.valid.shape) == (False, [], (0,))
    for count in (1, 7, 8, 9):
        rows = make_valid_rows(scheme, count)
        assert batch_verify(prepend_scheme(scheme, rows), method)
        assert_detected_at(scheme, rows, method, range(count))


@pytest.mark.parametrize("signers", [None, 1])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_an_invalid_row_in_each_lane_at_the_thresholds_of_auto(backend, scheme, signers):
    rows = make_valid_rows(scheme, 140, signers)
    selected_methods = [
        batch_verify(prepend_scheme(scheme, rows[:count])).steps[0].method
        for count in range(1, 141)
    ]
    thresholds = [
        count
        for count in range(2, 141)
        if selected_methods[count - 1] != selected_methods[count - 2]
    ]
    assert thresholds or signers
    for count in {*thresholds, *(count - 1 for count in thresholds), 140}:
        assert_detected_at(scheme, rows[:count], "auto", range(max(count - 8, 0), count))


@pytest.mark.parametrize("signers", [None, 1, 40])
@pytest.mark.parametrize(("scheme", "method"), SCHEME_METHOD_PAIRS)
def test_valid_rows_need_no_fallback(backend, scheme, method, signers):
    rows = prepend_scheme(scheme, make_valid_rows(scheme, 1100, signers))
    result = batch_verify(rows, method, threads=1)
    assert result
    assert sum(step.size for step in result.steps) == 1100
    for step in result.steps:
        assert (step.scheme, step.fallbacks) == (scheme, 0)
        assert method in ("auto", step.method)
        assert (step.checks == 0) == (step.method in EXACT_METHODS + EQUATION_METHODS)


@pytest.mark.parametrize(("scheme", "method"), SCHEME_METHOD_PAIRS)
def test_each_value_of_each_option(backend, scheme, method):
    valid_rows = prepend_scheme(scheme, make_valid_rows(scheme, 29))
    batch, expected = experiments.workload(scheme, 29, 20, 0.1)
    # Only some weights give 128 bits.
    ranges = METHOD_SPECS[method].options | (
        {"weight": (20, 40)} if "weight" in METHOD_SPECS[method].options else {}
    )
    choices = [{name: value} for name, values in ranges.items() for value in values]
    for options in [{}, *choices]:
        assert batch_verify(valid_rows, Method(method, **options)).steps[0].fallbacks == 0, options
        assert np.array_equal(batch_verify(batch, Method(method, **options)).valid, expected)


@given(
    pair=st.sampled_from(SCHEME_METHOD_PAIRS),
    count=st.integers(1, 400),
    signers=st.none() | st.integers(1, 60),
    invalid=st.sampled_from([0, 0.01, 0.1, 0.5, 1]),
)
def test_random_workloads(backend, pair, count, signers, invalid):
    batch, expected = experiments.workload(pair[0], count, signers, invalid, message_size=[0, 150])
    assert np.array_equal(batch_verify(batch, pair[1]).valid, expected)


@pytest.mark.parametrize("encoding", ["der", "star"])
@pytest.mark.parametrize("curve", CURVES)
def test_every_method_on_every_curve(backend, curve, encoding):
    scheme = ECDSA(curve, encoding=encoding)
    rows = [*make_valid_rows(scheme, 12, 1), *make_valid_rows(scheme, 11)]
    variants = [
        Method("textbook", separate_multiplications=True, key_tables=True),
        Method("S2'" if encoding == "der" else "N'", separate_multiplications=True),
        *([Method("S2'", ladder=True)] if encoding == "der" else []),
    ]
    for method in (*scheme.methods, *variants):
        result = batch_verify(prepend_scheme(scheme, rows), method)
        # With cofactor 4, some values of r correspond to several points.
        may_fall_back = encoding == "der" and CURVES[curve].cofactor == 4
        assert result, method
        assert sum(step.fallbacks for step in result.steps) <= 19 * may_fall_back, method
        assert_detected_at(scheme, rows, method, [13])


@pytest.mark.parametrize("curve", CURVES)
def test_enough_rows_for_affine_additions_on_every_curve(backend, curve):
    batch, expected = experiments.workload(ECDSA(curve), 280, invalid=0.01)
    for method in ("two-pass", "individual"):
        assert np.array_equal(batch_verify(batch, method).valid, expected)


@pytest.mark.parametrize("method", SIGN_METHODS)
def test_karati_methods_bisect_their_subbatches(method):
    batch, _ = experiments.workload("ecdsa-p256", 64, invalid=1 / 64)
    (step,) = batch_verify(batch, Method(method, group_size=4), threads=1).steps
    assert (step.checks, step.fallbacks) == (16 + 2, 2)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_keys_that_repeat_unevenly(backend, scheme):
    rows = [
        *make_valid_rows(scheme, 90, 1),
        *make_valid_rows(scheme, 60, 6),
        *make_valid_rows(scheme, 50),
    ]
    for method in ("auto", "individual"):
        assert_detected_at(scheme, rows, method, (3, 100, 199))


@pytest.mark.parametrize("method", ["pippenger", "straus", "bos-coster"])
def test_a_named_method_bisects_down_to_one_row(method):
    batch, _ = experiments.workload("ed25519", 128, invalid=1 / 128)
    (step,) = batch_verify(batch, method, threads=1).steps
    assert step.fallbacks == 1
    assert 8 <= step.checks <= 15


def test_auto_stops_bisecting_if_many_rows_are_invalid():
    batch, _ = experiments.workload("ed25519", 1024, invalid=0.5)
    (step,) = batch_verify(batch, threads=1).steps
    assert step.checks < 20
    assert step.fallbacks > 1000


@pytest.mark.parametrize("scheme", ["ed25519", "ecdsa-p256"])
def test_several_chunks(scheme):
    batch, expected = experiments.workload(scheme, 17000, 3000, 0.0002)
    for threads in (1, 2):
        assert np.array_equal(batch_verify(batch, threads=threads).valid, expected)
