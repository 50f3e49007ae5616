"""The senders of raw signed Ethereum transactions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core import get_backend, get_serial_backend
from .._core.protocols import ADDRESS_SIZE, recover_ethereum_senders
from .._engine.reasons import Reason
from .._engine.result import Result
from .._engine.steps import StepRecord
from .._engine.workers import Progress
from .._schemes.ecdsa import ECDSA
from .._util.arguments import validate_int
from .._util.buffers import is_missing
from .._util.encodings import decode_cell
from ._base import BlockResult, Protocol, RecordError, fold_verdicts
from ._runner import run_protocol, zip_columns
from ._transactions import explain_errors, make_valid_result, read_bytes, read_transactions

__all__ = ["SenderCheck", "SenderRecovery", "recover_senders", "verify_senders"]

_MAINNET_CHAIN_ID = 1
_HOMESTEAD_BLOCK_NUMBER = 1_150_000  # EIP-2 applies from this block of mainnet.
_MAX_TRANSACTION_SIZE = 16 << 20  # A whole block has at most 10 MiB (EIP-7934).
_SCHEME = ECDSA("secp256k1", hash="keccak256", encoding="recoverable")
_WRONG_SENDER = RecordError("the transaction was not signed by this sender", Reason.MISMATCH)
_BAD_BLOCK_NUMBER = RecordError("block_number is not an integer from 0 up")


def _decode_hex(text: str, field: str) -> bytes:
    try:
        return decode_cell(text, "hex")
    except ValueError as error:
        raise RecordError(f"{field} is {error}") from None


def _read_block_number(value: Any) -> int | None:
    """Return a block number, `_HOMESTEAD_BLOCK_NUMBER` if it is missing, or None if it is bad."""
    if type(value) is not int:
        try:
            if isinstance(value, str):  # JSON-RPC gives hex text, and a CSV file decimal text.
                value = int(value, 0) if value else _HOMESTEAD_BLOCK_NUMBER
            elif isinstance(value, float) and value.is_integer():
                value = int(value)  # pandas makes floats of integers among missing values.
            elif is_missing(value):
                value = _HOMESTEAD_BLOCK_NUMBER
            else:
                value = validate_int("block_number", value)
        except TypeError, ValueError:
            return None
    return value if value >= 0 else None


def _read_senders(values: Sequence[Any]) -> tuple[bytes, dict[int, RecordError]]:
    """Return the addresses back to back, and the errors. A value with an error becomes zeros."""
    if set(map(type, values)) == {bytes} and set(map(len, values)) == {ADDRESS_SIZE}:
        return b"".join(values), {}
    addresses, errors = [], {}
    for index, value in enumerate(values):
        try:
            address = read_bytes(value, "the sender", _decode_hex)
            if len(address) != ADDRESS_SIZE:
                raise RecordError(f"the sender is not {ADDRESS_SIZE} bytes long")
        except RecordError as error:
            address, errors[index] = bytes(ADDRESS_SIZE), RecordError(error.explanation)
        addresses.append(address)
    return b"".join(addresses), errors


def _view_addresses(data: bytes | bytearray) -> NDArray[np.uint8]:
    return np.frombuffer(data, np.uint8).reshape(-1, ADDRESS_SIZE)


@dataclass(frozen=True)
class _SenderProtocol(Protocol):
    """What the two protocols share. The core parses whole blocks, so `parse_record` is unused."""

    chain_id: int = _MAINNET_CHAIN_ID

    block_size = 4096
    file_format = "binary"
    record_field = "transaction"

    def __post_init__(self) -> None:
        chain_id = vars(self)["chain_id"] = validate_int("chain_id", self.chain_id)
        if not 1 <= chain_id < 2**64:
            raise ValueError("chain_id must be from 1 to 2**64 - 1; Ethereum's mainnet is 1")

    def _recover_block(
        self, values: Sequence[Any], block_numbers: Sequence[Any] | None
    ) -> tuple[Result, bytearray, dict[int, RecordError]]:
        """Return a result for the errors to override, the senders back to back, and the errors."""
        start_time, backend = perf_counter(), get_backend()
        transactions, errors = read_transactions(values, _MAX_TRANSACTION_SIZE, _decode_hex)
        allows_high_s = bytearray(len(values))
        for index, number in enumerate(map(_read_block_number, block_numbers or ())):
            if number is None:
                errors.setdefault(index, _BAD_BLOCK_NUMBER)
            elif number < _HOMESTEAD_BLOCK_NUMBER and self.chain_id == _MAINNET_CHAIN_ID:
                allows_high_s[index] = True
        read_time = perf_counter()
        senders, field_errors = recover_ethereum_senders(
            transactions, self.chain_id, bytes(allows_high_s), backend
        )
        timestamps = start_time, read_time, read_time, perf_counter()
        backend = get_serial_backend(backend) if len(values) == 1 else backend
        step = StepRecord(_SCHEME, "recover", backend, len(values), timestamps)
        result = make_valid_result(_SCHEME, len(values), [step])
        return result, senders, explain_errors(field_errors) | errors


def _split_fields(
    records: Sequence[Any], names: Sequence[str]
) -> tuple[Sequence[Sequence[Any]], Sequence[Any] | None, dict[int, RecordError]]:
    """Return a column for each of `names`, the block numbers if there are any, and the errors.

    Each record is a tuple of the named fields, and then perhaps a block number.
    """
    field_count, errors = len(names), {}
    sizes = set(map(len, records)) if set(map(type, records)) == {tuple} else None
    if sizes not in ({field_count}, {field_count + 1}):
        form = ", ".join(names)
        error = RecordError(f"the record must be a tuple ({form}) or ({form}, block_number)")
        for index, record in enumerate(records):
            if not isinstance(record, tuple) or len(record) - field_count not in (0, 1):
                errors[index] = error
        padding = (None,) * (field_count + 1)
        records = [
            padding if index in errors else (*record, None)[: field_count + 1]
            for index, record in enumerate(records)
        ]
    columns = list(zip(*records, strict=True))
    return columns[:field_count], columns[-1] if len(columns) > field_count else None, errors


def _apply_errors(result: Result, errors: dict[int, RecordError]) -> Result:
    return fold_verdicts(result, np.ones(len(result), np.intp), errors) if errors else result


class SenderCheck(_SenderProtocol):
    """The protocol of `verify_senders`.

    A record is a tuple `(transaction, sender)` or `(transaction, sender, block_number)`.

    Args:
        chain_id: The chain that the transactions must be for.

    Raises:
        TypeError: If `chain_id` is not an integer.
        ValueError: If `chain_id` is not from 1 to 2**64 - 1.
    """

    extra_fields = ("sender",)

    def verify_block(self, records: Sequence[Any]) -> BlockResult:
        """Verify some records in the calling thread.

        Args:
            records: At least one record.

        Returns:
            One verdict for each record.

        Raises:
            MemoryError: If memory runs out.
        """
        columns, block_numbers, record_errors = _split_fields(records, ("transaction", "sender"))
        result, senders, transaction_errors = self._recover_block(columns[0], block_numbers)
        expected_senders, errors = _read_senders(columns[1])
        if senders != expected_senders:
            differs = (_view_addresses(senders) != _view_addresses(expected_senders)).any(axis=1)
            errors = dict.fromkeys(np.flatnonzero(differs).tolist(), _WRONG_SENDER) | errors
        return BlockResult(_apply_errors(result, errors | transaction_errors | record_errors))


class SenderRecovery(_SenderProtocol):
    """The protocol of `recover_senders`, whose output is each sender's address.

    A record is a transaction, or a tuple `(transaction, block_number)`. A valid verdict means only
    that a sender was recovered, and not that it is the sender whom you expect.

    Args:
        chain_id: The chain that the transactions must be for.

    Raises:
        TypeError: If `chain_id` is not an integer.
        ValueError: If `chain_id` is not from 1 to 2**64 - 1.
    """

    output_field = "sender"

    def verify_block(self, records: Sequence[Any]) -> BlockResult:
        """Recover the senders of some records in the calling thread.

        Args:
            records: At least one record.

        Returns:
            One verdict for each record, and its sender's 20 bytes in `outputs`.

        Raises:
            MemoryError: If memory runs out.
        """
        block_numbers = None
        record_errors: dict[int, RecordError] = {}
        if any(issubclass(record_type, tuple) for record_type in set(map(type, records))):
            tuples = [record if isinstance(record, tuple) else (record,) for record in records]
            (records,), block_numbers, record_errors = _split_fields(tuples, ("transaction",))
        result, senders, errors = self._recover_block(records, block_numbers)
        return BlockResult(_apply_errors(result, errors | record_errors), _view_addresses(senders))


def verify_senders(
    transactions: Iterable[Any],
    senders: Iterable[Any],
    chain_id: int = _MAINNET_CHAIN_ID,
    *,
    block_numbers: Iterable[Any] | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Verify that each transaction is well-formed and was signed by its sender.

    A transaction is a legacy one, or has one of the types 1 to 4, in at most 16 MiB of canonical
    RLP. A legacy transaction without EIP-155's chain id is accepted on every chain, as in a block.
    A blob transaction may have its sidecar, whose commitments must match the signed hashes. The
    blobs' KZG proofs and the signatures of a type 4 transaction's authorizations are not verified,
    and neither are nonces, balances, gas or the date from which a type was allowed.

    Args:
        transactions: Any iterable or column of raw signed transactions, each bytes-like or hex
            text. Any other value is an invalid record.
        senders: The expected address of each transaction, as 20 bytes or as hex text in any letter
            case. Any other value is an invalid record.
        chain_id: The chain that the transactions must be for.
        block_numbers: The block of each transaction, or None where it is unknown. On mainnet, a
            transaction in a block below 1,150,000 may have the high s that EIP-2 forbids.
        threads: The limit on the number of threads, as in `batch_verify`.
        progress: A function that is called with the number of transactions in each finished block.

    Returns:
        One verdict for each transaction, in the order of the input.

    Raises:
        TypeError: If a column is a single value or a table, or `chain_id` is not an integer.
        ValueError: If the columns differ in length, `chain_id` is not from 1 to 2**64 - 1, or
            `threads` is below 1.
    """
    columns = {"transactions": transactions, "senders": senders}
    if block_numbers is not None:
        columns["block_numbers"] = block_numbers
    return run_protocol(SenderCheck(chain_id), zip_columns(columns), threads, progress).result


