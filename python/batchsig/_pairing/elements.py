"""Columns of elements of G1, G2 and GT, written multiplicatively."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .._core.decode_errors import DecodeError, describe_decode_error
from .._core.pairing import ENCODED_SIZES, PairingContext, Refs, Words
from .._util.buffers import BytesLike, as_bytes
from .._util.exports import export_from
from .contexts import BATCHES_SUBGROUP_TESTS, get_current_context
from .hashing import make_hash_inputs
from .scalars import ONE, Scalar, broadcast, get_broadcast_length, multiply_words, to_words
from .workspace import INVERSE, UNCLEARED, Indices, Workspace


class Power(NamedTuple):
    """A column of base^exponent. Either field may have length 1, and is then broadcast.

    Attributes:
        refs: The references of the bases.
        exponents: The exponents, or None if all are 1.
    """

    refs: Refs
    exponents: Words | None = None

    def select(self, indices: Any) -> Power:
        """Return the powers at `indices`. A field of length 1 stays as it is."""
        refs, exponents = (
            field if field is None or len(field) == 1 else field[indices] for field in self
        )
        return Power(np.asarray(refs), exponents)


def concatenate_powers(powers: Sequence[Power], lengths: Sequence[int]) -> Power:
    """Broadcast each of `powers` to its entry in `lengths`, and concatenate the results."""
    if len(powers) == 1:
        ((refs, words),), (length,) = powers, lengths
        return Power(broadcast(refs, length), None if words is None else broadcast(words, length))
    pairs = list(zip(powers, lengths, strict=True))
    refs = np.concatenate([broadcast(power.refs, length) for power, length in pairs])
    if all(power.exponents is None for power in powers):
        return Power(refs)
    exponents = (ONE if power.exponents is None else power.exponents for power in powers)
    return Power(refs, np.concatenate(list(map(broadcast, exponents, lengths, strict=True))))


def deduplicate(values: Iterable[bytes]) -> tuple[list[bytes], Indices | slice]:
    """Return the distinct values by first occurrence, and the index that restores the input."""
    inputs = list(values)
    distinct = list(dict.fromkeys(inputs))
    if len(distinct) == len(inputs):
        return distinct, slice(None)
    index_by_value = {value: index for index, value in enumerate(distinct)}
    return distinct, np.array([index_by_value[value] for value in inputs], np.intp)


class Elements:
    """An immutable column of elements of one group, in multiplicative notation.

    The operators `*` and `/` take a column of the same group, `**` takes a `Scalar` or an int, and
    `~` inverts. A column of length 1 is broadcast to the length of the other operand. A slice or a
    sequence of indices selects a new column. Products and powers are evaluated lazily, so that the
    planner can split them into their bases.
    """

    group_name: ClassVar[str]
    #: The size of one element's encoding in bytes.
    size: ClassVar[int]

    def __init__(
        self, context: PairingContext, powers: Sequence[Power], length: int, storage: object
    ) -> None:
        self._context, self.powers, self._length, self.storage = context, powers, length, storage

    @classmethod
    def from_refs(cls, workspace: Workspace, refs: Refs) -> Self:
        """Return the column of `refs`, which keeps the storage of `workspace` alive."""
        return cls(workspace.context, [Power(refs)], len(refs), workspace.storage)

    @classmethod
    def identity(cls) -> Self:
        """Get the group's identity element.

        Returns:
            A column of length 1.
        """
        context = get_current_context()
        return cls(context, [Power(context.identities[cls.group_name])], 1, None)

    @classmethod
    def decode_with_errors(cls, encodings: Iterable[bytes]) -> tuple[Self, NDArray[np.uint8]]:
        """Return the decoded column, and a DecodeError code for each encoding.

        An invalid encoding gives the identity. Equal encodings are decoded once and share one
        reference, so the planner treats them as one base.
        """
        context, (distinct, indices) = get_current_context(), deduplicate(encodings)
        invalid_encoding = b"\xff" * cls.size
        data = b"".join([data if len(data) == cls.size else invalid_encoding for data in distinct])
        refs, storage, output = context.run(
            cls.group_name,
            "decode",
            len(distinct),
            batches_subgroup_tests=BATCHES_SUBGROUP_TESTS.get(),
            bytes=data,
        )
        error_codes = np.frombuffer(output, np.uint8)
        if output.count(0) < len(output):
            refs[error_codes != 0] = context.group_info[cls.group_name].identity
            error_codes[[len(data) != cls.size for data in distinct]] = DecodeError.LENGTH
        refs = refs[indices]
        return cls(context, [Power(refs)], len(refs), storage), error_codes[indices]

    @classmethod
    def decode(cls, encodings: Iterable[BytesLike], argument_name: str = "encodings") -> Self:
        """Decode elements, and check that each is canonical and in the group.

        Args:
            encodings: The encodings, of `size` bytes each. The identity is accepted.
            argument_name: The name that an error message gives to `encodings`.

        Returns:
            A column with one element for each encoding.

        Raises:
            TypeError: If an encoding is not bytes-like.
            ValueError: If an encoding is malformed, or its element is outside the group.
        """
        column, error_codes = cls.decode_with_errors(
            as_bytes(data, f"{argument_name}[{i}]") for i, data in enumerate(encodings)
        )
        for index in np.flatnonzero(
            (error_codes != DecodeError.NONE) & (error_codes != DecodeError.IDENTITY)
        ):
            cause = describe_decode_error(error_codes[index], cls.size)
            raise ValueError(
                f"{argument_name}[{index}] is not an element of {cls.__name__}: {cause}"
            )
        return column

    def encode(self) -> list[bytes]:
        """Evaluate and encode the elements.

        Returns:
            The canonical encoding of each element, in `size` bytes.
        """
        workspace = Workspace(self._context)
        refs = self.evaluate_refs(workspace)
        data = bytes(self._context.run(self.group_name, "encode", len(self), refs=refs).output)
        return [data[offset : offset + self.size] for offset in range(0, len(data), self.size)]

    def to_context(self, context: PairingContext) -> Self:
        """Return this column in `context`. Contexts differ in representation, so it re-encodes."""
        if context is self._context:
            return self
        refs, storage, _ = context.run(
            self.group_name, "decode", len(self), bytes=b"".join(self.encode())
        )
        return type(self)(context, [Power(refs)], len(self), storage)

    @property
    def is_plain(self) -> bool:
        """True if the column is one list of bases, with no pending product or exponent."""
        return len(self.powers) == 1 and self.powers[0].exponents is None

    def evaluate_refs(
        self, workspace: Workspace, segments: Indices | None = None, count: int = 0
    ) -> Refs:
        """Return a reference to each evaluated element, or to each of `count` segment products."""
        if segments is None:
            if self.is_plain:
                return workspace.clear_cofactors(
                    self.group_name, broadcast(self.powers[0].refs, len(self))
                )
            segments, count = np.arange(len(self)), len(self)
        powers = concatenate_powers(self.powers, [len(self)] * len(self.powers))
        products = workspace.multiply_powers(
            self.group_name, *powers, np.concatenate([segments] * len(self.powers)), count
        )
        return workspace.clear_cofactors(self.group_name, products)

    def multiply_segments(self, segments: Indices, count: int) -> Self:
        """Multiply the elements that belong to the same segment.

        Args:
            segments: The segment index of each element.
            count: The number of segments.

        Returns:
            A column of length `count`. An empty segment gives the identity.

        Raises:
            ValueError: If `segments` has the wrong length, or an index is out of range.
        """
        workspace, segments = Workspace(self._context), np.asarray(segments, np.intp)
        # A negative index is too large as an unsigned number.
        if segments.shape != (len(self),) or np.count_nonzero(segments.view(np.uintp) >= count):
            raise ValueError(f"segments must have {len(self)} indices from 0 to {count - 1}")
        return self.from_refs(workspace, self.evaluate_refs(workspace, segments, count))

    def by_row(self, rows: Indices) -> ByRow[Self]:
        """Assign the elements to rows, for a claim in which a row has several members.

        Args:
            rows: The row of each element, such as `rows.keys.rows`.

        Returns:
            An argument for `e` that represents the product of each row's elements.
        """
        return ByRow(self, np.asarray(rows, np.intp))

    def as_bases(self) -> Self:
        """Evaluate pending products and powers, so that the planner merges equal results.

        Returns:
            An equal column, in which equal elements are one base.
        """
        if self._length == 1 and self.is_plain and not int(self.powers[0].refs[0]) & UNCLEARED:
            return self
        workspace = Workspace(self._context)
        evaluated = self.from_refs(workspace, self.evaluate_refs(workspace))
        evaluated.storage = workspace.storage, self.storage
        if isinstance(labels := deduplicate(evaluated.encode())[1], slice):
            return evaluated
        _, first_indices, indices = np.unique(labels, True, True)
        return evaluated[first_indices[indices]]

    def is_identity(self) -> NDArray[np.bool_]:
        """Test each element for the identity. Use `(a / b).is_identity()` to compare columns.

        Returns:
            A bool array with one entry for each element.
        """
        workspace = Workspace(self._context)
        return workspace.is_identity(self.group_name, self.evaluate_refs(workspace))

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, indices: Indices | Sequence[int] | slice) -> Self:
        if self.is_plain and len(refs := self.powers[0].refs) == self._length:
            # This takes no time in the length of the column, which may be a whole KeySet.
            refs = refs[indices].reshape(-1)
            return type(self)(self._context, [Power(refs)], len(refs), self.storage)
        selected = np.arange(len(self))[indices].reshape(-1)
        powers = [power.select(selected) for power in self.powers]
        return type(self)(self._context, powers, len(selected), self.storage)

    def __mul__(self, other: Self) -> Self:
        if type(other) is not type(self):
            return NotImplemented
        other = other.to_context(self._context)
        powers, length = [*self.powers, *other.powers], get_broadcast_length(len(self), len(other))
        return type(self)(self._context, powers, length, (self.storage, other.storage))

    def __invert__(self) -> Self:
        powers = [Power(refs ^ INVERSE, exponents) for refs, exponents in self.powers]
        return type(self)(self._context, powers, len(self), self.storage)

    def __truediv__(self, other: Self) -> Self:
        return self * ~other

    def __pow__(self, exponent: Scalar | int) -> Self:
        words = to_words(exponent)
        powers = [Power(refs, multiply_words(exponents, words)) for refs, exponents in self.powers]
        return type(self)(
            self._context, powers, get_broadcast_length(len(self), len(words)), self.storage
        )

    def __eq__(self, other: object) -> bool:
        """Refuse to compare columns, since `!=` by identity would be true for equal values."""
        if isinstance(other, Elements):
            raise TypeError("compare columns of group elements with (a / b).is_identity()")
        return NotImplemented

    __hash__ = object.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).decode, (self.encode(),)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} column of {len(self)}>"


@export_from("batchsig.pairing")
class ByRow[T: Elements]:
    """An argument of `e` that represents one product for each row. Get one from `by_row`.

    Attributes:
        members: The column of elements.
        rows: The row of each element.
    """

    def __init__(self, members: T, rows: Indices) -> None:
        self.members, self.rows = members, rows

    def __invert__(self) -> ByRow[T]:
        return ByRow(~self.members, self.rows)

    def to_context(self, context: PairingContext) -> ByRow[T]:
        return ByRow(self.members.to_context(context), self.rows)


class Points(Elements):
    """A column of points of G1 or G2."""

    @classmethod
    def generator(cls) -> Self:
        """Get the group's standard generator.

        Returns:
            A column of length 1.
        """
        context = get_current_context()
        return cls(context, [Power(context.generators[cls.group_name])], 1, None)

    @classmethod
    def hash(cls, messages: Iterable[bytes], tag: bytes) -> Self:
        """Hash messages to the group, by RFC 9380's hash_to_curve with SHA-256.

        Args:
            messages: The inputs. Equal messages are hashed once, and become one base.
            tag: The domain separation tag, such as `scheme.tag("message")`.

        Returns:
            A column with one point for each message.

        Raises:
            ValueError: If `tag` is empty.
        """
        workspace, (distinct, indices) = Workspace(get_current_context()), deduplicate(messages)
        refs = workspace.run(
            cls.group_name, "hash", len(distinct), **make_hash_inputs(distinct, tag)
        )
        return cls.from_refs(workspace, refs[indices] | UNCLEARED)


@export_from("batchsig.pairing")
class G1(Points):
    """A column of points of BLS12-381's group G1, each encoded in 48 compressed bytes.

    Get one from `generator`, `identity`, `hash` or `decode`. It supports `*`, `/`, `**`, `~` and
    indexing, and a column of length 1 is broadcast to any length.
    """

    group_name, size = "g1", ENCODED_SIZES["g1"]


@export_from("batchsig.pairing")
class G2(Points):
    """A column of points of BLS12-381's group G2, each encoded in 96 compressed bytes.

    It has the same constructors and operators as `G1`.
    """

    group_name, size = "g2", ENCODED_SIZES["g2"]


@export_from("batchsig.pairing")
class GT(Elements):
    """A column of elements of the pairing's target group, each encoded in 576 bytes.

    Get one from `evaluate`, `identity` or `decode`. It has the same operators as `G1`.
    """

    group_name, size = "gt", ENCODED_SIZES["gt"]
