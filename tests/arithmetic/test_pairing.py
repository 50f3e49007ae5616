"""BLS12-381's groups and pairing against public vectors and py_ecc, and the planner's counts."""

import json
import pickle
import random
from hashlib import sha256
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from py_ecc import optimized_bls12_381 as ecc
from py_ecc.bls import g2_primitives
from py_ecc.bls.hash_to_curve import (
    clear_cofactor_G2,
    hash_to_G1,
    hash_to_G2,
    map_to_curve_G1,
    map_to_curve_G2,
)
from support.reference.bls import P, compress, encode_gt, get_small_order_point

from batchsig._core import get_backend
from batchsig._core.decode_errors import DecodeError
from batchsig._core.pairing import get_pairing_context
from batchsig._pairing.contexts import get_current_context, use_context
from batchsig._pairing.planner import Planner
from batchsig._pairing.vertex_cover import find_left_cover
from batchsig._pairing.workspace import UNCLEARED, Workspace
from batchsig.pairing import G1, G2, GT, ORDER, Scalar, e

GROUPS = pytest.mark.parametrize("group", [G1, G2])
ENCODE = {G1: g2_primitives.G1_to_pubkey, G2: g2_primitives.G2_to_signature}


def load_json(directory, name):
    return json.loads((directory / name).read_text())


def evaluate(product, size=1, evaluator_name="evaluate_rows"):
    planner = Planner(get_current_context(), product, size)
    return GT.from_refs(planner.workspace, getattr(planner, evaluator_name)(np.arange(size)))


def get_generator(group):
    return evaluate(e(G1.generator(), G2.generator())) if group is GT else group.generator()


