"""Access to the buffers of Arrow arrays. pyarrow is imported only when such an array exists.

Arrow's `to_numpy` is avoided, because it imports pandas.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_INVALID_TEXT = "\udcff"  # No encoding decodes a lone surrogate.


def is_arrow_object(values: object) -> bool:
    """Return True for an object of pyarrow, without importing that package."""
    return type(values).__module__.startswith("pyarrow")


def is_arrow_array(values: object) -> bool:
    """Return True for an array or a chunked array of pyarrow."""
    return is_arrow_object(values) and hasattr(values, "null_count")


def get_large_type(data_type: Any) -> Any:
    """Return large_string or large_binary, whichever can hold `data_type`, or None."""
    import pyarrow as pa

    if data_type in (pa.string(), pa.large_string(), pa.string_view()):
        return pa.large_string()
    binary_types = pa.binary(), pa.large_binary(), pa.binary_view(), pa.null()
    if data_type in binary_types or type(data_type) is pa.FixedSizeBinaryType:
        return pa.large_binary()
    return None


def is_string_array(array: Any) -> bool:
    """Return True if an array or a chunked array has one of Arrow's types of string."""
    return str(get_large_type(array.type)) == "large_string"


def cast_to_large_type(array: Any) -> Any:
    """Return an array or a chunked array as one array of its `get_large_type`.

    The common types avoid `cast`, whose first use imports pyarrow.compute and takes 40 ms.
    """
    import pyarrow as pa

    large_type = get_large_type(array.type)
    if getattr(array, "num_chunks", 1) != 1:  # Together, the chunks may need 64-bit offsets.
        return array.cast(large_type).combine_chunks()
    array = array.chunk(0) if isinstance(array, pa.ChunkedArray) else array
    if array.type == large_type:
        return array
    if array.type not in (pa.string(), pa.binary()) or not len(array):
        return array.cast(large_type)
    validity, offset_buffer, data = array.buffers()
    # The validity bitmap can be sliced only between bytes.
    first_byte, first_bit = divmod(array.offset, 8)
    offsets = np.frombuffer(offset_buffer, np.int32, first_bit + len(array) + 1, 32 * first_byte)
    validity = None if validity is None else validity.slice(first_byte)
    buffers = [validity, pa.py_buffer(offsets.astype(np.int64)), data]
    return pa.Array.from_buffers(large_type, len(array), buffers, offset=first_bit)


def is_list_type(data_type: Any) -> bool:
    """Return True for each of Arrow's types of list, and False for a map."""
    import pyarrow as pa

    return type(data_type) in (
        pa.ListType,
        pa.LargeListType,
        pa.FixedSizeListType,
        pa.ListViewType,
        pa.LargeListViewType,
    )


def get_array_buffers(array: Any) -> tuple[memoryview, NDArray[np.int64]]:
    """Return the data of a large_string or large_binary array, and the offsets of its cells."""
    if not len(array):  # The buffers of an empty array may be absent.
        return memoryview(b""), np.zeros(1, np.int64)
    _, offset_buffer, data = array.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(array) + 1, 8 * array.offset)
    data = memoryview(data or b"").cast("B")[offsets[0] : offsets[-1]]
    return data, offsets - offsets[0] if offsets[0] else offsets


def get_null_mask(array: Any) -> NDArray[np.bool_] | None:
    """Return a mask of the nulls in an array with a validity bitmap, or None if there are none."""
    if not array.null_count:
        return None
    first_byte, first_bit = divmod(array.offset, 8)
    bitmap = np.frombuffer(array.buffers()[0], np.uint8)[first_byte:]
    bits = np.unpackbits(bitmap, count=first_bit + len(array), bitorder="little")
    is_null: NDArray[np.bool_] = bits[first_bit:] == 0
    return is_null


def is_valid_utf8(array: Any) -> bool:
    """Return True if every cell of a string array is UTF-8. Parquet readers do not check that."""
    try:
        array.validate(full=True)
    except ValueError:
        return False
    return True


def convert_to_list(cells: Any) -> list[Any]:
    """Return a column as a list, in which text that is not UTF-8 cannot be decoded."""
    if isinstance(cells, list):
        return cells
    try:
        return list(cells.to_pylist())
    except UnicodeDecodeError:
        return list(map(_convert_scalar, cells))


def select_cells(cells: Any, indices: list[int]) -> list[Any]:
    """Like `convert_to_list`, for only the cells at `indices`."""
    selected = map(cells.__getitem__, indices)
    return list(selected if isinstance(cells, list) else map(_convert_scalar, selected))


def _convert_scalar(scalar: Any) -> Any:
    try:
        return scalar.as_py()
    except UnicodeDecodeError:
        return [_INVALID_TEXT] if hasattr(scalar, "values") else _INVALID_TEXT
