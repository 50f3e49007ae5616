"""Modified DSA and exponentiation claims mod p match the public vectors and Python integers."""

import hashlib
import json
import pickle
import random
from dataclasses import asdict, replace
from functools import cache
from itertools import count
from math import prod

import numpy as np
import pytest
from support import assert_reasons, make_valid_rows, prepend_scheme, read_cavp

from batchsig import (
    Batch,
    DSAParameters,
    Exponentiation,
    KeySet,
    ModifiedDSA,
    batch_verify,
    experiments,
    get_scheme,
)
from batchsig._core import contexts
from batchsig._schemes.hashes import SHA_DIGEST_SIZES


@cache
def make_certified_group():
    return experiments.workload("dsa-2048", 0)[0].scheme.parameters


@cache
def make_uncertified_group():
    """Return a 1024-bit group whose modulus also has elements of orders 2 and 3."""
    q, rng = 2**160 - 47, random.Random(1)
    while pow(2, (p := 6 * q * (rng.getrandbits(860) | 1 << 861 | 1) + 1) - 1, p) != 1:
        pass
    return DSAParameters(p, q, pow(2, (p - 1) // q, p))


def encode_element(group, number):
    return number.to_bytes(group.bits // 8, "big")


def encode_scalar(group, number):
    return number.to_bytes(group.q.bit_length() // 8, "big")


def hash_to_scalar(group, message, algorithm="sha256"):
    digest = hashlib.new(algorithm, message).digest()
    return int.from_bytes(digest[: group.q.bit_length() // 8], "big")


def make_signed_row(group, k, rho_factor=1, secret=12345):
    """Return a row that is valid except that rho is multiplied by `rho_factor`."""
    rho = pow(group.g, k, group.p) * rho_factor % group.p
    s = (hash_to_scalar(group, b"m") + secret * rho) * pow(k, -1, group.q) % group.q
    return (
        encode_element(group, pow(group.g, secret, group.p)),
        b"m",
        encode_element(group, rho) + encode_scalar(group, s),
    )


@cache
def read_nist_rows(path, title):
    """Return the scheme, rows and verdicts of a CAVP section.

    Each rho is the value that the standard verifier computes, adjusted to reduce to the case's r.
    """
    header, *cases = read_cavp(path)[title]
    group = DSAParameters(*(int(header[name], 16) for name in "PQG"))
    p, q, algorithm, rows = group.p, group.q, "sha" + title.split("-")[1], []
    for case in cases:
        message, (y, r, s) = bytes.fromhex(case["Msg"]), (int(case[name], 16) for name in "YRS")
        u, v = (n * pow(s, -1, q) % q for n in (hash_to_scalar(group, message, algorithm), r))
        rho = pow(group.g, u, p) * pow(y, v, p) % p
        rows.append(
            (
                encode_element(group, y),
                message,
                encode_element(group, rho - rho % q + r) + encode_scalar(group, s),
            )
        )
    return ModifiedDSA(group, algorithm), rows, [case["Result"][0] == "P" for case in cases]


@pytest.mark.parametrize("sizes", ["1024, N=160", "2048, N=224", "2048, N=256", "3072, N=256"])
def test_nist_signature_verification(backend, public_vectors, sizes):
    # Emulated lanes take a millisecond for each product.
    for algorithm in ["sha256"] if backend == "emulated" else SHA_DIGEST_SIZES:
        title = f"mod = L={sizes}, SHA-{algorithm[3:]}"
        scheme, rows, expected = read_nist_rows(public_vectors / "nist-cavp/dsa/SigVer.rsp", title)
        assert sum(expected) == 7
        for method in scheme.methods:
            assert batch_verify(prepend_scheme(scheme, rows), method).valid.tolist() == expected


def test_rfc6979(backend, public_vectors):
    entries = json.loads((public_vectors / "rfc6979/rfc6979.json").read_text())
    entries = [entry for entry in entries if "p" in entry]
    assert len(entries) == 2
    for entry in entries:
        group = DSAParameters(*(int(entry[name], 16) for name in "pqg"))
        for case in entry["signatures"]:
            key = ModifiedDSA(group, case["hash"]).load_key(
                encode_scalar(group, int(entry["x"], 16))
            )
            rho, s = pow(group.g, int(case["k"], 16), group.p), int(case["s"], 16)
            assert key.public_key == encode_element(group, int(entry["y"], 16))
            assert key.sign(case["message"].encode()) == encode_element(group, rho) + encode_scalar(
                group, s
            )


@pytest.mark.parametrize("make_group", [make_certified_group, make_uncertified_group])
def test_a_small_order_component_is_invalid(backend, make_group):
    group = make_group()
    p, scheme = group.p, ModifiedDSA(group)
    order = group.factors[0] if group.factors else 3
    small_order_elements = [
        p - 1,
        next(h for base in count(2) if (h := pow(base, (p - 1) // order, p)) != 1),
    ]
    key, _, signature = valid_row = make_signed_row(group, 7)
    rows = [
        valid_row,
        *(
            make_signed_row(group, k, rho_factor)
            for rho_factor in small_order_elements
            for k in (8, 9, 10)
        ),
    ]
    rows += [
        (encode_element(group, int.from_bytes(key, "big") * t % p), b"m", signature)
        for t in small_order_elements
    ]
    expected = [None] + ["mismatch"] * 6 + ["malformed-key"] * 2
    assert_reasons(scheme, rows, expected)
    # These two signs cancel under half of all randomizers, unless each rho is tested.
    assert not any(batch_verify(prepend_scheme(scheme, rows[1:3]), "ISET") for _ in range(8))


@pytest.mark.parametrize("method", ["ISET", "SIT"])
def test_subset_products_check_the_subgroup_without_a_certificate(backend, method):
    group = make_uncertified_group()
    scheme, rows = ModifiedDSA(group), list(make_valid_rows(ModifiedDSA(group), 140, 1))
    (step,) = batch_verify(prepend_scheme(scheme, rows), method, threads=1).steps
    assert (step.checks, step.fallbacks) == (2, 0)
    rows[5], rows[77] = (make_signed_row(group, k, group.p - 1) for k in (8, 9))
    result = batch_verify(prepend_scheme(scheme, rows), method, threads=1)
    assert (result.invalid, result.steps[0].fallbacks) == ([5, 77], 140)


def test_the_jacobi_symbol_filters_exactly_the_non_squares(backend):
    """With k = 0 and every randomizer 1, R and its inverse cancel unless one is filtered out."""
    group, rng = make_certified_group(), random.Random(2)
    scheme, key = Exponentiation(group), encode_element(group, group.g)
    for value in (
        2,
        3,
        5,
        2**52 + 1,
        group.p // 2,
        *(rng.randrange(group.p) for _ in range(12)),
    ):
        pair = value, pow(value, -1, group.p)
        rows = [(scheme, key, encode_scalar(group, 0), encode_element(group, r)) for r in pair]
        is_square = pow(value, group.p // 2, group.p) == 1
        is_accepted = bool(experiments.verify(rows, "straus", bits=0))
        # Small values can leave the symbol unknown, which only costs an exact test.
        assert is_accepted == is_square or (is_square and value < 2**64)


@pytest.mark.parametrize("make_group", [make_certified_group, make_uncertified_group])
def test_claims_match_integers(backend, make_group):
    group, rng = make_group(), random.Random(3)
    p, q, scheme = group.p, group.q, Exponentiation(group)
    exponents = [0, 1, 2, q - 1, q // 2, 2**128, *(rng.randrange(q) for _ in range(3))]
    bases = [pow(group.g, rng.randrange(q), p) for _ in exponents]
    rows = [
        (
            encode_element(group, base),
            encode_scalar(group, k),
            encode_element(group, pow(base, k, p)),
        )
        for base, k in zip(bases, exponents, strict=True)
    ]
    rows += [
        (*rows[0][:2], encode_element(group, p - 1)),
        (rows[0][0], encode_scalar(group, q), rows[0][2]),
    ]
    assert_reasons(scheme, rows, [None] * 9 + ["mismatch", "malformed-message"])


def test_malformed_rows(backend):
    group = make_uncertified_group()
    key, _, signature = make_signed_row(group, 7)
    rho, s = signature[:128], signature[128:]
    malformed_keys = [
        key[1:],
        b"",
        *(encode_element(group, y) for y in (0, 1, group.p, 2**1024 - 1)),
    ]
    malformed_signatures = [
        *(
            signature[1:],
            signature + b"\0",
            b"",
            rho + bytes(20),
            rho + encode_scalar(group, group.q),
        ),
        *(encode_element(group, value) + s for value in (0, group.p, 3 * group.q)),
    ]
    rows = [(malformed, b"m", signature) for malformed in malformed_keys] + [
        (key, b"m", x) for x in malformed_signatures
    ]
    expected = ["malformed-key"] * 6 + ["malformed-signature"] * 8
    assert_reasons(ModifiedDSA(group), [*rows, (key, b"m", signature)], [*expected, None])
    assert "standard DSA" in batch_verify([(ModifiedDSA(group), key, b"m", s + s)]).explain(0)


@pytest.mark.parametrize(("name", "rows", "signers"), [("dsa-2048", 300, 2), ("dsa-3072", 40, 9)])
def test_workloads_and_key_sets(name, rows, signers):
    batch, expected = experiments.workload(name, rows, signers, 0.02)
    for method in ("auto", "individual", "SIT"):
        assert np.array_equal(batch_verify(batch, method).valid, expected)
    _, keys, messages, signatures = zip(*pickle.loads(pickle.dumps(batch)), strict=True)
    key_column = KeySet(batch.scheme, keys[:signers])[np.arange(rows) % signers]
    assert np.array_equal(
        batch_verify(Batch(batch.scheme, key_column, messages, signatures)).valid, expected
    )


def test_different_groups_are_different_schemes():
    first = make_certified_group()
    second = replace(first, g=first.g**2 % first.p)
    row = make_signed_row(first, 7)
    assert batch_verify([(ModifiedDSA(group), *row) for group in (first, second)]).invalid == [1]
    with pytest.raises(ValueError, match="DSAParameters"):
        get_scheme("dsa-2048")


def test_generated_parameters_include_their_certificate():
    group = make_certified_group()
    assert (group.p.bit_length(), group.q.bit_length()) == (2048, 256)
    assert 2 * group.q * prod(group.factors) == group.p - 1
    assert min(group.factors) > group.q
    assert all(pow(3, n - 1, n) == 1 for n in (group.p, group.q, *group.factors))
    assert DSAParameters(**json.loads(json.dumps(asdict(group)))) == group


def test_invalid_parameters_raise():
    group = make_certified_group()
    first, second, *other_factors = group.factors
    for change, message in [
        ({"factors": (first * second, *other_factors)}, "factors must be primes"),
        ({"factors": other_factors}, "factors must be primes"),
        ({"factors": (1, *group.factors)}, "factors must be primes"),
        ({"factors": [3] * 1000}, "at most 16"),
        ({"g": 1}, "order q"),
        ({"g": group.p - group.g}, "order q"),
        ({"g": group.p + group.g}, "order q"),
        ({"q": group.q + 2}, "q must be a prime"),
        ({"p": group.p + 2 * group.q, "factors": ()}, "p is not prime"),
        ({"p": 2**100000 + 1}, "bits of p and q"),
        ({"p": -group.p}, "bits of p and q"),
    ]:
        with pytest.raises(ValueError, match=message):
            replace(group, **change)
    with pytest.raises(TypeError, match="p must be an integer"):
        replace(group, p=hex(group.p))


def test_a_worst_case_miller_rabin_composite_is_refused():
    """The modulus is (2x + 1)(4x + 1), where both factors are prime and q divides x."""
    q = 888199392349710436245712680320845127362223002111
    x = q * int(
        "415126064315350829681268875914625819062149989103084800961547"
        "7478919125703529451676636515920971031761310793"
    )
    p = (2 * x + 1) * (4 * x + 1)
    g = pow(3, 4 * x // q, p)
    assert pow(g, q, p) == 1
    for _ in range(600):
        with pytest.raises(ValueError, match="p is not prime"):
            DSAParameters(p, q, g)


def test_a_claimed_result_of_zero_is_malformed():
    group = make_certified_group()
    rows = [
        (encode_element(group, group.g), encode_scalar(group, 1), encode_element(group, r))
        for r in (0, group.p)
    ]
    assert_reasons(Exponentiation(group), rows, ["malformed-signature"] * 2)


def test_a_context_keeps_no_pointer_to_its_parameters(backend, monkeypatch):
    """The generator's comb for the lanes is built on first use, after the arguments are freed."""
    batch, buffers = experiments.workload("dsa-2048", 8, 1)[0], []
    encode_words = contexts._encode_words

    def record_buffer(*arguments):
        buffers.append(encode_words(*arguments))
        return buffers[-1]

    scheme = ModifiedDSA(batch.scheme.parameters)
    contexts._get_subgroup_context.cache_clear()
    monkeypatch.setattr(contexts, "_encode_words", record_buffer)
    scheme.get_native()
    assert buffers
    for buffer in buffers:
        buffer[0] = 0
    assert batch_verify([(scheme, *row[1:]) for row in batch], "individual")


@pytest.mark.parametrize("name", ["dsa-2048", "exp-dsa-2048"])
def test_a_last_row_that_is_alone_in_its_block(backend, name):
    rows = list(experiments.workload(name, 9)[0])
    assert batch_verify(rows, "individual")
    rows[8] = (*rows[8][:2], rows[7][2], rows[8][3])
    assert batch_verify(rows, "individual").invalid == [8]
