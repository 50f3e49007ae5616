"""The compact signatures of EIP-2098, against eth-keys and Python integers."""

import hashlib
import random

import pytest
from eth_keys import keys
from eth_utils import keccak
from support import assert_reasons, flip_bit
from support.reference.ecdsa import CURVES

from batchsig import ECDSA, get_scheme, verify

CURVE = CURVES["secp256k1"]
SCHEME = ECDSA("secp256k1", hash="keccak256", encoding="eip2098")


def encode_compact(r, s, y_parity):
    return CURVE.to_bytes(r, y_parity << 255 | s)


def sign_with_eth_keys(row_count):
    """Return a secret and a row for each of `row_count` keys."""
    rng, signed = random.Random(2098), []
    for _ in range(row_count):
        key, message = keys.PrivateKey(rng.randbytes(32)), rng.randbytes(rng.randrange(80))
        signature = key.sign_msg(message)
        compact = encode_compact(signature.r, signature.s, signature.v)
        signed.append((key.to_bytes(), (b"\4" + key.public_key.to_bytes(), message, compact)))
    assert {row[2][32] >> 7 for _, row in signed} == {0, 1}
    return signed


def test_signing_and_recovery_match_eth_keys(backend):
    secrets, rows = zip(*sign_with_eth_keys(16), strict=True)
    public_keys, messages, signatures = map(list, zip(*rows, strict=True))
    # eth-keys derives nonces with SHA-256, whatever hashed the message.
    signing_scheme = ECDSA("secp256k1", encoding="eip2098", prehashed=True)
    for secret, message, signature in zip(secrets, messages, signatures, strict=True):
        assert signing_scheme.load_key(secret).sign(keccak(message)) == signature
    assert SCHEME.recover(messages, signatures)[0] == public_keys
    assert all(verify(SCHEME, *row) for row in rows)


def test_the_wrong_parity_is_a_mismatch(backend):
    rows = [row for _, row in sign_with_eth_keys(10)]
    rows += [(key, message, flip_bit(signature, 8 * 32 + 7)) for key, message, signature in rows]
    assert_reasons(SCHEME, rows, [None] * 10 + ["mismatch"] * 10)


def test_the_range_of_s_excludes_the_parity_bit(backend):
    point, e = CURVE.multiply(3), CURVE.digest_to_scalar(hashlib.sha256(b"m").digest())
    rows = []
    for nonce_point in (point, CURVE.negate(point)):
        for s in (1, CURVE.n // 2, CURVE.n // 2 + 1, 2**255 - 1, 0):
            key = CURVE.encode(CURVE.recover_key(nonce_point, e, point[0], s))
            rows.append((key, b"m", encode_compact(point[0], s, nonce_point[1] % 2)))
    scheme = get_scheme("ecdsa-secp256k1:encoding=eip2098")
    assert_reasons(scheme, rows, [None, None, None, None, "malformed-signature"] * 2)
    expected = [None, None, "refused", "refused", "malformed-signature"] * 2
    assert_reasons(f"{scheme.name},low_s=true", rows, expected)


def test_other_lengths_and_values_of_r_are_malformed():
    _, (key, message, signature) = sign_with_eth_keys(10)[0]
    off_curve_r = next(x for x in range(1, 20) if not CURVE.lift(x))
    signatures = [signature[:-1], signature + b"\0", signature + b"\x1b", b""]
    signatures += [CURVE.to_bytes(r) + signature[32:] for r in (0, CURVE.n, off_curve_r)]
    rows = [(key, message, candidate) for candidate in signatures]
    assert_reasons(SCHEME, rows, ["malformed-signature"] * len(rows))


def test_other_curves_are_refused():
    with pytest.raises(ValueError, match="defined on secp256k1, not on P-256"):
        get_scheme("ecdsa-p256:encoding=eip2098")
