"""Looks for the options that a user meant, after nearly every row has failed.

It verifies a small sample again under other options, and only reports what it finds. It never
suggests a check that can pass without the signer's secret key, such as `prehashed=true`, because
the author of a file could then choose that advice.
"""

import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, lru_cache
from itertools import islice, permutations, product
from typing import Any, NamedTuple

import numpy as np

from .._api.verification import verify
from .._columns.arrow import select_cells
from .._engine.result import Result
from .._engine.scheme import Scheme
from .._schemes.curves import CURVES
from .._schemes.ecdsa import ECDSA, ENCODINGS
from .._schemes.registry import get_scheme
from .._util.encodings import BINARY_ENCODINGS, MESSAGE_ENCODINGS, decode_cell
from ..files.blocks import CellBlock
from ..files.options import VALUE_FIELDS, ReadOptions
from ..files.scheme_policy import SchemePolicy
from ..files.tasks import RecordTask

MAX_SAMPLE_ROWS = 20
MAX_SAMPLED_CELL_SIZE = 1 << 18
_MAX_VALID_FRACTION = 0.1
# An alternative is dropped unless it makes one of the first so many sampled rows valid.
_PROBE_ROWS = 3
_HASHES = ("sha256", "sha384", "sha512", "keccak256")
_BLS_VARIANTS = {(48, 96): "min-pk", (96, 48): "min-sig"}  # By the size of a key and a signature.

Row = Mapping[str, Any]


def has_nearly_all_failed(result: Result) -> bool:
    """Return True if so few rows are valid that the options are probably wrong."""
    return bool(np.count_nonzero(result.valid) <= _MAX_VALID_FRACTION * len(result))


