"""JSON Lines and JSON arrays give the same verdicts."""

import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import get_reasons
from support.files import SIGNER, VALID_RECORD, format_json_lines, sign_text

from batchsig.files import json_records
from batchsig.files.json_members import MemberSelector
from batchsig.files.json_runs import RunParser
from batchsig.files.json_syntax import parse_line
from batchsig.files.selection import ColumnSelection

VALID_OBJECT = json.dumps(VALID_RECORD)


@pytest.fixture(params=["lines", "array"])
def verify_objects(request, verify_file):
    def verify_texts(texts, **options):
        content = "\n".join(texts) if request.param == "lines" else f"[{','.join(texts)}]"
        return verify_file(content, **options)[0]

    return verify_texts


@pytest.mark.parametrize(
    "value",
    ["NaN", "-Infinity", "1e999", '"\\ud800"', '"\udcff"', "9" * 5000, '{"message":0,"message":1}'],
    ids=range(7),
)
def test_an_ignored_member_may_hold_anything(verify_objects, value):
    unusual = f'{{"other": {value}, "other": 0, {VALID_OBJECT[1:]}'
    assert get_reasons(verify_objects([unusual])) == [None]
    assert get_reasons(verify_objects([VALID_OBJECT, unusual, VALID_OBJECT])) == [None] * 3


@pytest.mark.parametrize("name", ["message", "Message", " message", "m\\u0065ssage", "public-key"])
def test_a_duplicate_member_invalidates_its_row(verify_objects, name):
    first, last = f'{{"{name}": "00", {VALID_OBJECT[1:]}', f'{VALID_OBJECT[:-1]}, "{name}": "00"}}'
    for duplicate in (first, last):
        assert get_reasons(verify_objects([duplicate] * 3)) == ["malformed-record"] * 3
        result = verify_objects([VALID_OBJECT, duplicate, VALID_OBJECT])
        assert get_reasons(result) == [None, "malformed-record", None]
        assert "duplicate" in result.explain(1)


def test_the_caller_may_select_members_that_differ_in_case(verify_objects):
    text = VALID_OBJECT.replace('"signature"', '"M"').replace('"message"', '"m"')
    assert verify_objects([text], fields={"message": "m", "signature": "M"})


def test_members_may_change_their_order(verify_objects):
    assert verify_objects([VALID_OBJECT, json.dumps(dict(reversed(VALID_RECORD.items())))] * 3)


def test_surrogate_escapes_do_not_stand_for_bytes(verify_objects):
    record = sign_text("\udcc3\udca9", "\u00e9")
    assert record["signature"] == SIGNER.sign(b"\xc3\xa9").hex()
    result = verify_objects([json.dumps(record)], message_encoding="text")
    assert get_reasons(result) == ["malformed-message"]


@pytest.mark.parametrize("line", ["{broken", VALID_OBJECT * 2, VALID_OBJECT + "x"], ids=range(3))
def test_an_unparsable_line_gives_one_verdict_alone_or_among_others(verify_file, line):
    assert get_reasons(verify_file(line)[0]) == ["malformed-record"]
    result, _ = verify_file(f"{line}\n" * 5 + VALID_OBJECT)
    assert get_reasons(result) == ["malformed-record"] * 5 + [None]


def test_a_block_boundary_does_not_split_a_number(verify_file):
    result, _ = verify_file(f"[{VALID_OBJECT}" + ",123456.75e+10" * 500 + "]")
    assert get_reasons(result) == [None] + ["malformed-record"] * 500


def test_a_field_is_missing_only_if_no_sampled_object_has_it(verify_file, monkeypatch):
    monkeypatch.setattr(json_records, "SAMPLED_OBJECT_COUNT", 20)
    incomplete = {"public_key": VALID_RECORD["public_key"], "message": ""}
    result, _ = verify_file(format_json_lines([incomplete] * 19 + [VALID_RECORD]))
    assert get_reasons(result) == ["malformed-signature"] * 19 + [None]
    with pytest.raises(ValueError, match="no column 'signature'"):
        verify_file(format_json_lines([incomplete] * 20 + [VALID_RECORD]))


NESTED_FIELDS = {"public_key": "key", "message": "event.body.data", "signature": "event.sig"}


def format_nested(prefix="", inner_prefix=""):
    key, message, signature = map(json.dumps, VALID_RECORD.values())
    event = f'{{{inner_prefix}"body": {{"data": {message}}}, "sig": {signature}}}'
    return f'{{{prefix}"key": {key}, "event": {event}}}'


@pytest.mark.parametrize("other", ["", '"n": 1.5,', '"tags": [["a"]],', '"sig": "00",'])
def test_fields_reach_nested_members(verify_objects, other):
    nested = format_nested(other)
    assert verify_objects([nested] * 5, fields=NESTED_FIELDS)
    others = [nested.replace('"event"', '"Event"'), '{"key": "00", "event": "text"}', nested]
    reasons = get_reasons(verify_objects(others, fields=NESTED_FIELDS))
    assert reasons == [None, "malformed-key", None]


def test_a_member_may_have_a_dot_in_its_name(verify_objects):
    text = VALID_OBJECT.replace('"signature"', '"event.sig"')
    assert verify_objects([text] * 2, fields={"signature": "event.sig"})


