"""Tables 3 to 10 of Karati et al."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import product, starmap
from typing import NamedTuple

from ... import Batch, Method
from .. import verify, workload
from ..tables import Plot, Table, TableRow
from ..timing import Bench, Task, make_parsing_task, use_one_lane_backend, verifying

TITLE = "Karati et al.: batch verification of ECDSA"
# One call verifies this many sub-batches, to amortize Python's overhead and fill all lanes.
SUBBATCH_COUNT = 16
# Tables 3 and 7 give the milliseconds of a scalar multiplication and of lifting x to a point.
PRIME_CURVE_COSTS = {
    "p192": (1.82, 0.06),
    "p224": (2.50, 0.35),
    "p256": (3.14, 0.09),
    "p384": (7.33, 0.26),
    "p521": (14.38, 0.67),
}
KOBLITZ_CURVE_COSTS = {
    "k163": (2570, 1780),
    "k233": (6970, 6410),
    "k283": (12000, 12960),
    "k409": (36160, 49300),
    "k571": (94170, 165670),
}
SIGNERS = {"one signer": 1, "many signers": None}
SEPARATE_SPEEDUP = "Speedup, separate"
# A speedup in the paper's setting gets a breakdown if it differs from the paper's by more.
MAX_RELATIVE_DIFFERENCE = 0.1
SETTINGS_NOTE = (
    f"Over `textbook`, for sub-batches of t rows. Under '{SEPARATE_SPEEDUP}', both sides have "
    "`separate_multiplications=True`, which is the paper's setting."
)
BREAKDOWN_NOTE = (
    "These are the speedups in the paper's setting that differ from the paper's by more than "
    f"{MAX_RELATIVE_DIFFERENCE:.0%}. Each part is the time for one sub-batch, in units of one "
    "scalar multiplication of `textbook`. The paper's speedup is 2t over the sum of its "
    "multiplications, overhead and randomizers, from which its parts are derived here. "
    "The paper has two values for S2' without randomizers, so that case may appear twice."
)


@cache
def load_published_values(table: str, curve: str) -> dict[tuple[str, int], float]:
    """Return the paper's values by method or randomizer length, and by sub-batch size.

    Overheads are in milliseconds.
    """
    lines = (files(__package__) / "published/karati.csv").read_text("utf-8").splitlines()
    return {
        (series, size): float(value)
        for line_table, line_curve, series, *values in csv.reader(lines)
        for size, value in enumerate(values, 2)
        if (line_table, line_curve) == (table, curve) and value
    }


@cache
def make_batch(curve: str, signers: int | None, encoding: str) -> Batch:
    """Return a workload. As in the paper, raw signatures are kept only if r determines x(R)."""
    batch, _ = workload(f"ecdsa-{curve}:encoding={encoding}", 32 * SUBBATCH_COUNT, signers)
    if encoding != "raw":
        return batch
    rows = [row[1:] for row in batch if not verify([row, row], "N").steps[0].fallbacks]
    return Batch(batch.scheme, *zip(*rows, strict=True))


def time_primitives(curve: str, paper: tuple[float, float]) -> TableRow:
    """Return a row of Table 3 or 7: the times of a scalar multiplication and of lifting x."""

    def measure_microseconds(batch: Batch, phase: str) -> float:
        with use_one_lane_backend():
            steps = [verify(batch[:64], "individual").steps[0] for _ in range(5)]
        return 1e6 * min(step.seconds[phase] for step in steps) / 64

    hinted, plain = (make_batch(curve, 1, encoding) for encoding in ("recoverable", "raw"))
    return {
        "Curve": curve,
        "Multiplication, µs": measure_microseconds(workload(f"exp-{curve}", 64)[0], "individual"),
        "Paper's multiplication, ms": paper[0],
        "Root, µs": measure_microseconds(hinted, "prepare")
        - measure_microseconds(plain, "prepare"),
        "Paper's root, ms": paper[1],
    }


class Variant(NamedTuple):
    """A method's name, with a randomizer length in bits or 0 for no randomizers."""

    name: str
    bits: int = 0


