import csv
import io
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dechaff.core.errors import DechaffError
from dechaff.core.lesson import Lesson, Origin
from dechaff.lesson_files import Row, read_import, read_lessons, read_rows, write_lessons

LESSONS = [Lesson("hello, all", "normal"), Lesson("加微信; 领红包", "scam")]
CSV = 'text,label\n"hello, all",normal\n加微信; 领红包,scam\n'
JSONL = '{"text": "hello, all", "label": "normal"}\n{"text": "加微信; 领红包", "label": "scam"}\n'
AWKWARD = st.text("=+-@＝'\",;\t\r\n \0\ufeff\u2028\\{a加😀") | st.sampled_from(
    ["text", "\ntext;label;author\n"]
)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", CSV),
        ("A.CSV", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", CSV.replace("\n", "\r")),
        ("a.csv", 'sep=;\nLabel;Text;\nNormal;hello, all;\n;;\nSCAM ;"加微信; 领红包";\n'),
        ("a.csv", 'Text\n"Our lessons", 2026\n\n' + CSV + ",\n\n"),
        ("a.csv", 'id, text, label\n1, "hello, all", ham\n2, 加微信; 领红包, scam\n3, , scam'),
        ("a.csv", CSV.replace("normal\n", "normal\n\ufefftext,label\n")),
        ("a.txt", "text\tlabel\nhello, all\tnormal\n加微信; 领红包\tscam\n"),
        ("a.csv", CSV.replace("normal", "ｎｏｒｍａｌ")),
        ("a.jsonl", JSONL),
        ("a.jsonl", "\ufeff" + JSONL.replace("\n", "\r\n\r\n").replace('"text"', '"Text"')),
        ("standard input", JSONL),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(name, text):
    assert read_lessons(text.encode(), name) == LESSONS


def test_one_message_a_line_takes_the_given_label():
    lessons = read_lessons(b'text\r\n\r\n{a, "b\r\n', "a.txt", "Spam")
    assert lessons == [Lesson("text", "spam"), Lesson('{a, "b', "spam")]


def test_a_rows_own_label_stands():
    lessons = read_lessons(b"text,label\na,normal\nb,\n", "a.csv", "spam")
    assert lessons == [Lesson("a", "normal"), Lesson("b", "spam")]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.jsonl", JSONL.encode() + b"{oops\n", "line 3: each line must be one JSON object"),
        ("a.jsonl", b'{"message": "a", "label": "spam"}', 'line 1: no "text"'),
        ("a.jsonl", b'{"text": 5, "label": "spam"}', "line 1: .* in quotes"),
        ("a.jsonl", b'{"text": "a"}', "line 1: no label"),
        ("a.jsonl", b'{"text": "a", "label": 0}', "line 1: .* could mean either"),
        ("a.jsonl", b'{"text": "a", "label": "@everyone"}', "line 1: .* no category name"),
        ("a.jsonl", b"[" * 100_000, "line 1: .* not in an array"),
        ("a.txt", b"hello", "no label"),
        ("a.txt", b"a" * 20_001, "longer than 20,000"),
        ("a.txt", b"a" * 600_000, "500,000"),
        ("a.txt", "hello".encode("utf-16-le"), "UTF-8"),
        ("a.csv", b"", "no lessons"),
        ("a.csv", b"hello,normal\n", "no header"),
        ("a.csv", b"text,label,Text\n", "two columns"),
        ("a.csv", b'title\ntext,label\n"a\nb",spam\nhi, all,normal\n', "line 5: more cells"),
        ("a.csv", b'text,label\n"open,spam\nb,spam\n', "line 2: a quote"),
        ("a.csv", CSV.encode("gbk"), "line 3: not UTF-8"),
        ("a.csv", b"text,label" + b"".join(b"\na,c%d" % n for n in range(25)), "line 26: more"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(name, data, cause):
    with pytest.raises(DechaffError, match=cause):
        read_lessons(data, name)


@pytest.mark.parametrize(
    ("limit", "cause"), [("rows.MAX_FILE_BYTES", "larger"), ("MAX_LESSONS", "more")]
)
def test_the_size_limits_hold(monkeypatch, limit, cause):
    monkeypatch.setattr(f"dechaff.lesson_files.{limit}", 1)
    with pytest.raises(DechaffError, match=cause):
        read_lessons(CSV.encode(), "a.csv")


def test_rows_to_check_keep_blank_texts_and_their_place_in_time():
    data = b'{"text": " "}\n{"text": "\\ud83d", "author": 0, "second": 0, "channel": "c"}\n'
    assert read_rows(data, "a.jsonl") == [Row(" "), Row("\ufffd", None, "0", 0.0, "c")]
    with pytest.raises(DechaffError, match='line 2: "second" must be a number'):
        read_rows(b"text,second\na,noon", "a.csv")


@settings(derandomize=True, deadline=None)
@given(st.lists(st.builds(Lesson, AWKWARD.filter(str.strip), st.just("垃圾 ads")), min_size=1))
def test_an_export_comes_back_whole_and_no_cell_is_a_formula(lessons):
    for format in ("jsonl", "csv"):
        data = write_lessons(lessons, format)
        assert read_lessons(data, f"a.{format}") == read_lessons(data, "unnamed") == lessons
    for row in csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")):
        assert not any(cell.lstrip().startswith(tuple("=+-@＝")) for cell in row)


def test_a_damaged_file_is_read_or_refused_clearly():
    chance = random.Random(1)
    for _ in range(2000):
        data = bytearray(chance.choice([CSV, JSONL]).encode())
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(data))
            data[at : at + chance.randint(0, 3)] = chance.choices(b'",;\n\r\0\\{}[]:1\xff', k=2)
        name = chance.choice(["a.csv", "a.jsonl", "a.txt"])
        try:
            lessons = read_lessons(bytes(data), name, "spam")
        except DechaffError as error:
            assert str(error).startswith(name)
        else:
            assert read_lessons(write_lessons(lessons, "csv"), "a.csv") == lessons


def test_a_category_written_in_chinese_is_the_built_in_one():
    lessons = read_lessons("text,label\n甲,诈骗\n乙,賭博\n丙,正常\n".encode(), "a.csv")
    assert [lesson.label for lesson in lessons] == ["scam", "gambling", "normal"]


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_origins_come_back_and_no_spreadsheet_would_round_an_id(format):
    big = 2**63 - 1
    each = [Origin(big, 1_800_000_000.25, big - 1, big - 2), Origin(taught_at=0.0)]
    origins = {lesson.text: origin for lesson, origin in zip(LESSONS, each, strict=True)}
    data = write_lessons(LESSONS, format, origins)
    assert read_import(data, "unnamed") == (LESSONS, origins)
    assert f'"id:{big}"'.encode() in data


@pytest.mark.parametrize(
    ("column", "value"),
    [("author_id", "1.23E+18"), ("channel_id", "9" * 19), ("taught_at", "9999-12-31T23:00-09:00")],
)
def test_a_mangled_origin_stops_an_import_but_not_a_check(column, value):
    data = f"text,label,{column}\nhello,normal,{value}".encode()
    with pytest.raises(DechaffError, match=f"line 2: {column} is not"):
        read_import(data, "a.csv")
    assert read_lessons(data, "a.csv") == [Lesson("hello", "normal")]


def test_spaces_inside_a_quoted_header_do_not_matter():
    lessons = read_lessons(b'"text ";" label "\r\n"hi";"normal"\r\n', "a.csv")
    assert [(lesson.text, lesson.label) for lesson in lessons] == [("hi", "normal")]
