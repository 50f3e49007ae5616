"""Back ends, and the contexts that hold a group's constants and tables on one back end."""

import os
from functools import lru_cache
from typing import Any, NamedTuple

from .._util.caching import cache_first_result
from ._native import ffi, lib
from .enums import BACKENDS, get_curve_code

_AVAILABLE_BACKENDS = [
    name for name, code in BACKENDS.items() if lib.batchsig_backend_is_available(code)
]
_ENCODED_VARIABLE = "BATCHSIG_BACKEND" if os.name == "nt" else b"BATCHSIG_BACKEND"
# The one-lane back end that each SIMD back end passes serial work to, as in api/backends.c.
_SERIAL_BACKENDS = {"avx512": "x86-64", "avx2": "x86-64", "neon": "aarch64", "emulated": "portable"}


def backends() -> list[str]:
    """List the back ends that this CPU can run.

    Calls use the first one, unless the environment variable `BATCHSIG_BACKEND` names another.

    Returns:
        The names, such as `"avx2"` and `"portable"`, with the fastest first.
    """
    return list(_AVAILABLE_BACKENDS)


def get_backend() -> str:
    """Return the back end that `BATCHSIG_BACKEND` names, or else the fastest one."""
    # For an unset variable, os.environ.get raises and catches a KeyError, which takes 0.6 µs.
    encoded_environment = getattr(os.environ, "_data", None)
    if encoded_environment is not None and _ENCODED_VARIABLE not in encoded_environment:
        return _AVAILABLE_BACKENDS[0]
    name = os.environ.get("BATCHSIG_BACKEND") or _AVAILABLE_BACKENDS[0]
    if name not in _AVAILABLE_BACKENDS:
        raise ValueError(
            f"BATCHSIG_BACKEND is {name!r}, which this CPU cannot run; "
            f"unset it or choose from {', '.join(_AVAILABLE_BACKENDS)}"
        )
    return name


def get_serial_backend(backend: str) -> str:
    """Return the back end whose arithmetic runs when `backend` uses one lane."""
    return _SERIAL_BACKENDS.get(backend, backend)


class Subgroup(NamedTuple):
    """The subgroup of order q that g generates in Z_p*."""

    p: int
    q: int
    g: int
    has_certificate: bool


def _encode_words(number: int, word_count: int) -> Any:
    return ffi.from_buffer("uint64_t[]", bytearray(number.to_bytes(8 * word_count, "little")))


def build_context(group: str | Subgroup, backend: str) -> Any:
    """Return a new context for a curve's key or a subgroup. It is freed when it is collected."""
    if isinstance(group, str):
        pointer = lib.batchsig_context_new(get_curve_code(group), BACKENDS[backend])
    else:
        word_count = group.p.bit_length() // 64
        p, g = _encode_words(group.p, word_count), _encode_words(group.g, word_count)
        pointer = lib.batchsig_context_new_modular(
            p, word_count, _encode_words(group.q, 4), g, group.has_certificate, BACKENDS[backend]
        )
    if not pointer:
        raise MemoryError("out of memory for the tables of a group")
    return ffi.gc(pointer, lib.batchsig_context_free)


_get_curve_context = cache_first_result(build_context)
# Each of these takes megabytes, and a program may use any number of subgroups.
_get_subgroup_context = lru_cache(maxsize=8)(build_context)


def get_context(group: str | Subgroup, backend: str) -> Any:
    """Return the shared context of `group`, which is built on first use."""
    if isinstance(group, str):
        return _get_curve_context(group, backend)
    return _get_subgroup_context(group, backend)


def compute_bignum_power(base: int, exponent: int, modulus: int) -> int:
    """Return pow(base, exponent, modulus) in variable time.

    `modulus` is odd and has 1024, 2048 or 3072 bits, and the other two numbers are below it.
    """
    word_count = modulus.bit_length() // 64
    value, *operands = (_encode_words(number, word_count) for number in (base, exponent, modulus))
    if lib.batchsig_modular_pow(value, *operands, word_count, BACKENDS[get_backend()]):
        raise MemoryError("out of memory for a modular exponentiation")
    return int.from_bytes(ffi.buffer(value), "little")
