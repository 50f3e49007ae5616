"""Verification on a real Dask cluster of processes, on the loopback interface."""

import json
import os
import signal

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client, LocalCluster
from support import get_reasons
from support.files import SIGNER

import batchsig.dask
from batchsig import experiments
from batchsig.cli import main

BATCH, EXPECTED = experiments.workload("ecdsa-p256", 1200, invalid=0.02)
TABLE = pa.table(
    dict(zip(("key", "message", "signature"), list(zip(*BATCH, strict=True))[1:], strict=True))
)
OPTIONS = {"scheme": "ecdsa-p256", "fields": {"public_key": "key"}}

# Dask leaves sockets to the garbage collector.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@pytest.fixture(scope="module")
def client():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def directory(tmp_path, monkeypatch):
    monkeypatch.setattr(batchsig.dask, "MIN_TASK_ROWS", 40)
    for part in range(12):
        pq.write_table(
            TABLE.slice(100 * part, 100), tmp_path / f"part.{part}.parquet", row_group_size=20
        )
    (tmp_path / "_SUCCESS").touch()
    return tmp_path


def test_a_directory_with_or_without_a_cluster(client, directory):
    for optional_client in (client, None):
        result = batchsig.dask.verify(directory, client=optional_client, **OPTIONS)
        assert np.array_equal(result.valid, EXPECTED)
        assert "does not match" in result.explain(result.invalid[-1])


def test_a_data_frame_of_hex_with_missing_values(client):
    frame = TABLE.to_pandas().map(bytes.hex)
    frame.loc[5, "signature"] = None
    parts = dd.from_pandas(frame, npartitions=6)
    result = batchsig.dask.verify(parts.loc[:699], client=client, encoding="hex", **OPTIONS)
    assert result.invalid == sorted({5, *np.flatnonzero(~EXPECTED[:700])})
    with pytest.raises(ValueError, match="no column 'public_key'"):
        batchsig.dask.verify(parts, "ecdsa-p256", client=client)


def test_the_command_line_gives_the_same_report(client, directory, capsys, monkeypatch):
    monkeypatch.chdir(directory)
    command = ["verify", ".", "--scheme", "ecdsa-p256", "--fields", "public_key=key", "--json"]
    reports = []
    for scheduler_options in ([], ["--scheduler", client.scheduler.address]):
        assert main(command + scheduler_options) == 1
        reports.append(json.loads(capsys.readouterr().out))
    assert reports[0] == reports[1]
    assert (reports[0]["total"], reports[0]["valid"]) == (1200, EXPECTED.sum())


def test_the_command_line_keeps_columns_and_gives_a_hint(client, run_cli):
    run_cli("generate", "rows.csv", "--rows", 30)
    command = "verify", "rows.csv", "--scheme", "bip340", "--keep", "message", "--json"
    report = run_cli(*command, "--scheduler", client.scheduler.address)
    assert report[:2] == run_cli(*command)[:2]
    assert json.loads(report[1])["hint"].startswith("with --scheme ed25519, 20 of 20")


def test_a_killed_worker_loses_no_row_and_counts_none_twice(client, directory):
    worker_pid, finished = min(client.run(os.getpid).values()), []

    def progress(rows):
        finished.append(rows)
        if len(finished) == 3:
            os.kill(worker_pid, signal.SIGKILL)

    result = batchsig.dask.verify(
        directory, method="S1", client=client, progress=progress, **OPTIONS
    )
    assert np.array_equal(result.valid, EXPECTED)
    assert (len(finished), sum(finished)) == (36, 1200)
    client.wait_for_workers(2)
    assert worker_pid not in client.run(os.getpid).values()


def verify_records(records, scheme="ed25519", *, convert_string=False, **options):
    with dask.config.set({"dataframe.convert-string": convert_string, "scheduler": "synchronous"}):
        frame = dd.from_pandas(pd.DataFrame(records), npartitions=1)
        return get_reasons(batchsig.dask.verify(frame, scheme, **options))


@pytest.mark.parametrize("convert_string", [False, True])
def test_text_is_decoded_only_with_an_encoding(convert_string):
    message = b"6869" if convert_string else "6869"
    record = {"message": message, "signature": SIGNER.sign(b"hi").hex().encode()}
    with pytest.raises(ValueError, match=r"'message' holds text.*dataframe\.convert-string"):
        verify_records([record], convert_string=convert_string, public_key=SIGNER.public_key)


def test_each_cell_of_an_object_column_keeps_its_type():
    record = {"public_key": SIGNER.public_key, "signature": SIGNER.sign(b"hi")}
    records = [record | {"message": cell} for cell in (b"hi", b"6869", pd.NA, np.nan, 7, "6869")]
    expected = [None, "mismatch", *["malformed-message"] * 3]
    assert verify_records(records[:-1]) == expected
    assert verify_records(records, message_encoding="hex") == [*expected, None]
    with pytest.raises(ValueError, match="'message' holds text"):
        verify_records(records)


def test_a_data_frame_from_parquet_needs_no_encoding(directory):
    frame = dd.read_parquet(directory / "part.0.parquet")
    assert np.array_equal(batchsig.dask.verify(frame, **OPTIONS).valid, EXPECTED[:100])


def test_a_data_frame_follows_the_policy_on_schemes_and_lists():
    signer, key = batchsig.get_scheme("bls-min-pk-pop").generate_key(), SIGNER.public_key
    rows = [
        ("exp-ed25519", key, b"\1" + bytes(31), key),
        ("bls-min-pk-pop", (signer.public_key,), b"", signer.sign(b"")),
    ]
    records = [batchsig.SignedMessage(*row)._asdict() for row in rows]
    assert verify_records(records, None) == ["refused", "refused"]
    assert verify_records(records, None, allow_schemes=["exp-ed25519"]) == [None, "refused"]
    assert verify_records(records, None, allow_aggregates=True) == ["refused", None]


def test_an_empty_file_among_others_stops_the_run(directory):
    (directory / "empty.parquet").touch()
    with pytest.raises(ValueError, match=r"empty\.parquet: the file is empty"):
        batchsig.dask.verify(directory, **OPTIONS)
