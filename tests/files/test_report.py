"""The summary of `batchsig verify`, its hint on wrong options, and `--keep`."""

import base64
import csv
import io
import json
import re
import shlex
import sys
import uuid
from pathlib import Path

import base58
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ed25519
from support import get_reasons, make_valid_rows, solana
from support.files import (
    FIELDS,
    FORMATTERS,
    SIGNER,
    VALID_RECORD,
    format_json_lines,
    format_parquet,
)

from batchsig import batch_verify, files, get_scheme

ENCODERS = {
    "hex": bytes.hex,
    "base64": lambda data: base64.b64encode(data).decode(),
    "base64url": lambda data: base64.urlsafe_b64encode(data).decode(),
    "base58": lambda data: base58.b58encode(data).decode(),
    "text": bytes.decode,
}
INVALID_RECORD = VALID_RECORD | {"message": "00"}
OPENSSH_FORMAT = serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
SIGNER_KEY = ed25519.Ed25519PublicKey.from_public_bytes(SIGNER.public_key)


def save_records(records, file_format="jsonl"):
    content, path = FORMATTERS[file_format](records), Path(f"rows.{file_format}")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def make_records(scheme, encoding="hex", message_encoding=None, fields=FIELDS):
    scheme = get_scheme(scheme)
    key = scheme.load_key(bytes(scheme.scalar_size - 1) + b"\7")
    encoders = [ENCODERS[name] for name in (encoding, message_encoding or encoding, encoding)]
    rows = [(key.public_key, m, key.sign(m)) for m in (b"row %d?" % i for i in range(24))]
    return [
        {field: encode(value) for field, encode, value in zip(fields, encoders, row, strict=True)}
        for row in rows
    ]


def test_the_summary_lists_few_rows_and_the_other_outputs_have_all(run_cli):
    records = [VALID_RECORD] * 9 + [INVALID_RECORD] * 25 + [VALID_RECORD | {"signature": "00"}] * 2
    command = "verify", save_records(records), "--scheme", "ed25519"
    status, output, _ = run_cli(*command, "--output", "out.csv")
    lines = output.splitlines()
    assert [line.split()[1] for line in lines[:20]] == list(map(str, range(9, 29)))
    assert (status, *lines[20:]) == (
        1,
        "invalid rows not listed: 7; see --max-listed, --json or --output",
        "reasons: 25 mismatch, 2 malformed-signature",
        "schemes: ed25519",
        "9 of 36 signatures valid",
    )
    assert len(Path("out.csv").read_text().splitlines()) == 1 + 36
    for limit, row_count in [(0, 0), (26, 26), (27, 27), ("all", 27), (10**30, 27)]:
        output = run_cli(*command, "--max-listed", limit)[1]
        assert (output.count("(line "), "not listed" in output) == (row_count, row_count < 27)
    assert run_cli(*command, "--quiet") == (1, "", "")
    report = json.loads(run_cli(*command, "--json", "--quiet", "--max-listed", 1)[1])
    assert (len(report["invalid"]), report["hint"]) == (27, None)
    assert report["reasons"] == {"mismatch": 25, "malformed-signature": 2}
    with pytest.raises(SystemExit):
        run_cli(*command, "--max-listed=-1")


