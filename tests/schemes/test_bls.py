"""BLS against the Ethereum and CFRG vectors, blst, py_ecc and crafted input."""

import json
import pickle
import random
from hashlib import sha256
from itertools import count

import numpy as np
import pyarrow as pa
import pytest
from differential.peers import verify_blst
from py_ecc import optimized_bls12_381 as ecc
from py_ecc.bls import G2ProofOfPossession
from support import (
    assert_reasons,
    corrupt_row,
    flip_bit,
    get_reasons,
    make_valid_rows,
    prepend_scheme,
)
from support.reference import bls
from support.reference.blst import Blst

from batchsig import BLS, Batch, KeySet, Method, batch_verify, experiments, get_scheme, verify
from batchsig._core.pairing import PairingContext
from batchsig._pairing.merging import get_cached_plan
from batchsig._pairing.planner import Planner
from batchsig.pairing import G1, G2, ORDER

ETHEREUM = BLS("min-pk", "pop")
VARIANTS = pytest.mark.parametrize("variant", ["min-pk", "min-sig"])


def decode_hex(value):
    if isinstance(value, dict):
        return {key: decode_hex(item) for key, item in value.items()}
    if isinstance(value, list):
        return tuple(map(decode_hex, value))
    is_hex = isinstance(value, str) and value.startswith("0x")
    return bytes.fromhex(value[2:]) if is_hex else value


def load_ethereum_cases(directory, operation):
    paths = sorted((directory / "bls" / "ethereum" / operation).iterdir())
    assert paths
    cases = [json.loads(path.read_text()) for path in paths]
    return [(case["input"], case["output"]) for case in cases]


def test_verdicts_match_ethereum_vectors(backend, public_vectors):
    rows, expected = [], []
    for operation in ("verify", "aggregate_verify", "fast_aggregate_verify"):
        for inputs, output in load_ethereum_cases(public_vectors, operation):
            inputs = decode_hex(inputs)
            keys, messages = (
                inputs.get(name, inputs.get(name + "s")) for name in ("pubkey", "message")
            )
            rows.append((ETHEREUM, keys, messages, inputs["signature"]))
            expected.append(output)
    for method in ETHEREUM.methods:
        assert batch_verify(rows, method).valid.tolist() == expected
    assert [verify(*row) for row in rows] == expected
    for inputs, output in load_ethereum_cases(public_vectors, "batch_verify"):
        columns = (decode_hex(inputs[name]) for name in ("pubkeys", "messages", "signatures"))
        assert bool(batch_verify(Batch(ETHEREUM, *columns), "pairing")) == output


def call_or_none(function, *arguments):
    try:
        return function(*arguments)
    except ValueError:
        return None


def test_signing_decoding_and_hashing_match_ethereum_vectors(backend, public_vectors):
    for inputs, output in load_ethereum_cases(public_vectors, "sign"):
        key = call_or_none(ETHEREUM.load_key, decode_hex(inputs["privkey"]))
        assert (key and key.sign(decode_hex(inputs["message"]))) == decode_hex(output)
    for inputs, output in load_ethereum_cases(public_vectors, "aggregate"):
        assert call_or_none(BLS.aggregate, decode_hex(inputs)) == decode_hex(output)
    for group, field in ((G1, "pubkey"), (G2, "signature")):
        for inputs, output in load_ethereum_cases(
            public_vectors, f"deserialization_{group.__name__}"
        ):
            assert (
                call_or_none(group.decode, [bytes.fromhex(inputs[field])]) is not None
            ) == output
    for inputs, output in load_ethereum_cases(public_vectors, "hash_to_G2"):
        point = bls.compress(
            *([int(part, 16) for part in output[axis].split(",")] for axis in "xy")
        )
        tag = b"QUUX-V01-CS02-with-BLS12381G2_XMD:SHA-256_SSWU_RO_"
        assert G2.hash([inputs["msg"].encode()], tag).encode() == [point]


