"""The `batchsig verify` command."""

import argparse
import os
import re
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from .._engine.methods import get_method
from .._schemes.registry import get_scheme
from .._util.encodings import BINARY_ENCODINGS, MESSAGE_ENCODINGS, decode_cell
from .._util.extras import import_extra
from .._util.process import EXIT_INVALID, EXIT_SUCCESS
from .._util.public_keys import MAX_KEY_BYTES
from ..files.options import parse_read_options
from ..files.paths import STANDARD_INPUT, describe_path, list_files, prefix_errors
from ..files.records import FileRecords
from ..files.rows import FileRows
from ..files.sources import make_sources
from ..files.tasks import RecordTask, RowTask, Task, TaskResult
from ..files.writing import open_table_writer
from . import protocols
from .alternatives import RowHintFinder, Sample, find_record_hint, has_nearly_all_failed
from .progress import show_progress
from .report import Report, get_column_types

CONNECT_TIMEOUT_SECONDS = 10
DEFAULT_MAX_LISTED = 20
# A value of `--public-key` that starts like this is a did:key or an OpenSSH line.
_KEY_TEXT = re.compile(r"did:|(ssh|ecdsa|sk)-\S+ ")


def add_command(commands: Any) -> None:
    """Add `verify` to the subparsers in `commands`."""
    parser = commands.add_parser(
        "verify",
        help="verify files of signatures",
        description="Rows have the fields public_key, message, signature and scheme. "
        "With --protocol, the files hold that protocol's records instead.",
        epilog="Exit status: 0 if all are valid, 1 if some are not, 2 if it could not run.",
    )
    parser.set_defaults(run=_run_verify)
    add = parser.add_argument
    add(
        "files",
        metavar="FILE",
        nargs="+",
        help="a JSON, CSV, TSV or Parquet file (gzip too), a directory, or - for standard input",
    )
    add("--scheme", metavar="NAME", help="the scheme of all rows, whatever they name")
    add(
        "--allow-scheme",
        metavar="NAME",
        action="append",
        default=[],
        help="let rows name this scheme, in addition to the plain signature schemes; repeatable",
    )
    add(
        "--allow-aggregates",
        action="store_true",
        help="let rows have lists of keys or messages; you must trust every key in a list",
    )
    add(
        "--public-key",
        metavar="KEY",
        help="the key of all rows: encoded like a cell, a did:key, an OpenSSH line, or a key file",
    )
    add(
        "--fields",
        metavar="FIELD=COLUMN,...",
        action="append",
        default=[],
        help="your column names, such as public_key=pubkey,signature=event.sig",
    )
    add("--encoding", type=str.lower, choices=BINARY_ENCODINGS, help="default: hex")
    add(
        "--message-encoding",
        type=str.lower,
        choices=MESSAGE_ENCODINGS,
        help="default: the value of --encoding",
    )
    add("--method", metavar="NAME", help="default: auto")
    add("--threads", metavar="N", type=int, help="default: all cores")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--output", metavar="FILE", help="write every verdict to a .csv, .tsv, .jsonl or .parquet")
    add("--json", action="store_true", help="print the report as one JSON object")
    add(
        "--keep",
        metavar="COLUMN,...",
        action="append",
        default=[],
        help="copy these columns, such as an id, into the report and --output; repeatable",
    )
    add(
        "--max-listed",
        metavar="N",
        type=_parse_max_listed,
        default=DEFAULT_MAX_LISTED,
        help=f"list at most N invalid rows in the summary, or all; default: {DEFAULT_MAX_LISTED}",
    )
    add("-q", "--quiet", action="store_true", help="print no summary and no progress bar")
    protocols.add_options(parser)


def _parse_max_listed(text: str) -> int:
    if text.lower() == "all":
        return sys.maxsize
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a number that is not negative, or all")
    return min(int(text), sys.maxsize)


def _parse_kept_names(options: list[str]) -> list[str]:
    names = [name.strip() for option in options for name in option.split(",")]
    if not all(names):
        raise ValueError("--keep has an empty column name")
    return list(dict.fromkeys(names))


def _parse_fields(options: list[str]) -> dict[str, str]:
    fields = {}
    for pair in (pair for option in options for pair in option.split(",")):
        field, equals, name = map(str.strip, pair.partition("="))
        if not (equals and name) or field.lower() in fields:
            raise ValueError(f"bad --fields {pair!r}; give each field once, as in signature=sig")
        fields[field.lower()] = name
    return fields


def _is_encoded_key(key_or_path: str) -> bool:
    return not (os.path.isfile(key_or_path) or _KEY_TEXT.match(key_or_path))


