"""OpenSSH lines, COSE keys, did:key and PyNaCl's keys as others write them, and JOSE's names."""

import sys
from base64 import urlsafe_b64decode

import base58
import cbor2
import jwt
import nacl.signing
import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from fido2 import cbor, cose
from hypothesis import given
from hypothesis import strategies as st
from support.commands import require_programs, run_checked

from batchsig import get_scheme, verify
from batchsig.protocols import jws

# For each scheme: the class of its COSE key in fido2, its curve, its hash and its multicodec code.
KEY_TYPES = {
    "ecdsa-p256": (cose.ES256, ec.SECP256R1, hashes.SHA256, 0x1200),
    "ecdsa-p384": (cose.ES384, ec.SECP384R1, hashes.SHA384, 0x1201),
    "ecdsa-p521": (cose.ES512, ec.SECP521R1, hashes.SHA512, 0x1202),
    "ecdsa-secp256k1": (cose.ES256K, ec.SECP256K1, hashes.SHA256, 0xE7),
    "ed25519": (cose.EdDSA, None, None, 0xED),
}
P256 = get_scheme("ecdsa-p256")


def make_private_key(name, seed=7):
    if name == "ed25519":
        return ed25519.Ed25519PrivateKey.from_private_bytes(bytes([seed]) * 32)
    return ec.derive_private_key(seed, KEY_TYPES[name][1]())


def assert_verifies(name, container, private_key):
    options = [] if name == "ed25519" else [ec.ECDSA(KEY_TYPES[name][2]())]
    public_key = get_scheme(name).load_public_key(container)
    assert verify(name, public_key, b"m", private_key.sign(b"m", *options))


def make_cose_key(name="ecdsa-p256"):
    return KEY_TYPES[name][0].from_cryptography_key(make_private_key(name).public_key())


def make_did_key(code, encoded):
    return f"did:key:z{base58.b58encode(bytes([code & 127 | 128, code >> 7]) + encoded).decode()}"


def make_openssh_line(seed=7):
    key_format = serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
    return make_private_key("ed25519", seed).public_key().public_bytes(*key_format).decode()


@pytest.mark.parametrize("name", ["ed25519", "ecdsa-p256", "ecdsa-p384", "ecdsa-p521"])
def test_keys_and_certificates_of_ssh_keygen(tmp_path, name):
    require_programs("ssh-keygen")
    path, (key_type, _, bits) = tmp_path / "key", name.partition("-p")
    options = "-t", key_type, "-b", bits or 256, "-N", "", "-C", "a comment"
    run_checked("ssh-keygen", "-q", *options, "-f", path)
    run_checked("ssh-keygen", "-q", "-s", path, "-I", "test", f"{path}.pub")
    private_key = serialization.load_ssh_private_key(path.read_bytes(), None)
    line, certificate = ((tmp_path / file).read_text() for file in ("key.pub", "key-cert.pub"))
    for container in (line, line.encode(), f"\ufeff# Signer\r\n\r\n{line}\r\n", certificate):
        assert_verifies(name, container, private_key)
    with pytest.raises(ValueError, match=r"private key; pass its public key$"):
        get_scheme(name).load_public_key(path.read_bytes())


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{line}\n{other}", "2 lines"),
        ("@revoked host {line}", "before its key type"),
        ('cert-authority,principals="a" {line}', "before its key type"),
        ("# {line}", "0 lines"),
        ("{line:.60}", "damaged"),
        ("ssh-ed448 AAAAC3Nz", "cannot read this type"),
    ],
)
def test_openssh_text_must_be_one_plain_key(template, message):
    text = template.format(line=make_openssh_line(), other=make_openssh_line(8))
    with pytest.raises(ValueError, match=message):
        get_scheme("ed25519").load_public_key(text)


@pytest.mark.parametrize("name", KEY_TYPES)
def test_cose_keys_of_fido2(name):
    key = make_cose_key(name)
    without_algorithm = {label: value for label, value in key.items() if label != 3}
    containers = [key, cbor.encode(key), without_algorithm, key | {4: [1, 2], 2: b"id"}]
    if name != "ed25519":
        containers.append(cbor.encode(key | {-3: bool(key[-3][-1] & 1)}))
    for container in containers:
        assert_verifies(name, container, make_private_key(name))