class Case(NamedTuple):
    """A workload and a sub-batch size, on which several variants are timed together."""

    curve: str
    signers: str
    size: int

    def get_subbatches(self, encoding: str) -> Batch:
        return make_batch(self.curve, SIGNERS[self.signers], encoding)[: SUBBATCH_COUNT * self.size]

    def get_published_values(self, table: str) -> dict[str, float]:
        """Return the paper's values in `table`, by method or by randomizer length."""
        values = load_published_values(table, self.curve)
        return {series: value for (series, size), value in values.items() if size == self.size}

    def make_task(self, variant: Variant, is_separate: bool, encoding: str | None = None) -> Task:
        batch = self.get_subbatches(encoding or ("recoverable" if variant.name == "N'" else "raw"))
        method = Method(variant.name, group_size=self.size, separate_multiplications=is_separate)
        return verifying(batch, method, variant.bits)

    def make_baseline_task(self, is_separate: bool) -> Task:
        method = Method("textbook", separate_multiplications=is_separate)
        return verifying(self.get_subbatches("raw")[:32], method)


class Measurements:
    """The times of `variants` on `case`, with batchsig's multiplications and with separate ones."""

    def __init__(self, bench: Bench, case: Case, variants: set[Variant]) -> None:
        self.case = case

        def make_tasks(is_separate: bool) -> dict[Variant | str, Task]:
            return {"textbook": case.make_baseline_task(is_separate)} | {
                variant: case.make_task(variant, is_separate) for variant in sorted(variants)
            }

        raw_batch = case.get_subbatches("raw")
        self._default = bench.time(make_tasks(False), budget=0.1)
        self._separate = bench.time_one_lane(
            make_tasks(True)
            | {
                "parsing": make_parsing_task(raw_batch),
                "parsing and test": make_parsing_task(raw_batch, Method("S2'")),
                # With whole points R, N' has nothing to do but to parse and multiply.
                "whole points": case.make_task(Variant("N'"), True, "star"),
                "parsing whole points": make_parsing_task(case.get_subbatches("star")),
            }
        )

    def get_speedups(self, variant: Variant, paper_speedup: float) -> TableRow:
        default, separate = self._default, self._separate
        return {
            "Speedup": default["textbook"].one_lane / default[variant].one_lane,
            SEPARATE_SPEEDUP: separate["textbook"] / separate[variant],
            "Paper": paper_speedup,
            "Lanes add": default[variant].lanes_add,
        }

    def get_parts(self, variant: Variant) -> dict[str, float]:
        """Return the microseconds of each part of one sub-batch, with separate multiplications."""
        times, unrandomized = self._separate, Variant(variant.name)
        parts = {
            "Parsing": times["parsing"],
            "Test of r": 0
            if variant.name == "N'"
            else times["parsing and test"] - times["parsing"],
            "Multiplications": times["whole points"] - times["parsing whole points"],
        }
        parts["Overhead"] = times[unrandomized] - sum(parts.values())
        parts["Randomizers"] = times[variant] - times[unrandomized]
        return {name: self.case.size * time for name, time in parts.items()}

    def get_breakdown(self, variant: Variant, paper_speedups: tuple[float, float]) -> TableRow:
        """Return a breakdown, given the paper's speedups without and with the randomizers."""
        size, times = self.case.size, self._separate
        multiplication_time = (times["textbook"] - times["parsing"]) / 2
        parts = {name: time / multiplication_time for name, time in self.get_parts(variant).items()}
        paper_multiplications = 1 + (SIGNERS[self.case.signers] or size)
        paper_unrandomized, paper_total = (2 * size / speedup for speedup in paper_speedups)
        shared_parts = parts["Multiplications"] + parts["Overhead"] + parts["Randomizers"]
        return {
            "Method": variant.name,
            "Randomizer bits": variant.bits,
            SEPARATE_SPEEDUP: times["textbook"] / times[variant],
            "Paper": paper_speedups[1],
            **parts,
            "Paper's multiplications": paper_multiplications,
            "Paper's overhead": paper_unrandomized - paper_multiplications,
            "Paper's randomizers": paper_total - paper_unrandomized,
            "Speedup without parsing and test": 2 * size / shared_parts,
        }


