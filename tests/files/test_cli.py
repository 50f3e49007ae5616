"""The commands of `batchsig`, their options and their reports."""

import csv
import gzip
import io
import json
import subprocess
import sys
from base64 import urlsafe_b64encode
from datetime import datetime
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import tqdm
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519

from batchsig import backends, get_scheme

SAMPLE = Path(__file__).parents[2] / "vectors" / "sample.jsonl"
RECORDS = [json.loads(line) for line in SAMPLE.read_text().splitlines()]


def save_records(name, records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name


@pytest.mark.parametrize("name", ["rows.jsonl.gz", "rows.csv", "rows.tsv", "rows.parquet"])
def test_a_generated_file_by_name_and_through_a_pipe(run_cli, name):
    options = "--scheme", "ecdsa-p256:encoding=raw,low_s=true", "--message-size", 0
    assert run_cli("generate", name, "--rows", 50, "--invalid", 0.1, *options)[0] == 0
    status, output, _ = run_cli("verify", name, "--json")
    assert (status, json.loads(output)["total"], json.loads(output)["valid"]) == (1, 50, 45)
    command = [sys.executable, "-m", "batchsig", "verify", "-", "--json"]
    piped = subprocess.run(command, input=Path(name).read_bytes(), capture_output=True)
    assert (piped.returncode, json.loads(piped.stdout), piped.stderr) == (
        1,
        json.loads(output),
        b"",
    )


@pytest.mark.parametrize("signers", [[], ["--signers", 3]])
def test_generate_past_one_block(run_cli, signers):
    run_cli("generate", "rows.parquet", "--rows", 17000, "--invalid", 0.001, *signers)
    assert len(pq.read_table("rows.parquet")["public_key"].unique()) == (3 if signers else 17000)
    assert run_cli("verify", "rows.parquet")[1].endswith("16983 of 17000 signatures valid\n")


def test_invalid_rows_are_named(run_cli):
    changes = [{}, {"message": "00"}, {"signature": "\x1b[2J"}, {"scheme": "\x1b[2J"}]
    save_records("a.jsonl", [RECORDS[0] | change for change in changes])
    status, output, _ = run_cli("verify", "a.jsonl")
    assert (status, "\x1b" in output) == (1, False)
    assert "row 2 (line 3): malformed-signature: the signature field is not hex\n" in output
    report = json.loads(run_cli("verify", SAMPLE, "a.jsonl", "--json")[1])
    assert (report["total"], report["valid"]) == (20, 17)
    assert [(e["row"], e["file"], e["line"], e["reason"]) for e in report["invalid"]] == [
        (17, "a.jsonl", 2, "mismatch"),
        (18, "a.jsonl", 3, "malformed-signature"),
        (19, "a.jsonl", 4, "refused"),
    ]


def test_scheme_overrides_the_rows(run_cli):
    rows = [row | {"scheme": "ed25519"} for row in RECORDS if row["scheme"] == "ecdsa-p256"]
    assert (
        run_cli(
            "verify", save_records("a.jsonl", rows), "--scheme", "ecdsa-p256", "--method", "S2'"
        )[0]
        == 0
    )


def test_fields_encodings_and_one_key(run_cli):
    private = ed25519.Ed25519PrivateKey.generate()
    serialization_options = (
        serialization.Encoding.PEM,
        serialization.PublicFormat.SubjectPublicKeyInfo,
    )
    Path("key.pem").write_bytes(private.public_key().public_bytes(*serialization_options))
    save_records(
        "a.jsonl", [{"Body": "hi", "sig": urlsafe_b64encode(private.sign(b"hi")).decode()}]
    )
    options = ["--scheme", "ed25519", "--encoding", "base64url", "--message-encoding", "text"]
    options += ["--fields", "message=body, signature=sig"]
    for key in ("key.pem", urlsafe_b64encode(private.public_key().public_bytes_raw()).decode()):
        assert run_cli("verify", "a.jsonl", *options, f"--public-key={key}")[:2] == (
            0,
            "schemes: ed25519\n1 of 1 signatures valid\n",
        )


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl.gz", "out.parquet"])
def test_output_has_every_verdict(run_cli, name):
    inputs = [
        save_records(file, [RECORDS[0], RECORDS[1] | {"message": "00"}])
        for file in ("=1+1.jsonl", "b.jsonl")
    ]
    assert run_cli("verify", *inputs, "--output", name)[0] == 1
    if name.endswith("parquet"):
        rows = pq.read_table(name).to_pylist()
    elif name.endswith("gz"):
        rows = list(map(json.loads, gzip.decompress(Path(name).read_bytes()).splitlines()))
    else:
        rows = list(csv.DictReader(io.StringIO(Path(name).read_text())))
    assert rows[0]["file"] == "'" * name.endswith("csv") + "=1+1.jsonl"
    assert [
        (int(row["row"]), int(row["line"]), str(row["valid"]).lower(), row["reason"] or None)
        for row in rows
    ] == [
        (0, 1, "true", None),
        (1, 2, "false", "mismatch"),
        (2, 1, "true", None),
        (3, 2, "false", "mismatch"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv", "No such file"),
        ("a.jsonl empty.csv absent.csv", "No such file"),
        ("empty.csv", "no rows in empty.csv"),
        ("a.jsonl empty.csv", "empty.csv: the file is empty"),
        ("a.jsonl --allow-scheme rsa", "unknown scheme"),
        ("directory", "has no files"),
        ("a.jsonl --scheme rsa", "unknown scheme"),
        ("a.jsonl --method straus", "does not apply to ecdsa-p256"),
        ("a.jsonl --fields signature=sig", "a.jsonl: no column 'sig'"),
        ("a.jsonl --fields sig", "bad --fields"),
        ("a.jsonl --fields sig=signature", "unknown field"),
        ("a.jsonl --public-key key.pem", "not hex, and names no file"),
        ("a.jsonl --public-key empty.csv --scheme ed25519", "empty.csv: the key is not"),
        ("a.jsonl --threads 0", "at least 1"),
        ("a.jsonl --output ./a.jsonl", "being verified"),
        ("a.jsonl --output out.xlsx", "must end in"),
        ("a.jsonl --output absent/out.csv", "directory that exists"),
    ],
)
def test_a_failure_prints_one_line_and_changes_no_file(run_cli, arguments, message):
    save_records("a.jsonl", RECORDS)
    Path("directory").mkdir()
    before = {"empty.csv": "\n", "old.csv": "kept", "a.jsonl": Path("a.jsonl").read_text()}
    for name, text in before.items():
        Path(name).write_text(text)
    status, output, error = run_cli("verify", "--output", "old.csv", *arguments.split())
    assert (status, output, error.count("\n")) == (2, "", 1)
    assert message in error
    assert {path.name: path.read_text() for path in Path().iterdir() if path.is_file()} == before


def test_the_progress_bar_shows_only_on_a_terminal(run_cli, monkeypatch):
    updates = []
    monkeypatch.setattr(tqdm.tqdm, "update", lambda bar, rows: updates.append((rows, bar.total)))
    run_cli("verify", SAMPLE)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    run_cli("verify", SAMPLE)
    assert updates == [(16, 16)]


def test_bench_and_info(run_cli):
    status, output, _ = run_cli("bench", "--rows", 16, "--method", "straus", "--method", "SIT")
    assert (status, [line.split()[0] for line in output.splitlines()[2:]]) == (0, ["straus", "SIT"])
    assert run_cli("bench", "--method", "S2")[:2] == (2, "")
    lines = run_cli("info")[1].splitlines()
    assert ", ".join(backends()) in lines[1]
    for name, *methods in (line.split() for line in lines if line.startswith("  ")):
        assert (get_scheme(name).name, get_scheme(name).methods) == (name, tuple(methods))


def test_reports_name_the_schemes_that_ran(run_cli):
    key = RECORDS[0]["public_key"]
    claim = {"scheme": "exp-ed25519", "public_key": key, "message": "01" + "00" * 31}
    save_records("a.jsonl", [RECORDS[0], RECORDS[-1], claim | {"signature": key}])
    status, output, _ = run_cli("verify", "a.jsonl", "--output", "out.jsonl")
    assert (status, output.splitlines()[-2]) == (1, "schemes: ecdsa-p256, ed25519")
    verdicts = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert [row["scheme"] for row in verdicts] == ["ed25519", "ecdsa-p256", None]
    permissions = "--allow-scheme", "exp-ed25519", "--allow-scheme", "dleq"
    status, output, _ = run_cli("verify", "a.jsonl", "--json", *permissions)
    assert (status, json.loads(output)["schemes"]) == (0, ["ecdsa-p256", "ed25519", "exp-ed25519"])


def test_aggregates_need_their_option(run_cli):
    key = get_scheme("bls-min-pk-pop").generate_key()
    record = {"public_key": [key.public_key.hex()], "message": "", "signature": key.sign(b"").hex()}
    command = "verify", save_records("a.jsonl", [record]), "--scheme", "bls-min-pk-pop"
    assert (run_cli(*command)[0], run_cli(*command, "--allow-aggregates")[0]) == (1, 0)


def test_generate_overwrites_only_with_force(run_cli):
    Path("rows.csv").write_text("original")
    status, _, error = run_cli("generate", "rows.csv", "--rows", 2)
    assert (status, "--force" in error, Path("rows.csv").read_text()) == (2, True, "original")
    assert run_cli("generate", "rows.csv", "--rows", 2, "--force")[0] == 0
    assert run_cli("verify", "rows.csv")[0] == 0


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_no_separator_exposes_a_formula(run_cli, name):
    texts = [f"a{prefix}{sign}1+1;b" for prefix in (*",;| :", "; ", ';"') for sign in "=+-@"]
    save_records("a.jsonl", [RECORDS[0] | {"scheme": text} for text in [*texts, "a;= 1"]])
    assert run_cli("verify", "a.jsonl", "--output", name)[0] == 1
    lines = Path(name).read_text().splitlines()
    assert "a;'=1+1;b" in "".join(lines)
    for separator in ",;\t| :":
        cells = [cell for line in lines for cell in line.split(separator)]
        assert not [cell for cell in cells if cell.lstrip(' "').startswith(tuple("=+-@"))]


def test_a_version_2_certificate_gives_status_2(run_cli):
    key, name = ed25519.Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=test")
    dates = datetime(2020, 1, 1), datetime(2030, 1, 1)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates).sign(key, None)
    der = certificate.public_bytes(serialization.Encoding.DER)
    Path("key.der").write_bytes(der.replace(b"\xa0\x03\x02\x01\x02", b"\xa0\x03\x02\x01\x01", 1))
    status, _, error = run_cli("verify", SAMPLE, "--scheme=ed25519", "--public-key=key.der")
    assert (status, error.startswith("batchsig: key.der: ")) == (2, True)
