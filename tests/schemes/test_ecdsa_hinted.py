"""Signatures that identify their point R, the `low_s` rule, and key recovery."""

import hashlib
import itertools
import random

import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from differential.peers import returns_verdict
from support import assert_reasons, flip_bit, get_reasons, make_valid_rows, prepend_scheme
from support.reference import libsecp256k1
from support.reference.ecdsa import CURVES

from batchsig import ECDSA, batch_verify, experiments

ETHEREUM = ECDSA("secp256k1", encoding="recoverable")


def craft_signature(name, point, s=7):
    """Return the key, message, r and s of a valid signature whose R is `point`."""
    curve = CURVES[name]
    e, r = curve.digest_to_scalar(hashlib.new(ECDSA(name).hash, b"m").digest()), point[0] % curve.n
    return curve.encode(curve.recover_key(point, e, r, s)), b"m", r, s


@pytest.mark.parametrize("name", CURVES)
def test_only_the_correct_recovery_id_is_valid(backend, name):
    curve, scheme, rows, expected = CURVES[name], ECDSA(name, encoding="recoverable"), [], []
    high_x_point = next(filter(None, map(curve.lift, itertools.count(curve.n + 1))))
    for point in (curve.multiply(3), high_x_point, curve.negate(high_x_point)):
        key, message, r, s = craft_signature(name, point)
        correct_id = point[1] % 2 + 2 * (point[0] > curve.n)
        for v in (0, 1, 2, 3, 4, 26, 27, 28, 29, 30, 31, 37):
            recovery_id = v - 27 if v >= 27 else v
            x = r + recovery_id // 2 * curve.n
            is_on_curve = recovery_id < 4 and x < curve.p and curve.lift(x)
            rows.append((key, message, curve.to_bytes(r, s) + bytes([v])))
            invalid_reason = "mismatch" if is_on_curve else "malformed-signature"
            expected.append(None if recovery_id == correct_id else invalid_reason)
    assert_reasons(scheme, rows, expected)
    keys, result = scheme.recover([b"m"] * len(rows), [row[2] for row in rows])
    assert [key == row[0] for key, row in zip(keys, rows, strict=True)] == [not e for e in expected]
    assert get_reasons(result) == [reason if reason != "mismatch" else None for reason in expected]
    assert [key is not None for key in keys] == result.valid.tolist()


@pytest.mark.parametrize("name", ["P-192", "P-256", "P-384", "secp256k1"])
def test_a_recovery_id_that_overflows_x_is_malformed(name):
    """On these curves r + n can overflow its words, and wrap around to the x of a point."""
    curve, scheme = CURVES[name], ECDSA(name, encoding="recoverable")
    point = next(filter(None, map(curve.lift, itertools.count(1))))
    r = point[0] + 256**curve.size - curve.n
    key = curve.recover_key(
        point, curve.digest_to_scalar(hashlib.new(scheme.hash, b"m").digest()), r, 7
    )
    rows = [(curve.encode(key), b"m", curve.to_bytes(r, 7) + bytes([v])) for v in (2, 4)]
    assert_reasons(scheme, rows, ["malformed-signature"] * 2)
    assert "v is not 0 to 3" in batch_verify(prepend_scheme(scheme, rows)).explain(1)


@pytest.mark.parametrize("name", CURVES)
def test_only_the_correct_point_of_a_star_signature_is_valid(backend, name):
    curve = CURVES[name]
    high_x_point = next(filter(None, map(curve.lift, itertools.count(curve.n + 1))))
    off_curve_x = next(x for x in itertools.count(1) if not curve.lift(x))
    key, message, _, s = craft_signature(name, high_x_point)
    cases = {
        curve.encode(high_x_point): None,
        curve.encode(high_x_point, compressed=True): None,
        curve.encode(curve.negate(high_x_point)): "mismatch",
        curve.encode(curve.negate(high_x_point), compressed=True): "mismatch",
        flip_bit(curve.encode(high_x_point), -8): "malformed-signature",
        curve.encode((off_curve_x, 0), compressed=True): "malformed-signature",
        curve.encode((curve.p, 0), compressed=True): "malformed-signature",
        curve.encode((curve.n, 0), compressed=True): "malformed-signature",
        bytes([6 + high_x_point[1] % 2]) + curve.encode(high_x_point)[1:]: "malformed-signature",
        b"\0": "malformed-signature",
    }
    rows = [(key, message, point + curve.to_bytes(s)) for point in cases]
    rows += [
        (key, message, curve.encode(high_x_point) + curve.to_bytes(out_of_range))
        for out_of_range in (0, curve.n)
    ]
    rows += [(key, message, b"")]
    expected = [*cases.values(), *["malformed-signature"] * 3]
    assert_reasons(ECDSA(name, encoding="star"), rows, expected)


