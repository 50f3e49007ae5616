"""Normalization of the Arrow arrays that hold the cells of a Parquet file or a data frame."""

from typing import Any

from .._columns.arrow import cast_to_large_type, get_large_type
from .._util.extras import import_extra


def normalize_array(array: Any, column_name: str) -> Any:
    """Convert an Arrow column to the few types that the rest of the package handles.

    Args:
        array: An Arrow array or chunked array.
        column_name: The name of the column, for the error message.

    Returns:
        An array of large_string, of large_binary, or of lists of strings or bytes.

    Raises:
        ValueError: If the column holds another type.
    """
    arrow = import_extra("pyarrow", "Parquet")
    if isinstance(array, arrow.ChunkedArray):
        array = array.combine_chunks()
    array = getattr(array, "storage", array)  # An extension type wraps a plain array.
    is_dictionary = arrow.types.is_dictionary(array.type)
    data_type = array.type.value_type if is_dictionary else array.type
    if (target_type := get_large_type(data_type)) is not None:
        if is_dictionary:  # The expanded values may need 64-bit offsets.
            return array.dictionary.cast(target_type).take(array.indices)
        return cast_to_large_type(array)
    if hasattr(data_type, "value_field"):
        member_type = getattr(data_type.value_type, "value_type", data_type.value_type)
        if get_large_type(member_type) is not None:
            return array
    raise ValueError(
        f"column {column_name!r} holds {str(array.type)[:60]!r}; save it as text or bytes, "
        "since a number has lost any leading zeros"
    )
