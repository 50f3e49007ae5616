"""Recovery of public keys from hinted ECDSA signatures."""

from contextlib import closing
from functools import partial
from time import perf_counter

from .._columns.slices import ColumnSlice
from .._core import NativeJob, NativeScheme, get_backend
from .._engine.chunks import Partition, split_columns
from .._engine.context import VerifyContext
from .._engine.job import INDIVIDUAL_PLAN
from .._engine.randomizers import Sampler
from .._engine.result import Result
from .._engine.runner import run_chunks
from .._engine.steps import StepRecord
from .._engine.workers import Progress
from .scheme import LinearScheme


def recover_keys(
    scheme: LinearScheme, rows: ColumnSlice, threads: int | None, progress: Progress | None
) -> tuple[list[bytes | None], Result]:
    """Return the uncompressed key of each row, or None, and a result. The key column is unused."""
    settings = {**scheme.get_native_settings(), "for_recovery": True}
    native = NativeScheme(scheme.native_group, get_backend(), settings)
    key_size = 1 + 2 * scheme.coordinate_size
    keys: list[bytes | None] = [None] * rows.row_count

    def recover_partition(partition: Partition, _: VerifyContext) -> tuple[bytearray, StepRecord]:
        """Each thread writes its own range of `keys`."""
        start_time, row_count = perf_counter(), partition.rows.row_count
        assert isinstance(partition.rows, ColumnSlice)
        is_serial = row_count == 1
        with closing(NativeJob(native, partition.rows.bind(), row_count, is_serial)) as job:
            parsed_time = perf_counter()
            joined = job.recover_keys(key_size)
        timestamps = start_time, parsed_time, parsed_time, perf_counter()
        first = partition.rows.first_row - rows.first_row
        keys[first : first + row_count] = [
            None if verdict else joined[start : start + key_size]
            for start, verdict in zip(range(0, len(joined), key_size), job.verdicts, strict=True)
        ]
        backend = native.serial_backend if is_serial else native.backend
        return job.verdicts, StepRecord(scheme, "recover", backend, row_count, timestamps)

    method = INDIVIDUAL_PLAN.method
    split_input = partial(split_columns, scheme, rows, method)
    result = run_chunks(split_input, method, Sampler(), threads, progress, verify=recover_partition)
    return keys, result
