"""The commands `batchsig generate`, `batchsig bench` and `batchsig info`."""

import argparse
from functools import partial
from typing import Any

from .. import __version__
from .._api.batch import Batch
from .._api.verification import batch_verify
from .._core import backends, get_backend
from .._engine.chunks import MAX_CHUNK_ROWS
from .._schemes.registry import get_named_schemes, get_scheme
from .._util.process import EXIT_SUCCESS
from ..files.options import FIELDS
from ..files.writing import open_table_writer
from .progress import show_progress


def add_commands(commands: Any) -> None:
    """Add `generate`, `bench` and `info` to the subparsers in `commands`."""
    generate = commands.add_parser("generate", help="write a workload; its keys are not secret")
    bench = commands.add_parser("bench", help="compare methods on this machine")
    for parser, run in ((generate, _run_generate), (bench, _run_bench)):
        parser.set_defaults(run=run)
        add = parser.add_argument
        add("--scheme", metavar="NAME", default="ed25519", help="default: ed25519")
        add("--rows", metavar="N", type=int, default=1024, help="default: 1024")
        add("--signers", metavar="N", type=int, help="default: one for each row")
        add(
            "--invalid", metavar="FRACTION", type=float, default=0.0, help="from 0 to 1; default: 0"
        )
        add("--message-size", metavar="BYTES", type=int, help="default: 32")
        add("--seed", metavar="N", type=int, default=0, help="default: 0")
    generate.add_argument("file", metavar="FILE", help="a .csv, .tsv, .jsonl or .parquet")
    generate.add_argument("--force", action="store_true", help="overwrite FILE if it exists")
    bench.add_argument("--method", metavar="NAME", action="append", help="default: all that apply")
    bench.add_argument("--threads", metavar="N", type=int, default=1, help="default: 1")
    info = commands.add_parser("info", help="list schemes, methods and back ends")
    info.set_defaults(run=_run_info)


def _create_workload(
    arguments: argparse.Namespace, row_count: int, invalid_fraction: float, seed: int
) -> Batch:
    from ..experiments import workload

    size = arguments.message_size
    return workload(
        arguments.scheme, row_count, arguments.signers, invalid_fraction, seed, message_size=size
    )[0]


def _validate_workload_options(arguments: argparse.Namespace) -> None:
    if arguments.rows < 1 or (arguments.message_size or 0) < 0 or not 0 <= arguments.invalid <= 1:
        raise ValueError(
            "--rows must be positive, --message-size not negative, and --invalid from 0 to 1"
        )


def _run_generate(arguments: argparse.Namespace) -> int:
    _validate_workload_options(arguments)
    name, total = get_scheme(arguments.scheme).name, arguments.rows
    types = dict.fromkeys(FIELDS, "binary") | {"scheme": "string"}
    # Repeated keys must all come from one workload, so `--signers` cannot work in steps.
    step = MAX_CHUNK_ROWS if arguments.signers is None else total
    with (
        open_table_writer(arguments.file, types, overwrite=arguments.force) as write_table,
        show_progress(lambda: total) as progress,
    ):
        for first in range(0, total, step):
            row_count = min(step, total - first)
            invalid_count = round((first + row_count) * arguments.invalid) - round(
                first * arguments.invalid
            )
            batch = _create_workload(
                arguments, row_count, invalid_count / row_count, arguments.seed + (first << 64)
            )
            for start in range(0, row_count, MAX_CHUNK_ROWS):
                _, *values = map(list, zip(*batch[start : start + MAX_CHUNK_ROWS], strict=True))
                write_table(dict(zip(FIELDS, ([name] * len(values[0]), *values), strict=True)))
            if progress is not None:
                progress(row_count)
    print(f"wrote {total} rows of {name}")
    return EXIT_SUCCESS


def _run_bench(arguments: argparse.Namespace) -> int:
    from ..experiments.timing import measure_best_seconds

    _validate_workload_options(arguments)
    batch = _create_workload(arguments, arguments.rows, arguments.invalid, arguments.seed)
    methods = arguments.method or batch.scheme.methods
    for method in methods:
        batch_verify(batch[:1], method, threads=arguments.threads)
    print(f"{len(batch)} rows of {batch.scheme} on {get_backend()}; the best run of each")
    print(f"{'method':<14}{'us a row':>12}{'rows a second':>16}")
    for method in methods:
        call = partial(batch_verify, batch, method, threads=arguments.threads)
        seconds_per_row = measure_best_seconds(call, budget=0.2, rounds=1)[0] / len(batch)
        print(
            f"{method:<14}{1e6 * seconds_per_row:>12.2f}{1 / seconds_per_row:>16,.0f}", flush=True
        )
    return EXIT_SUCCESS


def _run_info(arguments: argparse.Namespace) -> int:
    print(f"batchsig {__version__}")
    print(f"back ends: {', '.join(backends())}; using {get_backend()}")
    print("schemes and their methods:")
    for name, scheme in get_named_schemes().items():
        print(f"  {name:<24}{' '.join(scheme.methods)}")
    print("Hinted ECDSA (encoding=recoverable, star or eip2098) has the methods of exp-* and N'.")
    return EXIT_SUCCESS