@pytest.mark.parametrize("method", ["N'", "straus", "pippenger", "bos-coster"])
def test_errors_that_cancel_pass_only_without_randomizers(backend, method):
    curve, rows = CURVES["secp256k1"], []
    e = curve.digest_to_scalar(hashlib.sha256(b"m").digest())
    for claimed_nonce, actual_nonce in ((5, 6), (9, 8)):
        point = curve.multiply(claimed_nonce)
        key = curve.recover_key(curve.multiply(actual_nonce), e, point[0], 7)
        rows.append((curve.encode(key), b"m", curve.to_bytes(point[0], 7) + bytes([point[1] % 2])))
    assert experiments.verify(prepend_scheme(ETHEREUM, rows), method, bits=0)
    assert batch_verify(prepend_scheme(ETHEREUM, rows), method).invalid == [0, 1]


@pytest.mark.parametrize("name", CURVES)
def test_the_low_s_boundary_is_half_the_order(name):
    curve, rows = CURVES[name], []
    for s in (curve.n // 2, curve.n // 2 + 1):
        key, message, r, _ = craft_signature(name, curve.multiply(3), s)
        rows.append((key, message, curve.to_bytes(r, s)))
    assert_reasons(ECDSA(name, encoding="raw"), rows, [None, None])
    rows.append((rows[1][0], None, rows[1][2]))
    low_s_scheme = ECDSA(name, encoding="raw", low_s=True)
    assert_reasons(low_s_scheme, rows, [None, "refused", "malformed-message"])


@pytest.mark.parametrize("encoding", ["der", "recoverable", "star"])
def test_low_s_signing_adjusts_the_hint(backend, encoding):
    scheme = ECDSA("P-256", encoding=encoding, low_s=True)
    assert batch_verify(experiments.workload(scheme, 20)[0])
    top_bits = [decode_dss_signature(row[2])[1] >> 255 for row in make_valid_rows("ecdsa-p256", 20)]
    assert set(top_bits) == {0, 1}


def test_signing_matches_libsecp256k1(backend):
    rng = random.Random(6)
    for _ in range(20):
        secret, message = rng.randbytes(32), rng.randbytes(rng.randrange(100))
        signers = {"der": libsecp256k1.sign, "recoverable": libsecp256k1.sign_recoverable}
        for encoding, sign in signers.items():
            our_key = ECDSA("secp256k1", encoding=encoding, low_s=True).load_key(secret)
            assert our_key.sign(message) == sign(secret, message)


def corrupt_half_of_rows(rows, rng):
    for row in rows:
        field = rng.randrange(6)
        yield tuple(
            flip_bit(v, rng.randrange(8, 800)) if i == field else v for i, v in enumerate(row)
        )


def test_verdicts_match_libsecp256k1(backend):
    verify_with_peer = returns_verdict(libsecp256k1.verify)
    scheme = ECDSA("secp256k1", low_s=True)
    rows = list(corrupt_half_of_rows(make_valid_rows("ecdsa-secp256k1", 150), random.Random(7)))
    expected = [verify_with_peer(*row) for row in rows]
    for method in scheme.methods:
        assert batch_verify(prepend_scheme(scheme, rows), method).valid.tolist() == expected


@pytest.mark.parametrize(("count", "threads"), [(0, 1), (1, 1), (9, 1), (600, 1), (600, 2)])
def test_recovery_matches_libsecp256k1(backend, count, threads):
    def recover_with_peer(_, message, signature):
        try:
            return libsecp256k1.recover(message, signature)
        except ValueError:
            return None

    rows, progress_counts = (
        list(corrupt_half_of_rows(make_valid_rows(ETHEREUM, count), random.Random(8))),
        [],
    )
    columns = [[row[i] for row in rows] for i in (1, 2)]
    keys, result = ETHEREUM.recover(*columns, threads=threads, progress=progress_counts.append)
    assert keys == [recover_with_peer(*row) for row in rows]
    assert result.valid.tolist() == [key is not None for key in keys]
    assert sum(progress_counts) == count


def test_recovery_of_digests_missing_values_and_the_point_at_infinity(backend):
    curve, scheme = CURVES["P-256"], ECDSA("P-256", encoding="star", prehashed=True)
    key = scheme.generate_key()
    signature = key.sign(bytes(32))
    infinity_signature = curve.encode(curve.g) + curve.to_bytes(5)  # Here s R = e G.
    keys, result = scheme.recover(
        [bytes(32), None, b"short", bytes(32), curve.to_bytes(5)],
        [signature, signature, signature, None, infinity_signature],
    )
    assert keys == [key.public_key, None, None, None, None]
    assert get_reasons(result)[1:] == [
        *["malformed-message"] * 2,
        "malformed-signature",
        "mismatch",
    ]
    assert scheme.recover(np.zeros((1, 32), np.uint8), signature)[0] == [key.public_key]
    with pytest.raises(ValueError, match="use 'recoverable', 'star' or 'eip2098'"):
        ECDSA("P-256").recover([], [])
