"""Tables 1 to 4 of Suchanek et al., and their counts of Bos-Coster's iterations."""

import random
from collections.abc import Iterator
from functools import partial
from math import hypot, log2
from statistics import mean

from ... import Exponentiation, Method
from .. import count_operations, short_vectors, workload
from ..tables import Plot, Table, TableRow
from ..timing import Bench, Task, Timing, verifying

TITLE = "Suchanek et al.: GLV-3"
CURVES = {256: "secp256k1", 384: "glv384", 521: "glv521"}
ROW_COUNT = 64
# Each tuple of the paper's figures has one entry for each curve. Times are milliseconds on x86.
# Table 1 gives the bits of the shortest vector and the time of the reduction.
REDUCTIONS = {
    "lagrange": ((84.813, 0.062), (127.593, 0.097), (173.215, 0.139)),
    "semaev": ((84.811, 0.110), (127.593, 0.176), (173.214, 0.257)),
}
# Tables 2 to 4 give the times of GLV and of GLV-3.
type PaperTimes = tuple[tuple[float, float], ...]
CLAIMS = (0.50, 0.48), (4.6, 3.56), (10.67, 8.13)
SIGNATURES = (0.81, 0.82), (7.13, 5.79), (15.72, 12.80)
BATCHES: dict[int, PaperTimes] = {
    1: ((0.22, 0.23), (2.03, 1.61), (4.71, 3.62)),
    ROW_COUNT: ((0.38, 0.39), (3.49, 3.10), (8.10, 7.08)),
}
# Section 3.4 gives the iterations of Bos-Coster, by key count and method.
ITERATIONS = {
    (1, "bos-coster"): (3352, 5012, 6788),
    (1, "GLV-batch"): (2958, 4400, 5925),
    (1, "GLV-3-batch"): (2192, 3260, 4376),
    (ROW_COUNT, "bos-coster"): (5705, 8532, 11556),
    (ROW_COUNT, "GLV-batch"): (5108, 7588, 10229),
    (ROW_COUNT, "GLV-3-batch"): (None, None, None),
}
STAR = "ecdsa-{}:encoding=star"
# The paper starts from uncompressed points, as claims and ECDSA* do. Schnorr adds two square roots.
CLAIM_SCHEMES = [f"exp-{curve}" for curve in CURVES.values()]
STAR_SCHEMES = [STAR.format(curve) for curve in CURVES.values()]
SCHNORR_SCHEMES = ["bip340", "schnorr-glv384", "schnorr-glv521"]
# These exact methods are compared with GLV, in addition to GLV-3.
OTHER_METHODS = {
    "Semaev": Method("GLV-3", reduction="semaev"),
    "antipa": Method("antipa"),
    "GLV-4": Method("GLV-4"),
}


def time_reductions(bench: Bench) -> Iterator[TableRow]:
    """Yield the rows of Table 1: the vector length and the time of each lattice reduction."""
    for index, (bits, curve) in enumerate(CURVES.items()):
        rng, order = random.Random(0), Exponentiation(curve).group_order
        scalars = [rng.randrange(order) for _ in range(1000)]
        calls = {
            name: partial(short_vectors, curve, Method("GLV-3", reduction=name), scalars)
            for name in REDUCTIONS
        }
        glv = Task(partial(short_vectors, curve, "GLV", scalars), len(scalars))
        tasks = {name: Task(call, len(scalars)) for name, call in calls.items()}
        times = bench.time({"GLV": glv, **tasks}, budget=1)
        for name, paper in REDUCTIONS.items():
            yield {
                "Curve": f"{bits} bits",
                "Reduction": name,
                "Bits of the norm": mean(log2(hypot(*vector)) for vector in calls[name]()),
                "Paper's bits": paper[index][0],
                "µs beyond GLV's split": times[name].one_lane - times["GLV"].one_lane,
                "Paper, µs": round(1000 * paper[index][1]),
            }


def compute_saving(baseline_time: float, time: float) -> float:
    return 100 * (1 - time / baseline_time)


def compare_times(glv: Timing, glv_3: Timing, paper: PaperTimes | None, index: int) -> TableRow:
    """Return the columns that compare GLV-3 with GLV, on the curve at `index` of CURVES."""
    return {
        "GLV, µs": glv.one_lane,
        "Saving, %": compute_saving(glv.one_lane, glv_3.one_lane),
        "Paper, %": compute_saving(*paper[index]) if paper else None,
    }


