"""The search for invalid rows keeps its budget, in units of the cost model and in operations."""

import os
import random
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import corrupt_row, make_valid_rows, prepend_scheme
from support.search import make_cost_model, simulate_call

from batchsig import Batch, Method, batch_verify, experiments, get_scheme
from batchsig._core import NativeJob
from batchsig._engine.budget import CallBudget

INVALID_SHARES = (0.001, 0.003, 0.01, 0.03, 0.1, 1)
BOUNDS = {64: 2.2, 256: 2.2, 1024: 1.6, 4096: 1.25}
# Each has a scheme, the rows of each key, and whether errors pass the first pass of two-pass.
WORKLOADS = [
    *(("ed25519", rows_per_key, False) for rows_per_key in (1, 64, 4096)),
    ("ed25519-libsodium", 1, False),
    ("bip340", 4096, False),
    *(("ecdsa-p256", rows, cancel) for rows in (1, 16) for cancel in (False, True)),
    ("ecdsa-secp256k1", 2, True),
    ("exp-k233", 4096, False),
]


def simulate_mean(scheme, jobs, rows_per_key=1, seed_count=16, **options):
    return mean(
        simulate_call(scheme, jobs, rows_per_key, seed=seed, **options)[0]
        for seed in range(seed_count)
    )


@pytest.mark.parametrize(("row_count", "bound"), BOUNDS.items())
@pytest.mark.parametrize(("scheme", "rows_per_key", "errors_cancel"), WORKLOADS)
def test_any_share_of_invalid_rows(scheme, rows_per_key, errors_cancel, row_count, bound):
    for invalid_count in {1, *(round(share * row_count) for share in INVALID_SHARES)}:
        jobs = [(row_count, invalid_count)]
        assert simulate_mean(scheme, jobs, rows_per_key, errors_cancel=errors_cancel) <= bound


def test_a_few_invalid_rows_keep_most_of_the_gain():
    assert simulate_mean("ed25519", [(16384, 16)]) < 0.8
    assert simulate_mean("ed25519", [(4096, 4)] * 8, seed_count=4) < 0.8
    assert simulate_mean("ecdsa-p256", [(4096, 4)] * 8, seed_count=4) < 0.7