@pytest.mark.parametrize("suite", ["basic", "aug", "pop", "possession"])
@VARIANTS
def test_signatures_match_cfrg_vectors(backend, public_vectors, variant, suite):
    directory, group = (
        public_vectors / "bls" / "cfrg-reference",
        "g2" if variant == "min-pk" else "g1",
    )
    secrets = {
        key["ikm"]: key["secret_key"] for key in json.loads((directory / "keys.json").read_text())
    }
    scheme = BLS(variant, "pop" if suite == "possession" else suite)
    name, rows = f"pop_{group}.txt" if suite == "possession" else f"sig_{group}_{suite}.txt", []
    for line in (directory / name).read_text().splitlines():
        text, seed, signature = line.split()
        key, message = (
            scheme.load_key(int(secrets[seed], 16).to_bytes(32, "big")),
            bytes.fromhex(text),
        )
        if suite == "possession":
            rows.append(
                (scheme.possession, key.public_key, key.public_key, scheme.prove_possession(key))
            )
        else:
            rows.append((scheme, key.public_key, message, key.sign(message)))
        assert rows[-1][3].hex() == signature
    assert batch_verify(rows)


@pytest.mark.parametrize("variant", ["min-pk", "min-sig"])
@pytest.mark.parametrize("suite", ["basic", "aug", "pop"])
def test_verdicts_agree_with_blst(variant, suite):
    scheme, reference = BLS(variant, suite), Blst(variant, suite)
    rng, rows = random.Random(4), []
    for _ in range(60):
        secret, message = rng.getrandbits(254), rng.randbytes(40)
        row = [reference.public_key(secret), message, reference.sign(secret, message)]
        if (field := rng.randrange(6)) < 3:
            row[field] = flip_bit(row[field], rng.choice([5, 6, 7, rng.randrange(768)]))
        rows.append(row)
    expected = [verify_blst(scheme, *row) for row in rows]
    assert 20 < sum(expected) < 40
    for method in ETHEREUM.methods:
        assert batch_verify(prepend_scheme(scheme, rows), method).valid.tolist() == expected


def test_keys_and_proofs_match_py_ecc():
    seed = bytes(range(33))
    key, secret = ETHEREUM.derive_key(seed, b"info"), G2ProofOfPossession.KeyGen(seed, b"info")
    assert key.export_secret() == secret.to_bytes(32, "big")
    assert ETHEREUM.prove_possession(key) == G2ProofOfPossession.PopProve(secret)
    assert G2ProofOfPossession.Verify(key.public_key, b"", key.sign(b""))


@VARIANTS
def test_edge_case_secret_keys_match_py_ecc(backend, variant):
    root, base = -(bls.SEED**2), ecc.G1 if variant == "min-pk" else ecc.G2
    for secret in (1, 2, ORDER - 1, root % ORDER, (root + 1) % ORDER, -root, 2**128):
        key = BLS(variant).load_key(secret.to_bytes(32, "big"))
        assert key.public_key == bls.encode(ecc.multiply(base, secret))
    for secret in (0, ORDER, 2**255 + 1):
        with pytest.raises(ValueError, match="above 0 and below"):
            BLS(variant).load_key(secret.to_bytes(32, "big"))


def make_malformed_points(valid):
    size = len(valid)
    point, torsion = bls.decode(valid), bls.get_small_order_point(size)
    return [
        b"",
        valid + valid,  # This has the length of an uncompressed point.
        bytes([valid[0] & 0x7F]) + valid[1:],
        bytes([valid[0] | 0x40]) + valid[1:],
        *(bytes([flags]) + bytes(size - 1) for flags in (0xC0, 0xE0, 0x40, 0)),
        (bls.P | 1 << 383).to_bytes(48, "big") + valid[48:],
        next(
            bls.encode_x_coordinate(x, size)
            for x in count(1)
            if not bls.decode_or_none(bls.encode_x_coordinate(x, size))
        ),
        bls.encode(torsion),
        bls.encode(ecc.add(point, torsion)),
    ]