@pytest.mark.parametrize(
    ("written_as", "options", "expected_flags"),
    [
        (("ed25519", "base64"), "--scheme ed25519", "--encoding base64"),
        (("ed25519", "base64url"), "--scheme ed25519", "--encoding base64url"),
        (("ed25519", "hex"), "--scheme ed25519 --encoding base64", "--encoding hex"),
        (("ed25519", "hex", "text"), "--scheme ed25519", "--message-encoding text"),
        (
            ("ed25519", "base58", "text"),
            "--scheme ed25519 --message-encoding text",
            "--encoding base58",
        ),
        (("bip340",), "--scheme ed25519", "--scheme bip340"),
        (("bls-min-pk-basic",), "--scheme bls-min-sig-pop", "--scheme bls-min-pk-basic"),
        (("ecdsa-secp256k1",), "--scheme ecdsa-p256", "--scheme ecdsa-secp256k1"),
        (("ecdsa-p384:hash=sha256",), "--scheme ed25519", "--scheme ecdsa-p384:hash=sha256"),
        (
            ("ecdsa-secp256k1:hash=keccak256,encoding=eip2098",),
            "--scheme ecdsa-secp256k1:low_s=true",
            "--scheme ecdsa-secp256k1:hash=keccak256,encoding=eip2098,low_s=true",
        ),
        (
            ("ES256", "base64url", "text"),
            "--scheme ecdsa-p256",
            "--scheme ecdsa-p256:encoding=raw --encoding base64url --message-encoding text",
        ),
        (
            ("ed25519", "hex", None, FIELDS[::-1]),
            "--scheme ed25519",
            "--fields public_key=signature,signature=public_key",
        ),
    ],
)
def test_the_hint_makes_every_row_valid(run_cli, written_as, options, expected_flags):
    command = "verify", save_records(make_records(*written_as), "csv"), *options.split()
    status, output, _ = run_cli(*command)
    assert f"\nhint: with {expected_flags}, 20 of 20 sampled rows are valid\n" in output
    assert (status, output.splitlines()[-1]) == (1, "0 of 24 signatures valid")
    assert run_cli(*command, *shlex.split(expected_flags))[0] == 0


def test_a_hint_for_a_pipe_with_one_key_and_its_own_schemes(run_cli, monkeypatch):
    records = make_records("ed25519", "hex", "text", ("key", "the sig", "body"))
    content = format_json_lines([record | {"scheme": "EdDSA"} for record in records])
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    options = "--public-key", records[0]["key"], "--fields", "message=body,signature=the sig"
    assert json.loads(run_cli("verify", "-", *options, "--json")[1])["hint"] == (
        "with --fields 'message=the sig,signature=body' --message-encoding text, "
        "20 of 20 sampled rows are valid"
    )


def test_a_hint_for_a_protocol(run_cli):
    Path("rows.txt").write_text(ENCODERS["base64"](solana.make_transaction(0, 1)) + "\n")
    output = run_cli("verify", "rows.txt", "--protocol", "solana")[1]
    assert "hint: with --encoding base64, 1 of 1 sampled rows are valid\n" in output


@pytest.mark.parametrize("scheme", ["ecdsa-p256:prehashed=true", "exp-p256", "dleq"])
def test_no_hint_names_a_check_that_needs_no_secret_key(run_cli, scheme):
    records = [
        dict(zip(FIELDS, map(bytes.hex, row), strict=True)) for row in make_valid_rows(scheme, 3)
    ]
    status, output, _ = run_cli("verify", save_records(records), "--scheme", "ecdsa-p256")
    assert (status, "hint" in output) == (1, False)


@pytest.mark.parametrize(
    "record", [INVALID_RECORD, {field: [1] for field in FIELDS}, dict.fromkeys(FIELDS, "")]
)
def test_rows_that_no_option_helps_get_no_hint(run_cli, record):
    status, output, _ = run_cli("verify", save_records([record] * 3), "--scheme", "ed25519")
    assert (status, "hint" in output) == (1, False)


def test_a_fix_is_a_flag_on_the_command_line_and_an_argument_in_python(run_cli):
    pem = SIGNER_KEY.public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    record = make_records("ES256")[0]
    path = save_records([record, record | {"public_key": pem.decode()}])
    lines = run_cli("verify", path, "--scheme", "ecdsa-p256")[1].splitlines()
    assert lines[0].endswith("it looks like r||s, so use --scheme ecdsa-p256:encoding=raw")
    assert "is not hex; it looks like PEM, so pass it as a file with --public-key" in lines[1]
    rows = files.read(path, "ecdsa-p256")
    assert batch_verify(rows).explain(0).endswith("so use encoding='raw'")
    assert rows.problem(1).endswith("PEM, so convert it with scheme.load_public_key()")


