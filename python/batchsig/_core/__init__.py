"""Layer 2: the only code that touches cffi. It takes buffers and numbers.

csrc/batchsig.h describes each C function that these modules call.
"""

from .contexts import Subgroup, backends, compute_bignum_power, get_backend, get_serial_backend
from .job import (
    MAX_GROUP_SIZE,
    BoundColumns,
    BoundRows,
    NativeJob,
    NativeMintJob,
    Residue,
    RowIndices,
    Selection,
    bind_options,
    get_min_comb_rows,
)
from .key_set import NativeKeySet
from .scheme import NativeKey, NativeScheme
from .verdicts import Verdict

__all__ = [
    "MAX_GROUP_SIZE",
    "BoundColumns",
    "BoundRows",
    "NativeJob",
    "NativeKey",
    "NativeKeySet",
    "NativeMintJob",
    "NativeScheme",
    "Residue",
    "RowIndices",
    "Selection",
    "Subgroup",
    "Verdict",
    "backends",
    "bind_options",
    "compute_bignum_power",
    "get_backend",
    "get_min_comb_rows",
    "get_serial_backend",
]