def time_exact_methods(
    bench: Bench, schemes: list[str], paper: PaperTimes | None
) -> Iterator[TableRow]:
    """Yield the savings of GLV-3 and of OTHER_METHODS over GLV, on each curve."""
    methods = {"GLV": Method("GLV"), "GLV-3": Method("GLV-3"), **OTHER_METHODS}
    for index, (bits, scheme) in enumerate(zip(CURVES, schemes, strict=True)):
        batch, _ = workload(scheme, ROW_COUNT)
        times = bench.time({name: verifying(batch, method) for name, method in methods.items()}, 1)
        glv = times["GLV"]
        row: TableRow = {"Curve": f"{bits} bits"}
        for name in ("GLV", "GLV-3"):
            additions, doublings, _ = count_operations(batch, name)
            row[name] = f"{additions / ROW_COUNT:.0f} A + {doublings / ROW_COUNT:.0f} D"
        row |= compare_times(glv, times["GLV-3"], paper, index)
        for name in OTHER_METHODS:
            row[f"{name}, %"] = compute_saving(glv.one_lane, times[name].one_lane)
        for name in ("GLV-3", "GLV-4"):
            row[f"{name} in lanes, %"] = compute_saving(glv.lanes, times[name].lanes)
        yield row | {"Lanes add": times["GLV-3"].lanes_add}


def time_batches(
    bench: Bench, schemes: list[str], paper: dict[int, PaperTimes]
) -> Iterator[TableRow]:
    """Yield the saving of GLV-3-batch over GLV-batch, for each key count and curve."""
    for key_count in BATCHES:
        for index, (bits, scheme) in enumerate(zip(CURVES, schemes, strict=True)):
            batch, _ = workload(scheme, ROW_COUNT, key_count)
            tasks = {name: verifying(batch, name) for name in ("GLV-batch", "GLV-3-batch")}
            glv, glv_3 = bench.time(tasks, 1).values()
            yield {
                "Curve": f"{bits} bits",
                "Keys": "different keys" if key_count > 1 else "one key",
                **compare_times(glv, glv_3, paper.get(key_count), index),
                "Lanes add": glv_3.lanes_add,
            }


def count_iterations(bench: Bench) -> Iterator[TableRow]:
    """Yield the mean number of group operations of each Bos-Coster method of section 3.4."""
    for (key_count, name), paper in ITERATIONS.items():
        for (bits, curve), paper_value in zip(CURVES.items(), paper, strict=True):
            batch, _ = workload(STAR.format(curve), ROW_COUNT, key_count)
            # The GLV methods sample full-length randomizers whatever `bits` is.
            length = bits - 2 if Method(name).spec.allows_full_length_bits else 128
            seeds = range(1 if bench.quick else 9)
            counts = [sum(count_operations(batch, name, length, seed)[:2]) for seed in seeds]
            case = {"Keys": key_count, "Method": name, "Curve": f"{bits} bits"}
            yield case | {"Operations": round(mean(counts)), "Paper": paper_value}


def generate_tables(bench: Bench) -> Iterator[Table]:
    yield Table("suchanek-table-1", "Table 1: lattice reduction", list(time_reductions(bench)))
    note = "Each percentage is the time saved over `GLV`. Semaev's is a reduction for `GLV-3`."
    for name, title, schemes, paper in (
        ("table-2", "Table 2: GLV-3 on claims k P = R", CLAIM_SCHEMES, CLAIMS),
        ("table-3", "Table 3: GLV-3 on signatures", STAR_SCHEMES, SIGNATURES),
        ("schnorr", "GLV-3 on Schnorr signatures", SCHNORR_SCHEMES, None),
    ):
        yield Table(
            f"suchanek-{name}", title, list(time_exact_methods(bench, schemes, paper)), note
        )
    yield Table(
        "suchanek-table-4",
        f"Table 4: GLV-3 on batches of {ROW_COUNT}",
        list(time_batches(bench, STAR_SCHEMES, BATCHES)),
        "The paper's figures are simulated.",
        Plot("Curve", "Saving, %", "Paper, %", panels=("Keys",)),
    )
    yield Table(
        "suchanek-schnorr-batches",
        f"GLV-3 on batches of {ROW_COUNT} Schnorr signatures",
        list(time_batches(bench, SCHNORR_SCHEMES, {})),
    )
    yield Table(
        "suchanek-iterations",
        f"Section 3.4: Bos-Coster on {ROW_COUNT} signatures",
        list(count_iterations(bench)),
        "Additions and doublings, with randomizers as long as scalars.",
    )
