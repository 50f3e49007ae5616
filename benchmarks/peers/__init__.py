"""Adapters for other libraries.

Each `prepare_` function takes rows, and returns a call that returns True if all of them are valid.
"""

import ctypes
import importlib
import os
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from itertools import accumulate, count
from pathlib import Path

from batchsig import backends, get_scheme

BUILD_DIRECTORY = Path(__file__).parent / "build"


class MissingPeerError(Exception):
    """The peer is not installed, or does not support this CPU or these rows."""


def get_peer_name(adapter):
    """Return the name under which the tables show a `prepare_` function."""
    return adapter.__name__.removeprefix("prepare_")


def import_peer(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        raise MissingPeerError(f"{name} is not installed; install the `bench` extra") from None


class Columns(ctypes.Structure):
    _fields_ = (
        ("keys", ctypes.c_char_p),
        ("messages", ctypes.c_char_p),
        ("signatures", ctypes.c_char_p),
        ("count", ctypes.c_size_t),
        ("key_size", ctypes.c_size_t),
        ("starts", ctypes.POINTER(ctypes.c_size_t)),
    )


def load_function(library, symbol, result_type=ctypes.c_bool):
    path = BUILD_DIRECTORY / f"lib{library}.so"
    if not path.exists():
        raise MissingPeerError(f"{path.name} is not built; run benchmarks/peers/build.sh")
    function = getattr(ctypes.CDLL(str(path)), symbol, None)
    if function is None:
        raise MissingPeerError(f"{symbol} does not build for this CPU")
    function.restype = result_type
    return function


def make_columns(rows):
    _, *values = zip(*rows, strict=True)
    starts = (ctypes.c_size_t * (len(rows) + 1))(*accumulate(map(len, values[1]), initial=0))
    sizes = len(rows), len(rows[0].public_key), starts
    return ctypes.pointer(Columns(*map(b"".join, values), *sizes))


def bind_native(library, symbol, rows):
    return partial(load_function(library, symbol), make_columns(rows))


def prepare_commonware(rows):
    if not all(row.message for row in rows):
        raise MissingPeerError("commonware has no empty messages")
    return bind_native("batchsig_peers", "commonware", rows)


def prepare_zebra(rows):
    return bind_native("avx2_peers", "zebra", rows)


def prepare_dalek_batch(rows):
    return bind_native("avx2_peers", "dalek_batch", rows)


def prepare_dalek(rows):
    return bind_native("avx2_peers", "dalek_single", rows)


def prepare_ed25519_simd(rows):
    return bind_native("batchsig_peers", "simd_cofactored", rows)


def prepare_ed25519_simd_exact(rows):
    return bind_native("batchsig_peers", "simd_exact", rows)


def convert_to_raw(rows):
    """Convert DER signatures to r||s, so that the native peers' times exclude DER parsing."""
    if rows[0].scheme.encoding == "raw":
        return rows
    decode = import_peer("cryptography.hazmat.primitives.asymmetric.utils").decode_dss_signature
    size = get_scheme(rows[0].scheme).scalar_size
    return [
        row._replace(signature=b"".join(n.to_bytes(size, "big") for n in decode(row.signature)))
        for row in rows
    ]


def prepare_aws_lc(rows):
    if rows[0].scheme.name.startswith("ed25519"):
        return bind_native("batchsig_peers", "aws_lc_ed25519", rows)
    return bind_native("batchsig_peers", "aws_lc_p256", convert_to_raw(rows))


def prepare_crypto_mb(rows):
    if "avx512" not in backends():
        raise MissingPeerError("crypto_mb needs AVX-512 IFMA")
    if rows[0].public_key[0] != 4:
        raise MissingPeerError("crypto_mb has no compressed keys")
    curve = get_scheme(rows[0].scheme).name.removeprefix("ecdsa-")
    return bind_native("crypto_mb_peer", f"crypto_mb_{curve}", convert_to_raw(rows))


def prepare_libsecp256k1(rows):
    if rows[0].scheme.name == "bip340":
        return bind_native("batchsig_peers", "secp256k1_schnorr", rows)
    return bind_native("batchsig_peers", "secp256k1_ecdsa", convert_to_raw(rows))


def import_btclib(name):
    """Import a module of btclib's binding of libsecp256k1."""
    return import_peer(f"btclib_secp256k1.{name}")


def prepare_btclib(rows):
    if rows[0].scheme.name == "bip340":
        verify = import_btclib("ssa").verify
        return lambda: all(verify(message, key, sig) for _, key, message, sig in rows)
    verify = import_btclib("dsa").verify
    return lambda: all(verify(sha256(text).digest(), key, sig) for _, key, text, sig in rows)


def prepare_btclib_recovery(rows):
    recover = import_btclib("recovery").recover
    return lambda: all(
        recover(sha256(message).digest(), sig[:64], sig[64], False) for _, _, message, sig in rows
    )


def prepare_btclib_tokens(rows):
    multiply = import_btclib("keys").pubkey_tweak_mul
    secrets = {
        public_key: key.export_secret()
        for public_key, key in rows[0].scheme.keys_by_public_key.items()
    }

    def compute_token(key, secret):
        seed = sha256(b"Secp256k1_HashToCurve_Cashu_" + secret).digest()
        for counter in count():
            with suppress(ValueError):
                point = b"\2" + sha256(seed + counter.to_bytes(4, "little")).digest()
                return multiply(point, secrets[key])

    return lambda: all(compute_token(key, secret) == token for _, key, secret, token in rows)


def prepare_btclib_signing(rows):
    """The binding's verification of each new signature is disabled."""
    secret = os.urandom(32)
    if rows[0].scheme.name == "bip340":
        sign = import_btclib("ssa").sign_custom
        return lambda: all(sign(row.message, secret, bytes(32), verify=False) for row in rows)
    sign = import_btclib("dsa").sign
    return lambda: all(sign(sha256(row.message).digest(), secret, verify=False) for row in rows)


def prepare_pynacl(rows):
    verify_key = import_peer("nacl.signing").VerifyKey
    return lambda: all(verify_key(key).verify(text, sig) == text for _, key, text, sig in rows)


def get_ecdsa_objects(scheme):
    """Return cryptography's `ec` module, and its objects for the scheme's curve and hash."""
    ec = import_peer("cryptography.hazmat.primitives.asymmetric.ec")
    hashes = import_peer("cryptography.hazmat.primitives.hashes")
    name = f"SECP{scheme.curve[2:]}R1" if scheme.curve.startswith("P-") else scheme.curve
    curve = next(
        getattr(ec, attribute) for attribute in dir(ec) if attribute.lower() == name.lower()
    )
    return ec, curve(), ec.ECDSA(getattr(hashes, scheme.hash.upper())())


def prepare_cryptography(rows):
    ec, curve, algorithm = get_ecdsa_objects(get_scheme(rows[0].scheme))
    parse = ec.EllipticCurvePublicKey.from_encoded_point
    return lambda: (
        not any(
            parse(curve, key).verify(signature, message, algorithm)
            for _, key, message, signature in rows
        )
    )


def prepare_cryptography_keys_parsed(rows):
    ec, curve, algorithm = get_ecdsa_objects(get_scheme(rows[0].scheme))
    parse = cache(lambda key: ec.EllipticCurvePublicKey.from_encoded_point(curve, key))
    parsed = [(parse(key), message, signature) for _, key, message, signature in rows]
    return lambda: not any(key.verify(sig, message, algorithm) for key, message, sig in parsed)


def prepare_pynacl_signing(rows):
    key = import_peer("nacl.signing").SigningKey.generate()
    return lambda: all(key.sign(row.message) for row in rows)


def prepare_cryptography_signing(rows):
    ec, curve, algorithm = get_ecdsa_objects(get_scheme(rows[0].scheme))
    key = ec.generate_private_key(curve)
    return lambda: all(key.sign(row.message, algorithm) for row in rows)


def prepare_blst(rows):
    return bind_native("batchsig_peers", f"blst_{rows[0].scheme.variant.replace('-', '_')}", rows)


def prepare_blst_single(rows):
    return bind_native("batchsig_peers", "blst_single_min_pk", rows)


def prepare_blst_aggregate(rows):
    """Verify the aggregate of `rows`, which share a 32-byte message. Decoding keys is not timed."""
    decode_keys = load_function("batchsig_peers", "blst_decode_keys", ctypes.c_void_p)
    keys = ctypes.c_void_p(decode_keys(make_columns(rows)))
    signature = rows[0].scheme.aggregate(row.signature for row in rows)
    verify = load_function("batchsig_peers", "blst_verify_aggregate")
    return partial(verify, keys, rows[0].message, signature)


def prepare_blst_128_bits(rows):
    return bind_native("avx2_peers", "blst_min_pk_128", rows)


def prepare_chia(rows):
    """Chia's binding of blst has only the suite "aug", so it signs the messages itself."""
    peer = import_peer("chia_rs")
    suite, key_type, signature_type = peer.AugSchemeMPL, peer.G1Element, peer.G2Element
    key = suite.key_gen(os.urandom(32))
    public_key = bytes(key.get_g1())
    signed = [(row.message, bytes(suite.sign(key, row.message))) for row in rows]
    return lambda: all(
        suite.verify(key_type.from_bytes(public_key), message, signature_type.from_bytes(signature))
        for message, signature in signed
    )


def prepare_chia_signing(rows):
    suite = import_peer("chia_rs").AugSchemeMPL
    key = suite.key_gen(bytes(32))
    public_key = key.get_g1()
    return lambda: all(bytes(suite.sign(key, row.message, public_key)) for row in rows)


def prepare_pynacl_keys(rows):
    generate = import_peer("nacl.signing").SigningKey.generate
    return lambda: all(bytes(generate().verify_key) for _ in rows)


def prepare_cryptography_keys(rows):
    ec, curve, _ = get_ecdsa_objects(get_scheme(rows[0].scheme))
    serialization = import_peer("cryptography.hazmat.primitives.serialization")
    key_format = serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
    return lambda: all(
        ec.generate_private_key(curve).public_key().public_bytes(*key_format) for _ in rows
    )


def prepare_btclib_keys(rows):
    derive_public_key = import_btclib("keys").pubkey_from_prvkey
    return lambda: all(derive_public_key(os.urandom(32)) for _ in rows)


def prepare_chia_keys(rows):
    generate = import_peer("chia_rs").AugSchemeMPL.key_gen
    return lambda: all(bytes(generate(os.urandom(32)).get_g1()) for _ in rows)
