"""ECDSA's parsers reject malformed keys, signatures and digests."""

import itertools

import pytest
from cryptography.hazmat.primitives.asymmetric.utils import (
    decode_dss_signature,
    encode_dss_signature,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_reasons, make_valid_rows, prepend_scheme
from support.reference.ecdsa import CURVES

from batchsig import ECDSA, batch_verify


@pytest.mark.parametrize("name", CURVES)
def test_malformed_keys(backend, name):
    curve, scheme = CURVES[name], ECDSA(name)
    key, message, signature = make_valid_rows(scheme, 1)[0]
    small_x_point = next(filter(None, map(curve.lift, itertools.count())))
    off_curve_x = next(x for x in itertools.count() if not curve.lift(x))
    keys = [
        b"",
        b"\0",
        key[1:],
        key[:-1],
        key + b"\0",
        bytes([6 + key[-1] % 2]) + key[1:],
        b"\2" + key[1:],
        key[: 1 + curve.size],
        key[:-1] + bytes([key[-1] ^ 1]),
        curve.encode((0, 0)),
        curve.encode((small_x_point[0] + curve.p, small_x_point[1])),
        curve.encode((small_x_point[0] + curve.p, small_x_point[1]), compressed=True),
        curve.encode((off_curve_x, 0), compressed=True),
    ]
    rows = [(candidate, message, signature) for candidate in (*keys, key)] + [
        (keys[-1], message, b"")
    ]
    assert_reasons(scheme, rows, ["malformed-key"] * len(keys) + [None, "malformed-key"])


@pytest.mark.parametrize("name", CURVES)
def test_scalars_out_of_range(backend, name):
    curve = CURVES[name]
    key, message, signature = make_valid_rows(ECDSA(name), 1)[0]
    r, s = decode_dss_signature(signature)
    max_value = 256**curve.size - 1
    pairs = [(0, s), (r, 0), (0, 0), (curve.n, s), (r, curve.n), (max_value, s), (r, max_value)]
    raw = [(key, message, curve.to_bytes(*pair)) for pair in (*pairs, (r, s))]
    assert_reasons(ECDSA(name, encoding="raw"), raw, ["malformed-signature"] * len(pairs) + [None])
    pairs += [(r + curve.n, s), (r, s + curve.n), (r + max_value + 1, s)]
    der = [(key, message, encode_dss_signature(*pair)) for pair in pairs]
    assert_reasons(ECDSA(name), der, ["malformed-signature"] * len(pairs))


def test_only_strict_der_is_accepted():
    rows = make_valid_rows("ecdsa-p256", 9)
    key, message, valid_der = next(row for row in rows if row[2][3] == 33)
    body, r, s = valid_der[2:], valid_der[4:37], valid_der[37:]

    def encode_sequence(content):
        return bytes([0x30, len(content)]) + content

    non_strict = [
        valid_der + b"\0",
        valid_der[:-1],
        b"\x31" + valid_der[1:],
        b"\x30\x81" + valid_der[1:],
        b"\x30\x82\0" + valid_der[1:],
        b"\x30\x80" + body + b"\0\0",
        encode_sequence(body + b"\5\0"),
        encode_sequence(b"\2\x22\0" + r + s),
        encode_sequence(b"\2\x20" + r[1:] + s),
        encode_sequence(b"\2\x81\x21" + r + s),
        encode_sequence(b"\3\x21" + r + s),
        encode_sequence(b"\2\0" + s),
        encode_sequence(s),
        encode_sequence(b""),
        valid_der * 10,
    ]
    rows = [(key, message, signature) for signature in (*non_strict, valid_der)]
    assert_reasons("ecdsa-p256", rows, ["malformed-signature"] * len(non_strict) + [None], ["auto"])


@given(edits=st.lists(st.tuples(st.integers(0, 72), st.binary(max_size=2)), max_size=3))
@settings(max_examples=300)
def test_der_parsing_agrees_with_cryptography(edits):
    key, message, signature = make_valid_rows("ecdsa-p256", 1)[0]
    for index, replacement in edits:
        signature = signature[:index] + replacement + signature[index + 1 :]
    try:
        well_formed = all(
            0 < value < CURVES["P-256"].n for value in decode_dss_signature(signature)
        )
    except ValueError:
        well_formed = False
    reason = batch_verify([("ecdsa-p256", key, message, signature)]).reason(0)
    assert (reason != "malformed-signature") == well_formed


def test_the_wrong_encoding_is_explained():
    raw, der = make_valid_rows("ecdsa-p256:encoding=raw", 1), make_valid_rows("ecdsa-p256", 1)
    result = batch_verify(
        prepend_scheme("ecdsa-p256", raw) + prepend_scheme("ecdsa-p256:encoding=raw", der)
    )
    assert result.explain(0) == (
        "the signature is not strict DER of at most 72 bytes (it has 64 bytes); "
        "it looks like r||s, so use encoding='raw'"
    )
    assert "use encoding='der'" in result.explain(1)
    for signed_encoding, verified_encoding in itertools.permutations(
        ("der", "raw", "recoverable", "star"), 2
    ):
        rows = prepend_scheme(
            ECDSA("P-384", encoding=verified_encoding),
            make_valid_rows(ECDSA("P-384", None, signed_encoding), 1),
        )
        result = batch_verify(rows)
        assert result.reason(0) == "malformed-signature"
        assert result.explain(0).endswith(f"use encoding='{signed_encoding}'")


def test_prehashed_messages_are_whole_digests(backend):
    scheme = ECDSA("P-256", prehashed=True)
    key = scheme.generate_key()
    digests = [bytes(32), b"\xff" * 32, CURVES["P-256"].to_bytes(CURVES["P-256"].n)]
    rows = [(key.public_key, digest, key.sign(digest)) for digest in digests]
    rows += [(key.public_key, bytes(size), rows[0][2]) for size in (0, 31, 33)]
    assert_reasons(scheme, rows, [None] * 3 + ["malformed-message"] * 3)
    with pytest.raises(ValueError, match="digest of 32 bytes"):
        key.sign(b"not a digest")
