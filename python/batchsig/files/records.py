"""Files as input for a protocol of `batchsig.protocols`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .._columns.arrow import convert_to_list
from .._util.arguments import validate_choice
from .._util.encodings import BINARY_ENCODINGS
from ..protocols import Protocol, RecordError
from .blocks import CellBlock
from .decoding import decode_column, expand_column
from .file_input import FileInput
from .options import parse_column_names
from .paths import PathLike, list_files, prefix_errors
from .selection import ColumnSelection
from .sources import Source, make_sources


@dataclass(frozen=True)
class RecordOptions:
    """The validated arguments of `read_records`.

    Attributes:
        protocol: The protocol, which describes its records.
        selection: The protocol's `extra_fields`, and then its `record_field`.
        encoding: The encoding of binary records that are stored as text.
        fields: The fields that every file must have, or None if the first file decides.
    """

    protocol: Protocol
    selection: ColumnSelection
    encoding: str
    fields: tuple[str, ...] | None


def parse_record_options(
    protocol: Protocol, fields: Mapping[str, str] | None, encoding: str
) -> RecordOptions:
    """Validate the arguments of `read_records`, which documents them."""
    if not isinstance(protocol, Protocol):
        raise TypeError(f"protocol must be a Protocol object, not {type(protocol).__name__}")
    names = parse_column_names(fields, (*protocol.extra_fields, protocol.record_field))
    text_fields = frozenset(() if protocol.file_format == "binary" else [protocol.record_field])
    encoding = validate_choice("encoding", encoding, BINARY_ENCODINGS)
    return RecordOptions(protocol, ColumnSelection(names, text_fields), encoding, tuple(names))


def convert_records(block: CellBlock, options: RecordOptions) -> list[Any]:
    """Return the records of `block`, with a RecordError for each one that cannot be read."""
    *extra_fields, field = block.columns
    errors = dict(block.errors)
    if options.protocol.file_format == "binary":
        column = decode_column(block.columns[field], options.encoding, allow_empty=False)
        records = expand_column(column.values, len(block.line_numbers))
        problems = dict.fromkeys(column.list_indices, "a list, and not a string") | column.errors
        for index, problem in problems.items():
            errors.setdefault(index, f"the {options.selection.names[field]} field is {problem}")
    else:
        records = convert_to_list(block.columns[field])
    if extra_fields:
        extra_columns = (convert_to_list(block.columns[name]) for name in extra_fields)
        records = list(zip(records, *extra_columns, strict=True))
    for index, explanation in errors.items():
        records[index] = RecordError(explanation)
    return records


class FileRecords(FileInput):
    """The records of some files, as `read_records` returns them.

    Each iteration reads the files again. A record that cannot be read gets an invalid verdict.

    Attributes:
        fields: The fields that the files have, once the first record has been read.
    """

    def __init__(self, sources: Sequence[Source], options: RecordOptions) -> None:
        super().__init__(sources)
        self._options, self.fields = options, options.fields

    def __iter__(self) -> Iterator[Any]:
        selection, file_format = self._options.selection, self._options.protocol.file_format
        for path, block in self._read_blocks(selection, file_format):
            self.fields = self.fields or tuple(block.columns)
            with prefix_errors(path):
                self._validate_fields(block)
            self._add_origin(path, block, {})
            yield from convert_records(block, self._options)

    def _validate_fields(self, block: CellBlock) -> None:
        """Raise ValueError rather than check a field for only some of the records."""
        for field, name in self._options.selection.names.items():
            if field in (self.fields or ()) and field not in block.columns:
                raise ValueError(f"there is no column {name!r}, which all records need")
            if field in block.columns and field not in (self.fields or ()):
                raise ValueError(
                    f"there is a column {name!r} from line {block.line_numbers[0]} on, which "
                    "earlier records lack; verify those separately"
                )


def read_records(
    paths: PathLike | Iterable[PathLike],
    protocol: Protocol,
    *,
    fields: Mapping[str, str] | None = None,
    encoding: str = "hex",
) -> FileRecords:
    """Open files as input for `protocols.verify_records`, which reads them in bounded memory.

    Args:
        paths: One or more files, directories, or "-" for standard input.
        protocol: The protocol, whose `file_format` says how a file holds its records.
        fields: For a table, your column name for the protocol's `record_field` or `extra_fields`.
        encoding: The encoding of binary records: "hex", "base64", "base64url" or "base58".

    Returns:
        An iterable of records, which afterwards gives the file and line of each.

    Raises:
        TypeError: If an argument has the wrong type.
        ValueError: If an option is unknown or, during iteration, a whole file cannot be parsed.
        OSError: If a file or directory cannot be read, here or during iteration.
    """
    options = parse_record_options(protocol, fields, encoding)
    return FileRecords(make_sources(list_files(paths)), options)