@pytest.mark.parametrize("row_count", [*BOUNDS, 2048, 16384])
@pytest.mark.parametrize(("scheme", "rows_per_key"), sorted({case[:2] for case in WORKLOADS[:-1]}))
def test_valid_rows_cost_little_more_than_one_check(scheme, rows_per_key, row_count):
    model, counts = make_cost_model(scheme), (row_count, max(row_count // rows_per_key, 1))
    parsing, individual = model.estimate_parsing(*counts), model.estimate_individual(*counts)
    check = model.estimate_precheck(*counts) + model.choose_msm(*counts)[0]
    best = (parsing + min(check, individual)) / (parsing + individual)
    # With one key, a check of 4096 rows exceeds the budget, which then requires a larger sample.
    limit = 1.06 if rows_per_key == row_count == 4096 else 1.03
    assert simulate_mean(scheme, [(row_count, 0)], rows_per_key) <= limit * best


@pytest.mark.parametrize("rows_per_key", [1, 4, 16, 512])
@pytest.mark.parametrize("scheme", ["ed25519", "ecdsa-p256", "ecdsa-secp256k1", "exp-k233"])
def test_valid_rows_never_cost_more_than_individual(scheme, rows_per_key):
    for row_count in (*range(4, 200, 4), 512, 1024, 2048):
        assert simulate_call(scheme, [(row_count, 0)], rows_per_key)[0] <= 1.02, row_count


@pytest.mark.parametrize("is_stream", [False, True])
@pytest.mark.parametrize("job_size", [64, 512, 4096])
def test_valid_jobs_after_the_first_take_one_check(job_size, is_stream):
    _, checkers = simulate_call("ed25519", [(job_size, 0)] * 8, is_stream=is_stream)
    assert [len(checker.checks) for checker in checkers[2:]] == [1] * 6
    assert not any(checker.is_pending.any() for checker in checkers)


@given(
    job_size=st.sampled_from([32, 64, 256, 512]),
    shares=st.lists(st.sampled_from([0, 0.002, 0.02, 1]), min_size=1, max_size=8),
    rows_per_key=st.sampled_from([1, 512]),
    is_stream=st.booleans(),
)
def test_small_jobs_share_the_budget_of_a_large_call(job_size, shares, rows_per_key, is_stream):
    invalid_counts = np.resize(np.ceil(np.multiply(shares, job_size)), 4096 // job_size)
    jobs = [(job_size, int(count)) for count in invalid_counts]
    assert simulate_call("ed25519", jobs, rows_per_key, is_stream=is_stream)[0] <= 1.25


def test_concurrent_jobs_withdraw_no_more_than_the_limit_of_the_call():
    budget = CallBudget(4096)
    search_budgets = [budget.withdraw_search_budget("scheme", 256, 1) for _ in range(16)]
    assert sum(search_budget.seconds for search_budget in search_budgets) == pytest.approx(
        0.205 * 16, rel=0.01
    )


def test_an_invalid_scheme_does_not_suspend_the_checks_of_a_valid_one():
    batches = [
        experiments.workload(scheme, 512, invalid=share)[0]
        for scheme, share in (("ed25519", 1), ("bip340", 0))
    ]
    steps = batch_verify(batches * 6, threads=1).steps[4:]
    assert {(step.scheme, step.checks, step.fallbacks) for step in steps} == {
        ("ed25519", 0, 0),
        ("bip340", 1, 0),
    }


@pytest.fixture
def seeded_shuffle(monkeypatch):
    monkeypatch.setattr(os, "urandom", random.Random(0).randbytes)


def count_operations(scheme, rows, method):
    counting = get_scheme(scheme).copy_with_op_counters()
    counters = counting.get_native().op_counters
    batch_verify(Batch(counting, *zip(*rows, strict=True)), method, threads=1)
    return counters.additions + counters.doublings


@pytest.mark.parametrize("scheme", ["ed25519", "bip340"])
@pytest.mark.parametrize(("row_count", "step"), [(256, 10), (4096, 33), (4096, 1)])
def test_one_key_signs_most_rows(seeded_shuffle, scheme, row_count, step):
    rare_count = row_count // 10
    rows = [
        *make_valid_rows(scheme, row_count - rare_count, 1),
        *make_valid_rows(scheme, rare_count),
    ]
    rows[::step] = map(corrupt_row, rows[::step])
    auto, individual = (count_operations(scheme, rows, method) for method in ("auto", "individual"))
    assert auto <= BOUNDS[row_count] * individual


def test_large_aggregates_stay_out_of_combined_checks():
    scheme = get_scheme("bls-min-pk-pop")
    rows = make_valid_rows(scheme, 200)
    keys, messages, signatures = zip(*rows, strict=True)
    aggregate = scheme, keys, messages, scheme.aggregate(signatures[1:])
    result = batch_verify([*prepend_scheme(scheme, rows[:40]), aggregate], threads=1)
    (step,) = result.steps
    assert (result.invalid, step.checks, step.fallbacks) == ([40], 1, 0)
    assert step.pairings == 41 + 201


def test_the_keys_of_a_mint_share_one_budget(seeded_shuffle):
    batch, _ = experiments.workload("bdhke", 2048, 16, invalid=0.5)
    # A check of each key, with one bisection, would make 48 checks.
    assert sum(step.checks for step in batch_verify(batch, threads=1).steps) <= 24


@pytest.mark.parametrize("invalid_share", [0, 0.0005, 0.003, 0.05])
@pytest.mark.parametrize("scheme", ["ed25519", "ed25519-libsodium", "ecdsa-p256", "exp-k233"])
def test_verdicts_with_several_stages_and_classes_of_keys(scheme, invalid_share):
    rows = [row for keys in (1, 20, 60, 200, None) for row in make_valid_rows(scheme, 1000, keys)]
    rng = random.Random(0)
    rng.shuffle(rows)
    invalid = rng.sample(range(len(rows)), round(invalid_share * len(rows)) + 3)
    for index in invalid[:3]:
        rows[index] = *rows[index][:2], b"malformed"
    for index in invalid[3:]:
        key, message, signature = rows[index]
        rows[index] = key, message[:-1] + bytes([message[-1] ^ 1]), signature
    result = batch_verify(prepend_scheme(scheme, rows), threads=1)
    assert result.invalid == sorted(invalid)
    assert invalid_share or all(step.checks and not step.fallbacks for step in result.steps)


def test_a_long_search_for_signs_returns_to_python_after_each_block(monkeypatch):
    sizes, check_subbatches = [], NativeJob.check_subbatches

    def record_size(job, *arguments):
        sizes.append(job.counters.queued)
        check_subbatches(job, *arguments)

    monkeypatch.setattr(NativeJob, "check_subbatches", record_size)
    lanes = get_scheme("ecdsa-p256").get_native().lanes
    batch, expected = experiments.workload("ecdsa-p256", 3 * 12 * lanes, invalid=0.03)
    assert np.array_equal(
        batch_verify(batch, Method("S2", group_size=12), threads=1).valid, expected
    )
    assert sizes[:3] == [12 * lanes] * 3
