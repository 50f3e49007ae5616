"""Bindings for the groups of BLS12-381.

A group element is a reference to its affine form, which lies in memory that Python owns.
"""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._util.caching import cache_first_result
from ._native import ffi, lib
from .contexts import get_serial_backend
from .enums import BACKENDS, PAIRING_GROUPS, PAIRING_OPERATIONS, SCALAR_OPERATIONS
from .job import check_status

#: A uint64 reference for each element: the address of its affine form, plus flags in the low bits.
Refs = NDArray[Any]
#: Scalars, as an array of shape (count, 4) with the least significant word first.
Words = NDArray[np.uint64]
ENCODED_SIZES = {"g1": 48, "g2": 96, "gt": 576}
SCALAR_SIZE = 32
# Slow operations are split into calls of this size, so that Python can handle Ctrl-C between them.
_MAX_ELEMENTS_PER_CALL = 1024
# With fewer points, the fixed cost of a batched subgroup test exceeds that of the exact tests.
_MIN_BATCHED_POINTS = 128
_SUBGROUP_WEIGHT_BYTES = 2 * lib.BATCHSIG_SUBGROUP_WEIGHTS

_FIELD_TYPES = {
    name: ffi.typeof(f"{field.type.item.cname}[]")
    for name, field in ffi.typeof("batchsig_task").fields
    if field.type.kind == "pointer"
}
_TASK_TYPE = ffi.typeof("batchsig_task *")
_BYTES_TYPE, _WORDS_TYPE = ffi.typeof("uint8_t[]"), ffi.typeof("uint64_t[]")
_allocate_uninitialized = ffi.new_allocator(should_clear_after_alloc=False)


class TaskResult(NamedTuple):
    """The outputs of one operation.

    Attributes:
        refs: A reference to each resulting element.
        storage: The memory that `refs` point into, which must outlive them.
        output: The encodings for "encode", the uniform bytes for "expand", and a DecodeError code
            for each element for "decode".
    """

    refs: Refs
    storage: object
    output: bytearray


def _make_constant(ref: int) -> Refs:
    return np.frombuffer(np.uint64(ref).tobytes(), np.uint64)


def _sample_subgroup_weights(point_count: int) -> Any:
    """Return fresh weights for a batched subgroup test, or NULL if exact tests are faster."""
    if point_count < _MIN_BATCHED_POINTS:
        return ffi.NULL
    weights = os.urandom(_SUBGROUP_WEIGHT_BYTES * point_count)
    return ffi.from_buffer(_FIELD_TYPES["subgroup_weights"], weights)


class PairingContext:
    """The constants and operations of G1, G2 and GT on one back end.

    Each context has its own representation of elements, so a reference is valid only in the context
    that produced it.

    Args:
        backend: The name of the back end.
        serial_context: The one-lane context that a SIMD context uses for serial work, or None to
            create that one-lane context.
    """

    def __init__(self, backend: str, serial_context: PairingContext | None) -> None:
        self.backend = backend if serial_context else get_serial_backend(backend)
        self.serial_context = serial_context or self
        pointer = lib.batchsig_pairing_new(
            BACKENDS[backend], serial_context.pointer if serial_context else ffi.NULL
        )
        if not pointer:
            raise MemoryError("no memory for the constants of BLS12-381")
        self.pointer: Any = ffi.gc(pointer, lib.batchsig_pairing_free)
        #: Each group's `affine_size`, and the references of its `identity` and `generator`.
        self.group_info = {
            group: lib.batchsig_get_group_info(pointer, PAIRING_GROUPS[group])
            for group in ENCODED_SIZES
        }
        self.lanes: int = self.group_info["gt"].lanes
        #: The same references, as read-only columns of length 1.
        self.identities, self.generators = (
            {group: _make_constant(getattr(info, name)) for group, info in self.group_info.items()}
            for name in ("identity", "generator")
        )

    def run(
        self,
        group: str,
        operation: str,
        count: int,
        naf_width: int = 0,
        batches_subgroup_tests: bool = False,
        **inputs: Any,
    ) -> TaskResult:
        """Run one operation of enum batchsig_operation.

        Args:
            group: "g1", "g2" or "gt".
            operation: A key of PAIRING_OPERATIONS.
            count: The number of results.
            naf_width: If it is not 0, "sum" interleaves NAFs of this width.
            batches_subgroup_tests: True if "decode" may accept many points by one randomized test.
                The input must then be immutable, so that it cannot depend on the test's weights.
            inputs: Contiguous buffers, named as the fields of batchsig_task.
        """
        task, refs, affines, output = (
            ffi.new(_TASK_TYPE),
            np.empty(count, np.uint64),
            None,
            bytearray(),
        )
        if operation in ("encode", "expand"):
            inputs["output"] = output = bytearray(count * ENCODED_SIZES[group])
        else:
            size = count * self.group_info[group].affine_size + 64
            task.affines = affines = _allocate_uninitialized(_BYTES_TYPE, size)
            inputs["results"] = refs
        if operation == "decode":
            inputs["output"] = output = bytearray(count)
        elif "tag" in inputs:
            task.tag_size = len(inputs["tag"])
        elif naf_width:
            task.naf_width = naf_width
        for name, data in inputs.items():
            setattr(task, name, ffi.from_buffer(_FIELD_TYPES[name], data))
        codes = PAIRING_GROUPS[group], PAIRING_OPERATIONS[operation]
        max_count = (
            _MAX_ELEMENTS_PER_CALL
            if operation in ("decode", "hash", "clear-cofactor")
            else count or 1
        )
        for first in range(0, count, max_count):
            task.first, task.count = first, min(first + max_count, count)
            if batches_subgroup_tests:  # `task` does not keep the buffer alive, so a name must.
                task.subgroup_weights = _weights = _sample_subgroup_weights(task.count - first)
            check_status(lib.batchsig_run_task(self.pointer, *codes, task))
        return TaskResult(refs, affines, output)

    def compute_scalars(self, operation: str, count: int, a: Any, b: Any = b"") -> Words:
        """Return `count` results of `operation`, a key of SCALAR_OPERATIONS, mod the order."""
        result = np.empty((count, 4), np.uint64)
        lib.batchsig_compute_scalars(
            self.pointer,
            SCALAR_OPERATIONS[operation],
            ffi.from_buffer(_WORDS_TYPE, result),
            ffi.from_buffer(_BYTES_TYPE, a),
            ffi.from_buffer(_BYTES_TYPE, b),
            count,
        )
        return result


