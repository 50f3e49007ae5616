"""Ways to place invalid or crafted rows among valid ones, for invalid.py."""

import hashlib
import random
from functools import cache

ED25519_ORDER = 2**252 + 27742317777372353535851937790883648493
P256_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551


def corrupt_message(message):
    """Change one bit in the middle, which keeps a scalar in range."""
    if isinstance(message, tuple):
        return (corrupt_message(message[0]), *message[1:])
    return message[:8] + bytes([message[8] ^ 1]) + message[9:]


def corrupt_rows(rows, indices):
    rows = list(rows)
    for index in indices:
        rows[index] = rows[index]._replace(message=corrupt_message(rows[index].message))
    return rows


def corrupt_at_random(rows, count):
    return corrupt_rows(rows, random.sample(range(len(rows)), count))


def corrupt_first_rows(rows, count):
    return corrupt_rows(rows, range(count))


def corrupt_last_rows(rows, count):
    return corrupt_rows(rows, range(len(rows) - count, len(rows)))


def replace_s(row, transform):
    order, endian = (ED25519_ORDER, "little") if is_ed25519(row) else (P256_ORDER, "big")
    s = transform(int.from_bytes(row.signature[32:], endian)) % order
    return row._replace(signature=row.signature[:32] + s.to_bytes(32, endian))


def is_ed25519(row):
    return row.scheme.name == "ed25519"


def is_bls(row):
    return row.scheme.name.startswith("bls")


def make_cancelling_pairs(rows, count):
    """Replace `count` rows by invalid pairs whose errors sum to zero, under one key if possible."""
    rows = sorted(rows, key=lambda row: row.public_key)
    if not (is_ed25519(rows[0]) or is_bls(rows[0])):
        rows = list(map(sign_with_known_key, rows))
    for first in random.sample(range(0, len(rows) - 1, 2), -(-count // 2)):
        row = rows[first]
        if is_ed25519(row):
            rows[first : first + 2] = (
                replace_s(row, lambda s: s + 1),
                replace_s(row, lambda s: s - 1),
            )
        elif is_bls(row):
            pair = row, rows[first + 1]
            rows[first : first + 2] = (
                pair[i]._replace(signature=pair[1 - i].signature) for i in (0, 1)
            )
        else:
            rows[first : first + 2] = make_cancelling_ecdsa_pair(row, rows[first + 1])
    return rows


def hash_to_integer(data):
    return int.from_bytes(hashlib.sha256(data).digest(), "big")


SECRETS_BY_PUBLIC_KEY = {}


@cache
def sign_with_known_key(row):
    """Return a valid ECDSA row whose secret key is recorded. Equal keys stay equal."""
    secret = hash_to_integer(row.public_key) % P256_ORDER
    key = row.scheme.load_key(secret.to_bytes(32, "big"))
    SECRETS_BY_PUBLIC_KEY[key.public_key] = secret
    return row._replace(public_key=key.public_key, signature=key.sign(row.message))


def make_cancelling_ecdsa_pair(*pair):
    """Yield two rows, each with the other's term of the sum as its R."""
    scheme, n = pair[0].scheme, P256_ORDER

    def multiply_generator(k):
        return scheme.load_key((k % n).to_bytes(32, "big")).public_key

    d1, d2 = (SECRETS_BY_PUBLIC_KEY[row.public_key] for row in pair)
    e1, e2 = (hash_to_integer(row.message) for row in pair)
    k, s2 = random.randrange(1, n), random.randrange(1, n)
    r2 = int.from_bytes(multiply_generator(k)[1:33], "big")
    r1 = int.from_bytes(multiply_generator(r2 * d2 * pow(s2, -1, n))[1:33], "big")
    s1 = (e1 + r1 * d1) * pow(k - e2 * pow(s2, -1, n), -1, n) % n
    for row, r, s in zip(pair, (r1, r2), (s1, s2), strict=True):
        yield row._replace(signature=r.to_bytes(32, "big") + s.to_bytes(32, "big"))


def make_negated_nonces(rows, count):
    """Replace the first `count` rows by valid pairs with the points R and -R."""
    rows = list(rows)
    for first in range(0, min(count, len(rows) - 1), 2):
        row = rows[first]
        rows[first : first + 2] = (
            make_negated_ed25519_pair(row)
            if is_ed25519(row)
            else (row, replace_s(row, lambda s: -s))
        )
    return rows


def make_negated_ed25519_pair(row):
    def get_secret_scalar(key):
        digest = int.from_bytes(hashlib.sha512(key.export_secret()).digest()[:32], "little")
        return digest & (2**254 - 8) | 2**254

    key, nonce = row.scheme.generate_key(), row.scheme.generate_key()
    for sign in (1, -1):
        point = nonce.public_key[:31] + bytes([nonce.public_key[31] ^ (sign < 0) << 7])
        digest = hashlib.sha512(point + key.public_key + row.message).digest()
        s = sign * get_secret_scalar(nonce) + int.from_bytes(digest, "little") * get_secret_scalar(
            key
        )
        signature = point + (s % ED25519_ORDER).to_bytes(32, "little")
        yield row._replace(public_key=key.public_key, signature=signature)


def repeat_valid_row(rows, count):
    return rows[:1] * count + rows[count:]


def repeat_invalid_row(rows, count):
    return corrupt_rows(rows[:1], [0]) * count + rows[count:]