def test_fully_specified_cose_algorithms():
    for name, key_class in zip(
        KEY_TYPES, ["ESP256", "ESP384", "ESP512", "ES256K", "Ed25519"], strict=True
    ):
        key = make_cose_key(name) | {3: getattr(cose, key_class).ALGORITHM}
        assert_verifies(name, key, make_private_key(name))


@pytest.mark.parametrize("serialize", [dict, cbor2.dumps])
@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({-4: bytes(32)}, "private part"),
        ({4: [1]}, "key_ops"),
        ({4: b"\2"}, "key_ops"),
        ({3: -35}, "alg is 'ES384', which is not ecdsa-p256"),
        ({3: -25}, "alg is not a supported"),
        ({3: [-7]}, "alg is not a supported"),
        ({1: 4}, "kty and crv"),
        ({-1: True}, "kty and crv"),
        ({-1: 2}, "not a valid secp384r1 key"),
        ({-2: bytes(32)}, "not a valid secp256r1 key"),
        ({-3: "text"}, "not a valid secp256r1 key"),
    ],
)
def test_cose_keys_that_are_not_for_verifying_raise(serialize, members, message):
    with pytest.raises(ValueError, match=message):
        P256.load_public_key(serialize(make_cose_key() | members))


def test_cbor_must_be_exactly_one_unambiguous_map():
    data = cbor.encode(make_cose_key())
    with_duplicate = bytes([data[0] + 1]) + cbor.encode(3) + cbor.encode(-25) + data[1:]
    oversized = cbor.encode(make_cose_key() | {2: bytes(1 << 13)})
    for candidate in (data + b"\0", data[:-1], with_duplicate, oversized, cbor.encode({"kty": 1})):
        with pytest.raises(ValueError, match="not one CBOR map"):
            P256.load_public_key(candidate)


@given(
    container=st.sampled_from(
        [
            cbor.encode(make_cose_key("ed25519")),
            make_openssh_line().encode(),
            make_did_key(0xED, bytes(32)).encode(),
        ]
    ),
    edits=st.lists(st.tuples(st.integers(0, 80), st.binary(max_size=3)), min_size=1, max_size=3),
)
def test_damaged_containers_load_or_raise_value_error(container, edits):
    for index, replacement in edits:
        container = container[:index] + replacement + container[index + 1 :]
    try:
        outcome = len(get_scheme("ed25519").load_public_key(container))
    except ValueError as error:
        outcome = str(error)
    assert outcome == 32 or outcome.isprintable()


@pytest.mark.parametrize("name", KEY_TYPES)
def test_did_keys(name):
    private_key = make_private_key(name)
    point_format = serialization.Encoding.X962, serialization.PublicFormat.CompressedPoint
    public_key = private_key.public_key()
    encoded = (
        public_key.public_bytes_raw()
        if name == "ed25519"
        else public_key.public_bytes(*point_format)
    )
    did = make_did_key(KEY_TYPES[name][3], encoded)
    for container in (did, f"{did}\n".encode(), f"{did}#{did.removeprefix('did:key:')}"):
        assert_verifies(name, container, private_key)


def test_did_keys_match_the_examples_of_the_specification():
    did = "did:key:z6MkiTBz1ymuepAQ4HEHYSF1H8quG5GLVVQR3djdX3mDooWp"
    scheme = get_scheme("ed25519")
    assert scheme.load_public_key(did) == scheme.load_key(bytes(32)).public_key
    key = P256.load_public_key("did:key:zDnaerDaTF5BXEavCrfRZEk316dpbLsfPDZ3WJ5hRTPFU2169")
    assert key[1:33] == urlsafe_b64decode("fyNYMN0976ci7xqiSdag3buk-ZCwgXU4kz9XNkBlNUI=")


def test_did_keys_of_bls():
    schemes = {0xEA: get_scheme("bls-min-pk-pop"), 0xEB: get_scheme("bls-min-sig-basic")}
    for code, scheme in schemes.items():
        public_key = scheme.generate_key().public_key
        assert scheme.load_public_key(make_did_key(code, public_key)) == public_key
        with pytest.raises(ValueError, match="is not one for"):
            schemes[code ^ 1].load_public_key(make_did_key(code, public_key))


