"""Quotes in CSV and TSV files neither hide rows nor change messages."""

import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import get_reasons
from support.files import FIELDS, VALID_RECORD, format_csv, format_unquoted, sign_text

from batchsig.files import delimited

FORGED_RECORD = VALID_RECORD | {"signature": "00"}


@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("note_index", range(4))
@pytest.mark.parametrize("middle", [[], [VALID_RECORD], [FORGED_RECORD] * 9], ids=len)
def test_stray_quotes_hide_no_row(verify_file, separator, note_index, middle):
    def add_note(record, note):
        members = list(record.items())
        members.insert(note_index, ("note", note))
        return dict(members)

    records = [add_note(VALID_RECORD, '"big'), *(add_note(record, "x") for record in middle)]
    records.append(add_note(VALID_RECORD, 'disk 5"'))
    result, _ = verify_file(format_unquoted(records, separator))
    expected = [None if record is VALID_RECORD else "malformed-signature" for record in middle]
    assert get_reasons(result) == ["malformed-record", *expected, None]
    assert "could be rows" in result.explain(0)


def test_stray_quotes_hide_no_short_row(verify_file):
    line = ",".join(VALID_RECORD.values())
    result, _ = verify_file(f'{",".join(FIELDS)},note\n{line},"big\n{line}\nend"\n')
    assert get_reasons(result) == ["malformed-record", None, "malformed-key"]


def test_a_signed_message_hides_no_row(verify_file):
    hidden_line = ",".join(FORGED_RECORD.values())
    content = format_csv([sign_text(f"a\n{hidden_line}\nb")])
    assert not verify_file(content, message_encoding="text")[0]


@pytest.mark.parametrize("suffix", ["", "\n\n"])
@pytest.mark.parametrize(("separator", "reason"), [(",", "malformed-record"), ("\t", "mismatch")])
def test_text_after_a_closing_quote_is_not_joined(verify_file, separator, reason, suffix):
    records = [sign_text("first"), sign_text('"pay 1"000', "pay 1000"), sign_text("last")]
    result, _ = verify_file(format_unquoted(records, separator) + suffix, message_encoding="text")
    assert get_reasons(result) == [None, reason, None]


def test_a_byte_order_mark_in_a_cell_is_text(verify_file):
    for signed_text, expected in (("\ufeffhi", None), ("hi", "mismatch")):
        record = {"message": None} | sign_text("\ufeffhi", signed_text)
        result, _ = verify_file(format_csv([record] * 9), message_encoding="text")
        assert get_reasons(result) == [expected] * 9


@pytest.mark.parametrize("text", ['"Hello" she said', '"Hello"', '"Hello', 'a 5" disk', 'a "b"'])
def test_tsv_with_or_without_quoting(verify_file, text):
    records = [sign_text("first"), sign_text(text), sign_text("a, b")]
    for content in (
        format_unquoted(records, "\t"),
        format_csv(records, delimiter="\t"),
        format_csv(records, delimiter="\t", quoting=csv.QUOTE_ALL),
    ):
        assert get_reasons(verify_file(content, message_encoding="text")[0]) == [None] * 3


def test_tsv_in_which_excel_quoted_a_comma(verify_file):
    content = format_unquoted([sign_text('"a, b"', "a, b")], "\t")
    assert verify_file(content, message_encoding="text")[0]


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("alphabet", ['a" \r\n\u2028\x0c', 'a" ,\t;'])
@given(data=st.data())
def test_files_from_a_csv_writer_are_valid(verify_file, separator, quoting, alphabet, data):
    texts = data.draw(st.lists(st.text(alphabet, max_size=8), min_size=1, max_size=8))
    dialect = {"delimiter": separator, "quoting": quoting, "lineterminator": "\r\n"}
    content = format_csv(list(map(sign_text, texts)), **dialect)
    assert get_reasons(verify_file(content, message_encoding="text")[0]) == [None] * len(texts)


def test_a_multi_line_message_in_the_first_column(verify_file):
    content = format_csv([{"message": None} | sign_text("two\nlines")] * 9)
    assert get_reasons(verify_file(content, message_encoding="text")[0]) == [None] * 9


@pytest.mark.parametrize("name", ["message", "Message", "Public Key"])
def test_a_duplicate_column_stops_the_run(verify_file, name):
    content = format_csv([VALID_RECORD | {"extra": "00"}], (*FIELDS, name))
    with pytest.raises(ValueError, match="2 columns are named"):
        verify_file(content)


@settings(max_examples=500)
@given(
    rows=st.lists(
        st.lists(st.text('a,"\n\r', max_size=2), min_size=1, max_size=3), min_size=1, max_size=3
    ),
    line_break=st.sampled_from(["\n", "\r\n"]),
)
def test_splitting_quoted_lines_agrees_with_the_standard_library(rows, line_break):
    text = "".join(",".join(f'"{cell}"' for cell in row) + line_break for row in rows)
    lines, header = (
        delimited._split_lines(text),
        delimited._Header(",", False, len(rows[0]), [], [], [], 1),
    )
    records = delimited._split_quoted_lines(text, len(lines), header)
    if records is None:
        assert len(set(map(len, rows))) > 1 or set("".join(map("".join, rows))) & set('"\r\n')
    else:
        assert records == list(csv.reader(lines, strict=True))
