"""Time each scheme through each interface, and print the worst cells.

Starting from a default Batch of each size, the grid varies one axis at a time, and adds a few
random cells. A cell is ranked by its time relative to its fastest peer, and to a neighboring cell
that should be no faster. `--all` prints every cell, and `--quick` times only the five main schemes,
with at most 3000 rows. The timed call builds its Batch.
"""

import argparse
import contextlib
import io
import json
import os
import random
import tempfile
from functools import cache
from math import inf
from pathlib import Path
from typing import NamedTuple

import numpy as np
import peers
from cases import (
    BITCOIN,
    BLS,
    make_column,
    make_signed_rows,
    prepare_batch,
    prepare_signing,
    prepare_single_calls,
    prepare_tuples,
)
from peers.libcrypto import prepare_openssl, prepare_openssl_testing_keys
from timing import measure_best_seconds, print_row, print_table

from batchsig import Batch, KeySet, backends, batch_verify, cli, experiments
from batchsig._schemes.registry import PAIRING_SCHEMES

SIZES = 1, 2, 5, 7, 50, 300, 3000, 100_000
QUICK_SCHEMES = "ed25519", "ecdsa-p256", BITCOIN, "bip340", BLS
MAX_QUICK_ROWS, MAX_QUICK_SECONDS = 3000, 0.3
AXES = {
    "interface": ("Batch", "rows", "KeySet", "verify", "command", "sign", "generate_key"),
    "messages": ((32,), (0,), (200,), (4000,), (0, 32, 200, 200, 1000, 4000)),
    "signers": (None, 1, "skewed"),
    "compressed": (False, True),
    "invalid": (False, True),
    "backend": tuple(name for name in backends() if name.startswith("avx")) or backends()[:1],
}
RANDOM_CELLS, MAX_SECONDS, MAX_PEER_ROWS = 24, 0.7, 3000
MAX_PAIRING_ROWS = 300  # Pairing schemes are slow to sign.
NOISE_RATIO = 1.15  # A neighboring cell counts as faster only beyond this ratio.
MIN_MICROSECONDS = {}  # It maps each Timing to its lowest measured time for one row.
# The speed targets allow these overheads over a Batch, in microseconds per call and per row.
INTERFACE_OVERHEADS = {"rows": (2, 0.4), "command": (3000, 2.5)}
# These are the fractions by which a single call may exceed a peer's time.
PEER_TOLERANCES = {
    peers.prepare_libsecp256k1: 0.05,
    peers.prepare_btclib_recovery: 0.25,
    peers.prepare_btclib_tokens: 0.25,
    peers.prepare_chia_signing: 0.3,
}
PYTHON_MICROSECONDS = 10


class Peers(NamedTuple):
    verify: object = None
    sign: object = None
    generate_key: object = None
    others: tuple = ()


OPENSSL = Peers(
    peers.prepare_cryptography, peers.prepare_cryptography_signing, peers.prepare_cryptography_keys
)
NIST = OPENSSL._replace(others=(peers.prepare_crypto_mb, peers.prepare_cryptography_keys_parsed))
SECP = Peers(peers.prepare_libsecp256k1, peers.prepare_btclib_signing, peers.prepare_btclib_keys)
ED25519 = Peers(peers.prepare_aws_lc, peers.prepare_pynacl_signing, peers.prepare_pynacl_keys)
ED25519_BATCH_PEERS = peers.prepare_commonware, peers.prepare_zebra, peers.prepare_dalek_batch
PEERS = {
    "ed25519": ED25519._replace(
        others=(*ED25519_BATCH_PEERS, peers.prepare_ed25519_simd, peers.prepare_dalek)
    ),
    "ed25519-libsodium": ED25519._replace(
        others=(peers.prepare_ed25519_simd_exact, peers.prepare_dalek)
    ),
    "ecdsa-p256": OPENSSL._replace(verify=peers.prepare_aws_lc, others=(peers.prepare_crypto_mb,)),
    **dict.fromkeys(("ecdsa-p384", "ecdsa-p521"), NIST),
    "ecdsa-brainpoolp256r1": OPENSSL,
    **dict.fromkeys((BITCOIN, "bip340"), SECP),
    "ecdsa-secp256k1:encoding=recoverable": Peers(peers.prepare_btclib_recovery),
    BLS: Peers(
        peers.prepare_blst_single,
        peers.prepare_chia_signing,
        peers.prepare_chia_keys,
        (peers.prepare_blst,),
    ),
    "bls-min-sig-pop": Peers(others=(peers.prepare_blst,)),
    "ecdsa-k233": Peers(prepare_openssl),
    "ecdsa-b233": Peers(),
    "dsa-2048": Peers(prepare_openssl_testing_keys),
    "bdhke": Peers(peers.prepare_btclib_tokens),
    **dict.fromkeys(PAIRING_SCHEMES, Peers()),
}
NEED_IFMA = {
    peers.prepare_commonware,
    peers.prepare_ed25519_simd,
    peers.prepare_ed25519_simd_exact,
    peers.prepare_crypto_mb,
}
BATCH_VERDICT_ONLY = {*ED25519_BATCH_PEERS, peers.prepare_blst}


