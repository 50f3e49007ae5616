"""The workloads on which batchsig is compared with its fastest peer.

Each `prepare_` function takes rows, and returns the call to time, which returns True on success.
"""

import os
import random
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache
from typing import NamedTuple
from unittest import mock

import numpy as np
import peers
from peers.libcrypto import prepare_openssl, prepare_openssl_testing_keys

from batchsig import (
    BDHKE,
    ECDSA,
    Batch,
    KeySet,
    SignedMessage,
    backends,
    batch_verify,
    experiments,
    verify,
)
from batchsig._schemes.registry import get_named_schemes


@cache
def make_signed_rows(scheme, count, signers=None, message_sizes=(32,), same_message=False):
    """Return valid rows. Each message starts with 0, which commonware reads as no namespace.

    If `signers` is "skewed", the key of rank k signs about 1/k as often as the most frequent key.
    """
    rng = random.Random(count)
    if signers == "skewed":
        ranks = [int(count ** rng.random()) for _ in range(count)]
    else:
        ranks = [row % (signers or count) for row in range(count)]
    scheme = experiments.workload(scheme, 0)[0].scheme
    keys = {rank: scheme.generate_key() for rank in set(ranks)}
    scheme = BDHKE(list(keys.values())) if isinstance(scheme, BDHKE) else scheme
    sizes = rng.choices(message_sizes, k=count)
    messages = [(b"\0" + os.urandom(size))[:size] for size in sizes]
    if same_message:
        messages = messages[:1] * count
    return [
        SignedMessage(scheme, keys[rank].public_key, message, keys[rank].sign(message))
        for rank, message in zip(ranks, messages, strict=True)
    ]


def make_column(values):
    """Return a numpy array of `values` if they are bytes of one length, or else a list of them."""
    if all(isinstance(value, bytes) and 0 < len(value) == len(values[0]) for value in values):
        return np.frombuffer(b"".join(values), np.uint8).reshape(len(values), -1)
    return list(values)


def prepare_batch(rows, method="auto"):
    """The timed call builds its Batch, as a user's does."""
    schemes, *columns = zip(*rows, strict=True)
    scheme, keys, messages, signatures = schemes[0], *map(make_column, columns)
    return lambda: bool(batch_verify(Batch(scheme, keys, messages, signatures), method, threads=1))


def prepare_karati_batch(rows):
    return prepare_batch(rows, "S2'")


def prepare_sparse_batch(rows):
    return prepare_batch(rows, "SCT")


def prepare_aggregate(rows):
    """Verify the aggregate of `rows`, which share a message, with keys from a KeySet."""
    scheme, _, message, _ = rows[0]
    key_set, members = KeySet(scheme, [row.public_key for row in rows]), [np.arange(len(rows))]
    signatures = [scheme.aggregate(row.signature for row in rows)]
    return lambda: bool(
        batch_verify(Batch(scheme, key_set[members], message, signatures), threads=1)
    )


def prepare_tuples(rows):
    is_named = rows[0].scheme.name in get_named_schemes()
    tuples = [(row.scheme.name if is_named else row.scheme, *row[1:]) for row in rows]
    return lambda: bool(batch_verify(tuples, threads=1))


def prepare_recovery(rows):
    scheme, _, messages, signatures = map(list, zip(*rows, strict=True))
    return lambda: bool(scheme[0].recover(messages, signatures, threads=1)[1])


def prepare_single_calls(rows):
    return lambda: all(verify(*row) for row in rows)


def prepare_signing(rows):
    key = rows[0].scheme.generate_key()
    return lambda: all(key.sign(row.message) for row in rows)


class Case(NamedTuple):
    """A workload. It is compared with the fastest of `peer` and `other_peers`."""

    name: str
    scheme: str
    count: int
    peer: Callable
    signers: int | None = None
    ours: Callable = prepare_batch
    other_peers: tuple = ()
    same_message: bool = False
    backend: str | None = None

    @property
    def signature_count(self):
        """The number of signatures that one call verifies."""
        return 1 if self.ours is prepare_aggregate else self.count

    def make_rows(self):
        return make_signed_rows(
            self.scheme, self.count, self.signers, same_message=self.same_message
        )

    def select_backend(self):
        """Return a context manager in which batchsig runs on the case's back end."""
        if self.backend is None:
            return nullcontext()
        if self.backend not in backends():
            raise peers.MissingPeerError(f"this CPU cannot run the back end {self.backend}")
        return mock.patch.dict(os.environ, BATCHSIG_BACKEND=self.backend)


