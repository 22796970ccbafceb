import csv
import io

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blindgrade.errors import Refusal
from blindgrade.tables import NotThisTable, read_table
from blindgrade.tables.cells import as_text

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
        ("task_id,prompt,note\na,Go\nb,Go,x\n", "fewer cells than the header (2)"),
        ("task_id,prompt,note\na,Go, then stop,\n", "Every row has more cells than the header"),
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
    ],
    ids=range(12),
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
