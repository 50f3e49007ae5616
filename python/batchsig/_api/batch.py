"""Signatures as rows and as columns."""

import operator
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, SupportsIndex, overload

from .._columns.inputs import ColumnLike, InputColumn, broadcast_error, convert_column
from .._columns.slices import ColumnSlice, join_columns, join_small_columns
from .._core import Verdict
from .._engine.rejections import UndecodableRows
from .._engine.scheme import Scheme
from .._schemes.registry import get_scheme
from .._util.buffers import BytesLike
from .._util.exports import export_from
from .key_set import KeyColumn, KeySet

Values = BytesLike | Sequence[BytesLike | None] | None

_FIELDS = (
    ("public key", Verdict.KEY_MISSING),
    ("message", Verdict.MESSAGE_MISSING),
    ("signature", Verdict.SIGNATURE_MISSING),
)


@export_from("batchsig")
class SignedMessage(NamedTuple):
    """One row of input. A plain tuple of the same four values is accepted too.

    A missing value, such as None, makes the row invalid.

    Attributes:
        scheme: The scheme, or its name.
        public_key: The key, or a tuple of keys for an aggregate or a ring.
        message: The message, or a tuple of messages for an aggregate.
        signature: The signature.
    """

    scheme: str | Scheme
    public_key: Values
    message: Values
    signature: BytesLike | None


@export_from("batchsig")
class Batch:
    """Signatures of one scheme as three columns. This is the fastest input for `batch_verify`.

    A column is a sequence of bytes-like values, a 2-D `uint8` array, a pandas or Polars series,
    anything with the Arrow PyCapsule interface, or one `bytes` value that serves every row. With an
    encoding, its values may be strings. A binary array is used in place, and a sequence is copied.
    A value that is missing or does not decode makes its row invalid. A batch has a length, iterates
    as `SignedMessage` rows, and can be indexed, sliced and pickled.

    Args:
        scheme: The scheme, or its name.
        public_keys: A column, a `KeySet`, or `key_set[indices]`. For aggregates and rings, a value
            may be a tuple of keys.
        messages: A column. For aggregates, a value may be a tuple of messages.
        signatures: A column.
        encoding: The encoding of strings: "hex", "base64", "base64url" or "base58". Bytes are never
            decoded.
        message_encoding: The encoding of messages, if it differs. It may also be "text", which
            verifies the UTF-8 bytes of each string.

    Raises:
        TypeError: If a column or one of its values has another type, or is text without an
            encoding.
        ValueError: If the columns differ in length, an encoding is unknown, or the key set was made
            for a scheme that validates keys differently.
    """

    undecodable_rows: Sequence[UndecodableRows] = ()

    def __init__(
        self,
        scheme: str | Scheme,
        public_keys: ColumnLike,
        messages: ColumnLike,
        signatures: ColumnLike,
        *,
        encoding: str | None = None,
        message_encoding: str | None = None,
    ) -> None:
        self.scheme = get_scheme(scheme)
        self._key_set: KeySet | None = None
        self.column_slice: ColumnSlice
        if encoding is not None or message_encoding is not None:
            from .._util.encodings import validate_encodings

            encoding, message_encoding = validate_encodings(encoding, message_encoding)
        if (small_slice := join_small_columns(public_keys, messages, signatures)) is not None:
            self.column_slice = small_slice
            return
        takes_tuples, key_encoding, key_cache = self.scheme.takes_tuples, encoding, None
        if isinstance(public_keys, KeySet):
            public_keys = public_keys[:]
        if isinstance(public_keys, KeyColumn):
            public_keys.validate_scheme(self.scheme)
            self._key_set, keys = public_keys.key_set, public_keys.get_input()
            key_encoding, key_cache = self._key_set.encoding, self._key_set.key_cache
        else:
            keys = convert_column(public_keys, "public_keys", encoding, takes_tuples)
        inputs = (
            keys,
            convert_column(messages, "messages", message_encoding, takes_tuples),
            convert_column(signatures, "signatures", encoding, False),
        )
        self.column_slice = join_columns(keys[0], inputs[1][0], inputs[2][0], key_cache)
        if not (keys[1] is inputs[1][1] is inputs[2][1] is None):
            self._add_undecodable_rows(inputs, (key_encoding, message_encoding, encoding))

    def _add_undecodable_rows(
        self, inputs: Sequence[InputColumn], encodings: Sequence[str | None]
    ) -> None:
        from .._util.encodings import describe_encoding_error

        row_count, key_cache = len(self), self.column_slice.key_cache
        columns, masks = zip(*(broadcast_error(field, row_count) for field in inputs), strict=True)
        self.column_slice = ColumnSlice(columns, row_count, key_cache)
        self.undecodable_rows = [
            UndecodableRows(verdict, mask, f"the {name} is {describe_encoding_error(encoding)}")
            for (name, verdict), mask, encoding in zip(_FIELDS, masks, encodings, strict=True)
            if mask is not None and encoding is not None
        ]

    def __len__(self) -> int:
        return self.column_slice.row_count

    def __iter__(self) -> Iterator[SignedMessage]:
        return map(self._get_row, range(len(self)))

    def _get_row(self, index: int) -> SignedMessage:
        return SignedMessage._make([self.scheme, *self.column_slice.get_row(index)])

    @overload
    def __getitem__(self, index: SupportsIndex) -> SignedMessage: ...
    @overload
    def __getitem__(self, index: slice) -> Batch: ...
    def __getitem__(self, index: SupportsIndex | slice) -> SignedMessage | Batch:
        if not isinstance(index, slice):
            return self._get_row(range(len(self))[operator.index(index)])
        indices = range(len(self))[index]
        if indices.step != 1 or not indices:
            rows = list(map(self.column_slice.get_row, indices))
            return Batch(self.scheme, *([row[field] for row in rows] for field in range(3)))
        view = Batch.__new__(Batch)
        vars(view).update(vars(self))
        view.column_slice = self.column_slice.slice(indices.start, len(indices))
        view.undecodable_rows = [
            rows._replace(mask=rows.mask[index]) for rows in self.undecodable_rows
        ]
        return view

    def __repr__(self) -> str:
        return f"<Batch of {len(self)} {self.scheme.name} signatures>"

    def __reduce__(self) -> tuple[Any, ...]:
        keys, *others = self.column_slice.get_columns()
        key_argument = (
            keys.to_argument() if self._key_set is None else KeyColumn(self._key_set, keys)
        )
        return Batch, (self.scheme, key_argument, *(column.to_argument() for column in others))
