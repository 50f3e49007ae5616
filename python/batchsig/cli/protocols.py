"""The options of `batchsig verify` that select and configure a protocol."""

import argparse
import pkgutil
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from .._util.public_keys import MAX_KEY_BYTES
from ..files.paths import prefix_errors
from ..files.records import FileRecords, parse_record_options
from ..files.tasks import RecordTask
from ..protocols import Protocol

PROTOCOL_NAMES = ("nostr", "jws", "deposit", "solana", "ethereum")
# Each of these options belongs to one protocol, or with None to plain rows.
_PROTOCOL_OF_OPTION = {
    "keys": "jws",
    "algorithm": "jws",
    "network": "deposit",
    "chain_id": "ethereum",
    **dict.fromkeys(("scheme", "allow_scheme", "allow_aggregates", "public_key"), None),
    **dict.fromkeys(("message_encoding", "method"), None),
}


def _normalize_name(name: str) -> str:
    return name if ":" in name else name.lower()


def add_options(parser: argparse.ArgumentParser) -> None:
    """Add `--protocol`, and the options of each protocol, to `parser`."""
    add = parser.add_argument_group("protocols").add_argument
    add(
        "--protocol",
        metavar="NAME",
        type=_normalize_name,
        help=f"{', '.join(PROTOCOL_NAMES)}, or MODULE:CLASS for a protocol of your own",
    )
    add("--keys", metavar="FILE", help="jws: a JWKS, or a key file as for --public-key")
    add(
        "--algorithm",
        metavar="NAME",
        action="append",
        help="jws: accept only this algorithm, such as ES256; repeatable",
    )
    add("--network", metavar="NAME", help="deposit: a network or a fork version; default: mainnet")
    add("--chain-id", metavar="N", type=int, help="ethereum: the chain; default: 1")


def validate_options(arguments: argparse.Namespace) -> None:
    """Raise ValueError for an option that would be ignored, since its user expects some check."""
    for option, protocol in _PROTOCOL_OF_OPTION.items():
        value = getattr(arguments, option)
        if value is None or value is False or value == [] or protocol == arguments.protocol:
            continue
        requirement = (
            "does not apply with --protocol" if protocol is None else f"needs --protocol {protocol}"
        )
        raise ValueError(f"--{option.replace('_', '-')} {requirement}")


def _make_protocol(arguments: argparse.Namespace) -> Protocol:
    match arguments.protocol:
        case "nostr":
            from ..protocols.nostr import Events

            return Events()
        case "jws":
            from ..protocols.jws import Tokens

            if arguments.keys is None:
                raise ValueError("--protocol jws needs --keys, with the keys that you trust")
            with prefix_errors(arguments.keys), Path(arguments.keys).open("rb") as file:
                return Tokens(file.read(MAX_KEY_BYTES + 1), arguments.algorithm)
        case "deposit":
            from ..protocols.beacon import Deposits

            return Deposits("mainnet" if arguments.network is None else arguments.network)
        case "solana":
            from ..protocols.solana import Transactions

            return Transactions()
        case "ethereum":
            from ..protocols.ethereum import SenderCheck

            return SenderCheck(1 if arguments.chain_id is None else arguments.chain_id)
    return _import_protocol(arguments.protocol)


def _import_protocol(name: str) -> Protocol:
    """Return the protocol object, or an instance of the protocol class, at MODULE:NAME."""
    if ":" not in name:
        raise ValueError(f"unknown protocol {name[:60]!r}; choose from {', '.join(PROTOCOL_NAMES)}")
    try:
        target = pkgutil.resolve_name(name)
    except (ImportError, AttributeError) as error:
        raise ValueError(f"cannot import the protocol {name!r} ({error})") from None
    protocol = target() if isinstance(target, type) and issubclass(target, Protocol) else target
    if not isinstance(protocol, Protocol):
        raise ValueError(f"{name!r} is not a subclass or an instance of protocols.Protocol")
    return protocol


def make_task(arguments: argparse.Namespace, fields: dict[str, str]) -> RecordTask:
    """Return the task for `--protocol`. Ethereum's `sender` is optional unless it is renamed."""
    protocol = _make_protocol(arguments)
    if arguments.encoding is not None and protocol.file_format != "binary":
        raise ValueError(f"--encoding does not apply to --protocol {arguments.protocol}")
    options = parse_record_options(protocol, fields, arguments.encoding or "hex")
    if arguments.protocol == "ethereum" and "sender" not in fields:
        selection = options.selection._replace(optional_fields=frozenset(["sender"]))
        options = replace(options, selection=selection, fields=None)
    return RecordTask(options)


def resolve_optional_fields(
    task: RecordTask, records: FileRecords
) -> tuple[RecordTask, Iterable[Any]]:
    """Read the first record, to learn whether Ethereum's senders are checked or recovered.

    Returns:
        The task for all files, and all records, including the first.
    """
    if task.options.fields is not None:
        return task, records
    from ..protocols.ethereum import SenderCheck, SenderRecovery

    remaining = iter(records)
    first, protocol = list(islice(remaining, 1)), task.options.protocol
    if isinstance(protocol, SenderCheck) and "sender" not in (records.fields or ()):
        protocol = SenderRecovery(protocol.chain_id)
    options = replace(task.options, protocol=protocol, fields=records.fields)
    return RecordTask(options), chain(first, remaining)
