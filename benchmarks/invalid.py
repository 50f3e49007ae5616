"""Print the time of `auto` over that of `individual` on invalid and crafted rows.

The default selection covers each family of schemes in about three minutes.
"""

import argparse
import random
import re
from collections.abc import Callable
from functools import cache, partial
from time import process_time
from typing import NamedTuple

import invalid_rows
from timing import measure_best_seconds, print_row, print_table

from batchsig import Batch, Ed25519, SignedMessage, batch_verify, experiments, get_scheme

P256, BLS = "ecdsa-p256:encoding=raw", "bls-min-pk-pop"
INVALID_FRACTIONS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)
PATTERNS = {
    "at random": invalid_rows.corrupt_at_random,
    "first": invalid_rows.corrupt_first_rows,
    "last": invalid_rows.corrupt_last_rows,
    "cancelling pairs": invalid_rows.make_cancelling_pairs,
    "negated nonces": invalid_rows.make_negated_nonces,
    "equal valid": invalid_rows.repeat_valid_row,
    "equal invalid": invalid_rows.repeat_invalid_row,
}
RANDOM = ("at random",)
POSITIONS = (*RANDOM, "first", "last")
CRAFTED = (*RANDOM, "cancelling pairs", "negated nonces", "equal valid", "equal invalid")


@cache
def make_rows(scheme, row_count, signers=None, seed=0):
    return list(experiments.workload(scheme, row_count, signers, seed=seed)[0])