@pytest.mark.parametrize(
    ("did", "message"),
    [
        ("did:web:example.com", "resolve any other"),
        ("did:key:z0", "not base58"),
        ("did:key:z" + "2" * 5000, "over the limit"),
        (make_did_key(0xEC, bytes(32)), "not a public key of"),  # This is X25519.
        (make_did_key(0x1300, bytes(32)), "not a public key of"),  # This is a private key.
        (make_did_key(0xED, bytes(31)), "not a valid ed25519 key"),
        (make_did_key(0xEA, bytes(47)), "not a valid bls12-381-g1 key"),
        (make_did_key(0x1200, b"\2" + b"\xff" * 32), "not a valid secp256r1 key"),
        (make_did_key(0xED, bytes(32)) + "#z6LS", "names another key"),
    ],
    ids=lambda value: value[:30],
)
def test_other_dids_raise(did, message):
    with pytest.raises(ValueError, match=message):
        get_scheme("ed25519").load_public_key(did)


def test_keys_of_pynacl():
    key = nacl.signing.SigningKey(bytes(range(32)))
    for container in (key.verify_key, key):
        public_key = get_scheme("ed25519").load_public_key(container)
        assert verify("ed25519", public_key, b"m", key.sign(b"m").signature)
    with pytest.raises(ValueError, match="ed25519 key is not one for"):
        P256.load_public_key(key.verify_key)
    with pytest.raises(TypeError, match="not PublicKey"):
        get_scheme("ed25519").load_public_key(key.verify_key.to_curve25519_public_key())


def test_tokens_take_the_same_containers():
    rsa_key, edwards_key = rsa.generate_private_key(65537, 2048), make_private_key("ed25519")
    keys = [
        cbor.encode(cose.RS256.from_cryptography_key(rsa_key.public_key())),
        make_openssh_line(),
    ]
    signers = [(rsa_key, "RS256"), (rsa_key, "PS256"), (edwards_key, "EdDSA")]
    tokens = [jwt.encode({}, jwt.Key.load(key, algorithm)) for key, algorithm in signers]
    assert jws.verify_tokens(tokens, keys).invalid == [1]
    with pytest.raises(ValueError, match="private part"):
        P256.load_public_key({1: 3, -1: b"n", -2: b"e", -3: b"d"})


def test_a_missing_cbor2_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "cbor2", None)
    with pytest.raises(ImportError, match=r"needs cbor2.*\[keys\]"):
        P256.load_public_key(cbor.encode(make_cose_key()))


@pytest.mark.parametrize(
    ("algorithm", "name"),
    list(zip(["ES256", "ES384", "ES512", "ES256K", "EdDSA"], KEY_TYPES, strict=True)),
)
def test_jose_names_verify_the_signatures_of_pyjwt(algorithm, name):
    private_key, scheme = make_private_key(name), get_scheme(algorithm)
    signature = jwt.get_algorithm_by_name(algorithm).sign(b"m", private_key)
    assert verify(algorithm, scheme.load_public_key(private_key), b"m", signature)
    assert get_scheme(algorithm.lower()) == scheme == get_scheme(scheme.name)


def test_jose_names_take_options():
    assert get_scheme("ES256:encoding=der") == P256


@pytest.mark.parametrize(
    ("name", "suggestion"),
    [
        ("ed2551", "ed25519"),
        ("Ed-25519:variant=ph", "ed25519"),
        ("secp256k1", "ecdsa-secp256k1"),
        ("P-256", "ecdsa-p256"),
        ("ecdsa-secp384r1", "ecdsa-p384"),
        ("prime256v1", "ecdsa-p256"),
        ("BIP-340", "bip340"),
        ("schnorr", "bip340"),
        ("BLS12-381", "bls-min-pk-pop"),
        ("ES-384", "ES384"),
    ],
)
def test_an_unknown_scheme_gets_a_suggestion(name, suggestion):
    with pytest.raises(ValueError, match=rf"did you mean {suggestion}(\?| or )") as error:
        get_scheme(name)
    assert len(str(error.value)) < 150


def test_an_unknown_scheme_is_not_quoted_if_it_could_be_a_secret():
    with pytest.raises(ValueError, match="unknown scheme") as error:
        get_scheme(bytes(range(32)).hex())
    assert str(error.value) == "unknown scheme <64 characters>; `batchsig info` lists the names"
