"""An explanation gives the actual and expected size, and a fix that makes the row valid."""

import base64
import hashlib
import json
import pickle
import random
import re
import tracemalloc

import nacl.signing
import numpy as np
import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, PublicFormat
from eth_keys import keys
from fido2 import cbor, cose
from hypothesis import given
from hypothesis import strategies as st
from support import make_valid_rows, prepend_scheme
from support.reference import libsecp256k1

from batchsig import ECDSA, Batch, KeySet, Result, batch_verify, get_scheme, verify

PRIVATE_KEY = ec.derive_private_key(7 << 200, ec.SECP256R1())
PUBLIC_KEY = PRIVATE_KEY.public_key()
POINT = PUBLIC_KEY.public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
DER_SIGNATURE = PRIVATE_KEY.sign(b"m", ec.ECDSA(hashes.SHA256(), deterministic_signing=True))
SECRET = bytes(range(32))
RECOVERABLE = "ecdsa-secp256k1:encoding=recoverable"
SECP256K1_POINT = get_scheme(RECOVERABLE).load_key(SECRET).public_key


def explain(scheme, key, message, signature):
    result = batch_verify([(scheme, key, message, signature)])
    assert not result
    return result.explain(0)


def test_a_key_without_its_prefix():
    assert explain("ecdsa-p256", POINT[1:], b"m", DER_SIGNATURE) == (
        "the public key is not a SEC 1 point of 33 or 65 bytes (it has 64 bytes); "
        "it looks like X||Y without a prefix, so put the byte 04 before it"
    )
    assert verify("ecdsa-p256", POINT, b"m", DER_SIGNATURE)


@pytest.mark.parametrize(
    "scheme", ["ed25519", "ecdsa-p256", "bip340", "bls-min-pk-pop", "exp-p256", "dleq"]
)
def test_lengths_and_text_under_each_family(scheme):
    key, message, signature = make_valid_rows(scheme, 1)[0]
    assert f"{len(key)}" in explain(scheme, b"\xff" * 5, message, signature)
    assert explain(scheme, b"\xff" * 5, message, signature).endswith("(it has 5 bytes)")
    assert explain(scheme, key, message, b"\xff").endswith("(it has 1 byte)")
    for encode, name in [
        (lambda v: v.hex().encode(), "hex"),
        (lambda v: b"0x%b\n" % v.hex().encode(), "hex"),
        (base64.b64encode, "base64"),
    ]:
        for row in [(encode(key), message, signature), (key, message, encode(signature))]:
            assert f"looks like {name} text, so decode it" in explain(scheme, *row)