def recover_senders(
    transactions: Iterable[Any],
    chain_id: int = _MAINNET_CHAIN_ID,
    *,
    block_numbers: Iterable[Any] | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[bytes | None]:
    """Recover the address that signed each transaction, under the rules of `verify_senders`.

    An altered transaction nearly always gives some other address, so a recovered sender proves
    nothing until you compare it with the one that you expect.

    Args:
        transactions: Any iterable or column of raw signed transactions, as in `verify_senders`.
        chain_id: The chain that the transactions must be for.
        block_numbers: The block of each transaction, as in `verify_senders`.
        threads: The limit on the number of threads, as in `batch_verify`.
        progress: A function that is called with the number of transactions in each finished block.

    Returns:
        The 20 bytes of each sender, or None for an invalid transaction. For the reasons, pass
        `SenderRecovery(chain_id)` to `verify_records`.

    Raises:
        TypeError: If a column is a single value or a table, or `chain_id` is not an integer.
        ValueError: If the columns differ in length, `chain_id` is not from 1 to 2**64 - 1, or
            `threads` is below 1.
    """
    # Each record is a tuple even without block numbers, so that a tuple among the transactions
    # cannot supply its own.
    columns = {"transactions": transactions}
    if block_numbers is not None:
        columns["block_numbers"] = block_numbers
    result, outputs = run_protocol(
        SenderRecovery(chain_id), zip_columns(columns), threads, progress
    )
    if outputs is None:
        return [None] * len(result)
    senders: list[bytes | None] = outputs.view(f"V{ADDRESS_SIZE}").ravel().tolist()
    for index in result.invalid:
        senders[index] = None
    return senders
