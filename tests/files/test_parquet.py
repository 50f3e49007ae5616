"""Damaged and unusual Parquet files."""

import pyarrow as pa
import pytest
from support import get_reasons
from support.files import VALID_RECORD, format_parquet, sign_text


@pytest.mark.parametrize("use_dictionary", [False, True])
@pytest.mark.parametrize(
    ("field", "reason"),
    [
        ("scheme", "refused"),
        ("public_key", "malformed-key"),
        ("message", "malformed-message"),
        ("signature", "malformed-signature"),
    ],
)
def test_invalid_utf8_affects_only_its_row(verify_file, field, reason, use_dictionary):
    record = sign_text("hi") | {"scheme": "ed25519"}
    cell = record[field].encode()
    columns = {name: [value] * 3 for name, value in record.items()}
    columns[field] = pa.array([cell, b"\xff\xfe", cell]).view(pa.string())
    content = format_parquet(pa.table(columns), use_dictionary=use_dictionary)
    result, _ = verify_file(content, None, message_encoding="text")
    assert get_reasons(result) == [None, reason, None]


def test_page_checksums_are_verified(verify_file):
    options = {"compression": None, "write_statistics": False, "write_page_checksum": True}
    content = format_parquet([sign_text("original")], **options)
    assert verify_file(content, message_encoding="text")[0]
    with pytest.raises(ValueError, match=r"damaged.*checksum"):
        verify_file(content.replace(b"original", b"Original"), message_encoding="text")


@pytest.mark.parametrize("name", ["message", "MESSAGE"])
def test_a_duplicate_column_stops_the_run(verify_file, name):
    table = pa.Table.from_pylist([VALID_RECORD]).append_column(name, [["00"]])
    with pytest.raises(ValueError, match="2 columns are named 'message'"):
        verify_file(format_parquet(table))


@pytest.mark.parametrize("cell", [1.5, [1], {"string": "00"}])
def test_other_column_types_stop_the_run(verify_file, cell):
    with pytest.raises(ValueError, match="column 'message' holds"):
        verify_file(format_parquet([VALID_RECORD | {"message": cell}]))


def test_a_column_of_nulls_is_missing_values(verify_file):
    result, _ = verify_file(format_parquet([VALID_RECORD | {"message": None}] * 2))
    assert get_reasons(result) == ["malformed-message"] * 2


def test_fields_reach_the_members_of_structs(verify_file):
    key, message, signature = VALID_RECORD.values()
    record = {"key": key, "event": {"n": 1, "body": {"data": message}, "sig": signature}}
    fields = {"public_key": "key", "message": "Event.body.data", "signature": "event.sig"}
    result, _ = verify_file(format_parquet([record, record | {"event": None}]), fields=fields)
    assert get_reasons(result) == [None, "malformed-signature"]
    with pytest.raises(ValueError, match=r"2 columns are named 'event\.sig'"):
        verify_file(format_parquet([record | {"event.sig": "00"}]), fields=fields)
