"""Figures 1 and 3 to 7 of Ferrara et al., on BLS12-381: the paper's curves are obsolete."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from ... import Batch
from .. import verify, workload
from ..tables import Plot, Table, TableRow
from ..timing import Bench, Task, Timing, verifying

TITLE = "Ferrara et al.: pairing schemes, on BLS12-381 in place of MNT and supersingular curves"
BITS, ROW_COUNT, MESSAGE_SIZE = 80, 200, 100
BLS, CERTIFIED = "bls-min-sig-basic", "BLS cert + CHP"
# Figure 1 gives the pairings for one signature and for 200, with rings and aggregates of 2.
PAIRINGS = {
    "bbs-group": (5, 2),
    "bs-group": (5, 2),
    "cyh-ring": (2, 2),
    "boyen-ring": (4, 7),
    BLS: (2, 2),
    "chp": (3, 3),
    "hess": (2, 2),
    "chch": (2, 2),
    "waters": (3, 11),
    "bgls": (3, 3),
    "shao": (4, 4),
    "lossw": (3, 202),
}
# Each entry of Figure 3 has the scheme, the ring size, and the milliseconds per signature on MNT160
# for individual and for batch verification.
PAPER_TIMINGS = {
    "BLS": (BLS, 2, 47.6, 2.28),
    "CHP": ("chp", 2, 73.6, 26.16),
    "ChCh": ("chch", 2, 49.1, 3.93),
    "Waters": ("waters", 2, 91.2, 9.44),
    "Hess": ("hess", 2, 49.1, 6.70),
    "BBS": ("bbs-group", 2, 139.0, 24.80),
    "CYH of 2": ("cyh-ring", 2, 52.0, 6.03),
    "CYH of 20": ("cyh-ring", 20, 86.5, 43.93),
}
SPEEDUPS = {
    title: individual / batched for title, (*_, individual, batched) in PAPER_TIMINGS.items()
}
SPEEDUPS[CERTIFIED] = 121.2 / 28.44
# The paper does not time these schemes.
UNTIMED_SCHEMES = {
    "BS": "bs-group",
    "Boyen": "boyen-ring",
    "BGLS": "bgls",
    "Shao": "shao",
    "LOSSW": "lossw",
}
# These test each key once, so both sides must spread that time over the same number of rows.
SCHEMES_WITH_KEY_TESTS = "boyen-ring", "lossw"
# Figure 7 shows that bisection is still faster at this percentage of invalid rows.
PAPER_MIN_BREAK_EVEN = 10
FIGURES = {
    "Figure 4": ("BLS", "CHP"),
    "Figure 5": ("ChCh", "Waters", "Hess", CERTIFIED),
    "Figure 6": ("BBS", "CYH of 2", "CYH of 20"),
}


@cache
def make_batch(scheme: str, ring_size: int) -> Batch:
    """Return a workload. BLS has one signer, and each ring of CYH has different members."""
    signers = {BLS: 1, "cyh-ring": ROW_COUNT * ring_size}.get(scheme)
    return workload(scheme, ROW_COUNT, signers, message_size=MESSAGE_SIZE, ring_size=ring_size)[0]


def count_pairings() -> Iterator[TableRow]:
    """Yield the rows of Figure 1: the pairings for one signature and for a batch."""

    def count_miller_loops(batch: Batch, method: str) -> int:
        return sum(step.pairings for step in verify(batch, method, BITS).steps)

    for scheme, (individual, batched) in PAIRINGS.items():
        batch = make_batch(scheme, 2)
        yield {
            "Scheme": scheme,
            "Alone": count_miller_loops(batch[:1], "textbook"),
            "Paper's alone": individual,
            "Batch": count_miller_loops(batch, "pairing"),
            "Paper's batch": batched,
        }


def time_schemes(bench: Bench, sizes: tuple[int, ...]) -> dict[str, dict[int | str, Timing]]:
    """Return the timings by scheme, and then by batch size or under "textbook" and "auto"."""
    cases = {title: (*paper[:2], sizes) for title, paper in PAPER_TIMINGS.items()}
    cases |= {title: (scheme, 2, (ROW_COUNT,)) for title, scheme in UNTIMED_SCHEMES.items()}
    times = {}
    for title, (scheme, ring_size, batch_sizes) in cases.items():
        batch = make_batch(scheme, ring_size)
        tasks: dict[int | str, Task] = {
            size: verifying(batch[:size], "pairing", BITS) for size in batch_sizes
        }
        baseline_rows = batch if scheme in SCHEMES_WITH_KEY_TESTS else batch[:8]
        tasks["textbook"] = verifying(baseline_rows, "textbook")
        tasks["auto"] = verifying(batch, "auto")
        times[title] = bench.time(tasks, budget=2)
    times[CERTIFIED] = {
        size: Timing(*map(sum, zip(time, times["CHP"][size], strict=True)))
        for size, time in times["BLS"].items()
    }
    return times


def time_invalid_shares(bench: Bench) -> Iterator[TableRow]:
    """Yield the rows of Figure 7: the time of BLS for each percentage of invalid rows."""
    for percent in (0, 10, 50, 100) if bench.quick else (0, 1, 2, 5, 10, 15, 20, 30, 50, 70, 100):
        batch, _ = workload(BLS, 256 if bench.quick else 1024, 1, percent / 100)
        tasks = {0: verifying(batch[:32], "textbook"), 1: verifying(batch, "pairing", BITS)}
        individual, batched = bench.time(tasks).values()
        yield {
            "Invalid, %": percent,
            "Alone, µs": individual.one_lane,
            "Batch, µs": batched.one_lane,
            "Batch / alone": batched.one_lane / individual.one_lane,
            "Paper": None if percent else 1 / SPEEDUPS["BLS"],
            "Lanes add": batched.lanes_add,
        }


def find_break_even(rows: list[TableRow]) -> float | None:
    """Interpolate the percentage at which bisection costs as much as individual verification."""
    points: list[tuple[int, float]] = [(row["Invalid, %"], row["Batch / alone"]) for row in rows]
    for (low, below), (high, above) in pairwise(points):
        if below < 1 <= above:
            return low + (high - low) * (1 - below) / (above - below)
    return None


def make_figure_7(rows: list[TableRow]) -> Table:
    marks: dict[str, float] = {
        f"paper: break-even above {PAPER_MIN_BREAK_EVEN}%": PAPER_MIN_BREAK_EVEN
    }
    break_even, location = find_break_even(rows), "nowhere"
    if break_even is not None:
        location = f"at about {break_even:.0f}%"
        marks[f"here: break-even {location}"] = break_even
    return Table(
        "ferrara-figure-7",
        "Figure 7: BLS with invalid signatures",
        rows,
        f"Bisection breaks even {location}; in the paper, above {PAPER_MIN_BREAK_EVEN}%. The "
        f"paper's value without invalid rows is from its Figure 3, for {ROW_COUNT} signatures.",
        Plot(
            "Invalid, %",
            "Batch / alone",
            "Paper",
            vertical_lines=marks,
            horizontal_lines={"individual verification": 1},
        ),
    )


def generate_tables(bench: Bench) -> Iterator[Table]:
    note = f"Rings and aggregates have 2 members, and a batch has {ROW_COUNT} signatures."
    yield Table("ferrara-figure-1", "Figure 1: pairings", list(count_pairings()), note)
    sizes = (10, ROW_COUNT) if bench.quick else (1, 2, 5, 10, 20, 50, 100, ROW_COUNT)
    times = time_schemes(bench, sizes)
    yield Table(
        "ferrara-figure-3",
        f"Figure 3: batches of {ROW_COUNT}",
        [
            {
                "Scheme": title,
                "Alone, µs": scheme_times["textbook"].one_lane,
                "Batch, µs": scheme_times[ROW_COUNT].one_lane,
                "Speedup": scheme_times["textbook"].one_lane / scheme_times[ROW_COUNT].one_lane,
                "Paper": SPEEDUPS.get(title),
                "Lanes add": scheme_times[ROW_COUNT].lanes_add,
                "auto, µs": scheme_times["auto"].lanes,
            }
            for title, scheme_times in times.items()
        ],
        f"Over `textbook`, with {BITS} bits. The paper's figures are for MNT160. "
        "`auto` has 128 bits and all lanes.",
        Plot("Scheme", "Speedup", "Paper", only={"Scheme": list(SPEEDUPS)}),
    )
    yield Table(
        "ferrara-figures-4-6",
        "Figures 4 to 6: speedup by the size of the batch",
        [
            {
                "Figure": figure,
                "Scheme": title,
                "Signatures": size,
                "µs a signature": times[title][size].one_lane,
                "Speedup": times[title]["textbook"].one_lane / times[title][size].one_lane,
                "Paper": SPEEDUPS[title] if size == ROW_COUNT else None,
                "Lanes add": times[title][size].lanes_add,
            }
            for figure, titles in FIGURES.items()
            for title in titles
            for size in sizes
        ],
        f"The paper gives numbers only for {ROW_COUNT} signatures, in its Figure 3.",
        Plot("Signatures", "Speedup", "Paper", "Scheme", ("Figure",), logarithmic=True),
    )
    yield make_figure_7(list(time_invalid_shares(bench)))
