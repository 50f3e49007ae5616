"""Columns of public exponents."""

import operator
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.decode_errors import DecodeError
from .._core.pairing import SCALAR_SIZE, Words
from .._util.exports import export_from
from .contexts import get_current_context
from .hashing import make_hash_inputs

#: The prime order of G1, G2 and GT.
ORDER = 0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001
ONE = np.array([[1, 0, 0, 0]], np.uint64)


def broadcast(values: Any, length: int) -> Any:
    """Return `values`, which has 1 or `length` entries, as a contiguous array of `length`."""
    assert len(values) in (1, length)
    return np.ascontiguousarray(values) if len(values) == length else values.repeat(length, 0)


def get_broadcast_length(*lengths: int) -> int:
    """Return the length that columns of `lengths` broadcast to, or raise ValueError."""
    distinct_lengths = set(lengths) - {1}
    if len(distinct_lengths) > 1:
        listed = " and ".join(map(str, sorted(distinct_lengths)))
        raise ValueError(f"cannot broadcast columns of lengths {listed}")
    return distinct_lengths.pop() if distinct_lengths else 1


def _apply_operation(operation: str, a: Words, b: Words) -> Words:
    length = get_broadcast_length(len(a), len(b))
    return get_current_context().compute_scalars(
        operation, length, broadcast(a, length), broadcast(b, length)
    )


def multiply_words(a: Words | None, b: Words | None) -> Words | None:
    """Multiply two columns of exponents mod ORDER. None represents a column of ones."""
    return a if b is None else b if a is None else _apply_operation("multiply", a, b)


@export_from("batchsig.pairing")
class Scalar:
    """An immutable column of public integers mod `ORDER`.

    It supports `+`, `-` and `*` with another column or an int, indexing, and iteration over its
    integers. An int or a column of length 1 is broadcast to the length of the other operand.

    Args:
        values: The integers, or one integer. Each is reduced mod `ORDER`.

    Raises:
        TypeError: If a value is not an integer.
    """

    size = SCALAR_SIZE

    def __init__(self, values: Iterable[int] | int) -> None:
        numbers = values if isinstance(values, Iterable) else [values]
        data = b"".join(
            (operator.index(n) % ORDER).to_bytes(SCALAR_SIZE, "little") for n in numbers
        )
        self.words: Words = np.frombuffer(data, np.uint64).reshape(-1, 4)

    @classmethod
    def from_words(cls, words: Words) -> Scalar:
        """Wrap `words`, whose values must be below ORDER, without copying them."""
        column = cls.__new__(cls)
        column.words = words
        return column

    @classmethod
    def decode_with_errors(cls, encodings: Iterable[bytes]) -> tuple[Scalar, NDArray[np.uint8]]:
        """Decode 32 big-endian bytes each, with a DecodeError code. An invalid value gives 0."""
        values, limit = list(encodings), ORDER.to_bytes(SCALAR_SIZE, "big")
        error_codes = np.array(
            [
                DecodeError.LENGTH
                if len(data) != SCALAR_SIZE
                else DecodeError.RANGE * (data >= limit)
                for data in values
            ],
            np.uint8,
        )
        data = b"".join(
            [
                bytes(SCALAR_SIZE) if error_code else data
                for data, error_code in zip(values, error_codes.tolist(), strict=True)
            ]
        )
        return cls.from_words(
            np.frombuffer(data, ">u8").reshape(-1, 4)[:, ::-1].astype(np.uint64)
        ), error_codes

    @classmethod
    def hash(cls, messages: Iterable[bytes], tag: bytes) -> Scalar:
        """Hash messages to scalars, by RFC 9380's hash_to_field with SHA-256 and 48 bytes.

        Args:
            messages: The inputs, such as the result of `transcripts`.
            tag: The domain separation tag, such as `scheme.tag("challenge")`.

        Returns:
            A column with one scalar for each message.

        Raises:
            ValueError: If `tag` is empty.
        """
        context, values = get_current_context(), list(messages)
        uniform = context.run("g1", "expand", len(values), **make_hash_inputs(values, tag)).output
        return cls.from_words(context.compute_scalars("reduce", len(values), uniform))

    def encode(self) -> list[bytes]:
        """Encode the scalars.

        Returns:
            32 big-endian bytes for each scalar.
        """
        data = self.words[:, ::-1].astype(">u8").tobytes()
        return [data[offset : offset + SCALAR_SIZE] for offset in range(0, len(data), SCALAR_SIZE)]

    def equals(self, other: Scalar) -> NDArray[np.bool_]:
        """Compare two columns entry by entry. The operator `==` raises `TypeError` instead.

        Args:
            other: A column of the same length, or of length 1.

        Returns:
            A bool array with one entry for each scalar.

        Raises:
            ValueError: If the lengths cannot be broadcast.
        """
        return np.asarray((self.words == other.words).all(axis=1))

    def __getitem__(self, indices: Any) -> Scalar:
        return self.from_words(self.words[indices].reshape(-1, 4))

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[int]:
        return (int.from_bytes(words.tobytes(), "little") for words in self.words)

    def __add__(self, other: Scalar | int) -> Scalar:
        return self.from_words(_apply_operation("add", self.words, to_words(other)))

    def __sub__(self, other: Scalar | int) -> Scalar:
        return self.from_words(_apply_operation("subtract", self.words, to_words(other)))

    def __mul__(self, other: Scalar | int) -> Scalar:
        return self.from_words(_apply_operation("multiply", self.words, to_words(other)))

    def __rsub__(self, other: int) -> Scalar:
        return Scalar(other) - self

    def __neg__(self) -> Scalar:
        return 0 - self

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: object) -> bool:
        """Refuse to compare columns, since `!=` by identity would be true for equal values."""
        if isinstance(other, Scalar | int):
            raise TypeError("compare columns of scalars with a.equals(b)")
        return NotImplemented

    __hash__ = object.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        return Scalar, (list(self),)

    def __repr__(self) -> str:
        return f"<Scalar column of {len(self)}>"


def to_words(exponent: Scalar | int) -> Words:
    """Return the words of a Scalar, or of an int as a column of length 1."""
    return (exponent if isinstance(exponent, Scalar) else Scalar(operator.index(exponent))).words
