"""Tables 2 to 6 and 8 to 10 of Cheon and Lee, and the estimates of their section 6."""

from collections.abc import Iterator
from functools import cache
from math import log2
from typing import NamedTuple

from ... import Batch, Method
from .. import count_operations, sparse_form, workload
from ..tables import Plot, Table, TableRow, group_rows
from ..timing import Bench, make_parsing_task, verifying

TITLE = "Cheon and Lee: sparse randomizers"
K233, B233 = "ecdsa-k233:encoding=star", "ecdsa-b233:encoding=star"
BITS = 115
# Tables 2 and 3 give the length, the weight and the bits of security for each window.
INTEGER_PARAMETERS = {
    1: (230, 27, 116.4),
    2: (230, 21, 116.0),
    3: (228, 17, 114.1),
    4: (227, 15, 116.8),
    5: (226, 13, 116.0),
}
TAU_PARAMETERS = {
    2: (226, 21, 115.4),
    3: (225, 18, 118.7),
    4: (223, 15, 116.4),
    5: (221, 13, 115.5),
    6: (219, 12, 118.8),
    7: (217, 11, 120.5),
    8: (215, 10, 120.3),
    9: (213, 9, 118.1),
    10: (211, 8, 114.1),
    11: (209, 8, 121.4),
    12: (207, 7, 114.5),
}


def make_sit(window: int, weight: int) -> Method:
    return Method("SIT", window=window, weight=weight)


def make_sct(window: int, weight: int) -> Method:
    return Method("SCT", window=window, weight=weight)


class PaperCounts(NamedTuple):
    """The paper's operation counts for a method, each as (per signature, per batch)."""

    method: Method
    many_signers: bool
    additions: tuple[int, int]
    doublings: tuple[int, int] = (0, 0)
    frobenius: tuple[int, int] = (0, 0)


INDIVIDUAL, ISET = Method("individual"), Method("ISET", window=4)
# The paper's individual verification, by whether there are many signers. For one signer, it has
# tables for a NAF of width 6, which takes as many additions as fixed windows of width 7.
BASELINES = {
    many_signers: Method("textbook", window=window, separate_multiplications=True, key_tables=True)
    for many_signers, window in ((False, 7), (True, 5))
}
BASELINE_NAME, BASELINE_SPEEDUP = "baseline", "Speedup over the baseline"
BASELINE_NOTE = (
    "The baseline is `textbook` with `separate_multiplications` and `key_tables`, as in the paper."
)
DSA_COUNTS = [
    PaperCounts(INDIVIDUAL, False, (77, 0), (38, 0)),
    PaperCounts(ISET, False, (30, 92), (1, 231)),
    PaperCounts(make_sit(1, 27), False, (27, 92), (0, 231)),
    PaperCounts(make_sit(3, 17), False, (20, 92), (1, 231)),
    PaperCounts(INDIVIDUAL, True, (92, 0), (231, 0)),
    PaperCounts(make_sit(3, 17), True, (74, 38), (2, 231)),
]
RANDOM_CURVE_COUNTS = [
    PaperCounts(INDIVIDUAL, False, (77, 0), (38, 0)),
    PaperCounts(ISET, False, (26, 84), (1, 231)),
    PaperCounts(make_sit(2, 21), False, (21, 84), (0, 231)),
    PaperCounts(make_sit(4, 15), False, (18, 84), (1, 231)),
    PaperCounts(INDIVIDUAL, True, (84, 0), (231, 0)),
    PaperCounts(make_sit(4, 15), True, (64, 38), (2, 231)),
]
KOBLITZ_COUNTS = [
    PaperCounts(BASELINES[False], False, (65, 0), (0, 0), (460, 0)),
    PaperCounts(ISET, False, (26, 78), (1, 115), (0, 466)),
    PaperCounts(make_sit(2, 21), False, (21, 77)),
    PaperCounts(make_sit(4, 15), False, (18, 78), (1, 226), (0, 466)),
    PaperCounts(make_sct(10, 8), False, (8, 332), (0, 1), (0, 54226)),
    PaperCounts(BASELINES[True], True, (78, 0), (0, 0), (466, 0)),
    PaperCounts(make_sit(4, 15), True, (64, 38), (1, 226), (236, 230)),
    PaperCounts(make_sct(10, 8), True, (54, 286), (0, 1), (236, 53990)),
]

