import csv
import io
import json
import unicodedata
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from posewright.core import limits
from posewright.core.errors import PosewrightError
from posewright.core.formats import prompt_list
from posewright.core.formats.prompt_list import Row

TABLE = [
    ["prompt", "frame", "seed", "name"],
    ["sitting at a café, arms crossed", "1", "", "Señor"],
    ['a "Y" pose; on tiptoe', "1200", "7", ""],
]
ROWS = [Row(0, TABLE[1][0], 1, None, "Señor"), Row(0, TABLE[2][0], 1200, 7)]
seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def table(rows=TABLE, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lists")

    def read(content, name="list.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return prompt_list.read(folder / name)

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    {
        "clean.csv": table(),
        "mark.csv": table().encode("utf-8-sig"),
        "windows.CSV": table().encode("cp1252"),
        "unicode text.txt": table(delimiter="\t").encode("utf-16"),
        "total.csv": table([*TABLE, ["Total", "1201", "7", ""]]),
        "tabs.tsv": table(delimiter="\t"),
        "semicolons.csv": "sep=;\n" + table(delimiter=";"),
        "old mac.csv": table(lineterminator="\r"),
        "all quoted.csv": table(quoting=csv.QUOTE_ALL),
        "decomposed.csv": unicodedata.normalize("NFD", table()),
        "header.csv": table(row[::-1] for row in [[" Prompts", "FRAME ", "Seed", "Name"], *TABLE[1:]]),
        "title.csv": table([["Shot 12: prompts", "", ""], [], *TABLE[:2], ["", "", ""], [], TABLE[0], TABLE[2]]),
        "other columns.csv": table(["", *row, "notes", ""] for row in TABLE),
        "numbers.csv": table([TABLE[0], [TABLE[1][0], "1.0", " ", "Señor"], [TABLE[2][0], "1,200", "7.00E+00"]]),
        "list.json": json.dumps([dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]).encode("utf-8-sig"),
        "object.json": json.dumps(
            {
                "Prompts": [
                    {"Prompt": TABLE[1][0], "frame": 1.0, "seed": None, "name": "Señor"},
                    {"prompt": TABLE[2][0], "frame": 1200, "seed": 7},
                ]
            }
        ),
    }.items(),
    ids=lambda value: str(value)[:16],
)
def test_a_table_reads_the_same_however_it_was_saved(read, name, content):
    assert [replace(row, number=0) for row in read(content, name)] == ROWS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "# Shot 12\nsitting, arms crossed\n\n  Риба  Девуди \n"),
        ("a.txt", '```\n"sitting, arms crossed"\r\n\r\nРиба Девуди\n```'),
        ("a.csv", "Prompt\nsitting, arms crossed\n\nРиба Девуди\n"),
    ],
)
def test_one_prompt_a_line_keeps_its_commas_and_line_numbers(read, name, content):
    assert read(content, name) == [Row(2, "sitting, arms crossed"), Row(4, "Риба Девуди")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (",3", "prompt is empty"),
        ("x" * 1001 + ",3", "limit is 1,000"),
        ("wave,1.5", "frame must be a whole number, not '1.5'"),
        ("wave,#N/A", "not '#N/A'"),
        ("wave,1.000", "two ways"),
        ("wave,2000000", "frame must be between"),
        ("wave,1,-1", "seed must be between"),
        ("sit, relaxed,1,2", "more cells than the header"),
    ],
)
def test_a_bad_row_names_its_cause_and_leaves_the_others(read, line, cause):
    bad, good = read(f"prompt,frame,seed\n{line}\nbow,4,5\n")
    assert (bad.number, good) == (2, Row(3, "bow", 4, 5))
    assert cause in bad.error


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "holds no prompts"),
        ("a.csv", "prompt,frame\n", "holds no prompts"),
        ("a.csv", "text,frame\nwave,1\n", "without a column headed 'prompt'"),
        ("a.txt", "text\tframe\nwave\t1\n", "without a column headed 'prompt'"),
        ("a.csv", "prompt,Prompt\na,b\n", "more than one column"),
        ("a.csv", 'prompt,frame\nbow,1\n"wave,2\nsit,3\n', "quotes in line 3"),
        ("a.xlsx", b"PK\3\4\0\0", "not a text file"),
        ("a.json", "[1,", "not valid JSON"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.json", '{"poses": []}', "list of prompts"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_bad_file_names_its_cause(read, name, content, cause):
    with pytest.raises(PosewrightError, match=cause):
        read(content, name)


def test_too_many_prompts_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "POSES", 3)
    with pytest.raises(PosewrightError, match="limit of 3 prompts"):
        read("wave\n" * 4, "a.txt")


@seeded
@given(
    st.lists(st.tuples(st.text("abé,;|\"' \n\t").map("x{}".format), st.integers(-9999, 9999)), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_a_spreadsheet_writes_is_read_back(read, rows, delimiter, encoding):
    found = read(table([("prompt", "frame"), *rows], delimiter=delimiter).encode(encoding))
    assert [(row.prompt, row.frame) for row in found] == [(" ".join(text.split()), frame) for text, frame in rows]


@seeded
@given(
    st.binary() | st.text('prompt,;\t"\n\r19.e-[]{}:').map("prompt,seed\n{}".format), st.sampled_from(["a.csv", "a"])
)
def test_any_bytes_give_rows_or_a_message(read, content, name):
    try:
        rows = read(content, name)
    except PosewrightError as error:
        assert name in str(error)
    else:
        assert all(row.error or row.prompt == limits.clean_prompt(row.prompt) for row in rows)
