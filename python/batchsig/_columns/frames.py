"""Unwraps the columns of data frame libraries, without importing pandas or Polars."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from .._util.extras import MissingExtraError, import_extra
from .arrow import get_large_type, get_null_mask, is_arrow_array, is_arrow_object

_MIN_PACKED_OBJECTS = 256


class ArrowArrayProducer(Protocol):
    def __arrow_c_array__(self, requested_schema: Any = None) -> Any: ...


class ArrowStreamProducer(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


class Dictionary(NamedTuple):
    """A dictionary-encoded column.

    Attributes:
        values: The distinct values, as a column that `unwrap_column` takes.
        indices: For each row, the index of its value. It is -1 if the row has no value.
    """

    values: Any
    indices: NDArray[np.integer[Any]]


def unwrap_column(values: Any, argument: str) -> Any:
    """Return a series or an Arrow producer as a list, a pyarrow array or a Dictionary.

    Any other object is returned unchanged.

    Raises:
        TypeError: If `values` is a whole table.
        MissingExtraError: If only pyarrow could read `values`, and it is not installed.
    """
    value_class = type(values)
    if hasattr(value_class, "columns"):
        raise TypeError(f"{argument} must be one column, not a whole {value_class.__name__}")
    if any(base.__module__.partition(".")[0] == "pandas" for base in value_class.__mro__):
        return _unwrap_pandas_column(values) if hasattr(values, "dtype") else values
    if not is_arrow_object(values):
        values = import_arrow_column(values, argument)
    return _unwrap_arrow_dictionary(values) if is_arrow_array(values) else values


def import_arrow_column(values: Any, argument: str) -> Any:
    """Return an object with the Arrow PyCapsule interface as a chunked array, or else `values`."""
    value_class = type(values)
    is_stream = hasattr(value_class, "__arrow_c_stream__")
    if not is_stream and not hasattr(value_class, "__arrow_c_array__"):
        return values
    if str(getattr(values, "dtype", None)) == "Object":  # Polars would export their addresses.
        return values
    try:
        arrow = import_extra("pyarrow", f"{argument}, of type {value_class.__name__},")
    except MissingExtraError:
        if isinstance(values, Iterable):  # Polars does not depend on pyarrow.
            return values
        raise
    return arrow.chunked_array(values if is_stream else [arrow.array(values)])


def _unwrap_pandas_column(values: Any) -> Any:
    array = getattr(values, "array", values)
    if array.dtype == "category":
        return Dictionary(array.categories, array.codes)
    if getattr(array.dtype, "storage", None) == "pyarrow":
        return _unwrap_arrow_dictionary(array.__arrow_array__())
    return _pack_objects(np.asarray(array, object))


def _pack_objects(objects: NDArray[np.object_]) -> Any:
    """Return a long column of only bytes or only strings as an Arrow array, and others as a list.

    Arrow packs them twice as fast as Python. It must not infer the type, because it would encode a
    string among bytes.
    """
    arrow = sys.modules.get("pyarrow")  # pandas imports it if it is installed.
    if arrow is not None and len(objects) >= _MIN_PACKED_OBJECTS:
        kind = sys.modules["pandas"].api.types.infer_dtype(objects, skipna=True)
        # pandas counts numpy's bytes_ as bytes, but such a value must raise.
        if kind == "string" or (kind == "bytes" and np.bytes_ not in set(map(type, objects))):
            data_type = "large_string" if kind == "string" else "large_binary"
            with suppress(TypeError, ValueError):  # For example, a string has a surrogate.
                return arrow.array(objects, data_type, from_pandas=True)
    return objects.tolist()


def _unwrap_arrow_dictionary(array: Any) -> Any:
    """Return a dictionary array of bytes or strings as a Dictionary, and any other unchanged."""
    import pyarrow as pa

    if not isinstance(array.type, pa.DictionaryType):
        return array
    value_type = get_large_type(array.type.value_type)
    if value_type is None:
        return array
    # Arrow cannot unify dictionaries that hold a null, so those of the chunks are concatenated.
    dictionaries: list[Any] = []
    indices, first_index = [np.empty(0, np.int64)], 0
    for chunk in filter(len, getattr(array, "chunks", [array])):
        if not dictionaries or not chunk.dictionary.equals(dictionaries[-1]):
            first_index += len(dictionaries[-1]) if dictionaries else 0
            dictionaries.append(chunk.dictionary)
        wide_indices = chunk.indices.cast(pa.int64(), safe=False)
        codes = np.frombuffer(
            wide_indices.buffers()[1], np.int64, len(chunk), 8 * wide_indices.offset
        )
        has_value = (codes >= 0) & (codes < len(chunk.dictionary))
        if (is_null := get_null_mask(wide_indices)) is not None:
            has_value &= ~is_null
        indices.append(np.where(has_value, codes + first_index, -1))
    values = pa.chunked_array([part.cast(value_type) for part in dictionaries], value_type)
    return Dictionary(values, np.concatenate(indices))