BLS = "bls-min-pk-pop"
BITCOIN = "ecdsa-secp256k1:low_s=true"
OTHER_CURVES = ("P-192", "P-224", "brainpoolP256r1", "brainpoolP384r1", "brainpoolP512r1")

# Each scheme's title, name and native peers without IFMA. The first peer verifies single rows.
# ECDSA signatures are r||s, which fits a numpy array and is what the peers get.
NATIVE_PEERS = {
    "Ed25519": (
        "ed25519",
        peers.prepare_aws_lc,
        peers.prepare_dalek,
        peers.prepare_dalek_batch,
        peers.prepare_zebra,
    ),
    "P-256": ("ecdsa-p256:encoding=raw", peers.prepare_aws_lc),
    "secp256k1": (f"{BITCOIN},encoding=raw", peers.prepare_libsecp256k1),
    "BIP-340": ("bip340", peers.prepare_libsecp256k1),
    "BLS min-pk": (BLS, peers.prepare_blst_single, peers.prepare_blst),
}


def make_native_case(title, count, peer=None):
    """Return a batch of `count` rows beside `peer`, or beside the fastest native peer."""
    scheme, *candidates = NATIVE_PEERS[title]
    first_peer, *other_peers = [peer] if peer else candidates
    return Case(f"{title}, {count}", scheme, count, first_peer, other_peers=tuple(other_peers))


AVX2_CASES = [
    *(make_native_case("Ed25519", count, peers.prepare_zebra) for count in (16384, 1024, 64)),
    make_native_case("Ed25519", 8, peers.prepare_dalek_batch),
    *(
        make_native_case(title, count)
        for title in ("P-256", "secp256k1", "BIP-340")
        for count in (1024, 8)
    ),
    *(make_native_case("BLS min-pk", count, peers.prepare_blst) for count in (1024, 256, 8)),
    make_native_case("BLS min-pk", 1024, peers.prepare_blst_128_bits),
    Case("BLS min-pk, one signer, 256", BLS, 256, peers.prepare_blst, 1),
    *(make_native_case(title, count) for title in NATIVE_PEERS for count in range(2, 8)),
    *(
        Case(f"{title}, `verify`", scheme, 16, peer, ours=prepare_single_calls)
        for title, (scheme, peer, *_) in NATIVE_PEERS.items()
    ),
    Case(
        "BLS min-pk, one aggregate of 512 keys from a `KeySet`",
        BLS,
        512,
        peers.prepare_blst_aggregate,
        ours=prepare_aggregate,
        same_message=True,
    ),
]

