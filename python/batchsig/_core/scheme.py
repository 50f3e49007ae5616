"""A scheme as the core sees it: verification of one signature, keys and signing."""

from collections.abc import Mapping, Sequence
from typing import Any

from ._native import ffi, lib
from .contexts import Subgroup, build_context, get_context, get_serial_backend
from .enums import encode_enums


class NativeScheme:
    """A batchsig_scheme, and the owner of all that it points to.

    Args:
        group: A curve's key, or a subgroup of Z_p*.
        backend: The name of a back end that this CPU runs.
        settings: The fields of batchsig_scheme, with enum members by name.
        mint_keys: A BDHKE mint's keys, in the order of their public keys.
        counts_operations: Use a private one-lane context, whose group operations are counted in
            `op_counters`.

    Attributes:
        backend: The back end whose arithmetic runs a job that uses all of `lanes`.
        serial_backend: The back end whose arithmetic runs a job on one lane.
    """

    def __init__(
        self,
        group: str | Subgroup,
        backend: str,
        settings: Mapping[str, object],
        *,
        mint_keys: Sequence[NativeKey] = (),
        counts_operations: bool = False,
    ) -> None:
        self._context = (build_context if counts_operations else get_context)(group, backend)
        if counts_operations:
            self.op_counters: Any = lib.batchsig_enable_op_counters(self._context)
            if not self.op_counters:
                raise MemoryError("out of memory for the operation counters")
        self.lanes: int = lib.batchsig_get_lane_count(self._context)
        # In Z_p*, IFMA multiplies the numbers of a single lane too.
        is_ifma_serial = backend == "avx512" and isinstance(group, Subgroup)
        self.serial_backend = backend if is_ifma_serial else get_serial_backend(backend)
        self.backend = backend if self.lanes > 1 else self.serial_backend
        # cffi does not keep alive what a structure points to, so this object holds a reference.
        self._mint_keys = tuple(mint_keys)
        self._mint_key_pointers = ffi.new("batchsig_key *[]", [key.pointer for key in mint_keys])
        fields = {
            "context": self._context,
            "mint_keys": self._mint_key_pointers,
            "mint_key_count": len(mint_keys),
            **encode_enums(settings),
        }
        self.pointer = ffi.new("batchsig_scheme *", fields)

    @property
    def group_order(self) -> int:
        data = ffi.buffer(lib.batchsig_get_order(self._context), lib.BATCHSIG_MAX_SECRET_SIZE)
        return int.from_bytes(data, "little")

    def verify(self, key: bytes, message: bytes, signature: bytes) -> bool:
        """Return True if the signature is valid."""
        verdict: int = lib.batchsig_verify(
            self.pointer, key, len(key), message, len(message), signature, len(signature)
        )
        if verdict < 0:
            raise MemoryError("out of memory while verifying a signature")
        return not verdict

    def sign(self, key: NativeKey | None, message: bytes, extra: bytes) -> bytes:
        """Return the signature, or b"" if `message` or `extra` has the wrong form."""
        signature = ffi.new("uint8_t[]", lib.BATCHSIG_MAX_SIGNATURE_SIZE)
        secret = key.pointer if key else ffi.NULL
        size = lib.batchsig_sign(
            self.pointer, secret, signature, message, len(message), extra, len(extra)
        )
        if size < 0:
            raise MemoryError("out of memory while signing")
        return bytes(ffi.buffer(signature, size))


class NativeKey:
    """A secret key in C memory, which is wiped when this object is collected.

    Args:
        scheme: The scheme that the key signs for.
        secret: The secret's bytes, or a key whose secret is copied from C memory to C memory.
        is_random: Clear the top bits of `secret` that the group's order does not have.
    """

    def __init__(self, scheme: NativeScheme, secret: bytes | NativeKey, *, is_random: bool) -> None:
        self._scheme = scheme
        self.secret_size: int = secret.secret_size if isinstance(secret, NativeKey) else len(secret)
        source = secret.pointer.secret if isinstance(secret, NativeKey) else secret
        self.pointer: Any = ffi.gc(ffi.new("batchsig_key *"), lib.batchsig_wipe_key)
        key = self.pointer
        self.is_in_range: bool = lib.batchsig_load_key(scheme.pointer, key, source, is_random)
        self.public_key: bytes = ffi.buffer(key.public_key, key.public_key_size)[:]

    def export(self) -> bytes:
        """Return a copy of the secret, which cannot be wiped."""
        return bytes(ffi.buffer(self.pointer.secret, self.secret_size))

    def sign(self, message: bytes, extra: bytes) -> bytes:
        """Return the signature, or b"" if `message` or `extra` has the wrong form."""
        return self._scheme.sign(self, message, extra)