@pytest.mark.parametrize("field", ["scheme", *FIELDS, "header"])
def test_a_misplaced_secret_is_never_printed(run_cli, field):
    private_key = ed25519.Ed25519PrivateKey.from_private_bytes(SIGNER.export_secret())
    pem = private_key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    for secret in (
        pem.decode(),
        SIGNER.export_secret().hex(),
        ENCODERS["base64"](SIGNER.export_secret()),
    ):
        records = (
            [{secret: ""}]
            if field == "header"
            else [VALID_RECORD | {"scheme": "ed25519", field: secret}]
        )
        status, *streams = run_cli("verify", save_records(records))
        assert status == (2 if field == "header" else 1)
        assert not any(part in "".join(streams) for part in re.findall(r"[\w+/]{12}", secret))


def test_the_key_of_all_rows_may_be_an_openssh_line_or_a_did(run_cli):
    did = "did:key:z" + ENCODERS["base58"](b"\xed\x01" + SIGNER.public_key)
    path = save_records([{"message": "00", "signature": SIGNER.sign(b"\0").hex()}])
    for key in (did, SIGNER_KEY.public_bytes(*OPENSSH_FORMAT).decode()):
        assert run_cli("verify", path, "--scheme", "EdDSA", "--public-key", key)[0] == 0


@pytest.mark.parametrize("first_scheme", ["rsa", None])
def test_a_method_need_not_fit_rows_that_have_no_scheme(verify_file, first_scheme):
    valid = make_records("ecdsa-p256")[0] | {"scheme": "ecdsa-p256"}
    rejected = valid | {"scheme": first_scheme}
    _, rows = verify_file(format_json_lines([rejected] * 9 + [valid] + [rejected] * 9), None)
    result = batch_verify(rows, "S2'")
    reasons = ["refused" if first_scheme else "malformed-record"] * 9
    assert get_reasons(result) == [*reasons, None, *reasons]
    assert result.get_scheme_names() == [None] * 9 + ["ecdsa-p256"] + [None] * 9
    assert {step.scheme for step in result.steps} == {"ecdsa-p256"}


def test_a_method_on_a_file_of_only_rejected_rows_gives_status_1(run_cli):
    status, output, _ = run_cli(
        "verify", save_records([VALID_RECORD | {"scheme": "rsa"}]), "--method", "S2'"
    )
    assert (status, output.splitlines()[-2:]) == (1, ["schemes: none", "0 of 1 signatures valid"])


