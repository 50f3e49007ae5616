"""pytest-benchmark groups: batchsig beside each peer, and the methods beside each other."""

from functools import cache

import pytest
from cases import CASES
from peers import MissingPeerError

from batchsig import batch_verify, experiments
from batchsig._schemes.registry import MODULAR_SCHEMES, PAIRING_SCHEMES, get_named_schemes

HINTED = [f"{name}:encoding=star" for name in get_named_schemes() if name.startswith("ecdsa")]
SCHEMES = [*get_named_schemes(), *HINTED, "bdhke", *MODULAR_SCHEMES, *PAIRING_SCHEMES]


@cache
def make_batch(scheme, rows, signers):
    return experiments.workload(scheme, rows, signers)[0]


@pytest.mark.parametrize("side", ["ours", "peer"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_beside_peer(benchmark, case, side):
    benchmark.group = case.name
    try:
        with case.select_backend():
            assert benchmark(getattr(case, side)(case.make_rows()))
    except MissingPeerError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("signers", [None, 1], ids=["many_signers", "one_signer"])
@pytest.mark.parametrize(
    ("scheme", "method"),
    [(name, method) for name in SCHEMES for method in make_batch(name, 1, 1).scheme.methods],
)
def test_methods(benchmark, scheme, method, signers):
    rows = 64 if scheme.startswith("bls") or scheme in PAIRING_SCHEMES else 256
    benchmark.group = f"{scheme}, {rows} rows, {'one signer' if signers else 'many signers'}"
    assert benchmark(batch_verify, make_batch(scheme, rows, signers), method, threads=1)
