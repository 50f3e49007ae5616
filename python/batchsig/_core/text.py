"""The decoder of a whole column of hex, base64 or base58."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ._native import ffi, lib
from .job import BoundColumns, ColumnBuffers


class CellStatus(IntEnum):
    """A batchsig_cell_status."""

    OK = lib.BATCHSIG_CELL_OK
    MISSING = lib.BATCHSIG_CELL_MISSING
    INVALID = lib.BATCHSIG_CELL_INVALID
    IRREGULAR = lib.BATCHSIG_CELL_IRREGULAR


def decode_text(
    cells: ColumnBuffers, row_count: int, encoding: str
) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.uint8]]:
    """Return the decoded values back to back, their offsets, and the CellStatus of each.

    `cells` has no `indices`, and `encoding` is one of `BINARY_ENCODINGS`.
    """
    # The pages that no value reaches are never touched.
    data = np.empty(len(cells.data) // (2 if encoding == "hex" else 1) + 1, np.uint8)
    offsets, statuses = np.empty(row_count + 1, np.int64), np.empty(row_count, np.uint8)
    bound = BoundColumns([cells])
    lib.batchsig_decode_text(
        getattr(lib, f"BATCHSIG_TEXT_{encoding.upper()}"),
        bound.pointer,
        row_count,
        ffi.from_buffer("uint8_t[]", data),
        len(data),
        ffi.from_buffer("int64_t[]", offsets),
        ffi.from_buffer("uint8_t[]", statuses),
    )
    return data[: offsets[-1]], offsets, statuses