@cache_first_result
def get_pairing_context(backend: str, is_serial: bool) -> PairingContext:
    """Return the cached context of `backend`: the one-lane one if `is_serial`, else the widest."""
    if is_serial:
        return PairingContext(backend, None)
    simd_context = PairingContext(backend, get_pairing_context(backend, True))
    return simd_context if simd_context.lanes > 1 else simd_context.serial_context


def _allocate_secret_words(count: int) -> Any:
    """Return zeroed C memory for `count` scalars, which is wiped when it is collected."""
    return ffi.gc(ffi.new("uint64_t[]", 4 * count), partial(_wipe_words, count))


def _wipe_words(count: int, words: Any) -> None:
    lib.batchsig_wipe_secrets(words, count)


class NativeSecret:
    """A scalar in C memory. Its operations need a one-lane context, and run in constant time."""

    def __init__(self) -> None:
        self.words = _allocate_secret_words(1)

    def read(self, serial_context: PairingContext, data: bytes, is_random: bool = False) -> bool:
        """Load 32 big-endian bytes, and return True if they are above 0 and below the order.

        If `is_random`, the top bit is cleared first.
        """
        return bool(lib.batchsig_read_secret(serial_context.pointer, self.words, data, is_random))

    def export(self) -> bytes:
        """Copy the scalar out of C memory, as 32 big-endian bytes that cannot be wiped."""
        data = bytearray(SCALAR_SIZE)
        lib.batchsig_write_secret(ffi.from_buffer(data), self.words)
        return bytes(data)

    def compute(
        self,
        serial_context: PairingContext,
        operation: str,
        a: NativeSecret | bytes,
        b: NativeSecret | None = None,
    ) -> None:
        """Set this scalar to the result of `operation` on `a` and `b`. "reduce" takes 48 bytes."""
        first_operand = a.words if isinstance(a, NativeSecret) else a
        code = SCALAR_OPERATIONS[operation]
        lib.batchsig_compute_scalars(
            serial_context.pointer, code, self.words, first_operand, b.words if b else ffi.NULL, 1
        )


def derive_secret(
    serial_context: PairingContext, prefix: bytes, seeds: Sequence[NativeSecret]
) -> NativeSecret:
    """Return SHA-384 of `prefix` and the big-endian `seeds`, mod the order."""
    derived, storage = NativeSecret(), _allocate_secret_words(len(seeds))
    seed_bytes = ffi.cast("uint8_t *", storage)
    for index, seed in enumerate(seeds):
        lib.batchsig_write_secret(seed_bytes + SCALAR_SIZE * index, seed.words)
    lib.batchsig_derive_secret(
        serial_context.pointer,
        derived.words,
        prefix,
        len(prefix),
        seed_bytes,
        SCALAR_SIZE * len(seeds),
    )
    return derived


def compute_secret_sum(
    serial_context: PairingContext, group: str, refs: Refs, secrets: Sequence[NativeSecret]
) -> TaskResult:
    """Return the multi-scalar multiplication of `refs` by `secrets`, computed in constant time."""
    scalars = _allocate_secret_words(len(secrets))
    for index, secret in enumerate(secrets):
        ffi.memmove(scalars + 4 * index, secret.words, SCALAR_SIZE)
    starts = np.array([0, len(secrets)], np.uint32)
    return serial_context.run(
        group,
        "secret-sum",
        1,
        refs=refs,
        starts=starts,
        scalars=ffi.buffer(scalars, SCALAR_SIZE * len(secrets)),
    )
