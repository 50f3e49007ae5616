"""Time `batchsig verify` on each format, and measure its memory use and its speed on Dask.

With `--quick`, it only times the formats, on fewer rows and within this process.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
from distributed import Client, LocalCluster
from timing import measure_best_seconds, print_row, print_table

import batchsig.dask
from batchsig import Batch, batch_verify, cli

IS_QUICK = "--quick" in sys.argv
ROW_COUNT = 31_000 if IS_QUICK else 1_000_000
NESTED_FIELDS = "public_key=event.public_key,message=event.message,signature=event.signature"
FIELDS = "public_key", "message", "signature"
# A child's peak memory is read from /proc, because its ru_maxrss starts from that of this process.
COMMAND = """import re, sys
from batchsig.cli import main
assert main(sys.argv[1:]) == 0
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])"""


def run_command(*arguments):
    """Run `batchsig` in a subprocess, and return its peak memory in MB."""
    process = subprocess.run(
        [sys.executable, "-c", COMMAND, *map(str, arguments)], capture_output=True, check=True
    )
    return int(process.stdout.split()[-1]) // 1024


def write_files(directory):
    for name in ("rows.jsonl", "rows.csv", "rows.parquet"):
        run_command("generate", directory / name, "--rows", ROW_COUNT)
    text = pyarrow.csv.read_csv(directory / "rows.csv")
    pyarrow.csv.write_csv(text, directory / "quoted.csv")
    pq.write_table(text, directory / "hex.parquet")
    with (
        open(directory / "rows.jsonl") as source,
        open(directory / "numbered.jsonl", "w") as numbered,
        open(directory / "nested.jsonl", "w") as nested,
    ):
        for index, row in enumerate(map(json.loads, source)):
            print(json.dumps({"id": index, **row}), file=numbered)
            print(json.dumps({"id": index, "scheme": row.pop("scheme"), "event": row}), file=nested)
    return [
        "rows.jsonl",
        "numbered.jsonl",
        "nested.jsonl",
        "rows.csv",
        "quoted.csv",
        "rows.parquet",
        "hex.parquet",
    ]


def time_formats(directory, names):
    table = pq.read_table(directory / "rows.parquet")
    batch = Batch("ed25519", *(table[name].cast(pa.large_binary()) for name in FIELDS))
    print_table("File", "In memory, µs", "Command, µs", "More, µs", "MB for ten million rows")
    for name in names:
        options = ["--quiet", *(["--fields", NESTED_FIELDS] if name == "nested.jsonl" else [])]
        arguments = ["verify", str(directory / name), "--threads", "1", *options]
        run = partial(cli.main, arguments) if IS_QUICK else partial(run_command, *arguments)
        memory_seconds, command_seconds = measure_best_seconds(
            partial(batch_verify, batch, threads=1), run, budget=0, rounds=2 if IS_QUICK else 3
        )
        peak_megabytes = (
            "" if IS_QUICK else run_command("verify", *[directory / name] * 10, *options)
        )
        print_row(
            f"`{name}`",
            *(
                1e6 * t / ROW_COUNT
                for t in (memory_seconds, command_seconds, command_seconds - memory_seconds)
            ),
            peak_megabytes,
        )


def time_workers(paths):
    print_table("Dask workers", "µs a row")
    for count in (1, 2):
        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
        with LocalCluster(n_workers=count, **options) as cluster, Client(cluster) as client:
            (seconds,) = measure_best_seconds(
                partial(batchsig.dask.verify, paths, client=client), budget=0
            )
        print_row(count, 1e6 * seconds / ROW_COUNT / len(paths))


def main():
    with tempfile.TemporaryDirectory() as temporary:
        directory = Path(temporary)
        time_formats(directory, write_files(directory))
        if not IS_QUICK:
            time_workers([directory / "rows.parquet"] * 2)


if __name__ == "__main__":
    main()
