"""Crafted edge cases for ECDSA's verification methods."""

import hashlib
import itertools
import random
from contextlib import closing
from functools import cache

import pytest
from cryptography.hazmat.primitives.asymmetric.utils import (
    encode_dss_signature,
)
from support import SIGN_METHODS, assert_reasons, make_valid_rows, prepend_scheme
from support.reference.ecdsa import CURVES

from batchsig import ECDSA, Batch, Method, batch_verify, experiments
from batchsig._core import NativeJob


class RowBuilder:
    """Builds rows on one curve from the numbers (key, r, s), all for the same message."""

    def __init__(self, name):
        self.curve, self.scheme = CURVES[name], ECDSA(name)
        self.e = self.curve.digest_to_scalar(hashlib.new(self.scheme.hash, b"m").digest())
        self.rng = random.Random(5)
        self.valid_rows = list(make_valid_rows(self.scheme, 2))

    def sample_scalar(self):
        return self.rng.randrange(1, self.curve.n)

    def make_row(self, key, r, s):
        return self.curve.encode(key), b"m", encode_dss_signature(r, s)

    def make_row_with_nonce(self, point, r=None, s=None):
        r, s = r or point[0] % self.curve.n, s or self.sample_scalar()
        return self.make_row(self.curve.recover_key(point, self.e, r, s), r, s)

    def interleave_valid_rows(self, first, third):
        return [first, self.valid_rows[0], third, self.valid_rows[1]]

    def make_cancellation_1(self):
        key, s = self.curve.multiply(self.sample_scalar()), self.sample_scalar()
        r = self.curve.multiply(self.sample_scalar())[0] % self.curve.n
        return self.interleave_valid_rows(
            self.make_row(key, r, s), self.make_row(key, r, self.curve.n - s)
        )

    def make_cancellation_2(self):
        curve, e = self.curve, self.e
        d1, k, s2, q2 = (
            self.sample_scalar(),
            self.sample_scalar(),
            self.sample_scalar(),
            curve.multiply(self.sample_scalar()),
        )
        r2 = curve.multiply(k)[0] % curve.n
        r1 = curve.multiply(curve.divide(r2, s2), q2)[0] % curve.n
        s1 = curve.divide(e + r1 * d1, k - curve.divide(e, s2))
        return self.interleave_valid_rows(
            self.make_row(curve.multiply(d1), r1, s1), self.make_row(q2, r2, s2)
        )


INTERLEAVED_REASONS = ["mismatch", None, "mismatch", None]