class Cell(NamedTuple):
    scheme: str
    rows: int
    interface: str = "Batch"
    messages: tuple = (32,)
    signers: object = None
    compressed: bool = False
    invalid: bool = False
    backend: str = AXES["backend"][0]

    def __str__(self):
        steps = [(axis, getattr(self, axis)) for axis in AXES]
        changed = (f"{axis}={value}" for axis, value in steps if value != AXES[axis][0])
        return ", ".join([f"`{self.scheme}`", str(self.rows), *changed])

    @property
    def is_supported(self):
        is_named = self.scheme not in ("bdhke", "dsa-2048", *PAIRING_SCHEMES)
        if self.scheme in PAIRING_SCHEMES:
            is_default = self[2:] in [Cell("", 0, form)[2:] for form in ("Batch", "rows")]
            return is_default and self.rows <= MAX_PAIRING_ROWS
        is_single_call = self.interface in Peers._fields
        return (
            (not is_single_call or (self.rows == 7 and not self.signers))
            and (self.interface != "command" or is_named)
            and (not self.compressed or self.scheme.startswith("ecdsa-"))
            and (not self.invalid or self.rows >= 50)
            and (not self.signers or self.rows > 1)
            and self.rows * max(self.messages) < 1e8
        )

    def make_valid_rows(self):
        if self.scheme in PAIRING_SCHEMES:
            return make_pairing_rows(self.scheme)[: self.rows]
        rows = make_signed_rows(self.scheme, self.rows, self.signers, self.messages)
        return list(map(compress_key, rows)) if self.compressed else rows


@cache
def make_pairing_rows(scheme):
    return list(experiments.workload(scheme, MAX_PAIRING_ROWS)[0])