# For each curve, Table 9 uses these bits for ISET, and these options for SIT and SCT.
SETTINGS = {
    "k163": (80, make_sit(3, 12), make_sct(9, 6)),
    "k233": (115, make_sit(4, 15), make_sct(10, 8)),
    "k283": (140, make_sit(4, 18), make_sct(10, 10)),
}
# Table 9 gives the milliseconds of individual verification, ISET, SIT and SCT. The key is the
# curve, the signature count and the signer count. A time of 0 is missing from the paper.
TIMINGS: dict[tuple[str, int, int], tuple[float, ...]] = {
    ("k163", 100, 1): (221.6, 73.3, 57.7, 56.2),
    ("k163", 500, 1): (1124.7, 346.3, 276.1, 160.7),
    ("k163", 1000, 1): (2241.7, 705.1, 503.9, 293.3),
    ("k233", 100, 1): (441.5, 154.5, 124.8, 124.8),
    ("k233", 500, 1): (2199.6, 725.4, 530.4, 330.7),
    ("k233", 1000, 1): (4492.8, 1441.4, 1021.8, 589.6),
    ("k283", 100, 1): (650.5, 223.1, 173.1, 168.5),
    ("k283", 500, 1): (3297.8, 1068.6, 758.2, 491.4),
    ("k283", 1000, 1): (6918.6, 2123.2, 1514.7, 870.5),
    ("k163", 100, 100): (260.6, 0, 201.3, 193.5),
    ("k163", 500, 500): (1343.1, 0, 1010.9, 879.9),
    ("k163", 1000, 1000): (2561.5, 0, 1956.3, 1739.4),
    ("k233", 100, 100): (503.9, 0, 396.3, 394.6),
    ("k233", 500, 500): (2502.3, 0, 1932.8, 1723.8),
    ("k233", 1000, 1000): (5055.9, 0, 3809.5, 3396.1),
    ("k283", 100, 100): (744.1, 0, 586.6, 583.5),
    ("k283", 500, 500): (3686.2, 0, 2812.6, 2522.5),
    ("k283", 1000, 1000): (7704.9, 0, 5620.7, 4968.6),
}
# Table 10 gives SCT's estimated and measured speedup, by signer count and baseline method.
RATIOS = {
    (1, BASELINE_NAME): (7.89, 7.49),
    (1, "ISET"): (2.71, 2.48),
    (1, "SIT"): (1.92, 1.74),
    (1000, BASELINE_NAME): (1.46, 1.47),
    (1000, "SIT"): (1.16, 1.11),
}
# Section 6 gives a signer count and an estimated saving in percent for each scheme.
PAIRING_SAVINGS = {"bls-min-sig-basic": (1, 13), "waters": (200, 10)}


@cache
def make_batch(scheme: str, row_count: int, signers: int) -> Batch:
    return workload(scheme, row_count, signers)[0]


def list_sparse_parameters(
    name: str, paper: dict[int, tuple[int, int, float]]
) -> Iterator[TableRow]:
    """Yield the rows of Table 2 or 3: the randomizers of method `name` for each window."""
    for window, (length, weight, security) in paper.items():
        parameters = sparse_form(K233, Method(name, window=window, weight=weight))
        entries = 2**window // 4
        costs = (
            {"Products a row": weight + entries * 2 - 1 if entries else weight}
            | {"Additions a row": weight + entries - 1 if entries else None}
            if name == "SIT"
            else {"Buckets": entries, "Additions beyond t a row": entries - 2}
        )
        yield {
            "w": window,
            "t": weight,
            "m": parameters.length,
            "Paper's m": length,
            "Bits": log2(parameters.size),
            "Paper's bits": security,
            "t for 128 bits": sparse_form(K233, Method(name, window=window)).weight,
            **costs,
        }