def make_skewed_rows(scheme, row_count):
    """Return rows of which the first 90% have one key. Each other row has its own."""
    rows = make_rows(scheme, row_count * 9 // 10, 1)
    return rows + make_rows(rows[0].scheme, row_count - len(rows), None, 1)


def make_zipf_rows(scheme, row_count):
    """Return rows in groups of equal size, whose keys have 1, 2, 4, ..., 128 rows."""
    size = row_count // 8
    return [row for k in range(8) for row in make_rows(scheme, size, max(size >> k, 1), k)]


def make_mixed_rows(schemes, row_count):
    """Return rows of several schemes, in consecutive groups of equal size."""
    return [row for scheme in schemes for row in make_rows(scheme, row_count // len(schemes))]


def make_context_rows(context_count, row_count):
    schemes = [Ed25519(variant="ctx", context=b"%d" % index) for index in range(context_count)]
    return make_mixed_rows(schemes, row_count)


def make_uneven_rows(row_count):
    """Return BLS rows, of which the last four are aggregates of 1500 messages."""
    scheme = get_scheme(BLS)
    aggregates = []
    for seed in range(4):
        _, keys, messages, signatures = zip(*make_rows(BLS, 1500, None, seed + 1), strict=True)
        aggregates.append(SignedMessage(scheme, keys, messages, scheme.aggregate(signatures)))
    return make_rows(BLS, row_count - 4) + aggregates


class Case(NamedTuple):
    """Valid rows, and the patterns of invalid rows that replace each of `fractions` of them."""

    title: str
    make_rows: Callable[[int], list]
    row_counts: tuple[int, ...]
    patterns: tuple[str, ...] = RANDOM
    fractions: tuple[float, ...] = INVALID_FRACTIONS


def define_case(title, scheme, signers, *fields):
    keys = "distinct keys" if signers is None else f"{signers} key{'s' * (signers > 1)}"
    return Case(f"{title}, {keys}", lambda count: make_rows(scheme, count, signers), *fields)


MIXED_SCHEMES = ("ed25519", P256, "bip340", "ecdsa-secp256k1")
BLS_FRACTIONS = (0.003, 0.03, 1)
CASES = [
    define_case("Ed25519", "ed25519", None, (64, 256, 1024), CRAFTED),
    define_case("Ed25519", "ed25519", None, (4096,)),
    define_case("Ed25519", "ed25519", 64, (1024, 4096)),
    define_case("Ed25519", "ed25519", 1, (256, 1024, 4096)),
    Case(
        "Ed25519, one key signs 90%", partial(make_skewed_rows, "ed25519"), (256, 4096), POSITIONS
    ),
    Case("Ed25519, one key signs 90%", partial(make_skewed_rows, "ed25519"), (16000,)),
    Case("Ed25519, 1 to 128 rows a key", partial(make_zipf_rows, "ed25519"), (4096,), POSITIONS),
    Case("Ed25519, 8 contexts", partial(make_context_rows, 8), (4096,)),
    Case("Ed25519, 64 contexts", partial(make_context_rows, 64), (4096,)),
    define_case("Ed25519, exact rules", "ed25519-libsodium", None, (4096,)),
    Case("BIP-340, one key signs 90%", partial(make_skewed_rows, "bip340"), (256, 4096, 16000)),
    define_case("P-256", P256, None, (64, 1024), CRAFTED),
    define_case("P-256", P256, None, (4096,)),
    define_case("P-256", P256, 64, (256, 1024), CRAFTED),
    define_case("P-256", P256, 256, (4096,), (*RANDOM, "cancelling pairs")),
    Case("P-256, one key signs 90%", partial(make_skewed_rows, P256), (4096,), POSITIONS),
    Case("Four schemes", partial(make_mixed_rows, MIXED_SCHEMES), (4096,)),
    define_case("exp-k233", "exp-k233", 1, (1024, 4096)),
    define_case("DSA-2048", "dsa-2048", 32, (1024,)),
    define_case("BDHKE", "bdhke", 1, (4096,)),
    define_case("BDHKE", "bdhke", 16, (1024, 4096)),
    define_case("BLS", BLS, None, (64, 1024), RANDOM, BLS_FRACTIONS),
    Case("BLS, four large aggregates", make_uneven_rows, (1024,), ("last",), (0.004,)),
]
FURTHER_CASES = [
    define_case("Ed25519", "ed25519", None, (16, 4096, 16384), CRAFTED),
    Case("P-256, 1 to 128 rows a key", partial(make_zipf_rows, P256), (1024, 4096), POSITIONS),
    define_case("P-256", P256, 2048, (4096,), CRAFTED),
    define_case("P-384", "ecdsa-p384", None, (1024, 4096)),
    define_case("B-233", "ecdsa-b233", None, (1024, 4096)),
    define_case("exp-k233", "exp-k233", None, (1024, 4096)),
    define_case("DSA-2048", "dsa-2048", 1, (1024, 4096)),
    define_case("DSA-2048", "dsa-2048", 32, (4096,)),
    define_case("BLS", BLS, None, (4096,), RANDOM, BLS_FRACTIONS),
    define_case("BLS", BLS, 1, (1024,), (*RANDOM, "cancelling pairs"), BLS_FRACTIONS),
    define_case("ChCh", "chch", None, (1024,), RANDOM, BLS_FRACTIONS),
]


def prepare_calls(rows, *methods):
    """Return a call for each method. Rows of one scheme without aggregates become a Batch."""
    schemes, *columns = zip(*rows, strict=True)
    is_plain = len(set(map(id, schemes))) == 1 and not isinstance(columns[0][-1], tuple)
    sigs = Batch(schemes[0], *columns) if is_plain else rows
    return [partial(batch_verify, sigs, method, threads=1) for method in methods]


def measure_mean_seconds(rows, budget):
    """Return the mean times of `auto`, which depends on a secret shuffle, and of `individual`."""
    calls, totals, round_count = prepare_calls(rows, "auto", "individual"), [0, 0], 0
    while sum(totals) < budget:
        for index, call in enumerate(calls):
            start_time = process_time()
            call()
            totals[index] += process_time() - start_time
        round_count += 1
    return [total / round_count for total in totals]


def measure_ratio(rows, budget):
    auto, individual = measure_mean_seconds(rows, budget)
    return auto / individual


def print_case(case, row_count, is_verbose):
    """Print the ratio for valid rows and for the worst input.

    The highest of many short timings is mostly noise, so the two highest are measured again.
    """
    rows = case.make_rows(row_count)
    valid_ratio = measure_ratio(rows, 0.1)
    inputs = {
        f"{fraction:.1%} {pattern}": PATTERNS[pattern](rows, count)
        for pattern in case.patterns
        for fraction in case.fractions
        if (count := round(fraction * row_count))
    }
    ratios = {name: measure_ratio(sigs, 3e-5 * row_count) for name, sigs in inputs.items()}
    if is_verbose:
        print("; ".join(f"{name}: {ratio:.2f}" for name, ratio in ratios.items()))
    highest = sorted(ratios, key=ratios.get)[-2:]
    worst = max(
        (measure_ratio(inputs[name], max(1.5e-4 * row_count, 0.6)), name) for name in highest
    )
    print_row(case.title, row_count, valid_ratio, *worst)


def print_headline():
    """Print the figure that the README gives."""
    rows = make_rows("ed25519", 16384)
    (valid,) = measure_best_seconds(*prepare_calls(rows, "auto"), budget=0, rounds=2)
    auto, individual = measure_mean_seconds(invalid_rows.corrupt_at_random(rows, 16), 5)
    print_table("Workload", "All valid, µs", "`auto`, µs", "`individual`, µs", "Ratio")
    times = (1e6 * seconds / len(rows) for seconds in (valid, auto, individual))
    print_row("Ed25519, 16384 rows, 0.1% invalid", *times, auto / individual)


def plot_costs(path):
    import matplotlib.pyplot as plt

    plt.rcParams["svg.fonttype"] = "none"
    workloads = [("Ed25519", "ed25519", 4096), ("P-256", P256, 4096), ("BLS", BLS, 1024)]
    figure, panels = plt.subplots(1, len(workloads), figsize=(11, 3.4), layout="constrained")
    percents = [100 * fraction for fraction in INVALID_FRACTIONS]
    for axes, (title, scheme, row_count) in zip(panels, workloads, strict=True):
        rows = make_rows(scheme, row_count)
        times = [
            measure_mean_seconds(invalid_rows.corrupt_at_random(rows, round(share * row_count)), 1)
            for share in INVALID_FRACTIONS
        ]
        for name, seconds in zip(("auto", "individual"), zip(*times, strict=True), strict=True):
            axes.plot(percents, [1e6 * time / row_count for time in seconds], "o-", label=name)
        valid = 1e6 * measure_best_seconds(*prepare_calls(rows, "auto"))[0] / row_count
        axes.axhline(valid, color="gray", linestyle=":", label="auto, all valid")
        axes.set(title=f"{title}, {row_count} rows", xscale="log", xlabel="Invalid rows, %")
        axes.set(ylabel="µs a signature", ylim=0)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.legend(loc="lower right")
    figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", help="a regular expression for 'title: rows'")
    parser.add_argument("--all", action="store_true", help="add the slower cases")
    parser.add_argument("--headline", action="store_true", help="print only the README's figure")
    parser.add_argument("--verbose", action="store_true", help="print the ratio of each input")
    parser.add_argument("--plot", metavar="FILE", help="plot the time against the invalid share")
    arguments = parser.parse_args()
    random.seed(0)
    if arguments.plot:
        plot_costs(arguments.plot)
        return
    if arguments.only is None:
        print_headline()
    if not arguments.headline:
        print_table("Input", "Rows", "All valid / `individual`", "Worst / `individual`", "At")
        for case in CASES + arguments.all * FURTHER_CASES:
            for row_count in case.row_counts:
                if re.search(arguments.only or "", f"{case.title}: {row_count}"):
                    print_case(case, row_count, arguments.verbose)


if __name__ == "__main__":
    main()