def keep_columns(run_cli, path, names, *options):
    """Return the rows that `--output` has for `path`."""
    run_cli(
        "verify",
        path,
        *(options or ("--scheme", "ed25519")),
        "--keep",
        names,
        "--output",
        "out.jsonl",
    )
    return list(map(json.loads, Path("out.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("file_format", FORMATTERS)
def test_kept_columns_reach_every_output(run_cli, file_format):
    records = [
        VALID_RECORD | {"Id": 2**62 + 1, "line": "a"},
        INVALID_RECORD | {"Id": 7, "line": "b"},
    ]
    path = save_records(records, file_format)
    rows = keep_columns(run_cli, path, "id,line,message")
    assert [(row["valid"], row["id"], row["input_line"], row["message"]) for row in rows] == [
        (True, str(2**62 + 1), "a", VALID_RECORD["message"]),
        (False, "7", "b", "00"),
    ]
    command = "verify", path, "--scheme", "ed25519", "--keep", "id"
    assert ", id '7'): mismatch" in run_cli(*command, "--output", "out.parquet")[1]
    assert pq.read_table("out.parquet")["id"].to_pylist() == [str(2**62 + 1), "7"]
    assert json.loads(run_cli(*command, "--json")[1])["invalid"][0]["id"] == "7"
    status, _, error = run_cli(*command, "--keep", "absent")
    assert status == 2
    assert re.search("no column 'absent' among .*; correct --keep", error)


def test_a_kept_member_may_hold_anything_and_changes_no_verdict(run_cli):
    cases = {
        "1700000000.123456789": "1700000000.123456789",
        "9" * 5000: "9" * 5000,
        "true": "true",
        "null": None,
        '"\\ud800"': "\\ud800",
        "[1]": "<list>",
        '{"a": 1}': "<object>",
        '1, "id": 2': None,
    }
    lines = [f'{{"meta": {{"id": {text}}}, {json.dumps(VALID_RECORD)[1:]}\n' for text in cases]
    Path("rows.jsonl").write_text("".join(lines) + "{broken\n")
    rows = keep_columns(run_cli, "rows.jsonl", "meta.id")
    assert [row["meta.id"] for row in rows] == [*cases.values(), None]
    assert [row["valid"] for row in rows] == [True] * len(cases) + [False]


def test_keep_does_not_hide_a_row_above_the_header(run_cli):
    row = ",".join(INVALID_RECORD.values())
    Path("rows.csv").write_text(f"{row}\n{','.join(FIELDS)},id\n{row},1\n")
    status, _, error = run_cli("verify", "rows.csv", "--scheme", "ed25519", "--keep", "id")
    assert (status, "line 1 looks like a row" in error) == (2, True)


def test_compact_signatures_in_a_file(run_cli):
    run_cli("generate", "rows.csv", "--rows", 20, "--scheme", "ES256K:encoding=eip2098")
    expected = "schemes: ecdsa-secp256k1:encoding=eip2098\n20 of 20 signatures valid\n"
    assert run_cli("verify", "rows.csv") == (0, expected, "")


def test_kept_parquet_types(run_cli):
    table = pa.Table.from_pylist([VALID_RECORD])
    identifier = uuid.UUID(int=5)
    for name, array in {
        "time": pa.array([10**9 + 1], pa.timestamp("ns")),
        "hash": pa.array([b"\xff\0"]),
        "uuid": pa.array([identifier.bytes], pa.uuid()),
    }.items():
        table = table.append_column(name, array)
    Path("rows.parquet").write_bytes(format_parquet(table))
    (row,) = keep_columns(run_cli, "rows.parquet", "time,hash,uuid")
    assert list(row.values())[-3:] == ["1970-01-01 00:00:01.000000001", "ff00", str(identifier)]


def test_keep_reads_the_members_of_a_protocols_records(run_cli):
    Path("events.jsonl").write_text('{"id": "abc"}\nbroken\n')
    rows = keep_columns(run_cli, "events.jsonl", "id", "--protocol", "nostr")
    assert [row["id"] for row in rows] == ["abc", None]
    assert run_cli("verify", "events.jsonl", "--protocol", "nostr", "--keep", "absent")[0] == 2


def test_kept_values_stay_text_in_a_spreadsheet_and_on_a_terminal(run_cli):
    values = ["=1+1", "a;@SUM(1)", "\t-2+3", "\uff1d1", "\x1b[2J\r=1", "user@example.com", "é"]
    path = save_records([INVALID_RECORD | {"=id": value} for value in values])
    options = "--scheme", "ed25519", "--keep", "=id", "--output", "out.csv"
    output = run_cli("verify", path, *options)[1]
    text = Path("out.csv").read_text("utf-8")
    assert all(line.isprintable() for line in (output + text).split("\n"))
    assert [row[-1] for row in csv.reader(io.StringIO(text))] == [
        *("'=id", "'=1+1", "a;'@SUM(1)", r"'\t-2+3'", "'\uff1d1", r"'\x1b[2J\r=1'"),
        *values[-2:],
    ]
