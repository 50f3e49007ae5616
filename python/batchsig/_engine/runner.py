"""Runs a method on each partition of each chunk, and collects the verdicts into a Result."""

from collections.abc import Callable, Iterator, Sequence
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .._core import Verdict
from .budget import CallBudget
from .chunks import Chunk, Partition
from .context import VerifyContext
from .job import INDIVIDUAL_PLAN, Plan
from .methods import Method, MethodKind
from .randomizers import Sampler
from .rejections import RejectionTable, RowTable
from .result import Result, SchemeRange
from .steps import StepRecord
from .workers import Progress, ThreadPool

if TYPE_CHECKING:
    from .diagnoses import RowDetail

#: Gives each row of a partition its verdict.
PartitionVerifier = Callable[[Partition, VerifyContext], tuple[bytearray, StepRecord]]

_AUTO, _EXACT = MethodKind.AUTO, MethodKind.EXACT


def verify_partition(partition: Partition, context: VerifyContext) -> tuple[bytearray, StepRecord]:
    """Run the call's method, and then the individual verifier on the rows that it left pending."""
    scheme, method = partition.scheme, context.method
    is_auto = method.spec.kind is _AUTO
    if not is_auto:
        scheme.validate_method(method, context.sampler)
    start_time = perf_counter()
    job = scheme.open_job(partition.rows, method)
    try:
        parsed_time = checked_time = perf_counter()
        plan = job.choose_plan() if is_auto else Plan(method)
        fallback_count = 0
        if plan.method.spec.kind is _EXACT:
            if job.pending_count:
                job.verify_pending(plan.method)
        else:
            row_count = job.pending_count
            if job.run_plan(plan, context):
                fallback_count = max(job.pending_count - plan.excluded_count, 0)
            else:
                plan = INDIVIDUAL_PLAN
            checked_time = perf_counter()
            if job.pending_count:
                job.verify_pending(INDIVIDUAL_PLAN.method)
            if context.budget is not None:
                mismatch_count = job.verdicts.count(Verdict.MISMATCH)
                context.budget.record_verdicts(scheme, mismatch_count, row_count)
        timestamps = start_time, parsed_time, checked_time, perf_counter()
        return job.verdicts, StepRecord(
            scheme,
            plan.method.name,
            job.backend,
            len(job.verdicts),
            timestamps,
            fallback_count,
            *job.get_statistics(),
        )
    finally:
        job.close()


def _diagnose_partition(partition: Partition, verdicts: bytearray) -> dict[int, RowDetail]:
    from .diagnoses import diagnose_rows

    return diagnose_rows(partition.scheme.diagnosers, partition.rows, verdicts)


def run_single_partition(
    partition: Partition, method: Method, sampler: Sampler, progress: Progress | None
) -> Result:
    """Verify a whole input that is one partition, in the caller's thread and without numpy."""
    verdicts, step = verify_partition(partition, VerifyContext(method, sampler))
    if progress is not None:
        progress(len(verdicts))
    scheme_ranges = [SchemeRange(0, (partition.scheme,))]
    if verdicts.count(0) < len(verdicts) and (details := _diagnose_partition(partition, verdicts)):
        return Result(verdicts, scheme_ranges, [step], (), [RowTable.from_mapping(0, details)])
    return Result(verdicts, scheme_ranges, [step])


class _ChunkResult(NamedTuple):
    verdicts: bytearray
    schemes: SchemeRange
    steps: list[StepRecord]
    details: RowTable[RowDetail] | None


def _diagnose_chunk(chunk: Chunk, verdicts: list[bytearray]) -> RowTable[RowDetail] | None:
    """Return the details of a chunk's rows, from the `verdicts` of each of its partitions."""
    details: dict[int, RowDetail] = {}
    for index, (partition, codes) in enumerate(zip(chunk.partitions, verdicts, strict=True)):
        if codes.count(0) < len(codes) and (entries := _diagnose_partition(partition, codes)):
            if chunk.partition_indices is None:
                return RowTable.from_mapping(0, entries)
            rows = np.flatnonzero(chunk.partition_indices == index).tolist()
            details |= {rows[row]: detail for row, detail in entries.items()}
    return RowTable.from_mapping(0, details) if details else None


def _verify_chunk(chunk: Chunk, context: VerifyContext, verify: PartitionVerifier) -> _ChunkResult:
    if not chunk.partitions:
        verdicts = bytearray([Verdict.MISMATCH]) * chunk.rejected_count
        return _ChunkResult(verdicts, SchemeRange(0, [], np.zeros(0, np.uint16)), [], None)
    results = [verify(partition, context) for partition in chunk.partitions]
    verdicts = bytearray().join(verdicts for verdicts, _ in results)
    if chunk.partition_indices is not None:  # Restore the order of the input.
        codes = np.frombuffer(verdicts, np.uint8)
        codes[np.argsort(chunk.partition_indices, kind="stable")] = codes.copy()
    schemes = [partition.scheme for partition in chunk.partitions]
    steps = [step for _, step in results]
    details = _diagnose_chunk(chunk, [codes for codes, _ in results])
    return _ChunkResult(verdicts, SchemeRange(0, schemes, chunk.partition_indices), steps, details)


def run_chunks(
    split_input: Callable[[int], Iterator[Chunk]],
    method: Method,
    sampler: Sampler,
    threads: int | None,
    progress: Progress | None,
    *,
    min_row_count: int = 0,
    rejections: Sequence[RejectionTable] = (),
    verify: PartitionVerifier = verify_partition,
) -> Result:
    """Verify all chunks of an input on a thread pool.

    Args:
        split_input: Returns the chunks for a given number of threads.
        method: The caller's method.
        sampler: The source of randomizers.
        threads: The caller's limit on the number of threads.
        progress: Called in this thread with the number of rows in each finished chunk.
        min_row_count: A lower bound on the number of rows, for the budget of `auto`.
        rejections: The rejections that override verdicts. It is read after the last chunk.
        verify: Gives the rows of one partition their verdicts.
    """
    verdicts, scheme_ranges, steps, details = bytearray(), [], [], []
    with ThreadPool(threads) as pool:
        context = VerifyContext(method, sampler, CallBudget(min_row_count), lambda: pool.is_closed)
        chunks = split_input(pool.max_threads)
        for result in pool.map(lambda chunk: _verify_chunk(chunk, context, verify), chunks):
            scheme_ranges.append(result.schemes._replace(first_row=len(verdicts)))
            if result.details is not None:
                details.append(result.details._replace(first_row=len(verdicts)))
            verdicts += result.verdicts
            steps += result.steps
            if progress is not None:
                progress(len(result.verdicts))
    return Result(verdicts, scheme_ranges, steps, rejections, details)