@VARIANTS
def test_malformed_points_invalidate_only_their_rows(backend, variant):
    scheme = BLS(variant)
    key, message, signature = valid_row = make_valid_rows(scheme, 1)[0]
    rows = [
        valid_row,
        *((invalid_value, message, signature) for invalid_value in make_malformed_points(key)),
    ]
    rows += [
        valid_row,
        *((key, message, invalid_value) for invalid_value in make_malformed_points(signature)),
        (key, None, signature),
    ]
    expected = [
        None,
        *["malformed-key"] * 12,
        None,
        *["malformed-signature"] * 12,
        "malformed-message",
    ]
    assert_reasons(scheme, rows, expected)
    result = batch_verify(prepend_scheme(scheme, rows))
    assert "prime order" in result.explain(12)
    assert all(map(result.explain, range(len(rows))))


@VARIANTS
def test_invalid_row_is_detected_in_each_lane(backend, variant):
    scheme = BLS(variant)
    rows = prepend_scheme(scheme, make_valid_rows(scheme, 9))
    for index, (_, key, message, signature) in enumerate(rows):
        outside = bls.add_to_encoding(signature, bls.get_small_order_point(len(signature)))
        for invalid_row in (corrupt_row((key, message, signature)), (key, message, outside)):
            assert batch_verify(
                [*rows[:index], (scheme, *invalid_row), *rows[index + 1 :]], "pairing"
            ).invalid == [index]


@pytest.mark.parametrize("signers", [1, None])
@VARIANTS
def test_randomizers_detect_cancelling_errors(backend, variant, signers):
    scheme, shift = BLS(variant), ecc.G2 if variant == "min-pk" else ecc.G1
    rows = prepend_scheme(scheme, make_valid_rows(scheme, 10, signers))
    for row, error in ((2, shift), (7, ecc.neg(shift))):
        rows[row] = (*rows[row][:3], bls.add_to_encoding(rows[row][3], error))
    assert experiments.verify(rows, "pairing", bits=0)
    assert batch_verify(rows, "pairing").invalid == batch_verify(rows).invalid == [2, 7]


@pytest.mark.parametrize(
    ("signer_count", "message_count", "expected_pairings"),
    [(12, 12, 13), (1, 12, 2), (12, 1, 2), (2, 12, 3), (12, 2, 3)],
)
@VARIANTS
def test_planner_merges_pairings_by_signer_or_message(
    monkeypatch, variant, signer_count, message_count, expected_pairings
):
    scheme, counts, pair_segments = BLS(variant), [], Planner._pair_segments
    keys = [scheme.generate_key() for _ in range(signer_count)]
    pairs = [(keys[i % signer_count], bytes([i % message_count])) for i in range(12)]
    monkeypatch.setattr(
        Planner,
        "_pair_segments",
        lambda *arguments: counts.append(len(arguments[1])) or pair_segments(*arguments),
    )
    assert batch_verify(
        [(scheme, key.public_key, message, key.sign(message)) for key, message in pairs]
    )
    assert counts == [expected_pairings]


@pytest.mark.parametrize(("variant", "expected_pairings"), [("min-pk", 5), ("min-sig", 4)])
def test_planner_adds_a_pairing_to_keep_products_in_g1(variant, expected_pairings):
    scheme = BLS(variant)
    keys = [scheme.generate_key() for _ in range(3)]
    messages = [bytes([i]) for i in range(4)]
    result = batch_verify([(scheme, k.public_key, m, k.sign(m)) for k in keys for m in messages])
    assert result
    assert result.steps[0].pairings == expected_pairings


def test_calls_of_one_shape_share_a_plan_but_no_verdict():
    rows = prepend_scheme(ETHEREUM, make_valid_rows(ETHEREUM, 12))
    assert batch_verify(rows[:6])
    miss_count = get_cached_plan.cache_info().misses
    assert batch_verify(rows[6:])
    assert get_cached_plan.cache_info().misses == miss_count
    assert batch_verify([*rows[:5], (ETHEREUM, *corrupt_row(rows[5][1:]))]).invalid == [5]
    assert batch_verify([*rows[:5], rows[0]]).steps[0].pairings == 6