CASES = [
    Case("Ed25519, 16384", "ed25519", 16384, peers.prepare_commonware),
    Case("Ed25519, 1024", "ed25519", 1024, peers.prepare_commonware),
    Case(
        "Ed25519, 1024, list of tuples",
        "ed25519",
        1024,
        peers.prepare_commonware,
        ours=prepare_tuples,
    ),
    Case("Ed25519, 64", "ed25519", 64, peers.prepare_commonware),
    Case("Ed25519, 8", "ed25519", 8, peers.prepare_ed25519_simd),
    Case("Ed25519, one signer, 16384", "ed25519", 16384, peers.prepare_commonware, 1),
    Case("Ed25519, exact rules, 1024", "ed25519-libsodium", 1024, peers.prepare_ed25519_simd_exact),
    Case("P-256, 1024", "ecdsa-p256", 1024, peers.prepare_crypto_mb),
    Case("P-256, one signer, 1024", "ecdsa-p256", 1024, peers.prepare_crypto_mb, 1),
    Case(
        "P-256, one signer, 1024, S2'",
        "ecdsa-p256",
        1024,
        peers.prepare_cryptography_keys_parsed,
        1,
        prepare_karati_batch,
    ),
    Case("P-384, 1024", "ecdsa-p384", 1024, peers.prepare_crypto_mb),
    Case("P-521, 1024", "ecdsa-p521", 1024, peers.prepare_crypto_mb),
    Case("secp256k1, 1024", BITCOIN, 1024, peers.prepare_libsecp256k1),
    Case(
        "secp256k1, `recover`, 1024",
        "ecdsa-secp256k1:encoding=recoverable",
        1024,
        peers.prepare_btclib_recovery,
        ours=prepare_recovery,
    ),
    Case("BIP-340, 1024", "bip340", 1024, peers.prepare_libsecp256k1),
    Case("BLS min-pk, 256", BLS, 256, peers.prepare_blst),
    Case("BLS min-sig, 256", "bls-min-sig-pop", 256, peers.prepare_blst),
    Case("BLS min-pk, 8", BLS, 8, peers.prepare_blst),
    Case("BLS min-pk, one signer, 256", BLS, 256, peers.prepare_blst, 1),
    Case("BLS min-pk, one message, 256", BLS, 256, peers.prepare_blst, same_message=True),
    Case("K-233, 1024", "ecdsa-k233", 1024, prepare_openssl),
    Case(
        "K-233, ECDSA*, one signer, 1000, SCT",
        "ecdsa-k233:encoding=star",
        1000,
        prepare_openssl,
        1,
        prepare_sparse_batch,
    ),
    Case("Modified DSA 2048, one signer, 1024", "dsa-2048", 1024, prepare_openssl, 1),
    Case("BDHKE, one key, 1024", "bdhke", 1024, peers.prepare_btclib_tokens, 1),
    *(
        Case(f"{curve}, 1024", ECDSA(curve).name, 1024, peers.prepare_cryptography_keys_parsed)
        for curve in OTHER_CURVES
    ),
    *(case._replace(name=f"`avx2`: {case.name}", backend="avx2") for case in AVX2_CASES),
    Case("Ed25519, `verify`", "ed25519", 64, peers.prepare_pynacl, ours=prepare_single_calls),
    Case(
        "P-256, `verify`", "ecdsa-p256", 64, peers.prepare_cryptography, ours=prepare_single_calls
    ),
    Case(
        "P-384, `verify`", "ecdsa-p384", 64, peers.prepare_cryptography, ours=prepare_single_calls
    ),
    Case(
        "P-521, `verify`", "ecdsa-p521", 64, peers.prepare_cryptography, ours=prepare_single_calls
    ),
    Case("secp256k1, `verify`", BITCOIN, 64, peers.prepare_btclib, ours=prepare_single_calls),
    Case("BIP-340, `verify`", "bip340", 64, peers.prepare_btclib, ours=prepare_single_calls),
    Case("BLS min-pk, `verify`", BLS, 8, peers.prepare_chia, ours=prepare_single_calls),
    Case("K-233, `verify`", "ecdsa-k233", 64, prepare_openssl, ours=prepare_single_calls),
    Case(
        "Modified DSA 2048, `verify`",
        "dsa-2048",
        16,
        prepare_openssl_testing_keys,
        ours=prepare_single_calls,
    ),
    Case("Ed25519, signing", "ed25519", 64, peers.prepare_pynacl_signing, ours=prepare_signing),
    Case(
        "P-256, signing", "ecdsa-p256", 64, peers.prepare_cryptography_signing, ours=prepare_signing
    ),
    Case(
        "P-384, signing", "ecdsa-p384", 64, peers.prepare_cryptography_signing, ours=prepare_signing
    ),
    Case(
        "P-521, signing", "ecdsa-p521", 64, peers.prepare_cryptography_signing, ours=prepare_signing
    ),
    Case("secp256k1, signing", BITCOIN, 64, peers.prepare_btclib_signing, ours=prepare_signing),
    Case("BIP-340, signing", "bip340", 64, peers.prepare_btclib_signing, ours=prepare_signing),
    Case("BLS min-pk, signing", BLS, 8, peers.prepare_chia_signing, ours=prepare_signing),
]