def compress_eip_point(data):
    """Convert a point from EIP-2537's padded coordinates to the compressed encoding."""
    parts = [
        int.from_bytes(data[offset : offset + 64], "big") for offset in range(0, len(data), 64)
    ]
    return compress(parts[: len(parts) // 2], parts[len(parts) // 2 :])


def decode_unchecked(group, encodings):
    """Decode points of the curve without rejecting those outside the subgroup."""
    workspace = Workspace(get_current_context())
    return group.from_refs(
        workspace,
        workspace.run(group.group_name, "decode", len(encodings), bytes=b"".join(encodings)),
    )


def map_to_curve(group, data):
    workspace = Workspace(get_current_context())
    return group.from_refs(
        workspace, workspace.run(group.group_name, "map", 1, bytes=data) | UNCLEARED
    )


@GROUPS
def test_hashing_matches_rfc_9380_vectors(backend, public_vectors, group):
    suite = load_json(public_vectors, f"rfc9380/BLS12381{group.__name__}_XMD_SHA-256_SSWU_RO_.json")
    points = [
        compress(*([int(part, 16) for part in case["P"][axis].split(",")] for axis in "xy"))
        for case in suite["vectors"]
    ]
    messages = [case["msg"].encode() for case in suite["vectors"]]
    assert group.hash(messages, suite["dst"].encode()).encode() == points


@GROUPS
def test_hashing_matches_py_ecc_with_any_tag(backend, group):
    reference = {G1: hash_to_G1, G2: hash_to_G2}[group]
    long_tag = b"t" * 256
    for tag, effective_tag in (
        (b"t" * 255,) * 2,
        (long_tag, sha256(b"H2C-OVERSIZE-DST-" + long_tag).digest()),
    ):
        assert group.hash([b"abc"], tag).encode() == [
            ENCODE[group](reference(b"abc", effective_tag, sha256))
        ]


def test_map_to_curve_handles_exceptional_inputs(backend):
    exceptional = pow(-pow(11, -1, P), (P + 1) // 4, P)
    for u in (0, 1, P - 1, exceptional):
        expected = ecc.multiply_clear_cofactor_G1(map_to_curve_G1(ecc.FQ(u)))
        assert map_to_curve(G1, u.to_bytes(64, "big")).encode() == [ENCODE[G1](expected)]
    for u in ((0, 0), (0, 1), (1, 0)):
        expected = ecc.multiply_clear_cofactor_G2(map_to_curve_G2(ecc.FQ2(u)))
        data = b"".join(part.to_bytes(64, "big") for part in u)
        assert map_to_curve(G2, data).encode() == [ENCODE[G2](expected)]


@GROUPS
def test_arithmetic_matches_eip_2537_vectors(backend, public_vectors, group):
    name, size = group.__name__, 128 * group.size // 48

    def load_cases(file):
        for case in load_json(public_vectors, f"bls/eip2537/{file}_bls.json"):
            yield (
                bytes.fromhex(case["Input"]),
                [compress_eip_point(bytes.fromhex(case["Expected"]))],
            )

    for data, expected in load_cases(f"add_{name}"):
        a, b = (
            decode_unchecked(group, [compress_eip_point(half)])
            for half in (data[:size], data[size:])
        )
        assert (a * b).encode() == expected
    for data, expected in load_cases(f"mul_{name}"):
        point = group.decode([compress_eip_point(data[:size])])
        assert (point ** int.from_bytes(data[size:], "big")).encode() == expected
    for data, expected in load_cases("map_fp_to_G1" if group is G1 else "map_fp2_to_G2"):
        assert map_to_curve(group, data).encode() == expected


def test_pairing_checks_match_eip_2537_vectors(backend, public_vectors):
    def is_product_one(case):
        data = bytes.fromhex(case["Input"])
        pairs = [data[offset : offset + 384] for offset in range(0, len(data), 384)]
        f = G1.decode(compress_eip_point(pair[:128]) for pair in pairs)
        h = G2.decode(compress_eip_point(pair[128:]) for pair in pairs)
        return evaluate(e(f, h, np.zeros(len(pairs), np.intp))).is_identity()[0]

    for case in load_json(public_vectors, "bls/eip2537/pairing_check_bls.json"):
        assert is_product_one(case) == int(case["Expected"], 16), case["Name"]
    # The other failure cases concern the precompile's padded encoding, which does not apply here.
    failure_cases = load_json(public_vectors, "bls/eip2537/fail-pairing_check_bls.json")
    outside = [case for case in failure_cases if "subgroup" in case["ExpectedError"]]
    assert outside
    for case in outside:
        with pytest.raises(ValueError, match="outside the subgroup"):
            is_product_one(case)


def test_pairing_is_the_cube_of_the_cfrg_value(backend, public_vectors):
    numbers = load_json(public_vectors, "bls/pairing_generators.json")["e"]
    reference = GT.decode([b"".join(int(number, 16).to_bytes(48, "big") for number in numbers)])
    assert get_generator(GT).encode() == (reference**3).encode()


def test_the_pairing_matches_py_ecc():
    reference = ecc.pairing(ecc.multiply(ecc.G2, 5), ecc.multiply(ecc.G1, 7)) ** (ORDER - 3)
    assert evaluate(e(G1.generator() ** 7, G2.generator() ** 5)).encode() == [encode_gt(reference)]


@pytest.mark.parametrize(
    "counts", [[1], [2], [3], [9], [16], [17], [40], [0, 5], [8] * 5, [1, 20, 3]]
)
def test_products_of_pairings_match_integers(backend, counts):
    """The counts reach the serial, spread, projective and affine Miller loops."""
    rng, rows = random.Random(4), np.repeat(np.arange(len(counts)), counts)
    a, b = ([rng.randrange(ORDER) for _ in rows] for _ in range(2))
    if len(rows) > 2:
        a[1] = b[2] = 0
    f, h = (
        group.decode((group.generator() ** Scalar(logs)).encode())
        for group, logs in ((G1, a), (G2, b))
    )
    expected = [0] * len(counts)
    for i, row in enumerate(rows):
        expected[row] -= a[i] * b[i]
    for product in (e(~f, h, rows), e(f, ~h, rows)):
        assert (
            evaluate(product, len(counts)).encode()
            == (get_generator(GT) ** Scalar(expected)).encode()
        )


@pytest.mark.parametrize("cleared_count", [0, 2])
def test_uncleared_hashes_pair_like_cleared_ones(backend, monkeypatch, cleared_count):
    hashed = G1.hash([bytes([i]) for i in range(45)], b"tag")
    h = G2.decode((G2.generator() ** Scalar(range(1, 46))).encode())
    f = G1.decode(hashed.encode())
    others = e(f[:cleared_count], h[:cleared_count], np.zeros(cleared_count, np.intp))
    expected = evaluate(e(~f, h, np.zeros(45, np.intp)) * others).encode()
    operations, run = [], Workspace.run
    monkeypatch.setattr(
        Workspace, "run", lambda *args, **inputs: operations.append(args[2]) or run(*args, **inputs)
    )
    assert evaluate(e(~hashed, h, np.zeros(45, np.intp)) * others).encode() == expected
    assert "clear-cofactor" not in operations


def test_gt_decoding_rejects_non_members(backend):
    member = ecc.pairing(ecc.G2, ecc.G1)
    arbitrary = ecc.FQ12(list(range(1, 13)))
    unitary = arbitrary ** (P**6 - 1)
    outside = [ecc.FQ12.zero(), -ecc.FQ12.one(), -member, arbitrary, unitary, unitary ** (P**2 + 1)]
    outside.append(ecc.FQ12([1, 0, 2, 0, 3, 0] * 2))  # Its squares cannot be decompressed.
    encodings = [encode_gt(member), *map(encode_gt, outside), P.to_bytes(48, "big") * 12, b""]
    expected = [
        DecodeError.NONE,
        *[DecodeError.OUTSIDE_GROUP] * 7,
        DecodeError.RANGE,
        DecodeError.LENGTH,
    ]
    assert GT.decode_with_errors(encodings)[1].tolist() == expected


@pytest.mark.parametrize("group", [G1, G2, GT])
def test_products_of_powers_match_integers(backend, group):
    rng, base = random.Random(2), get_generator(group)
    logs = [0, 1, 1, -1, *(rng.randrange(ORDER) for _ in range(5))]
    points = group.decode((base ** Scalar(logs)).encode())
    segments = np.repeat(np.arange(9), [1, 0, 2, 3, 17, 1, 40, 130, 0])
    indices = [rng.randrange(len(logs)) for _ in segments]
    # The bases are distinct, so that the long segment is not merged into a few terms.
    shifts = group.decode((base ** Scalar(range(len(segments)))).encode())
    for exponents in (None, [rng.choice([0, 1, -1, rng.randrange(ORDER)]) for _ in indices]):
        terms = points[indices] * shifts
        terms = terms if exponents is None else terms ** Scalar(exponents)
        expected = [0] * 9
        for position, (segment, index) in enumerate(zip(segments, indices, strict=True)):
            expected[segment] += (logs[index] + position) * (
                exponents[position] if exponents else 1
            )
        assert terms.multiply_segments(segments, 9).encode() == (base ** Scalar(expected)).encode()


@GROUPS
@pytest.mark.parametrize("count", [1, 2, 5, 48])
def test_short_msms_match_integers(backend, group, count):
    rng = random.Random(count)
    logs = [rng.choice([1, -1, 2, rng.randrange(ORDER)]) for _ in range(count)]
    points = group.decode((group.generator() ** Scalar(logs)).encode())
    for limit in (1, 2, 2**64, ORDER):
        exponents = [rng.randrange(limit) for _ in logs]
        total = sum(log * exponent for log, exponent in zip(logs, exponents, strict=True))
        product = (points ** Scalar(exponents)).multiply_segments([0] * count, 1)
        assert product.encode() == [
            ENCODE[group](ecc.multiply(getattr(ecc, group.__name__), total % ORDER))
        ]


def test_affine_multiples_of_the_seed_match_py_ecc(backend):
    """A long column is cleared in affine coordinates. Order 13 reaches their exceptional cases."""
    torsion, count = get_small_order_point(G2.size), 130
    points = [ecc.Z2, torsion, ecc.add(torsion, ecc.G2), map_to_curve_G2(ecc.FQ2([1, 2]))]
    column = decode_unchecked(G2, [ENCODE[G2](points[i % 4]) for i in range(count)])
    workspace = Workspace(get_current_context())
    cleared = G2.from_refs(workspace, column.evaluate_refs(workspace) | UNCLEARED)
    expected = [ENCODE[G2](clear_cofactor_G2(point)) for point in points]
    assert cleared.encode() == [expected[i % 4] for i in range(count)]


@pytest.mark.parametrize("count", [255, 300, 512, 2100])
def test_long_sums_match_integers(backend, count):
    logs, base = np.arange(count) % 7, G1.generator()
    points = G1.decode((base ** Scalar(range(7))).encode())[logs]
    assert points.multiply_segments([0] * count, 1).encode() == (base ** int(logs.sum())).encode()


def test_long_columns_are_split_across_native_calls():
    messages = [b"%d" % number for number in range(1030)]
    encodings = G1.hash(messages, b"tag").encode()
    assert encodings[1020:] == G1.hash(messages[1020:], b"tag").encode()
    assert G1.decode(encodings).encode() == encodings


@GROUPS
def test_powers_match_py_ecc(backend, group):
    exponents = [0, 1, 2, ORDER - 1, ORDER // 3, 0xD201000000010000**2]
    reference = [ENCODE[group](ecc.multiply(getattr(ecc, group.__name__), k)) for k in exponents]
    assert (group.generator() ** Scalar(exponents)).encode() == reference
    assert pickle.loads(pickle.dumps(group.decode(reference))).encode() == reference


@given(st.lists(st.tuples(*[st.integers(-ORDER, 2 * ORDER)] * 2), max_size=20))
def test_scalars_match_integers(backend, pairs):
    a, b = (Scalar(pair[side] for pair in pairs) for side in (0, 1))
    assert list(3 - a * b + -a) == [(3 - x * y - x) % ORDER for x, y in pairs]


def test_merged_unmerged_and_combined_evaluation_agree(backend):
    rng, size = random.Random(3), 11
    a, b, c = (Scalar(rng.randrange(ORDER) for _ in range(size)) for _ in range(3))
    g1, g2, gt = map(get_generator, (G1, G2, GT))
    hashed = G1.hash([bytes([row % 3]) for row in range(size)], b"tag")
    with use_context(get_pairing_context(get_backend(), True)):
        w = G2.decode((G2.generator() ** 9).encode())
    product = e(g1**a * hashed, g2**b / w) ** c / e(hashed, g2 ** (b - 9)) ** c * gt**a
    expected = gt ** (a * (b - 9) * c + a)
    for evaluator_name in ("evaluate_rows", "evaluate_as_written"):
        assert evaluate(product, size, evaluator_name).encode() == expected.encode()
    planner, rows = Planner(get_current_context(), product, size), np.array([9, 2, 4])
    combined = GT.from_refs(planner.workspace, planner.evaluate_combined(rows, b.words))
    assert combined.encode() == (expected**b)[rows].multiply_segments([0] * 3, 1).encode()
    assert planner.pairing_count == 2


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=16))
def test_vertex_cover_is_minimum(edges):
    def get_cover_size(lefts):
        return len(lefts) + len({right for left, right in edges if left not in lefts})

    best = min(
        (get_cover_size(lefts), -count)
        for count in range(7)
        for lefts in combinations(range(6), count)
    )
    cover = find_left_cover([left for left, _ in edges], [right for _, right in edges])
    assert (get_cover_size(cover), -len(cover)) == best


def test_incompatible_columns_raise():
    three, two = (G1.generator() ** Scalar(range(count)) for count in (3, 2))
    with pytest.raises(ValueError, match="cannot broadcast columns of lengths 2 and 3"):
        three * two
    with pytest.raises(ValueError, match="3 elements for 2 rows"):
        evaluate(e(three, G2.generator()), 2)
    with pytest.raises(TypeError, match="f in G1 and h in G2, not G2 and G1"):
        e(G2.generator(), three)
    with pytest.raises(TypeError, match="not true or false"):
        bool(e(three, G2.generator()) == GT.identity())


@pytest.mark.parametrize("group", [G1, G2])
def test_point_decoding_reports_each_error_code(backend, group):
    """No point of either curve has x = 1."""
    one = (1).to_bytes(group.size - 1, "big")
    error_codes = {
        b"\xc0" + bytes(len(one)): DecodeError.IDENTITY,
        b"\xc0" + one: DecodeError.FLAGS,
        b"\xc1" + bytes(len(one)): DecodeError.FLAGS,
        b"\x80" + one: DecodeError.OFF_CURVE,
    }
    assert group.decode_with_errors(error_codes)[1].tolist() == list(error_codes.values())