def count_method_operations(
    scheme: str, paper_counts: list[PaperCounts], row_count: int
) -> Iterator[TableRow]:
    """Yield the operations per signature of each method, beside the paper's counts."""
    names = ("Products", "Squares") if "ecdsa" not in scheme else ("Additions", "Doublings")
    for method, many_signers, *paper in paper_counts:
        signers = row_count if many_signers else 1
        counts = count_operations(make_batch(scheme, row_count, signers), method, BITS)
        suffix = f", w = {method.window}" if method.window else ""
        name = BASELINE_NAME if method.key_tables else method.name
        row: TableRow = {"Signers": signers, "Method": name + suffix}
        titles = (*names, "Frobenius maps") if scheme == K233 else names
        for title, count, (per_signature, per_batch) in zip(titles, counts, paper, strict=False):
            row |= {
                title: count / row_count,
                f"{title}, paper": per_signature + per_batch / row_count,
            }
        yield row


def time_methods(bench: Bench, curve: str, row_count: int, signers: int) -> Iterator[TableRow]:
    """Yield the rows of Table 9 for one curve, batch size and signer count."""
    batch = make_batch(f"ecdsa-{curve}:encoding=star", row_count, signers)
    bits, *sparse = SETTINGS[curve]
    tasks = {method.name: verifying(batch, method, bits) for method in (ISET, *sparse)}
    times = bench.time(
        {
            "textbook": verifying(batch[:100], "textbook"),
            "parsing": make_parsing_task(batch),
            BASELINE_NAME: verifying(batch, BASELINES[signers > 1]),
            **tasks,
        }
    )
    textbook, parsing = times.pop("textbook"), times.pop("parsing")
    paper = TIMINGS[curve, row_count, signers]
    for (name, time), paper_value in zip(times.items(), paper, strict=True):
        yield {
            "Curve": curve,
            "Signers": "one signer" if signers == 1 else "many signers",
            "N": row_count,
            "Method": name,
            "µs": time.one_lane,
            "Parsing, µs": parsing.one_lane,
            "Speedup over textbook": textbook.one_lane / time.one_lane,
            BASELINE_SPEEDUP: times[BASELINE_NAME].one_lane / time.one_lane,
            "Paper": paper[0] / paper_value if paper_value else None,
            "Lanes add": time.lanes_add,
        }


def compute_ratios(timings: list[TableRow]) -> Iterator[TableRow]:
    """Yield the rows of Table 10, which are computed from the rows of Table 9."""
    times = {
        (1 if row["Signers"] == "one signer" else 1000, row["Method"]): row["µs"]
        for row in timings
        if (row["Curve"], row["N"]) == ("k233", 1000)
    }
    for (signers, name), (estimated, measured) in RATIOS.items():
        yield {
            "Signers": signers,
            "SCT over": name,
            "Speedup": times[signers, name] / times[signers, "SCT"],
            "Paper's estimate": estimated,
            "Paper's timing": measured,
        }


def split_cost(speedups: dict[int, float]) -> tuple[float, float]:
    """Return the costs per signature and per batch, given the speedups by the size of the batch.

    Their unit is the baseline's time for one signature.
    """
    small, large = min(speedups), max(speedups)
    per_signature = (large / speedups[large] - small / speedups[small]) / (large - small)
    return per_signature, small / speedups[small] - small * per_signature


def compute_breakdowns(timings: list[TableRow]) -> Iterator[TableRow]:
    """Yield the costs per signature and per batch, which are computed from the rows of Table 9."""
    columns = "Curve", "Signers", "Method"
    cases = [row for row in timings if row["Paper"] and row["Method"] != BASELINE_NAME]
    for rows in group_rows(cases, columns).values():
        here, paper = (
            split_cost({row["N"]: row[column] for row in rows})
            for column in (BASELINE_SPEEDUP, "Paper")
        )
        yield {column: rows[0][column] for column in columns} | {
            "Per 100 signatures": 100 * here[0],
            "Per 100 signatures, paper": 100 * paper[0],
            "Per batch": here[1],
            "Per batch, paper": paper[1],
        }


