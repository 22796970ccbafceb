"""Whatever is written, in whichever form, is read back the same."""

import contextlib
import csv
import io
import json
import random
import zipfile

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blindgrade.errors import Refusal
from blindgrade.tables import read_table
from blindgrade.tables.cells import as_number, as_paths, as_text
from tests.table_forms import FORMS, as_csv, as_json, as_jsonl, as_parquet, as_xlsx

COLUMNS = ["task_id", "prompt", "hours"]
ALIASES = {"task_id": ["id"], "prompt": ["request"]}
IDS = ["007", "1e5", "NA", "null", "12", "12.0", "1.10", "1,5", "TRUE", "2024-03-01", "9" * 20]
WESTERN = [*"ab ,;\t|\"'\\\n=#{[", "é ", "€ ", "ß ", " “x”", "_x0041_", "\n\n"]
ANY = [*WESTERN, *"я語😀\u2028\x85\xa0\ufeff"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
LINE_ENDS = ["\n", "\r\n", "\r"]

# One seed makes a whole table, which is far quicker than drawing each cell.
seeds = given(st.integers(0, 2**32).map(random.Random))


def table(chance, *, pieces=ANY):
    header = [
        chance.choice(["task_id", "Task ID", "TASK-ID ", "taskId", "ID"]),
        chance.choice(["prompt", "PROMPT\xa0", "Prompt (required)", "Request"]),
        chance.choice(["hours", "Hours"]),
    ]
    body = [
        [
            one,
            "".join(chance.choices(pieces, k=chance.randrange(30))) + ".",
            chance.randrange(400) / 4,
        ]
        for one in chance.sample(IDS, chance.randint(1, 5))
    ]
    order = chance.sample(range(3), 3)
    return [[row[index] for index in order] for row in [header, *body]], body


def untidy(chance, rows):
    above = chance.choice([[], [["Our tasks, Q3; draft"]], [[], ["Tasks", "", ""], ["By: us"], []]])
    gaps = [[], [], [[]], [["", "", ""]]]
    return above + [one for row in rows for one in [row, *chance.choice(gaps)]]


def read(content):
    return read_table(io.BytesIO(content), columns=COLUMNS, aliases=ALIASES)


def meaning(content):
    return [
        [
            as_text(row.cells["task_id"]),
            as_text(row.cells["prompt"]),
            as_number(row.cells["hours"], may_use_decimal_comma=row.may_use_decimal_comma),
        ]
        for row in read(content).rows
    ]


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
@seeds
def test_csv_and_tsv(encoding, chance):
    rows, expected = table(chance, pieces=WESTERN if encoding == "cp1252" else ANY)
    mark = chance.choice(".,")
    rows = [[str(c).replace(".", mark) if isinstance(c, float) else c for c in row] for row in rows]
    content = as_csv(
        untidy(chance, rows),
        delimiter=chance.choice(",;\t"),
        encoding=encoding,
        line_end=chance.choice(LINE_ENDS),
        quoting=chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    assert meaning(content) == expected


@seeds
def test_xlsx(chance):
    rows, expected = table(chance)
    rows = [[12 if cell == "12" else cell for cell in row] for row in untidy(chance, rows)]
    notes = chance.choice([{}, {"Notes": [["Read me"]]}, {"Empty": []}])
    assert meaning(as_xlsx(rows, inline=chance.random() < 0.3, **notes)) == expected


@seeds
def test_jsonl(chance):
    rows, expected = table(chance)
    content = as_jsonl(
        rows,
        encoding=chance.choice(UNICODE),
        line_end=chance.choice(LINE_ENDS) * chance.randint(1, 2),
        ensure_ascii=chance.random() < 0.5,
    )
    assert meaning(content) == expected


@pytest.mark.parametrize("shape", ["list", "wrapped", "columns", "pandas", "pandas split"])
@settings(max_examples=20)
@seeds
def test_json(shape, chance):
    rows, expected = table(chance)
    encoding, indent = chance.choice(UNICODE), chance.choice([None, 2])
    assert meaning(as_json(rows, shape=shape, encoding=encoding, indent=indent)) == expected


@seeds
def test_parquet(chance):
    rows, expected = table(chance)
    compression = chance.choice(["none", "snappy", "zstd"])
    content = as_parquet(rows, compression=compression, row_group_size=chance.randint(1, 5))
    assert meaning(content) == expected


@seeds
def test_lists_of_files(chance):
    pieces = [*"ab1é-_()'[]&#", "a b", "x, y", "sub/f"]
    paths = [f"{n}{''.join(chance.choices(pieces, k=9))}.pdf" for n in range(chance.randint(1, 9))]
    array = numpy.array(paths, dtype=chance.choice([object, str]))
    spellings = [json.dumps(paths), str(paths), str(array), repr(array)]
    spellings += [separator.join(paths) for separator in ("\n", "\r\n", ";", "; ")]
    for cell in spellings:
        assert as_paths(cell, exists=paths.__contains__) == paths


@pytest.mark.parametrize("form", [form for form in FORMS if "xlsx" not in form])
def test_a_cell_of_a_megabyte(form):
    body = [["a", 'Sé "this", now;\n' * 70_000, 1.5], ["b", "Go", 2]]
    assert meaning(FORMS[form]([COLUMNS, *body])) == body


def damaged(chance, content):
    at = chance.randrange(len(content))
    patch = chance.choice([b"", b'"', b"\0", b"-", b"9" * 9, chance.randbytes(2)])
    return content[:at] + patch + content[at + chance.choice([0, 1, 5, len(content)]) :]


@pytest.mark.parametrize("form", FORMS)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(form):
    chance = random.Random(form)
    content, refused = FORMS[form](table(chance, pieces=WESTERN)[0]), 0
    for _ in range(40):
        with contextlib.suppress(Refusal):
            refused += 1
            read(damaged_inside(chance, content) if "title" in form else damaged(chance, content))
            refused -= 1
    assert refused


def damaged_inside(chance, workbook):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(workbook)) as old, zipfile.ZipFile(file, "w") as new:
        victim = chance.choice([name for name in old.namelist() if name.startswith("xl/")])
        for name in old.namelist():
            new.writestr(
                name, damaged(chance, old.read(name)) if name == victim else old.read(name)
            )
    return file.getvalue()