@pytest.mark.parametrize(
    ("prefix", "inner_prefix"),
    [
        ('"event": {},', ""),
        ('"EVENT": null,', ""),
        ('"event.sig": "00",', ""),
        ("", '"sig": "00",'),
        ("", '"Sig": "00",'),
        ("", '"body": {"other": 1},'),
    ],
)
def test_a_duplicate_on_the_path_invalidates_its_row(verify_objects, prefix, inner_prefix):
    duplicate, nested = format_nested(prefix, inner_prefix), format_nested()
    result = verify_objects([duplicate] * 3, fields=NESTED_FIELDS)
    assert get_reasons(result) == ["malformed-record"] * 3
    result = verify_objects([nested, duplicate, nested], fields=NESTED_FIELDS)
    assert get_reasons(result) == [None, "malformed-record", None]


def test_a_missing_field_lists_the_nested_names(verify_objects):
    with pytest.raises(ValueError, match=r"among 'key', 'event\.body', 'event\.sig'; use"):
        verify_objects([format_nested()])


ESCAPED_TEXTS = st.lists(
    st.sampled_from(["a", "b", "é", "\udcff", "\t", r"\"", r"\\", r"\u0061", r"\ud83d", r"\ude00"]),
    max_size=2,
).map(lambda parts: f'"{"".join(parts)}"')
NAMES = st.sampled_from(['"a"', '"b"', '"c"', '"B"', '"b.a"', r'"\u0061"']) | ESCAPED_TEXTS
SCALARS = st.sampled_from(
    ["7", "9" * 30, "1.10", "1e999", "01", "NaN", "null", "true", "[1]", '["a"]']
)


def format_object(members):
    return "{" + ",".join(f"{name}: {value}" for name, value in members) + "}"


@st.composite
def draw_similar_lines(draw):
    """Draw lines that have the selected members, and a few more that differ between lines."""
    values = ESCAPED_TEXTS | SCALARS
    extras = st.lists(st.tuples(NAMES, values), max_size=1)
    shared_outer, shared_inner, lines = draw(extras), draw(extras), []
    for _ in range(draw(st.integers(1, 3))):
        outer, inner = shared_outer + draw(extras), shared_inner + draw(extras)
        inner_object = format_object([*inner, ('"a"', draw(values))])
        lines.append(format_object([('"a"', draw(ESCAPED_TEXTS)), ('"b"', inner_object), *outer]))
    return lines


@settings(max_examples=400)
@given(draw_similar_lines())
@example(['{"a":"x","b":{"a":1}}', '{"b":{"a":12345678901234567890123},"a":"y"}'])
@example(['{"a":"x","b":{"a":1}}', '{"a":"x","b":{"a":1.10}}'])
@example(['{"a":"x","b":{"a":1}}', r'{"a":"x","b":{"a":1,"\u0061":2}}'])
@example([r'{"a":"\\","b":{"a":"\""}}', r'{"a":"\\","a":"\\","b":{"a":""}}'])
@example(['{"a":"x","b":{"a":1},"c":1,"c":2}'])
@example(['{"a":"x","b.a":"y","b":{}}', '{"a":"x","b.a":"y","b":{"a":"z"}}'])
@example(['{"a":"x","b.a":"y","b":0}', '{"a":"x","b.a":"y","b":{"a":"z"}}'])
@example([r'{"a":"\ud83d\ude00","b":{"a":"\ude00"}}'])
def test_runs_agree_with_single_lines(lines):
    selector = MemberSelector(ColumnSelection({"first": "a", "second": "b.a"}))
    columns = RunParser(selector).parse_run(lines)
    for index, line in enumerate(lines if columns else []):
        expected = selector.select_cells(selector.match_values(parse_line(line)))
        cells = [column[index] for column in columns]
        assert [(isinstance(c, str), str(c)) for c in cells] == [
            (isinstance(c, str), str(c)) for c in expected
        ]


@settings(max_examples=500)
@given(
    st.lists(
        st.sampled_from(
            [*'[]{},:"\\ \t\x1f-+.0e1u', '"a"', "00e9", "d800", "true", "nul", "\u00a0"]
        ),
        max_size=7,
    ).map("".join)
)
@example('"\t"')
@example(r'"\x"')
@example(r'"\u12"')
@example("[1,]")
@example("-01")
@example("1.")
def test_msgspec_skips_only_what_the_standard_library_accepts(value):
    lines = ['{"a":"x","ignored":0}', f'{{"a":"x","ignored":{value}}}']
    selector = MemberSelector(ColumnSelection({"first": "a"}))
    if RunParser(selector).parse_typed_run(lines):
        assert [name for name, _ in parse_line(lines[1])] == ["a", "ignored"]


def test_msgspec_parses_nested_objects_numbers_and_escaped_quotes():
    selector = MemberSelector(ColumnSelection({"first": "a", "second": "b.a"}))
    lines = [
        json.dumps({"a": '"', "n": n, "b": {"a": "y", "list": [n, "z"]}}) for n in (1, None, "x")
    ]
    assert RunParser(selector).parse_typed_run(lines) == [['"'] * 3, ["y"] * 3]
