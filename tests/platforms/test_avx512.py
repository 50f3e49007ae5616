"""The release objects of the `avx512` back end give the right verdicts under Bochs.

The inputs are made here, and one guest checks all the selected cases. The cases that are not
marked `long` take under a minute together.
"""

import pickle
import platform
from functools import partial
from pathlib import Path

import pytest
from bochs import run_in_guest
from protocols import test_beacon, test_jws, test_nostr
from support import ethereum as ethereum_support
from support import flip_bit
from support import solana as solana_support
from support.commands import require_programs

from batchsig import BDHKE, experiments, get_scheme
from batchsig._schemes.registry import PAIRING_SCHEMES
from batchsig.protocols import beacon, ethereum, jws, nostr, solana

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the guest runs this build")

# Two full blocks of eight lanes, and one that is partly idle.
ROW_COUNT = 19
# Maps each case's name to a function that returns a guest function's name, and its arguments.
CASES, SHORT_CASES = {}, set()


def add_case(name, is_short, make_case, *arguments, **options):
    CASES[name] = partial(make_case, *arguments, **options)
    if is_short:
        SHORT_CASES.add(name)


def make_batch_case(name, row_count, methods=None, signers=None, invalid=0.0, table_bytes=None):
    """With `methods` as None, the case runs each method that uses the lanes."""
    batch, expected = experiments.workload(name, row_count, signers, invalid)
    scheme, columns = batch.scheme, [[row[field] for row in batch] for field in (1, 2, 3)]
    methods = methods or [method for method in scheme.methods if method != "textbook"]
    if isinstance(scheme, BDHKE):
        scheme = [key.export_secret() for key in scheme.keys_by_public_key.values()]
    return "check_batch", (scheme, columns, expected.tolist(), methods, table_bytes)


def make_signing_case(name):
    scheme = experiments.workload(name, 1)[0].scheme
    key = scheme.generate_key()
    signatures = {message: key.sign(message) for message in (b"", bytes(200))}
    return "check_signatures", (scheme, key.export_secret(), signatures)


def make_recovery_case(curve):
    scheme = get_scheme(f"ecdsa-{curve}:encoding=recoverable")
    _, keys, messages, signatures = zip(*experiments.workload(scheme, ROW_COUNT)[0], strict=True)
    return "check_recovery", (scheme, messages, signatures, list(keys))


def make_ethereum_case():
    transactions = [ethereum_support.make_transaction(data=bytes(30 * i)) for i in range(ROW_COUNT)]
    senders = ethereum.recover_senders(transactions)
    transactions[3] = flip_bit(transactions[3], -9)
    return "check_records", (ethereum.verify_senders, [transactions, senders], [3])


def make_solana_case():
    transactions = [
        solana_support.make_transaction(0, instructions=[(2, b"\0\1", bytes(20 * index))])
        for index in range(ROW_COUNT)
    ]
    transactions[3] = flip_bit(transactions[3], 8 * 33)
    return "check_records", (solana.verify_transactions, [transactions], [3])


def make_nostr_case():
    events = [test_nostr.sign_event(content="a" * 20 * index) for index in range(ROW_COUNT)]
    events[3]["sig"] = events[4]["sig"]
    return "check_records", (nostr.verify_events, [list(map(test_nostr.dump_compact, events))], [3])


def make_jws_case():
    tokens = [test_jws.sign_token(payload=b"a" * 20 * index) for index in range(ROW_COUNT)]
    tokens[3] = f"{tokens[3].rpartition('.')[0]}.{tokens[4].rpartition('.')[2]}"
    return "check_records", (jws.verify_tokens, [tokens, test_jws.make_jwk()], [3])


def make_beacon_case():
    deposits = [test_beacon.sign_deposit(amount=10**9 * (1 + index)) for index in range(9)]
    deposits[3] = test_beacon.sign_deposit(sign=lambda root: test_beacon.KEY.sign(root[::-1]))
    return "check_records", (beacon.verify_deposits, [deposits], [3])


# The first list has every scheme family, and the second adds the other curves' units.
SHORT_SCHEMES = (
    *("ed25519", "ecdsa-p256", "bip340", "ecdsa-p192", "ecdsa-p384", "ecdsa-p521", "ecdsa-b163"),
    *("ecdsa-k233:encoding=star", "exp-ed25519", "bdhke", "dleq", "bls-min-pk-pop", "dsa-2048"),
)
OTHER_SCHEMES = (
    *("ed25519-libsodium", "ecdsa-secp256k1:encoding=recoverable,hash=sha1", "schnorr-glv521"),
    *(f"ecdsa-{curve}" for curve in ("p224", "brainpoolp384r1", "brainpoolp512r1")),
    # With a cofactor of 4, valid rows need no fallback only if their signatures give R.
    *("ecdsa-k409:encoding=star", "ecdsa-k571:encoding=star"),
    *("ecdsa-b283", "dsa-3072", "exp-dsa-2048", "bls-min-sig-basic"),
    *PAIRING_SCHEMES,
)
for name in (*SHORT_SCHEMES, *OTHER_SCHEMES):
    is_short, add_batch = name in SHORT_SCHEMES, partial(make_batch_case, name, signers=5)
    add_case(f"{name} valid", is_short, add_batch, 11, ["auto"])
    add_case(f"{name} individual", is_short, add_batch, 8, ["individual"], invalid=0.25)
    add_case(f"{name} methods valid", False, add_batch, ROW_COUNT)
    add_case(f"{name} methods invalid", False, add_batch, 9, invalid=0.1)
for name in ("ed25519", "ecdsa-p256", "bip340", "bls-min-pk-pop"):
    is_short, add_batch = name == "ed25519", partial(make_batch_case, name)
    options = {"signers": 5, "invalid": 0.1, "table_bytes": 1 << 20}
    add_case(f"{name} key set", is_short, add_batch, ROW_COUNT, ["auto"], **options)
    add_case(f"{name} large valid", is_short, add_batch, 300, ["auto"])
    add_case(f"{name} large invalid", False, add_batch, 300, ["auto"], signers=3, invalid=0.01)
for name in ("ed25519", "ecdsa-p256", "dsa-2048", "bls-min-pk-pop"):
    add_case(f"{name} signing", False, make_signing_case, name)
for name in ("secp256k1", "p256"):
    add_case(f"{name} recovery", name == "secp256k1", make_recovery_case, name)
add_case("ethereum", True, make_ethereum_case)
add_case("solana", True, make_solana_case)
add_case("nostr", True, make_nostr_case)
add_case("jws", True, make_jws_case)
add_case("beacon", True, make_beacon_case)


@pytest.fixture(scope="module")
def console(request, tmp_path_factory):
    """Provide the guest's output for all the cases that this session selects."""
    require_programs("apt-get", "cpio", "genisoimage", "make")
    tests = (item for item in request.session.items if item.originalname == "test_case_passes")
    cases = {name: CASES[name]() for name in (test.callspec.params["name"] for test in tests)}
    directory = tmp_path_factory.mktemp("bochs")
    (directory / "cases").write_bytes(pickle.dumps(cases))
    script = Path(__file__).with_name("avx512_guest.py")
    return run_in_guest(directory, script, directory / "cases", timeout=900 + 30 * len(cases))


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=() if name in SHORT_CASES else pytest.mark.long) for name in CASES],
)
def test_case_passes(console, name):
    assert "back ends: avx512 " in console, console[-3000:]
    _, _, failure = console.partition(f"failed: {name}\n")
    assert f"passed: {name}\n" in console, failure[:3000] or console[-3000:]
