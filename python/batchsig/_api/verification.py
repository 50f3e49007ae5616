"""`batch_verify` and `verify`."""

from collections.abc import Iterable
from operator import length_hint

from .._columns.tuples import Value, copy_value
from .._engine.methods import Method, MethodKind, get_method
from .._engine.randomizers import Sampler
from .._engine.rejections import RowsWithRejections
from .._engine.result import Result
from .._engine.runner import run_chunks, run_single_partition
from .._engine.scheme import Scheme
from .._engine.workers import Progress, validate_call_options
from .._schemes.registry import get_scheme
from .._util.buffers import BytesLike, as_optional_bytes
from .batch import Batch, Values
from .chunking import Chunker, get_single_partition

Row = tuple[str | Scheme, Values, Values, BytesLike | None]
Signatures = Batch | Iterable[Row | Batch | RowsWithRejections]

_SECURE_SAMPLER = Sampler()


def verify(
    scheme: str | Scheme,
    public_key: Values,
    message: Values,
    signature: BytesLike | None,
) -> bool:
    """Verify one signature.

    Args:
        scheme: The scheme, or its name.
        public_key: The key, or a tuple of keys for an aggregate or a ring.
        message: The message, or a tuple of messages for an aggregate.
        signature: The signature.

    Returns:
        True if the signature is valid. Malformed or missing data gives False, and not an error.

    Raises:
        TypeError: If a value is not bytes-like. Text must be decoded or encoded first.
        ValueError: If the scheme's name is unknown.
    """
    scheme = get_scheme(scheme)
    if type(public_key) is bytes and type(message) is bytes and type(signature) is bytes:
        return scheme.verify_row(public_key, message, signature)
    values = copy_row(scheme, public_key, message, signature)
    return values is not None and scheme.verify_row(*values)


def copy_row(
    scheme: Scheme, public_key: Values, message: Values, signature: BytesLike | None
) -> tuple[Value, Value, bytes] | None:
    """Return immutable copies of the arguments of `verify`, or None if one is missing."""
    key_copy = copy_value(public_key, "public_key", scheme.takes_tuples)
    message_copy = copy_value(message, "message", scheme.takes_tuples)
    signature_copy = as_optional_bytes(signature, "signature")
    if key_copy is None or message_copy is None or signature_copy is None:
        return None
    return key_copy, message_copy, signature_copy


def batch_verify(
    sigs: Signatures,
    method: str | Method = "auto",
    *,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Verify many signatures, and give each the verdict that it would get alone.

    The input is read in chunks, so an iterator of any length needs only bounded memory. Malformed
    or missing data makes its own row invalid, and raises no error.

    Args:
        sigs: A `Batch`, or any iterable of batches and `(scheme, public_key, message, signature)`
            rows. The schemes may differ from row to row.
        method: `"auto"` for the fastest, or one of `scheme.methods` as a name or a `Method`.
        threads: The limit on the number of threads. None allows every available core. A small input
            uses fewer.
        progress: A function that is called in the caller's thread with the number of rows that have
            finished since its last call.

    Returns:
        The verdict on each row, in the order of the input.

    Raises:
        TypeError: If an argument, a row or a value has the wrong type.
        ValueError: If a scheme or the method is unknown, or the method does not apply.
        MemoryError: If memory runs out. Later calls still work.
    """
    return verify_with_sampler(sigs, get_method(method), _SECURE_SAMPLER, threads, progress)


def verify_with_sampler(
    sigs: Signatures,
    method: Method,
    sampler: Sampler,
    threads: int | None,
    progress: Progress | None,
) -> Result:
    """Run `batch_verify` with the randomizers of `sampler`."""
    validate_call_options(threads, progress)
    if partition := get_single_partition(sigs, method):
        return run_single_partition(partition, method, sampler, progress)
    if isinstance(sigs, Batch) and method.spec.kind is not MethodKind.AUTO:
        sigs.scheme.validate_method(method, sampler)  # An empty batch has no chunk to do this.
    chunker = Chunker(sigs, method)
    result = run_chunks(
        chunker.split_input,
        method,
        sampler,
        threads,
        progress,
        min_row_count=length_hint(sigs),
        rejections=chunker.rejections,
    )
    for first_row, fields in chunker.undecodable_rows:
        result.explain_undecodable_rows(first_row, fields)
    return result