def _load_public_key(arguments: argparse.Namespace) -> bytes | None:
    key_or_path = arguments.public_key
    if key_or_path is None:
        return None
    if _is_encoded_key(key_or_path):
        try:
            return decode_cell(key_or_path, arguments.encoding or "hex")
        except ValueError as error:
            raise ValueError(f"--public-key is {error}, and names no file") from None
    if arguments.scheme is None:
        raise ValueError("a key file needs --scheme, as does a did:key or an OpenSSH line")
    scheme = get_scheme(arguments.scheme)
    if not os.path.isfile(key_or_path):
        return scheme.load_public_key(key_or_path)
    with prefix_errors(key_or_path), Path(key_or_path).open("rb") as file:
        return scheme.load_public_key(file.read(MAX_KEY_BYTES + 1))


def _check_output_is_not_input(output_path: str, files: list[str]) -> None:
    if not os.path.exists(output_path):
        return
    output_status = os.stat(output_path)
    for path in files:
        if path == STANDARD_INPUT and sys.stdin is None:
            continue  # The reader reports the closed stream.
        if os.path.samestat(output_status, os.stat(0 if path == STANDARD_INPUT else path)):
            raise ValueError("--output names a file that is being verified; choose another")


def _make_row_task(arguments: argparse.Namespace, fields: dict[str, str]) -> RowTask:
    options = parse_read_options(
        arguments.scheme,
        fields=fields,
        encoding=arguments.encoding or "hex",
        message_encoding=arguments.message_encoding,
        public_key=_load_public_key(arguments),
        allow_schemes=arguments.allow_scheme,
        allow_aggregates=arguments.allow_aggregates,
    )
    method = get_method("auto" if arguments.method is None else arguments.method)
    return RowTask(replace(options, for_command=True), method)


def _make_task(arguments: argparse.Namespace, kept_names: list[str]) -> Task:
    fields = _parse_fields(arguments.fields)
    make_task = _make_row_task if arguments.protocol is None else protocols.make_task
    task: Any = make_task(arguments, fields)
    selection = task.options.selection.add_kept_columns(kept_names)
    task_with_kept_columns: Task = task._replace(options=replace(task.options, selection=selection))
    return task_with_kept_columns


def _find_hint(
    arguments: argparse.Namespace, task: Task, file_input: FileRows | FileRecords, sample: Sample
) -> str | None:
    if arguments.scheduler is not None and not sample.rows:  # Only the workers have read any rows.
        next(iter(file_input), None)
    if isinstance(task, RecordTask):
        return find_record_hint(sample, task)
    is_encoded = arguments.public_key is not None and _is_encoded_key(arguments.public_key)
    key_cell = arguments.public_key if is_encoded else task.options.public_key
    has_message_encoding = arguments.message_encoding is not None
    return RowHintFinder(sample, task.options, key_cell, has_message_encoding).find_hint()


def _verify_on_cluster(files: list[str], task: Task, arguments: argparse.Namespace) -> TaskResult:
    from ..dask import verify_files

    distributed = import_extra("distributed", "--scheduler")
    with (
        distributed.Client(arguments.scheduler, timeout=CONNECT_TIMEOUT_SECONDS) as client,
        show_progress(lambda: None, is_quiet=arguments.quiet) as progress,
    ):
        try:
            return verify_files(files, task, client, progress)
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise OSError(f"the cluster did not finish ({error})") from None


def _run_verify(arguments: argparse.Namespace) -> int:
    protocols.validate_options(arguments)
    kept_names = _parse_kept_names(arguments.keep)
    task = _make_task(arguments, kept_names)
    files = list_files(arguments.files)
    if arguments.output is not None:
        _check_output_is_not_input(arguments.output, files)
    file_input = task.open_files(make_sources(files))
    sample = Sample()
    file_input.on_block = sample.add_block
    items: Iterable[Any] = file_input
    output_field = None
    if isinstance(task, RecordTask) and isinstance(file_input, FileRecords):
        task, items = protocols.resolve_optional_fields(task, file_input)
        output_field = task.options.protocol.output_field
    with ExitStack() as stack:
        write_table = None
        if arguments.output is not None:
            column_types = get_column_types(len(files), output_field, kept_names)
            write_table = stack.enter_context(open_table_writer(arguments.output, column_types))
        if arguments.scheduler is None:
            with show_progress(file_input.estimate_row_count, is_quiet=arguments.quiet) as progress:
                verdicts = task.verify(items, arguments.threads, progress)
            origins = file_input.origins
        else:
            verdicts, origins = _verify_on_cluster(files, task, arguments)
        if not len(verdicts.result):
            others = " or the other files" if len(files) > 1 else ""
            raise ValueError(f"there are no rows in {describe_path(files[0])}{others}")
        report = Report(
            verdicts.result,
            origins,
            files,
            arguments.protocol,
            output_field,
            verdicts.outputs,
            kept_names,
        )
        if write_table is not None:
            for table in report.iterate_tables(only_invalid=False):
                write_table(table)
    if (arguments.json or not arguments.quiet) and has_nearly_all_failed(report.result):
        report = report._replace(hint=_find_hint(arguments, task, file_input, sample))
    if arguments.json:
        report.print_json()
    elif not arguments.quiet:
        report.print_summary(arguments.max_listed)
    return EXIT_SUCCESS if report.result else EXIT_INVALID
