"""Print the time to build a `Batch` from each kind of data frame column.

A row has a key of 32 bytes, a message of 32 and a signature of 64. The time includes all decoding.
"""

import base64
import os
from functools import partial

import pandas as pd
import polars as pl
import pyarrow as pa
from timing import measure_best_seconds, print_row, print_table

from batchsig import Batch

ROW_COUNT = 200_000
VALUE_SIZES = 32, 32, 64


class ArrowProducer:
    """An object that has only the Arrow PyCapsule interface."""

    def __init__(self, array):
        self._array = pa.chunked_array([array])

    def __arrow_c_stream__(self, requested_schema=None):
        return self._array.__arrow_c_stream__(requested_schema)


def make_arrow_series(values):
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values)))


def make_chunks(values):
    return pa.chunked_array([values[start : start + 2048] for start in range(0, ROW_COUNT, 2048)])


def add_nulls(values):
    return [value if row % 100 else None for row, value in enumerate(values)]


def encode_base64(value):
    return base64.b64encode(value).decode()


BINARY_FORMS = {
    "pandas, Arrow-backed": make_arrow_series,
    "pandas, Arrow-backed, 1% null": lambda values: make_arrow_series(add_nulls(values)),
    "pandas, objects": pd.Series,
    "pandas, objects, 1% null": lambda values: pd.Series(add_nulls(values)),
    "pandas, 1000 categories": lambda values: pd.Series(values[:1000] * 200, dtype="category"),
    "Polars": pl.Series,
    "PyCapsule": lambda values: ArrowProducer(pa.array(values)),
    "Arrow, chunked": make_chunks,
    "Arrow, sliced": lambda values: pa.array([b"", *values])[1:],
    "Arrow, large": partial(pa.array, type=pa.large_binary()),
    "Arrow, view": partial(pa.array, type=pa.binary_view()),
    "Arrow, fixed size": lambda values: pa.array(values, pa.binary(len(values[0]))),
    "Arrow, dictionary of distinct values": lambda values: pa.array(values).dictionary_encode(),
}
TEXT_FORMS = {
    "pandas": pd.Series,
    "pandas, 1% null": lambda values: pd.Series(add_nulls(values)),
    "pandas, objects": partial(pd.Series, dtype=object),
    "Polars": pl.Series,
}
ENCODERS = {"hex": bytes.hex, "base64": encode_base64}


def time_forms(forms, columns, encoding=None):
    for name, make_form in forms.items():
        build = partial(Batch, "ed25519", *map(make_form, columns), encoding=encoding)
        (seconds,) = measure_best_seconds(build, budget=0.2)
        print_row(name, encoding or "bytes", 1e6 * seconds / ROW_COUNT)


def main():
    columns = [[os.urandom(size) for _ in range(ROW_COUNT)] for size in VALUE_SIZES]
    print_table("Column", "Values", "µs a row")
    time_forms(BINARY_FORMS, columns)
    for encoding, encode in ENCODERS.items():
        time_forms(TEXT_FORMS, [list(map(encode, column)) for column in columns], encoding)


if __name__ == "__main__":
    main()
