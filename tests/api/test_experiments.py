"""Operation counts, long randomizers, and the command that reruns the papers' experiments."""

import csv
import os
import re
from dataclasses import replace

import pytest
from support.reference.ecdsa import CURVES

from batchsig import Method, batch_verify, experiments
from batchsig.experiments import count_operations, short_vectors, sparse_form, workload
from batchsig.experiments.__main__ import EXPERIMENT_NAMES, main
from batchsig.experiments.papers import cheon_lee, dcp, ed25519, ferrara, karati
from batchsig.experiments.tables import Plot, Table
from batchsig.experiments.timing import Bench

K233 = "ecdsa-k233:encoding=star"


def read_csv(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("results")
    environment = dict(os.environ)
    assert main(["all", "--quick", "--output", str(output_directory)]) == 0
    assert dict(os.environ) == environment
    return output_directory


def test_every_experiment_writes_tables_consistent_with_its_paper(results):
    for name in EXPERIMENT_NAMES:
        report = (results / f"{name}.md").read_text("utf-8")
        tables, plots = (list(results.glob(f"{name}*.{kind}")) for kind in ("csv", "svg"))
        assert report.count("\n## ") == len(tables)
        assert plots
        assert all(f"]({plot.name})" in report for plot in plots)
        assert all(plot.with_suffix(".png").read_bytes().startswith(b"\x89PNG") for plot in plots)
        assert all(">paper<" in plot.read_text("utf-8") for plot in plots)
        assert all(map(read_csv, tables))

    headline = {"Curve": "p521", "Signers": "one signer", "t": "7", "Method": "S2'"}
    actual = [
        row for row in read_csv(results / "karati-table-5.csv") if row.items() >= headline.items()
    ]
    assert [row["Paper"] for row in actual] == ["6.2"]
    for row in read_csv(results / "cheon-lee-table-3.csv"):
        assert row["m"] == row["Paper's m"]
        assert float(row["Bits"]) == pytest.approx(float(row["Paper's bits"]), abs=0.1)
    for row in read_csv(results / "ferrara-figure-1.csv"):
        assert 0 < int(row["Batch"]) <= int(row["Paper's batch"])
    for row in read_csv(results / "suchanek-table-1.csv"):
        assert float(row["Bits of the norm"]) == pytest.approx(float(row["Paper's bits"]), abs=0.3)
    for row in read_csv(results / "suchanek-iterations.csv"):
        if row["Paper"]:
            assert int(row["Operations"]) == pytest.approx(int(row["Paper"]), rel=0.15)
    assert all(row["Agree"] == row["Scalars"] for row in read_csv(results / "dcp.csv"))


def test_each_speedup_that_differs_from_karati_has_a_breakdown(results):
    def get_case(row):
        bits = row.get("Randomizer bits") or row.get("Randomizer", "0").removesuffix(" bits")
        return row["Curve"], row["Signers"], row["t"], row.get("Method", "S2'"), bits

    breakdowns = [row for path in results.glob("karati-breakdown-*") for row in read_csv(path)]
    expected_cases = {
        get_case(row)
        for number in (5, 6, 9, 10)
        for row in read_csv(results / f"karati-table-{number}.csv")
        if abs(float(row[karati.SEPARATE_SPEEDUP]) / float(row["Paper"]) - 1) > 0.1
    }
    assert set(map(get_case, breakdowns)) == expected_cases
    for row in breakdowns:
        size, parsing = int(row["t"]), float(row["Parsing"])
        parts = "Parsing", "Test of r", "Multiplications", "Overhead", "Randomizers"
        speedup = (2 * size + parsing) / sum(float(row[part]) for part in parts)
        assert speedup == pytest.approx(float(row[karati.SEPARATE_SPEEDUP]))


@pytest.mark.parametrize(("ratios", "expected"), [((0.1, 0.5, 2.5), 20), ((0.1, 0.5, 0.9), None)])
def test_the_break_even_point_is_interpolated_and_marked(ratios, expected):
    rows = [
        {"Invalid, %": percent, "Batch / alone": ratio}
        for percent, ratio in zip((0, 10, 50), ratios, strict=True)
    ]
    assert ferrara.find_break_even(rows) == expected
    assert {*ferrara.make_figure_7(rows).plot.vertical_lines.values()} == {10, expected or 10}


def test_a_cost_splits_into_parts_per_signature_and_per_batch():
    per_signature, per_batch = cheon_lee.split_cost({100: 1 / 0.7, 1000: 1 / 0.25})
    assert (per_signature, per_batch) == pytest.approx((0.2, 50))


def test_a_plot_of_integers_has_integer_ticks(tmp_path):
    rows = [{"t": size, "Speedup": 100.0 * size} for size in (2, 3, 4)]
    Table("plot", "Plot", rows, plot=Plot("t", "Speedup")).save(tmp_path)
    labels = re.findall(r">([\d.]+)</text>", (tmp_path / "plot.svg").read_text("utf-8"))
    assert [label for label in labels if float(label) < 100] == ["2", "3", "4"]


@pytest.mark.parametrize(
    ("name", "encoding", "signers", "expected_multiplications"),
    [("textbook", "raw", 1, 12), ("S2'", "raw", 1, 2), ("N'", "star", 1, 2), ("S2", "raw", 6, 7)],
)
def test_separate_multiplications_share_no_doublings(
    name, encoding, signers, expected_multiplications
):
    batch, _ = workload(f"ecdsa-p256:encoding={encoding}", 6, signers)
    counts = count_operations(batch, Method(name, separate_multiplications=True), bits=0)
    assert counts.doublings == pytest.approx(256 * expected_multiplications, rel=0.04)


def test_the_baseline_has_the_operation_counts_of_cheon_and_lee():
    counts = count_operations(workload(K233, 200, 1)[0], cheon_lee.BASELINES[False])
    assert counts.additions / 200 == pytest.approx(65, rel=0.06)
    assert counts.endomorphisms / 200 == pytest.approx(460, rel=0.03)


@pytest.mark.parametrize("scheme", ["ed25519", "ecdsa-p256", K233, "exp-p256", "dsa-2048"])
@pytest.mark.parametrize("is_separate", [False, True])
def test_key_tables_follow_interleaved_keys(scheme, is_separate):
    batch, expected = workload(scheme, 30, 4, invalid=0.2)
    plain = Method("textbook", separate_multiplications=is_separate)
    method = replace(plain, key_tables=True)
    assert list(batch_verify(batch, method).valid) == list(expected)
    assert count_operations(batch, method).additions < count_operations(batch, plain).additions


def test_dcp_equals_a_search_on_python_integers():
    p, n = dcp.CURVES[0]
    g = next((x, y) for x in range(1, p) for y in range(p) if (y * y - x**3 - 7) % p == 0)
    curve = replace(CURVES["secp256k1"], p=p, n=n, g=g)
    points = [None]
    for _ in range(n - 1):
        points.append(curve.add(points[-1], g))
    toy, solutions = dcp.ToyCurve(p, n), 0
    for k in (1, 2, 3, n - 1, *range(5, n, 37)):
        expected = {
            P[0] for i, P in enumerate(points) if P and points[k * i % n][0] == (P[0] + 1) % p
        }
        actual, degree = toy.solve(k)
        assert actual == expected
        assert degree < 4 * n**0.5
        solutions += len(actual)
    assert solutions > 20


def test_an_unknown_experiment_lists_the_known_ones(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["karate"])
    message = capsys.readouterr().err
    assert all(name in message for name in EXPERIMENT_NAMES)


def test_an_interrupted_run_keeps_its_tables(tmp_path, monkeypatch):
    def generate_tables(bench):
        yield Table("first", "First", [{"Rows": 3, "Paper": None}])
        raise KeyboardInterrupt

    monkeypatch.setattr(ed25519, "generate_tables", generate_tables)
    assert main(["ed25519", "--output", str(tmp_path)]) == 130
    assert read_csv(tmp_path / "first.csv") == [{"Rows": "3", "Paper": ""}]
    assert "| 3 |  |" in (tmp_path / "ed25519.md").read_text("utf-8")


def test_a_bench_times_both_back_ends(monkeypatch):
    monkeypatch.delenv("BATCHSIG_BACKEND", raising=False)
    batch, used_backends = workload("ed25519", 16)[0], set()
    task = experiments.timing.Task(lambda: used_backends.add(batch_verify(batch).steps[0].backend))
    Bench(quick=True).time({"only": task})
    assert used_backends == {
        experiments.timing.get_one_lane_backend(),
        batch_verify(batch).steps[0].backend,
    }
    assert experiments.timing.get_one_lane_backend() not in ("avx512", "avx2")


@pytest.mark.parametrize(
    ("method", "additions", "doublings"),
    [(Method("SCT", window=6, weight=12), 12, 0), (Method("SIT", window=4, weight=15), 18, 1)],
    ids=repr,
)
def test_marginal_operation_counts_match_cheon_and_lee(method, additions, doublings):
    batch, _ = workload(K233, 400, 1)
    small_counts, large_counts = (count_operations(batch[:rows], method) for rows in (200, 400))
    assert (large_counts.additions - small_counts.additions) / 200 == pytest.approx(
        additions, abs=0.5
    )
    assert (large_counts.doublings - small_counts.doublings) / 200 == pytest.approx(
        doublings, abs=0.5
    )
    assert large_counts.endomorphisms > 200
    assert batch_verify(batch)


def test_both_heaps_give_equal_operation_counts():
    batch, expected = workload("ecdsa-secp256k1:encoding=star", 50, invalid=0.1)
    floyd, usual = (Method("bos-coster", heap=heap) for heap in ("floyd", "usual"))
    assert list(batch_verify(batch, usual).valid) == list(expected)
    batch, _ = workload("ed25519", 50)
    assert count_operations(batch, floyd) == count_operations(batch, usual)


@pytest.mark.parametrize("encoding", ["raw", "star"])
@pytest.mark.parametrize(("curve", "length"), [("p384", 384), ("glv521", 521), ("k571", 570)])
def test_the_longest_randomizers_accept_valid_rows(curve, length, encoding):
    batch, _ = workload(f"ecdsa-{curve}:encoding={encoding}", 9, 2)
    for method in batch.scheme.methods:
        max_bits = length - 1 if method == "bos-coster" else length // 2
        longest, default = (experiments.verify(batch, method, bits) for bits in (max_bits, 128))
        assert longest
        assert longest.steps[0].fallbacks == default.steps[0].fallbacks
        with pytest.raises(ValueError, match=f"from 0 to {max_bits}"):
            experiments.verify(batch, method, max_bits + 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: count_operations(workload("chp", 1)[0], "auto"), "cannot be counted"),
        (lambda: sparse_form("ed25519", "SCT"), "no sparse"),
        (lambda: short_vectors("p256", "GLV-3", [1]), "no short vectors"),
        (lambda: short_vectors("secp256k1", "GLV-3", [-1]), "below the order"),
        (lambda: Method("bos-coster", heap="binary"), "floyd"),
        (lambda: Method("SIT", separate_multiplications=True), "applies to textbook, N, S1"),
        (
            lambda: batch_verify(workload("chp", 1)[0], Method("textbook", key_tables=True)),
            "key_tables does not apply to chp",
        ),
    ],
)
def test_invalid_arguments_raise(call, message):
    with pytest.raises(ValueError, match=message):
        call()