@pytest.mark.parametrize(
    ("container", "form"),
    [
        (PUBLIC_KEY.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo), "PEM"),
        (PUBLIC_KEY.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo), "in DER"),
        (PUBLIC_KEY.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH), "OpenSSH"),
        (cbor.encode(cose.ES256.from_cryptography_key(PUBLIC_KEY)), "COSE"),
        (json.dumps({"kty": "EC"}).encode(), "JWK"),
        (b"did:key:zDnae", "did:key"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("scheme", ["ecdsa-p256", "ed25519"])
def test_a_key_in_its_container(scheme, container, form):
    explanation = explain(scheme, container, b"m", DER_SIGNATURE)
    assert re.search(rf"{len(container)} bytes\); .*{form}.*load_public_key\(\)$", explanation)


@pytest.mark.parametrize("encoding", [Encoding.PEM, Encoding.DER])
def test_a_private_key_is_named_and_never_kept(encoding):
    edwards_key = ed25519.Ed25519PrivateKey.from_private_bytes(SECRET)
    for key, key_format in [
        (PRIVATE_KEY, PrivateFormat.PKCS8),
        (PRIVATE_KEY, PrivateFormat.TraditionalOpenSSL),
        (edwards_key, PrivateFormat.PKCS8),
    ]:
        container = key.private_bytes(encoding, key_format, serialization.NoEncryption())
        result = batch_verify([("ed25519", container, b"m", bytes(64))])
        assert result.explain(0).endswith("a private key, so remove it, and use its public key")
        stored = pickle.dumps(result)
        assert not any(container[i : i + 12] in stored for i in range(len(container) - 12))


def test_keys_of_another_kind():
    nacl_key = nacl.signing.SigningKey(SECRET)
    assert "NaCl's secret keys" in explain("ed25519", SECRET + bytes(nacl_key.verify_key), b"", b"")
    for scheme in ("ed25519", "ecdsa-p384"):
        assert "on another curve" in explain(scheme, POINT, b"", b"")
    assert "keep only its x" in explain("bip340", SECP256K1_POINT, b"", b"")
    assert "x-only" in explain(RECOVERABLE, SECP256K1_POINT[1:33], b"", b"")
    address = keys.PrivateKey(SECRET).public_key.to_canonical_address()
    assert "Ethereum address" in explain(RECOVERABLE, address, b"", b"")


@pytest.mark.parametrize("sighash_type", [0x01, 0x03, 0x82])
def test_a_sighash_byte(sighash_type):
    der_row = SECP256K1_POINT, b"m", libsecp256k1.sign(SECRET, b"m")
    for scheme, (key, message, signature) in [
        ("ecdsa-secp256k1", der_row),
        ("bip340", make_valid_rows("bip340", 1)[0]),
    ]:
        explanation = explain(scheme, key, message, signature + bytes([sighash_type]))
        assert explanation.endswith(
            f"(it has {len(signature) + 1} bytes); "
            "it seems to end with Bitcoin's sighash type, so remove its last byte"
        )
        assert "sighash" not in explain(scheme, key, message, signature + b"\x55")


def test_der_that_is_not_strict():
    r, s = (n.to_bytes(34) for n in decode_dss_signature(DER_SIGNATURE))
    for signature in (
        b"\x30\x48\x02\x22" + r + b"\x02\x22" + s,
        b"\x30\x81" + DER_SIGNATURE[1:],
        b"\x30\x80" + DER_SIGNATURE[2:] + b"\0\0",
        DER_SIGNATURE + bytes(3),
    ):
        explanation = explain("ecdsa-p256", POINT, b"m", signature)
        assert explanation.startswith("the signature is not strict DER of at most 72 bytes (it has")
        assert "with a lenient parser" in explanation
    assert "at most 139 bytes" in explain(
        "ecdsa-p521", make_valid_rows("ecdsa-p521", 1)[0][0], b"", b""
    )


@pytest.mark.parametrize("size", [1, 7, 5000])
def test_a_signed_message_of_nacl(size):
    key, message = nacl.signing.SigningKey(SECRET), random.Random(size).randbytes(size)
    public_key, signed = bytes(key.verify_key), bytes(key.sign(message))
    for passed_message in (message, b""):
        explanation = explain("ed25519", public_key, passed_message, signed)
        assert f"64 bytes long (it has {64 + size} bytes); it looks like NaCl's" in explanation
    assert "NaCl" not in explain("ed25519", public_key, message + b"!", signed)
    assert verify("ed25519", public_key, signed[64:], signed[:64])


def test_a_digest_of_another_length():
    scheme, digest = ECDSA("P-256", prehashed=True), hashlib.sha384(b"m").digest()
    assert explain(scheme, POINT, digest, DER_SIGNATURE) == (
        "with prehashed=True the message must be a sha256 digest of 32 bytes (it has 48 bytes); "
        "it may be a sha384 digest, so use hash='sha384'"
    )
    assert "use prehashed=False" in explain(scheme, POINT, b"m", DER_SIGNATURE)
    assert "hex text" in explain(scheme, POINT, digest[:32].hex().encode(), DER_SIGNATURE)


def test_a_header_before_r_and_s_and_a_chain_id_after_them():
    for index in range(12):
        message = bytes([index])
        signature = libsecp256k1.sign_recoverable(SECRET, message)
        header = 27 + signature[64] + 4 * (index % 4)
        header_first = bytes([header]) + signature[:64]
        if header_first[-1] not in (*range(4), *range(27, 31), 37, 38):  # Those are ambiguous.
            for scheme in (RECOVERABLE, "ecdsa-secp256k1"):
                explanation = explain(scheme, SECP256K1_POINT, message, header_first)
                assert explanation.endswith("to the end, as v = (header - 27) % 4")
        assert (header - 27) % 4 == signature[64]
        with_chain_id = signature[:64] + bytes([37 + signature[64]])
        explanation = explain(RECOVERABLE, SECP256K1_POINT, message, with_chain_id)
        assert explanation.endswith("(EIP-155), so replace it by (v - 35) % 2")


def test_the_compact_form_of_eip_2098():
    scheme = ECDSA("secp256k1", "keccak256", "eip2098")
    rows = make_valid_rows(scheme, 12)
    for encoding in ("der", "recoverable"):
        explanation = explain(ECDSA("secp256k1", "keccak256", encoding), *rows[0])
        assert explanation.endswith("use encoding='eip2098' for the first, or use encoding='raw'")
    result = batch_verify(prepend_scheme(ECDSA("secp256k1", "keccak256", "raw"), rows))
    assert 0 < len(result.invalid) < len(rows)
    assert all(result.explain(row).endswith("use encoding='eip2098'") for row in result.invalid)


def test_each_row_keeps_its_explanation_in_every_form_of_input():
    rng, rows = random.Random(1), []
    for index in range(600):
        scheme = rng.choice(["ed25519", "bip340"])
        key, message, signature = make_valid_rows(scheme, 1)[0]
        key, signature = rng.choice(
            [
                (key, signature),
                (key[: index % 9], signature),
                (key, signature.hex().encode()),
                (key, None),
            ]
        )
        rows.append((scheme, key, message, signature))
    expected = [batch_verify([row]).explain(0) for row in rows]
    result = batch_verify(rows, threads=2)
    joined = Result.concatenate([batch_verify(rows[:7]), batch_verify(iter(rows[7:]))])
    for candidate in (result, joined, pickle.loads(pickle.dumps(joined))):
        assert list(map(candidate.explain, range(len(rows)))) == expected
    reordered = result.select_rows(np.arange(len(rows))[::-1], {})
    assert list(map(reordered.explain, range(len(rows)))) == expected[::-1]
    selected = [index for index, row in enumerate(rows) if row[0] == "ed25519"]
    public_keys, *columns = zip(*(rows[index][1:] for index in selected), strict=True)
    for key_column in (
        public_keys,
        KeySet("ed25519", public_keys, table_bytes=0)[range(len(selected))],
    ):
        result = batch_verify(Batch("ed25519", key_column, *columns)[5:])
        assert list(map(result.explain, range(len(result)))) == [expected[i] for i in selected[5:]]


def test_many_malformed_rows_with_a_long_value_take_little_memory():
    row_count, key = 20_000, make_valid_rows("ed25519", 1)[0][0]
    batch = Batch("ed25519", key, np.zeros((row_count, 1), np.uint8), b"a" * (1 << 24))
    batch_verify(batch[:1])
    tracemalloc.start()
    result = batch_verify(batch, threads=1)
    retained_bytes, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert retained_bytes < 20 * row_count
    assert peak_bytes < 1 << 23
    assert f"(it has {1 << 24} bytes)" in result.explain(-1)


@given(
    scheme=st.sampled_from(
        [
            "ed25519",
            "bip340",
            "ecdsa-p521",
            RECOVERABLE,
            "ES256K:prehashed=true",
            "ecdsa-k163:encoding=star",
        ]
    ),
    field=st.integers(0, 2),
    start=st.sampled_from([b"", b"\x30", b"\x30\x81", b"\x30\x06\x02", b"\4", b"\x1b[2J"]),
    size=st.sampled_from([0, 1, 2, 3, 20, 32, 33, 63, 64, 65, 71, 300]),
    seed=st.integers(0, 1000),
)
def test_an_explanation_is_printable_and_quotes_nothing(scheme, field, start, size, seed):
    row = list(make_valid_rows(scheme, 1)[0])
    row[field] = (start + random.Random(seed).randbytes(size))[:size]
    explanation = explain(scheme, *row)
    assert explanation.isascii()
    assert explanation.isprintable()
    assert not re.search(r"[0-9a-f]{8}", explanation)