@pytest.mark.parametrize(("signers", "invalid"), [(None, 0), (None, 0.01), (1, 0.01), (30, 0.5)])
@VARIANTS
def test_large_batches_give_expected_verdicts(variant, signers, invalid):
    batch, expected = experiments.workload(
        BLS(variant), 200, signers, invalid, message_size=[0, 90]
    )
    result = batch_verify(batch, threads=1)
    assert np.array_equal(result.valid, expected)
    assert invalid or not any(step.fallbacks for step in result.steps)


@pytest.mark.parametrize("suite", ["basic", "aug", "pop"])
@VARIANTS
def test_aggregate_rows_follow_the_rules_of_each_suite(backend, variant, suite):
    scheme = BLS(variant, suite)
    signers = [scheme.load_key(k.to_bytes(32, "big")) for k in (5, 6, 7, ORDER - 5)]
    a, b, c, minus_a = (key.public_key for key in signers)

    def sign_and_aggregate(*messages):
        return BLS.aggregate(
            key.sign(message) for key, message in zip(signers, messages, strict=False)
        )

    distinct_message_aggregate, same_message_aggregate = (
        sign_and_aggregate(b"1", b"2", b"3"),
        sign_and_aggregate(b"1", b"1", b"1"),
    )
    rows = {
        ((a, b, c), (b"1", b"2", b"3"), distinct_message_aggregate): None,
        (a, b"1", sign_and_aggregate(b"1")): None,
        ((a,), b"1", sign_and_aggregate(b"1")): None,
        ((a, b, c), (b"1", b"3", b"2"), distinct_message_aggregate): "mismatch",
        ((a, b, c), (b"1",) * 3, same_message_aggregate): "refused" if suite == "basic" else None,
        ((a, b, c), b"1", same_message_aggregate): None if suite == "pop" else "refused",
        ((a, b), b"1", same_message_aggregate): "mismatch" if suite == "pop" else "refused",
        ((a, minus_a), b"1", same_message_aggregate): "malformed-key",
        ((a, None, c), (b"1", b"2", b"3"), distinct_message_aggregate): "malformed-key",
        ((a, b, c, b"\xc0".ljust(len(a), b"\0")), b"1", same_message_aggregate): "malformed-key",
        ((), b"1", same_message_aggregate): "malformed-key",
        ((), (), same_message_aggregate): "malformed-key",
        ((a, b, c), (b"1",), same_message_aggregate): "malformed-message",
        (a, (), same_message_aggregate): "malformed-message",
        ((a, b, c), (b"1", None, b"3"), distinct_message_aggregate): "malformed-message",
    }
    assert_reasons(scheme, list(rows), list(rows.values()))
    batch = pickle.loads(pickle.dumps(Batch(scheme, *zip(*rows, strict=True))))
    assert [row[1:] for row in batch] == list(rows)
    assert (
        get_reasons(batch_verify([batch[:4], batch[4:]]))
        == get_reasons(batch_verify(batch))
        == list(rows.values())
    )


def test_key_set_tuples_verify_in_every_input_form(backend):
    signers = [ETHEREUM.load_key(k.to_bytes(32, "big")) for k in range(1, 41)]
    keys = KeySet(ETHEREUM, [*(key.public_key for key in signers), bytes(48), None])
    committees = [np.arange(40), [3], [5, 5, 6], [1, 2], [1, 40], [41], []]
    signatures = [
        ETHEREUM.load_key(k.to_bytes(32, "big")).sign(b"slot") for k in (820, 4, 19, *[9] * 4)
    ]
    batch = Batch(ETHEREUM, keys[committees], b"slot", signatures)
    expected = [None] * 3 + ["mismatch"] + ["malformed-key"] * 3
    for equivalent_input in (
        batch,
        list(batch),
        pickle.loads(pickle.dumps(batch)),
        [batch[:1], batch[1:6], batch[6:]],
    ):
        assert get_reasons(batch_verify(equivalent_input)) == expected
    as_arrow = pa.array([list(row.public_key) for row in batch], pa.list_(pa.binary()))
    assert get_reasons(batch_verify(Batch(ETHEREUM, as_arrow, b"slot", signatures))) == expected
    assert batch_verify(Batch(ETHEREUM, keys[[3]], b"slot", signatures[1:2]))
    assert verify(ETHEREUM, keys[np.arange(40)], b"slot", signatures[0])
    with pytest.raises(IndexError):
        keys[[[0], [-1]]]


