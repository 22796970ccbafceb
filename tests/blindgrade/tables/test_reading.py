import csv
import io

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blindgrade.errors import Refusal
from blindgrade.tables import NotThisTable, Row, Table, UnclearTable, read_table
from blindgrade.tables.cells import as_number, as_text

CSV = 'task_id,prompt\n007,"Café, ""now""\nplease"\nb,Go\n'
JSONL = '{"task_id":"007","prompt":"Café, \\"now\\"\\nplease"}\n{"task_id":"b","prompt":"Go"}\n'
ROWS = [{"task_id": "007", "prompt": 'Café, "now"\nplease'}, {"task_id": "b", "prompt": "Go"}]


def read(content):
    content = content.encode() if isinstance(content, str) else content
    return read_table(io.BytesIO(content), columns=["task_id", "prompt"])


def parquet(rows):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    return file.getvalue()


SAME_TABLE = {
    "parquet": parquet([row | {"other": 1} for row in ROWS]),
    "csv": CSV,
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "utf-16 with no mark": CSV.encode("utf-16-le"),
    "crlf": CSV.replace("\n", "\r\n"),
    "python's csv on windows": CSV.replace("Go\n", "Go\r\r\n"),
    "semicolons": 'sep=;\ntask_id;prompt\n007;"Café, ""now""\nplease"\nb;Go',
    "tabs": 'task_id\tprompt\n007\t"Café, ""now""\nplease"\nb\tGo',
    "title and blank rows": f"Our tasks,\n\n{CSV},\n\n",
    "headings as typed": CSV.replace("task_id,prompt", "Task ID,Prompt "),
    "spaces after commas": 'task_id, prompt\n007, "Café, ""now""\nplease"\nb, Go',
    "repeated header": CSV.replace("b,Go", "task_id,prompt\nb,Go"),
    "pandas index": ',task_id,prompt\n0,007,"Café, ""now""\nplease"\n1,b,Go',
    "wrapped heading": 'task_id,"our\nnote",prompt\n007,,"Café, ""now""\nplease"\nb,,Go',
    "csv in a code fence": f"```csv\n{CSV}```\n",
    "jsonl": JSONL,
    "jsonl in a code fence": f"```jsonl\n// exported today\n{JSONL}\n```\n",
    "json array": "[\n" + JSONL.replace("}\n{", "},\n{") + "]",
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(form):
    table = read(SAME_TABLE[form])
    assert ([row.cells for row in table.rows], table.warnings) == (ROWS, [])


def test_rows_are_numbered_as_a_spreadsheet_or_an_editor_shows_them():
    assert [row.place for row in read(f"Title\n{CSV}").rows] == ["row 3", "row 4"]
    assert [row.place for row in read(f"\n{JSONL}").rows] == ["line 2", "line 3"]


def test_a_guessed_encoding_comes_with_a_warning():
    table = read(CSV.encode("cp1252"))
    assert [row.cells for row in table.rows] == ROWS
    assert "read as Windows-1252" in table.warnings[0]


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ('task_id,prompt\na,1.234\nb,"7,5"', "“1.234” is read as a fraction, though “7,5”"),
        ("task_id,prompt,note\na,Go\nb,Go,x\n", "fewer cells than the header (2)"),
        ("task_id,prompt,note\na,Go, then stop,\n", "Every row has more cells than the header"),
        ('task_id,prompt,note\na,"Go,x\nb,Stop,y\nc,Cut 5",z\n', "to hold further rows (2)"),
        ('task_id\tprompt\na\t"Go\nb\tCut 5"\n', "to hold further rows (2)"),
        ("a,Go\ntask_id,prompt\nb,Stop\n", "the rows above it (1) were not read"),
        ("task_id,,prompt\na,x,Go\n", "Column B has no heading. It holds “x”."),
    ],
)
def test_rows_that_may_have_shifted_come_with_a_warning(content, warning):
    assert warning in read(content).warnings[0]


def test_a_json_number_keeps_its_spelling():
    table = read('{"task_id": 1.10}\n{"task_id": 12345678901234567890}')
    assert [as_text(row.cells["task_id"]) for row in table.rows] == ["1.10", "12345678901234567890"]