def compress_key(row):
    """Compress the row's key. On a binary curve the bit is not y's parity, so both are tried."""
    key = row.public_key
    prefix, x = 2 + key[-1] % 2, key[1 : 1 + len(key) // 2]
    row = row._replace(public_key=bytes([prefix]) + x)
    if row.scheme.traits.is_binary and not batch_verify([row]):
        return row._replace(public_key=bytes([prefix ^ 1]) + x)
    return row


def prepare_key_set(rows):
    scheme, keys, messages, signatures = zip(*rows, strict=True)
    key_indices = {key: index for index, key in enumerate(dict.fromkeys(keys))}
    key_set = KeySet(scheme[0], list(key_indices))
    indices = np.array([key_indices[key] for key in keys])
    columns = make_column(messages), make_column(signatures)
    return lambda: batch_verify(Batch(scheme[0], key_set[indices], *columns), threads=1)


def prepare_command(rows):
    """Return a call of the command on JSON Lines, without the interpreter's startup time."""
    directory = tempfile.TemporaryDirectory()
    fields = [{name: row._asdict()[name].hex() for name in row._fields[1:]} for row in rows]
    Path(directory.name, "rows.jsonl").write_text("\n".join(map(json.dumps, fields)))

    def call():
        options = "--threads=1", f"--scheme={rows[0].scheme}"
        with contextlib.redirect_stdout(io.StringIO()):
            return cli.main(["verify", f"{directory.name}/rows.jsonl", *options]) == 0

    return call


def prepare_key_generation(rows):
    return lambda: all(row.scheme.generate_key().public_key for row in rows)


INTERFACES = {
    "Batch": prepare_batch,
    "rows": prepare_tuples,
    "KeySet": prepare_key_set,
    "verify": prepare_single_calls,
    "command": prepare_command,
    "sign": prepare_signing,
    "generate_key": prepare_key_generation,
}


def prepare_our_call(cell):
    rows = list(cell.make_valid_rows())
    for row in random.Random(0).sample(range(cell.rows), -(-cell.rows // 100) * cell.invalid):
        rows[row] = rows[row]._replace(message=rows[row].message + b"!")
    os.environ["BATCHSIG_BACKEND"] = cell.backend
    return INTERFACES[cell.interface](rows)


class Timing(NamedTuple):
    """The time of `cell` under `peer`, or under batchsig if `peer` is None."""

    cell: Cell
    peer: object = None

    def measure(self):
        try:
            call = (
                self.peer(self.cell.make_valid_rows()) if self.peer else prepare_our_call(self.cell)
            )
        except peers.MissingPeerError:
            return MIN_MICROSECONDS.setdefault(self, inf)
        assert bool(call()) != self.cell.invalid, self
        (seconds,) = measure_best_seconds(call, budget=0.02, rounds=1)
        MIN_MICROSECONDS[self] = min(
            MIN_MICROSECONDS.get(self, inf), 1e6 * seconds / self.cell.rows
        )
        return MIN_MICROSECONDS[self]

    @property
    def microseconds(self):
        return MIN_MICROSECONDS.get(self) or self.measure()

    def __str__(self):
        return peers.get_peer_name(self.peer) if self.peer else str(self.cell)


def list_peer_timings(cell):
    """Return the peers' timings. A peer gets valid rows, since invalid ones cost it the same."""
    scheme_peers = PEERS[cell.scheme]
    if cell.interface in scheme_peers._fields:
        candidates = {getattr(scheme_peers, cell.interface)}
    else:
        candidates = {scheme_peers.verify, *(scheme_peers.others if cell.rows > 1 else ())}
    candidates = set() if cell.interface == "command" else candidates
    candidates -= {None} | (BATCH_VERDICT_ONLY if cell.invalid else set())
    candidates -= NEED_IFMA if cell.backend != "avx512" else set()
    max_rows = MAX_PAIRING_ROWS if cell.scheme.startswith("bls") else MAX_PEER_ROWS
    peer_cell = Cell(cell.scheme, min(cell.rows, max_rows), "Batch", *cell[3:6])
    return [Timing(peer_cell, peer) for peer in candidates]


def get_tolerance(timing, cell):
    """Return the microseconds per row by which `cell` may exceed the peer's `timing`.

    A batch of one row has the target of `verify`, plus Python's overhead.
    """
    is_single_call = cell.interface in Peers._fields
    fraction = PEER_TOLERANCES.get(timing.peer, 0) if is_single_call or cell.rows == 1 else 0
    return (fraction and fraction * timing.microseconds) + PYTHON_MICROSECONDS * (cell.rows == 1)


def list_neighbors(cell):
    """Yield the cells that should be no faster, each with a tolerance in microseconds per row."""
    smaller = [size for size in SIZES if size < cell.rows and cell._replace(rows=size).is_supported]
    if smaller and cell.interface != "KeySet":  # A larger KeySet has smaller tables.
        yield cell._replace(rows=smaller[-1]), 0
    if cell.interface in ("rows", "KeySet", "command"):
        per_call, per_row = INTERFACE_OVERHEADS.get(cell.interface, (0, 0))
        yield cell._replace(interface="Batch"), per_call / cell.rows + per_row
    if cell.signers:
        yield cell._replace(signers=None), 0
    if cell.messages == (0,):
        yield cell._replace(messages=(32,)), 0


def list_cells(scheme, max_rows, max_seconds):
    rng, sizes = random.Random(0), [1]
    for size in SIZES[1:]:
        is_fast = size * Timing(Cell(scheme, sizes[-1])).microseconds < 1e6 * max_seconds
        if is_fast and size <= max_rows and Cell(scheme, size).is_supported:
            sizes.append(size)
    cells = [
        Cell(scheme, size, **{axis: value})
        for size in sizes
        for axis, values in AXES.items()
        for value in values
    ]
    cells += [
        Cell(scheme, rng.choice(sizes[:-1]), *map(rng.choice, AXES.values()))
        for _ in range(RANDOM_CELLS)
    ]
    return [cell for cell in dict.fromkeys(cells) if cell.is_supported]


def rank_cell(cell):
    """Return the ratio of the cell's time to its best baseline's, and the table's other columns.

    If the cell is slower, both are timed up to twice more.
    """
    our_timing, baselines = (
        Timing(cell),
        [(peer, get_tolerance(peer, cell)) for peer in list_peer_timings(cell)],
    )
    baselines += [(Timing(other), tolerance) for other, tolerance in list_neighbors(cell)]
    if not baselines:
        return 0.0, cell, our_timing.microseconds, "", ""
    for retries_left in (2, 1, 0):
        baseline, tolerance = min(baselines, key=lambda pair: pair[0].microseconds + pair[1])
        ratio = our_timing.microseconds / (baseline.microseconds + tolerance)
        if ratio <= (1 if baseline.peer else NOISE_RATIO) or not retries_left:
            return ratio, cell, our_timing.microseconds, baseline, baseline.microseconds
        if retries_left == 2:  # The machine's load may have changed since the first times.
            del MIN_MICROSECONDS[our_timing], MIN_MICROSECONDS[baseline]
        our_timing.measure()
        baseline.measure()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("schemes", nargs="*")
    arguments = parser.parse_args()
    limits = (MAX_QUICK_ROWS, MAX_QUICK_SECONDS) if arguments.quick else (inf, MAX_SECONDS)
    print_table("Ratio", "Cell", "µs a row", "Best baseline", "Its µs")
    for scheme in arguments.schemes or (QUICK_SCHEMES if arguments.quick else PEERS):
        ranked = sorted(map(rank_cell, list_cells(scheme, *limits)), key=lambda row: -row[0])
        worst = [
            row for row in ranked if row[0] > (1 if getattr(row[3], "peer", 0) else NOISE_RATIO)
        ]
        for row in ranked if arguments.all else worst:
            print_row(*row)
        print_row("", f"`{scheme}`: {len(worst)} of {len(ranked)} cells lose", "", "", "")
        make_signed_rows.cache_clear()


if __name__ == "__main__":
    main()
