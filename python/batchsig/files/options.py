"""The caller's options for turning cells into signature rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from .._engine.scheme import Scheme
from .._schemes.registry import get_scheme
from .._util.arguments import validate_choice
from .._util.buffers import BytesLike, as_bytes
from .._util.encodings import BINARY_ENCODINGS, MESSAGE_ENCODINGS
from .selection import ColumnSelection

VALUE_FIELDS = ("public_key", "message", "signature")
FIELDS = ("scheme", *VALUE_FIELDS)


@dataclass(frozen=True)
class ReadOptions:
    """The validated arguments of `read`.

    Attributes:
        selection: The columns to read. It omits the fields that have one value for all rows.
        scheme: The scheme of all rows, or None if each row names its own.
        public_key: The key of all rows, or None if each row has its own.
        encodings: The text encoding of each field in `VALUE_FIELDS`.
        allowed_schemes: The schemes that a row may name in addition to the plain ones.
        allow_aggregates: Whether a key or message cell may be a list.
        for_command: Whether to describe a fix in terms of the command line, and not of Python.
    """

    selection: ColumnSelection
    scheme: Scheme | None
    public_key: bytes | None
    encodings: Mapping[str, str]
    allowed_schemes: tuple[Scheme, ...]
    allow_aggregates: bool
    for_command: bool = False


def parse_column_names(fields: Mapping[str, str] | None, known: Sequence[str]) -> dict[str, str]:
    """Return the column name of each of the `known` fields, which the caller's `fields` may set."""
    if not isinstance(fields, Mapping | None):
        raise TypeError(f"fields must be a dict, such as {{'{known[-1]}': 'my_column'}}")
    renamed = {validate_choice("field", key, known): name for key, name in (fields or {}).items()}
    return {field: field for field in known} | renamed


def parse_read_options(
    scheme: str | Scheme | None,
    *,
    fields: Mapping[str, str] | None,
    encoding: str,
    message_encoding: str | None,
    public_key: BytesLike | None,
    allow_schemes: Iterable[str | Scheme],
    allow_aggregates: bool,
) -> ReadOptions:
    """Validate the arguments of `read`, which documents them.

    Raises:
        TypeError: If an argument has the wrong type.
        ValueError: If a scheme, field or encoding is unknown.
    """
    if isinstance(allow_schemes, str) or not isinstance(allow_schemes, Iterable):
        raise TypeError("allow_schemes must be a list of schemes, such as ['ed25519-zip215']")
    if not isinstance(allow_aggregates, bool):
        raise TypeError(f"allow_aggregates must be True or False, not {allow_aggregates!r}")
    names = parse_column_names(fields, FIELDS)
    for field, fixed_value in (("scheme", scheme), ("public_key", public_key)):
        if fixed_value is not None:
            del names[field]
    encodings = dict.fromkeys(VALUE_FIELDS, validate_choice("encoding", encoding, BINARY_ENCODINGS))
    encodings["message"] = validate_choice(
        "message encoding", message_encoding or encoding, MESSAGE_ENCODINGS
    )
    text_fields = frozenset(field for field in VALUE_FIELDS if encodings[field] == "text")
    return ReadOptions(
        ColumnSelection(names, text_fields),
        None if scheme is None else get_scheme(scheme),
        None if public_key is None else as_bytes(public_key, "public_key"),
        encodings,
        tuple(map(get_scheme, allow_schemes)),
        allow_aggregates,
    )