def test_a_very_long_cell_and_unicode_line_separators_are_kept():
    prompt = "word\u2028" * 100_000
    assert read(f"task_id,prompt\na,{prompt}").rows[0].cells["prompt"] == prompt
    assert read(f'{{"task_id":"a","prompt":"{prompt}"}}').rows[0].cells["prompt"] == prompt


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("task_id,prompt\na,Go, then stop\n", "Row 2: It has 3 cells for 2 columns."),
        ("task_id,prompt,note\na,Go, then stop,\nb,Go,\n", "Row 2: It has 4 cells for 3 columns."),
        ('task_id,prompt\na,Go\nb,"Stop\nc,Go\n', "Row 3: It has an unclosed quote"),
        ("task_id,prompt,Prompt\na,b,c\n", "more than one prompt column"),
        ("task_id,prompt\na,Привет\n".encode("cp1251"), "Line 2 is in an unknown text encoding"),
        ("task_id,prompt\na,é\n".encode() + b"b,\xe9\n", "Line 3 is in an unknown text encoding"),
        (CSV + "\0" * 40, "not copied whole"),
        ('{"task_id":"a"}\n{"task_id":"b\n{"task_id":"c"}', "Line 2: It is not valid JSON"),
        ('{"task_id":"a","task_id":"b"}', "Line 1: The field “task_id” is given twice."),
        ('{"task_id":"a"}\n3', "Line 2: Each line must hold one object"),
        ('{"task_id":' + "[" * 5000, "too deep"),
        (parquet(ROWS)[:-20], "damaged or cut short"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\n", "is a Git LFS pointer"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old Office file such as .xls, or has a password"),
        (b"\x1f\x8b\x08", "is compressed"),
        ("<!DOCTYPE html><table>", "is a web page"),
    ],
    ids=range(16),
)
def test_a_table_that_could_be_misread_is_refused(content, cause):
    with pytest.raises(Refusal) as refusal:
        read(content)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    "content", ["id,prompt\n1,Go", '{"id": 1, "prompt": "Go"}', parquet([{"id": 1, "prompt": ""}])]
)
def test_a_table_without_the_key_column_says_what_it_has(content):
    with pytest.raises(NotThisTable) as refusal:
        read(content)
    assert str(refusal.value) == "There is no task_id column. The columns are “id” and “prompt”."


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\0")), st.sampled_from(",;\t"))
def test_any_text_survives_csv(prompt, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([["task_id", "prompt"], ["a", prompt]])
    assert read(file.getvalue()).rows[0].cells == {"task_id": "a", "prompt": prompt}


@pytest.mark.parametrize(
    ("content", "number"),
    [
        ("task_id,prompt\na,1.234", 1.234),
        ('{"task_id": "a", "prompt": 1.234}', 1.234),
        ('task_id,prompt\na,"1,234.5"', 1234.5),
        ("task_id;prompt\na;1.234,5", 1234.5),
        ('task_id,prompt\na,"1,234"', None),
        ("task_id;prompt\na;1,234", None),
        ("task_id;prompt\na;1.234", None),
    ],
)
def test_a_mark_before_three_digits_is_read_only_where_it_is_plain(content, number):
    row = read(content).rows[0]
    try:
        found = as_number(row.cells["prompt"], may_use_decimal_comma=row.may_use_decimal_comma)
    except Refusal:
        found = None
    assert found == number


def test_parquet_numbers_gain_no_digits():
    columns = {"task_id": [12.0], "prompt": [7.3]}
    pyarrow.parquet.write_table(pyarrow.table(columns), file := io.BytesIO())
    assert list(map(as_text, read(file.getvalue()).rows[0].cells.values())) == ["12", "7.3"]


def test_a_mapping_beats_a_name_which_beats_an_alias():
    def cells(content, **options):
        aliases = {"task_id": ["id", "no"]}
        stream = io.BytesIO(content)
        table = read_table(
            stream, columns=["task_id"], aliases=aliases, keep_unknown=True, **options
        )
        return table.rows[0].cells["task_id"], table.rows[0].unknown

    content = b"ID,Task ID,Ref,Ref\na,b,c,d"
    assert cells(content) == ("b", {"ID": "a", "Ref": "c", "Ref (2)": "d"})
    assert cells(content, mapping={"Ref (2)": "task_id"})[0] == "d"
    assert cells(content, mapping={"Task ID": ""})[0] == "a"
    with pytest.raises(UnclearTable, match="more than one task_id column: “id” and “no”"):
        cells(b"id,no\na,b")


def test_rows_and_tables_are_built_and_compared_as_scripts_know_them():
    assert read("task_id,prompt\na,Go").rows == [Row("row 2", {"task_id": "a", "prompt": "Go"})]
    assert read("Task ID,prompt,x\na,Go,").columns == ["task_id", "prompt", "x"]
    assert Table(["task_id"], []).warnings == []
    assert str(NotThisTable("No.")) == "No."


def test_unknown_columns_that_make_a_parquet_file_too_large_are_left_out(monkeypatch):
    monkeypatch.setattr("blindgrade.tables.parquet.MOST_TABLE_BYTES", 1000)
    stream = io.BytesIO(parquet([row | {"scan": bytes(1000)} for row in ROWS]))
    table = read_table(stream, columns=["task_id", "prompt"], keep_unknown=True)
    assert [(row.cells, dict(row.unknown)) for row in table.rows] == [(row, {}) for row in ROWS]
    assert "too large" in table.warnings[0]