def measure_case(bench: Bench, case: Case) -> Iterator[tuple[str, TableRow]]:
    """Yield each row that `case` contributes, with the kind of table that it belongs to."""
    speedups, overheads = map(case.get_published_values, (case.signers, "overhead"))
    has_one_signer = SIGNERS[case.signers] == 1
    randomized = case.get_published_values("randomized") if has_one_signer else {}
    variants = {*map(Variant, speedups), *(Variant("S2'", int(bits)) for bits in randomized)}
    measurements = Measurements(bench, case, variants)
    labels = {"Curve": case.curve, "Signers": case.signers, "t": case.size}
    breakdowns = []
    for name, speedup in speedups.items():
        variant, row = Variant(name), labels | {"Method": name}
        yield "speedups", row | measurements.get_speedups(variant, speedup)
        breakdowns.append(measurements.get_breakdown(variant, (speedup, speedup)))
        if has_one_signer:
            overhead = measurements.get_parts(variant)["Overhead"]
            yield "overheads", row | {"Overhead, µs": overhead, "Paper, ms": overheads[name]}
    for bits, speedup in randomized.items():
        variant, row = Variant("S2'", int(bits)), labels | {"Randomizer": f"{bits} bits"}
        yield "randomized", row | measurements.get_speedups(variant, speedup)
        breakdowns.append(measurements.get_breakdown(variant, (randomized["0"], speedup)))
    for breakdown in breakdowns:
        if abs(breakdown[SEPARATE_SPEEDUP] / breakdown["Paper"] - 1) > MAX_RELATIVE_DIFFERENCE:
            yield "breakdown", labels | breakdown


def generate_tables(bench: Bench) -> Iterator[Table]:
    for kind, costs, first_table, max_size in (
        ("prime", PRIME_CURVE_COSTS, 3, 8),
        ("Koblitz", KOBLITZ_CURVE_COSTS, 7, 7),
    ):
        curves = list(costs)[2::2] if bench.quick else list(costs)
        sizes = (4, 7) if bench.quick else range(2, max_size + 1)
        plot_filter = {"Curve": list(costs)[2::2]}
        yield Table(
            f"karati-table-{first_table}",
            f"Table {first_table}: the costs on {kind} curves",
            [time_primitives(curve, costs[curve]) for curve in curves],
        )
        rows = defaultdict(list)
        for case in starmap(Case, product(curves, SIGNERS, sizes)):
            for table, row in measure_case(bench, case):
                rows[table].append(row)
        yield Table(
            f"karati-table-{first_table + 1}",
            f"Table {first_table + 1}: overheads on {kind} curves",
            rows["overheads"],
            "A sub-batch's time, minus parsing, the test of each r and the scalar multiplications. "
            "Small differences are noise.",
        )
        yield Table(
            f"karati-table-{first_table + 2}",
            f"Table {first_table + 2}: speedups on {kind} curves, without randomizers",
            rows["speedups"],
            SETTINGS_NOTE,
            Plot("t", SEPARATE_SPEEDUP, "Paper", "Method", ("Curve", "Signers"), plot_filter),
        )
        yield Table(
            f"karati-table-{first_table + 3}",
            f"Table {first_table + 3}: S2' with randomizers on {kind} curves, one signer",
            rows["randomized"],
            f"{SETTINGS_NOTE} Each randomizer has t more bits than stated, since any of 2^t signs "
            "may fit.",
            Plot("t", SEPARATE_SPEEDUP, "Paper", "Randomizer", ("Curve",), plot_filter),
        )
        if rows["breakdown"]:
            title = f"Breakdown of the differences on {kind} curves"
            yield Table(
                f"karati-breakdown-{kind.lower()}", title, rows["breakdown"], BREAKDOWN_NOTE
            )