@cache
def make_special_cases(name):
    """Return a map from each case's name to its rows and their expected reasons."""
    builder = RowBuilder(name)
    curve, n, e = builder.curve, builder.curve.n, builder.e
    high_x_point = next(filter(None, map(curve.lift, itertools.count(n + 1))))
    off_curve = next(r for r in itertools.count(1) if not curve.lift(r) and not curve.lift(r + n))
    nonce, other = curve.multiply(builder.sample_scalar()), curve.multiply(builder.sample_scalar())
    s = builder.sample_scalar()
    row, negated_s_row = (
        builder.make_row_with_nonce(nonce, s=s),
        builder.make_row_with_nonce(nonce, s=s),
    )
    negated_s_row = (*negated_s_row[:2], encode_dss_signature(nonce[0] % n, n - s))
    zero_sum_row = builder.make_row_with_nonce(curve.negate(curve.add(nonce, other)))
    at_infinity = builder.make_row_with_nonce(None, nonce[0] % n)
    wrapped = builder.make_row_with_nonce(curve.multiply(5), curve.multiply(5)[0] + curve.p - n)
    # If the key is a small multiple of G and v is small, a partial sum can equal a table entry.
    small_scalar_rows = []
    for secret, v in itertools.product((1, 2, n - 1), (1, 2, 16, 17, n - 1, (n + 1) // 2)):
        small_scalar_rows.append(builder.make_row_with_nonce(nonce, s=curve.divide(nonce[0], v)))
        s_small = curve.divide(e + nonce[0] * secret, builder.sample_scalar())
        small_scalar_rows.append(builder.make_row(curve.multiply(secret), nonce[0] % n, s_small))
    doubling_row = builder.make_row(curve.multiply(curve.divide(e, nonce[0])), nonce[0] % n, s)
    return {
        "x is r + n": (
            [builder.make_row_with_nonce(high_x_point), *builder.valid_rows],
            [None] * 3,
        ),
        "r + n wraps around p": ([wrapped, *builder.valid_rows], ["mismatch", None, None]),
        "r is no x": (
            builder.interleave_valid_rows(
                *(builder.make_row_with_nonce(None, off_curve) for _ in range(2))
            ),
            INTERLEAVED_REASONS,
        ),
        "duplicates": ([row] * 25, [None] * 25),
        "s and n - s": ([row, negated_s_row] * 13, [None] * 26),
        "nonces sum to zero": (
            [row, builder.make_row_with_nonce(other), zero_sum_row] * 9,
            [None] * 27,
        ),
        "u G + v Q is zero": ([at_infinity, *builder.valid_rows], ["mismatch", None, None]),
        "u G equals v Q": ([doubling_row, *builder.valid_rows], ["mismatch", None, None]),
        "small scalars": (small_scalar_rows, [None, "mismatch"] * (len(small_scalar_rows) // 2)),
        "cancellation 1": (builder.make_cancellation_1(), INTERLEAVED_REASONS),
        "cancellation 2": (builder.make_cancellation_2(), INTERLEAVED_REASONS),
    }


@pytest.mark.parametrize("name", CURVES)
def test_special_inputs(backend, name):
    for rows, expected in make_special_cases(name).values():
        assert_reasons(ECDSA(name), rows, expected)


@pytest.mark.parametrize("name", ["P-224", "P-256", "P-384", "secp256k1"])
def test_special_inputs_among_enough_rows_for_affine_additions(backend, name):
    cases = make_special_cases(name).values()
    rows = [row for case in cases for row in case[0]] * 5
    expected = [reason for case in cases for reason in case[1]] * 5
    assert_reasons(ECDSA(name), rows, expected, ["auto", "individual", "two-pass"])


@pytest.mark.parametrize("method", SIGN_METHODS)
def test_cancelling_pairs_pass_only_without_randomizers(backend, method):
    def is_accepted(case):
        rows = prepend_scheme("ecdsa-p256", make_special_cases("P-256")[case][0])
        return bool(experiments.verify(rows, Method(method, group_size=4), bits=0))

    assert is_accepted("cancellation 2")
    assert is_accepted("cancellation 1") == (method not in ("S1", "S1'"))


@pytest.mark.parametrize("method", SIGN_METHODS)
def test_degenerate_subbatches_fall_back_and_are_counted(backend, method):
    def count_fallbacks(case, count, bits):
        rows = prepend_scheme("ecdsa-p256", make_special_cases("P-256")[case][0][:count])
        result = experiments.verify(rows, Method(method, group_size=count), bits)
        assert result
        return result.steps[0].fallbacks

    assert count_fallbacks("nonces sum to zero", 3, 0) == 3
    assert count_fallbacks("nonces sum to zero", 3, 128) == 0
    assert count_fallbacks("duplicates", 4, 0) == (0 if method == "N" else 4)
    assert count_fallbacks("duplicates", 4, 128) == 0
    assert count_fallbacks("x is r + n", 3, 128) == 1


@pytest.mark.parametrize("method", SIGN_METHODS)
def test_a_point_of_order_five_on_the_twist_never_passes(method):
    """Without a Jacobi symbol for each row, about a third of the randomizers would accept."""
    builder = RowBuilder("P-256")
    r = 0x18F9BAE7747CD844E98525B7CCD0DAF6E1D20A818B2175A9A91E4EAE5343BC98
    rows = builder.interleave_valid_rows(
        builder.make_row_with_nonce(None, r), builder.make_row_with_nonce(None, r)
    )
    for _ in range(40):
        for ladder in (False, True):
            configured_method = Method(method, ladder=ladder)
            assert batch_verify(
                prepend_scheme(builder.scheme, rows), configured_method
            ).invalid == [0, 2]


@pytest.mark.parametrize("name", CURVES)
def test_the_filter_of_r_equals_the_criterion_of_euler(backend, name):
    curve, scheme, rng = CURVES[name], ECDSA(name), random.Random(1)
    key, message, _ = next(iter(make_valid_rows(scheme, 1)))
    values = [*(rng.randrange(1, curve.n) for _ in range(600)), *range(curve.n - 50, curve.n)]
    values += [1 << shift for shift in range(curve.n.bit_length() - 1)]
    batch = Batch(scheme, key, message, [encode_dss_signature(r, 1) for r in values])
    with closing(
        NativeJob(scheme.get_native(), batch.column_slice.bind(), len(batch), False)
    ) as job:
        job.enqueue(Method("S2'").native_options)
        actual = job.get_queue().tolist()
    assert actual == [
        index
        for index, r in enumerate(values)
        if r + curve.n >= curve.p and pow(r**3 + curve.a * r + curve.b, curve.p // 2, curve.p) == 1
    ]


def test_the_first_pass_of_two_pass_accepts_no_row(monkeypatch):
    """On one lane the two rows share a sub-batch, and their errors cancel in the first pass."""
    monkeypatch.setenv("BATCHSIG_BACKEND", "portable")
    first, _, third, _ = make_special_cases("P-256")["cancellation 2"][0]
    rows = prepend_scheme("ecdsa-p256", [first, third])
    assert experiments.verify(rows, "two-pass", bits=0)
    assert not batch_verify(rows, "two-pass").valid.any()


def test_a_sum_at_infinity_matches_no_r(backend):
    """With v = 1 and u = -5 under the key 5 G, a comb's affine sum leaves X = Z = 0."""
    curve = CURVES["P-256"]
    key = curve.encode(curve.multiply(5))
    rows = [(key, curve.to_bytes(-5 * r % curve.n), curve.to_bytes(r, r)) for r in range(1, 300)]
    scheme = ECDSA("P-256", encoding="raw", prehashed=True)
    assert_reasons(scheme, rows, ["mismatch"] * len(rows), ["auto", "individual"])
