"""Other libraries' verdicts, and every known way in which their rules differ from ours."""

from functools import reduce, wraps

from btclib_secp256k1 import keys, ssa
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from nacl import bindings as sodium
from nacl.exceptions import CryptoError
from nacl.signing import VerifyKey
from support.reference import ed25519, libsecp256k1
from support.reference.ecdsa import get_openssl_algorithm


def returns_verdict(check):
    """Wrap `check` to return False where a peer raises for malformed input or a mismatch."""

    @wraps(check)
    def is_accepted(*row):
        try:
            return bool(check(*row))
        except CryptoError, InvalidSignature, ValueError:
            return False

    return is_accepted


@returns_verdict
def verify_libsodium(key, message, signature):
    return VerifyKey(key).verify(message, signature) == message


@returns_verdict
def verify_openssl_ed25519(key, message, signature):
    return Ed25519PublicKey.from_public_bytes(key).verify(signature, message) is None


@returns_verdict
def verify_openssl_ecdsa(curve, hash_name, key, message, signature):
    parsed = ec.EllipticCurvePublicKey.from_encoded_point(curve, key)
    return parsed.verify(signature, message, get_openssl_algorithm(hash_name)) is None


@returns_verdict
def verify_libsecp256k1_ecdsa(key, message, signature):
    return not _is_hybrid(key) and libsecp256k1.verify(key, message, signature)


@returns_verdict
def verify_libsecp256k1_recovery(key, message, signature):
    recovered = libsecp256k1.recover(message, _normalize_recovery_id(signature))
    return not _is_hybrid(key) and recovered == keys.reserialize(key, False)


@returns_verdict
def verify_libsecp256k1_bip340(key, message, signature):
    # The binding takes a key in any form.
    return len(key) == 32 and ssa.verify(message, key, signature)


@returns_verdict
def verify_blst(scheme, *row):
    from support.reference.blst import Blst  # pyblst has no wheel for free-threaded Python.

    return Blst(scheme.variant, scheme.suite).verify(*row)


# These functions correct for the known differences. The rows that show a difference stay in the
# campaign, with our documented verdict.


def _is_hybrid(key):
    """libsecp256k1 accepts SEC 1's hybrid keys, unlike batchsig and `cryptography`."""
    return key[:1] in (b"\6", b"\7")


def _normalize_recovery_id(signature):
    """batchsig accepts Ethereum's recovery ids 27 to 30, which libsecp256k1 does not."""
    is_offset = len(signature) == 65 and 27 <= signature[64] <= 30
    return signature[:64] + bytes([signature[64] - 27]) if is_offset else signature


@returns_verdict
def _verify_cofactored(key, message, signature):
    """Verify with libsodium's arithmetic, refusing non-canonical and small-order points."""
    nonce, s = signature[:32], ed25519.decode_integer(signature[32:])
    if (len(key), len(signature)) != (32, 64) or s >= ed25519.L:
        return False
    add, identity = sodium.crypto_core_ed25519_add, ed25519.encode(ed25519.IDENTITY)
    a, r = (reduce(lambda p, _: add(p, p), range(3), point) for point in (key, nonce))
    if identity in (a, r) or (add(key, identity), add(nonce, identity)) != (key, nonce):
        return False
    h, s = (
        (scalar % ed25519.L).to_bytes(32, "little")
        for scalar in (ed25519.compute_challenge(nonce, key, message), 8 * s)
    )
    right_side = add(r, sodium.crypto_scalarmult_ed25519_noclamp(h, a))
    return sodium.crypto_scalarmult_ed25519_base_noclamp(s) == right_side


def verify_ed25519_by_rules(*row):
    """Return the verdicts under the rules `libsodium`, `openssl` and `default`.

    No peer implements `default`. It is libsodium's rule set with the cofactored equation.
    """
    cofactorless = verify_libsodium(*row)
    return cofactorless, verify_openssl_ed25519(*row), cofactorless or _verify_cofactored(*row)