def time_default_options(bench: Bench) -> Iterator[TableRow]:
    """Yield the speedups on K-233 with 128 bits, and with batchsig's own windows and weights."""
    for signers in (1, 1000):
        batch = make_batch(K233, 1000, signers)
        tasks = {name: verifying(batch, name) for name in ("ISET", "SIT", "SCT", "auto")}
        times = bench.time({"textbook": verifying(batch[:100], "textbook"), **tasks}, budget=1)
        for name in tasks:
            yield {
                "Signers": signers,
                "Method": name,
                "µs": times[name].one_lane,
                "Speedup over textbook": times["textbook"].one_lane / times[name].one_lane,
                "Lanes add": times[name].lanes_add,
            }


def measure_pairing_savings(bench: Bench) -> Iterator[TableRow]:
    """Yield the saving of SIT over ISET for each pairing scheme of section 6."""
    for scheme, (signers, paper) in PAIRING_SAVINGS.items():
        batch = make_batch(scheme, 200, signers)
        tasks = {method.name: verifying(batch, method, 80) for method in (ISET, make_sit(3, 12))}
        dense, sparse = bench.time(tasks, budget=3).values()
        yield {
            "Scheme": scheme,
            "ISET, µs": dense.one_lane,
            "SIT, µs": sparse.one_lane,
            "Saving, %": 100 * (1 - sparse.one_lane / dense.one_lane),
            "Paper, %": paper,
            "Lanes add": sparse.lanes_add,
        }


def generate_tables(bench: Bench) -> Iterator[Table]:
    for number, name, paper in ((2, "SIT", INTEGER_PARAMETERS), (3, "SCT", TAU_PARAMETERS)):
        title = f"Table {number}: the randomizers of {name} on K-233"
        yield Table(f"cheon-lee-table-{number}", title, list(list_sparse_parameters(name, paper)))
    row_count = 100 if bench.quick else 1000
    for name, title, scheme, paper_counts in (
        ("table-4", "Table 4: modified DSA, with an order of 256 bits", "dsa-2048", DSA_COUNTS),
        ("table-5", "Table 5: ECDSA* on B-233", B233, RANDOM_CURVE_COUNTS),
        ("tables-6-8", "Tables 6 and 8: ECDSA* on K-233", K233, KOBLITZ_COUNTS),
    ):
        note = f"Operations a signature, counted in a batch of {row_count}."
        note += f" {BASELINE_NOTE}" if scheme == K233 else ""
        yield Table(
            f"cheon-lee-{name}",
            title,
            list(count_method_operations(scheme, paper_counts, row_count)),
            note,
        )
    cases = [case for case in TIMINGS if case[0] == "k233" or not bench.quick]
    timings = [row for case in cases for row in time_methods(bench, *case)]
    plot_filter = {"Method": ("ISET", "SIT", "SCT")}
    yield Table(
        "cheon-lee-table-9",
        "Table 9: speedups on Koblitz curves",
        timings,
        f"The windows and weights are the paper's. {BASELINE_NOTE}",
        Plot("N", BASELINE_SPEEDUP, "Paper", "Method", ("Curve", "Signers"), plot_filter),
    )
    yield Table(
        "cheon-lee-table-10", "Table 10: K-233, 1000 signatures", list(compute_ratios(timings))
    )
    yield Table(
        "cheon-lee-breakdown",
        "Breakdown of Table 9",
        list(compute_breakdowns(timings)),
        "The line through the times of 100 and of 1000 signatures, in units of the baseline's time "
        "for one signature.",
    )
    title = "Default options: K-233, 1000 signatures, 128 bits"
    yield Table("cheon-lee-defaults", title, list(time_default_options(bench)))
    note = "200 signatures on BLS12-381, with 80 bits."
    yield Table(
        "cheon-lee-section-6", "Section 6: pairings", list(measure_pairing_savings(bench)), note
    )