def test_custom_dst_round_trips_and_separates_domains():
    drand = BLS("min-sig", "basic", dst=b"BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_NUL_,\xff")
    key, message = drand.generate_key(), sha256(b"round").digest()
    assert get_scheme(drand.name) == drand != BLS("min-sig", "basic")
    assert verify(drand.name, key.public_key, message, key.sign(message))
    assert not verify("bls-min-sig-basic", key.public_key, message, key.sign(message))


def test_invalid_arguments_raise():
    key, message, signature = make_valid_rows("ed25519", 1)[0]
    for call, error, pattern in [
        (lambda: BLS("small"), ValueError, "choose from min-pk, min-sig"),
        (
            lambda: batch_verify([(ETHEREUM, b"", b"", b"")], Method("individual", window=3)),
            ValueError,
            "window",
        ),
        (lambda: BLS(dst=b""), ValueError, "must not be empty"),
        (lambda: BLS("min-pk", "aug").possession, ValueError, "no proofs of possession"),
        (lambda: ETHEREUM.derive_key(b"short"), ValueError, "at least 32"),
        (lambda: BLS.aggregate([bytes(96)]), ValueError, r"signatures\[0\]"),
        (
            lambda: batch_verify([(ETHEREUM, ("00",), b"", b"")]),
            TypeError,
            r"row 0: public_key\[0\]",
        ),
        (lambda: batch_verify([("ed25519", (key,), message, signature)]), TypeError, "not tuple"),
    ]:
        with pytest.raises(error, match=pattern):
            call()


@VARIANTS
def test_proof_of_possession_must_sign_its_public_key(variant):
    """The rogue key's signature on its victim's key follows from the victim's own proof."""
    scheme = BLS(variant)
    key_group, signature_group = (G1, G2) if variant == "min-pk" else (G2, G1)
    victim, secret = scheme.generate_key(), bytes(31) + b"\5"
    victim_key, proof = victim.public_key, scheme.prove_possession(victim)
    rogue = key_group.decode([scheme.load_key(secret).public_key]) / key_group.decode([victim_key])
    tag = scheme.possession.dst
    forged = signature_group.hash([victim_key], tag) ** 5 / signature_group.decode([proof])
    rows = [
        (victim_key, victim_key, proof),
        (rogue.encode()[0], victim_key, forged.encode()[0]),
        ((victim_key, victim_key), (victim_key, victim_key), BLS.aggregate([proof, proof])),
    ]
    for possession in (scheme.possession, scheme.possession.name):
        assert_reasons(possession, rows, [None, "malformed-message", "malformed-message"])
    with pytest.raises(ValueError, match="must be its one public key"):
        scheme.possession.load_key(secret).sign(victim_key)
    with pytest.raises(ValueError, match="reserved for proofs of possession"):
        BLS(variant, "pop", tag)


def test_hash_rejects_empty_tag():
    with pytest.raises(ValueError, match="must not be empty"):
        G1.hash([b"m"], b"")


def test_single_aggregate_reuses_decoded_key_set(backend, monkeypatch):
    signers = [ETHEREUM.generate_key() for _ in range(3)]
    keys = KeySet(ETHEREUM, [key.public_key for key in signers])
    aggregate = BLS.aggregate(key.sign(b"m") for key in signers)
    batch, run, decoded = (
        Batch(ETHEREUM, keys[[[0, 1, 2]]], b"m", [aggregate]),
        PairingContext.run,
        [],
    )
    assert batch_verify(batch)

    def record_decoding(context, group, operation, *arguments, **inputs):
        decoded.extend([group] * (operation == "decode"))
        return run(context, group, operation, *arguments, **inputs)

    monkeypatch.setattr(PairingContext, "run", record_decoding)
    assert batch_verify(batch)
    assert decoded == ["g2"]
