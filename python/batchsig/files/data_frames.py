"""The reader of pandas data frames."""

from collections.abc import Collection
from typing import Any

import numpy as np

from .._columns.arrow import convert_to_list
from .._util.extras import import_extra
from .arrow_cells import normalize_array
from .blocks import CellBlock
from .selection import ColumnSelection


def read_data_frame(
    frame: Any, selection: ColumnSelection, binary_fields: Collection[str]
) -> CellBlock:
    """Extract the selected columns of a data frame.

    Args:
        frame: A pandas DataFrame.
        selection: The columns to extract.
        binary_fields: The fields for which the caller gave no encoding.

    Returns:
        One block with all rows.

    Raises:
        ValueError: If a column is missing or has an unusable type, or a binary field holds text.
    """
    columns = {}
    for field, index in selection.find_columns(list(frame.columns)).items():
        columns[field] = cells = _convert_series(frame.iloc[:, index], selection.names[field])
        if field in binary_fields and _contains_text(cells):
            raise make_text_column_error(selection.names[field])
    return CellBlock(range(1, len(frame) + 1), columns)


def make_text_column_error(column_name: str) -> ValueError:
    """Return the error for a column that holds text although the caller gave no encoding."""
    return ValueError(
        f"column {column_name!r} holds text, and no encoding was given. If it held bytes, Dask "
        "converted them: call dask.config.set({'dataframe.convert-string': False}) before "
        "creating the DataFrame. If it is encoded text, pass encoding= or message_encoding="
    )


def _convert_series(series: Any, column_name: str) -> Any:
    is_missing = series.isna().to_numpy()
    if series.dtype == "category":
        series = series.astype(object)
    # Arrow would infer one type for a column of objects, so a cell's neighbours could change it.
    if series.dtype == object or is_missing.all():
        cells = zip(series.tolist(), is_missing.tolist(), strict=True)
        return [None if is_null else _convert_object(cell) for cell, is_null in cells]
    return normalize_array(import_extra("pyarrow", "A DataFrame").array(series), column_name)


def _convert_object(cell: Any) -> Any:
    if isinstance(cell, np.ndarray):
        return cell.tolist()
    if isinstance(cell, list | tuple):
        return list(map(_convert_object, cell))
    return bytes(cell) if isinstance(cell, bytearray | memoryview) else cell


def _contains_text(cells: Any) -> bool:
    if not isinstance(cells, list) and cells.type == "large_binary":
        return False
    return any(
        _contains_text(cell) if isinstance(cell, list) else isinstance(cell, str)
        for cell in convert_to_list(cells)
    )
