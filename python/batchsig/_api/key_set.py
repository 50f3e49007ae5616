"""Public keys that are decoded once and used in many calls."""

import operator
import sys
from collections.abc import Iterable, Iterator, Sequence, Sized
from functools import partial
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from .._columns.column import Column, make_column
from .._columns.inputs import ColumnLike, InputColumn, convert_column
from .._columns.slices import AnyColumn, KeyCache
from .._columns.tuples import TupleColumn, TupleLike, Value, compute_starts
from .._engine.scheme import Scheme
from .._schemes.registry import get_scheme
from .._util.arguments import validate_int
from .._util.buffers import is_missing
from .._util.exports import export_from

DEFAULT_TABLE_BYTES = 128 << 20
MAX_KEYS = 2**32 - 1

Indices = slice | Sequence[Any] | NDArray[np.integer[Any] | np.bool_]


@export_from("batchsig")
class KeySet:
    """Public keys that are decoded once and used in many calls, such as a set of validators.

    `keys[indices]` is a key column for a `Batch`. A malformed key makes only the rows that use it
    invalid. A key set has a length, and iterates over the bytes of its keys.

    Args:
        scheme: The scheme, or its name.
        public_keys: A column, as in a `Batch`. It is copied.
        table_bytes: The limit on the memory for precomputed multiples of the keys, which make
            verification faster. If even the smallest tables need more, the keys are only decoded.
        encoding: The encoding of keys that are strings, as in a `Batch`.

    Raises:
        TypeError: If `public_keys` is not a column of bytes-like values.
        ValueError: If `table_bytes` is negative, `encoding` is unknown, or there are 2^32 keys or
            more.
    """

    def __init__(
        self,
        scheme: str | Scheme,
        public_keys: ColumnLike,
        *,
        table_bytes: int = DEFAULT_TABLE_BYTES,
        encoding: str | None = None,
    ) -> None:
        self.scheme = get_scheme(scheme)
        self._max_table_bytes = min(validate_int("table_bytes", table_bytes), sys.maxsize)
        if self._max_table_bytes < 0:
            raise ValueError(f"table_bytes must not be negative, but it is {table_bytes}")
        if encoding is not None:
            from .._util.encodings import validate_encodings

            encoding, _ = validate_encodings(encoding, None)
        self.encoding = encoding
        column, self.is_undecodable = convert_column(public_keys, "public_keys", encoding, False)
        assert isinstance(column, Column)
        if column.length is None:
            raise TypeError("public_keys must be a sequence of keys; put a single key in a list")
        if column.length > MAX_KEYS:
            raise ValueError(f"a KeySet holds at most {MAX_KEYS} keys")
        self._length = column.length
        if column.indices is not None:  # `_select_keys` needs a column without indices of its own.
            column = make_column(column.get_values(self._length), "public_keys")
        self._column = column.copy()
        self.key_cache = KeyCache(
            partial(self.scheme.decode_keys, self._column, self._length, self._max_table_bytes)
        )
        self.key_cache.get_keys()

    @property
    def table_bytes(self) -> int:
        """The memory that the tables take."""
        return int(self.key_cache.get_keys().table_bytes)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[bytes | None]:
        return map(self._column.get_value, range(self._length))

    @overload
    def __getitem__(self, indices: Indices) -> KeyColumn: ...
    @overload
    def __getitem__(self, indices: SupportsIndex) -> bytes | None: ...
    def __getitem__(self, indices: Any) -> KeyColumn | bytes | None:
        """Select keys.

        Args:
            indices: A slice, a sequence of integers, or a mask with a bool for each key of the set.
                Each selected key is one row. For aggregates, a list of such sequences or masks, or
                a 2-D array, with one for each row. It may also be one integer.

        Returns:
            A key column for a `Batch`; or for one integer, the bytes of that key.

        Raises:
            IndexError: If an index is negative or too large, or a mask has another length.
            TypeError: If an index is neither an integer nor part of a mask.
        """
        if isinstance(indices, slice):
            rows = range(self._length)[indices]
            indices = np.arange(rows.start, rows.stop, rows.step)
        if not isinstance(indices, Iterable):
            index = self._validate_indices([validate_int("an index", indices)])[0]
            return self._column.get_value(int(index))
        if self.scheme.takes_tuples and _is_nested(indices):
            tuples = [self._validate_indices(members) for members in indices]
            members = self._select_keys(np.concatenate(tuples))
            starts, is_single = compute_starts(map(len, tuples)), np.zeros(len(tuples), np.bool_)
            return KeyColumn(self, TupleColumn(members, starts, is_single))
        return KeyColumn(self, self._select_keys(self._validate_indices(indices)))

    def _select_keys(self, indices: NDArray[np.uint32]) -> Column:
        return self._column._replace(length=len(indices), indices=indices.data)

    def _validate_indices(self, indices: Any) -> NDArray[np.uint32]:
        """Return a private copy of `indices`, so that the core never reads an unchecked index."""
        copy = np.array([None] if _is_nested(indices) or is_missing(indices) else indices)
        if copy.ndim == 1 and copy.dtype.kind == "b":
            if len(copy) != self._length:
                raise IndexError(f"the mask has {len(copy)} values, for {self._length} keys")
            return np.flatnonzero(copy).astype(np.uint32)
        if copy.ndim != 1 or (copy.size and copy.dtype.kind not in "iu"):
            raise TypeError("indices must be a sequence of integers, or a mask of bools")
        # A negative index is too large as an unsigned number.
        if copy.size and copy.astype(np.uint64).max() >= self._length:
            index = copy[(copy < 0) | (copy >= self._length)][0]
            raise IndexError(f"no key {index} in a KeySet of {self._length}; indices count from 0")
        return copy.astype(np.uint32)

    def __repr__(self) -> str:
        return f"<KeySet of {self._length} {self.scheme.name} keys>"

    def __reduce__(self) -> tuple[Any, ...]:
        constructor = partial(KeySet, table_bytes=self._max_table_bytes)
        return constructor, (self.scheme, self._column.to_argument())

    def __deepcopy__(self, memo: object) -> KeySet:
        return self


def _is_nested(indices: Any) -> bool:
    return (
        isinstance(indices, Sequence | np.ndarray)
        and len(indices) > 0
        and isinstance(indices[0], Sized)
    )


class KeyColumn(TupleLike):
    """The result of `key_set[indices]`: a column whose indices refer to the keys of `key_set`."""

    def __init__(self, key_set: KeySet, column: AnyColumn) -> None:
        self.key_set, self.column = key_set, column

    def __len__(self) -> int:
        return self.column.length or 0

    def __iter__(self) -> Iterator[Value]:
        return map(self.column.get_value, range(len(self)))

    def get_input(self) -> InputColumn:
        """Return the column, and the rows whose one key was text that did not decode."""
        is_undecodable = self.key_set.is_undecodable
        if is_undecodable is None or isinstance(self.column, TupleColumn):
            return self.column, None
        return self.column, is_undecodable[np.asarray(self.column.indices)]

    def validate_scheme(self, scheme: Scheme) -> None:
        """Raise ValueError if `scheme` could decode or validate these keys differently."""
        if scheme.key_rules != self.key_set.scheme.key_rules:
            raise ValueError(
                f"public_keys were prepared for {self.key_set.scheme.name}; "
                f"make a KeySet for {scheme.name} from the scheme that this Batch uses"
            )

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self.column, TupleColumn):
            members = np.array(self.column.members.indices, np.uint32)
            return operator.getitem, (self.key_set, np.split(members, self.column.starts[1:-1]))
        return operator.getitem, (self.key_set, np.array(self.column.indices, np.uint32))