class Sample:
    """A few rows, evenly spaced in the first block that has usable ones."""

    def __init__(self) -> None:
        self.rows: list[Row] = []

    def add_block(self, block: CellBlock) -> None:
        """Take the sample from `block`, unless there is one already."""
        if self.rows:
            return
        row_count = len(block.line_numbers)
        spaced = range(0, row_count, max(row_count // MAX_SAMPLE_ROWS, 1))
        indices = list(islice((i for i in spaced if i not in block.errors), MAX_SAMPLE_ROWS))
        columns = [select_cells(cells, indices) for cells in block.columns.values()]
        self.rows = [
            dict(zip(block.columns, cells, strict=True))
            for cells in zip(*columns, strict=True)
            if all(isinstance(c, str | bytes) and len(c) <= MAX_SAMPLED_CELL_SIZE for c in cells)
        ]


def _format_hint(flags: list[str], valid_count: int, sample: Sample, outcome: str) -> str | None:
    if not flags or 2 * valid_count <= len(sample.rows):
        return None
    counts = f"{valid_count} of {len(sample.rows)}"
    return f"with {shlex.join(flags)}, {counts} sampled rows are {outcome}"


def find_record_hint(sample: Sample, task: RecordTask) -> str | None:
    """Return a hint on the encoding of a protocol's binary records, or None."""
    options, rows = task.options, sample.rows
    if options.protocol.file_format != "binary" or not rows:
        return None
    block = CellBlock(range(len(rows)), {field: [row[field] for row in rows] for field in rows[0]})

    def count_valid_records(encoding: str) -> int:
        other = RecordTask(replace(options, encoding=encoding))
        return int(other.verify(other.convert_block(block), threads=1).result.valid.sum())

    counts = {name: count_valid_records(name) for name in (options.encoding, *BINARY_ENCODINGS)}
    best = max(counts, key=counts.__getitem__)
    flags = [] if best == options.encoding else ["--encoding", best]
    outcome = "valid" if options.protocol.output_field is None else "recovered"
    return _format_hint(flags, counts[best], sample, outcome)


class _Reading(NamedTuple):
    """One way to turn a row's cells into bytes.

    Attributes:
        sources: For each of `VALUE_FIELDS`, the field whose cell it takes.
        encoding: The encoding of keys and signatures.
        message_encoding: The encoding of messages.
    """

    sources: tuple[str, ...]
    encoding: str
    message_encoding: str


class RowHintFinder:
    """Tries other encodings, schemes and orders of columns on a sample of rows.

    Args:
        sample: The rows.
        options: The options under which they failed.
        key_cell: The value of `--public-key` as a cell: its text, or the bytes of a key file.
        has_message_encoding: Whether the user passed `--message-encoding`.
    """

    def __init__(
        self,
        sample: Sample,
        options: ReadOptions,
        key_cell: str | bytes | None,
        has_message_encoding: bool,
    ) -> None:
        self._sample, self._options = sample, options
        self._has_message_encoding = has_message_encoding
        self._rows = [{"public_key": key_cell, **row} for row in sample.rows]
        policy = SchemePolicy(options.allowed_schemes)
        self._row_schemes = [
            options.scheme or policy.resolve_cell(row["scheme"]) for row in self._rows
        ]
        self._decode_cell: Callable[[Any, str], bytes | None] = cache(_try_decode_cell)
        self._verify_values = cache(verify)  # Many readings give the same bytes.

    def find_hint(self) -> str | None:
        """Return the alternative with the most valid rows, or None. Ties go to fewer flags."""
        best_score, best_flags = (0, 0), list[str]()
        for reading in self._iterate_readings():
            rows = [self._decode_row(row, reading) for row in self._rows]
            sizes = {(len(row[0]), len(row[2])): None for row in rows[:_PROBE_ROWS] if row}
            schemes = {s: None for pair in sizes for s in self._iterate_schemes(*pair)}
            for scheme in (None, *schemes):
                flags = self._list_flags(reading, scheme)
                if self._count_valid_rows(rows[:_PROBE_ROWS], scheme):
                    score = self._count_valid_rows(rows, scheme), -len(flags)
                    if score > best_score:
                        best_score, best_flags = score, flags
        return _format_hint(best_flags, best_score[0], self._sample, "valid")

    def _iterate_readings(self) -> Iterator[_Reading]:
        fixed_count = 0 if self._options.public_key is None else 1
        orders = permutations(VALUE_FIELDS[fixed_count:])
        for order, *encodings in product(orders, BINARY_ENCODINGS, MESSAGE_ENCODINGS):
            yield _Reading(VALUE_FIELDS[:fixed_count] + order, *encodings)

    def _decode_row(self, row: Row, reading: _Reading) -> list[Any] | None:
        encodings = reading.encoding, reading.message_encoding, reading.encoding
        cells = map(row.get, reading.sources)
        values = list(map(self._decode_cell, cells, encodings, strict=True))
        return None if None in values else values

    def _iterate_schemes(self, key_size: int, signature_size: int) -> Iterator[Scheme]:
        """Yield the schemes whose keys have `key_size` bytes, the most common ones first."""
        if (key_size, signature_size) == (32, 64):
            yield from map(get_scheme, ("ed25519", "bip340"))
        if variant := _BLS_VARIANTS.get((key_size, signature_size)):
            yield from (get_scheme(f"bls-{variant}-{suite}") for suite in ("pop", "basic", "aug"))
        yield from _list_ecdsa_schemes(key_size, self._options.scheme)

    def _count_valid_rows(self, rows: list[list[Any] | None], scheme: Scheme | None) -> int:
        """Count under `scheme`, or with None under the scheme that each row had."""
        return sum(
            self._verify_values(scheme or row_scheme, *values)
            for values, row_scheme in zip(rows, self._row_schemes, strict=False)
            if values and isinstance(scheme or row_scheme, Scheme)
        )

    def _list_flags(self, reading: _Reading, scheme: Scheme | None) -> list[str]:
        """Return the flags that replace or extend the user's."""
        options, flags = self._options, []
        if scheme is not None:
            flags += ["--scheme", scheme.name]
        if reading.sources != VALUE_FIELDS:
            names, sources = (
                options.selection.names,
                dict(zip(VALUE_FIELDS, reading.sources, strict=True)),
            )
            fields = [field for field in names if field not in options.selection.kept_fields]
            columns = {field: names[sources.get(field, field)] for field in fields}
            flags += [
                "--fields",
                ",".join(f"{f}={name}" for f, name in columns.items() if f != name),
            ]
        if reading.encoding != options.encodings["signature"]:
            flags += ["--encoding", reading.encoding]
        implied = options.encodings["message"] if self._has_message_encoding else reading.encoding
        if reading.message_encoding != implied:
            flags += ["--message-encoding", reading.message_encoding]
        return flags


def _try_decode_cell(cell: object, encoding: str) -> bytes | None:
    try:
        return decode_cell(cell, encoding)
    except ValueError:
        return None


@lru_cache(maxsize=64)
def _list_ecdsa_schemes(key_size: int, chosen: Scheme | None) -> list[Scheme]:
    """Return the ECDSA schemes for `key_size`, with the user's `low_s` and `prehashed`."""
    base = chosen if isinstance(chosen, ECDSA) else ECDSA("p256")
    return [
        replace(base, curve=name, hash=hash_name, encoding=encoding)
        for name, curve in CURVES.items()
        if key_size in (1 + curve.coordinate_size, 1 + 2 * curve.coordinate_size)
        for hash_name in (base.hash, None, *_HASHES)
        for encoding in ENCODINGS
        if encoding != "eip2098" or name == "secp256k1"
    ]
