from urllib.parse import parse_qsl

import pytest

from blindgrade.documents.previews import text
from tasks.packets.viewers import PreviewSource
from tasks.packets.viewers.places import Place, place_in
from tests.previewing import made, png, source_of, zip_of
from tests.workbooks import preview_of, workbook_of


def words(source, query):
    return place_in(source, dict(parse_qsl(query))).words


def source(kind, **layout):
    return PreviewSource("A-1", kind, layout, "/file/", [].__getitem__)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("page=2&x=10.5&y=100", Place({"page": "2", "x": "10.5", "y": "100"}, "slide 2")),
        ("page=2&x=101&y=5", Place({"page": "2"}, "slide 2")),
        ("page=2&x=nan&y=5&words=forged&line=3", Place({"page": "2"}, "slide 2")),
        ("typed=Slide 3", Place({"page": "3"}, "slide 3")),
        ("typed=p. 1", Place({"page": "1"}, "slide 1")),
        ("typed=slide 9", Place({"typed": "slide 9"}, "slide 9")),
        ("typed=the title", Place({"typed": "the title"}, "the title")),
        *((f"page={page}", Place()) for page in ("4", "0", "-1", "٢", "9" * 5000)),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_place_keeps_only_what_the_deck_has(query, expected):
    deck = source("pages", unit="slide", pages=[{}] * 3)
    assert place_in(deck, dict(parse_qsl(query))) == expected


def test_a_cell_is_named_with_its_sheet_and_must_lie_inside_it(tmp_path):
    book = workbook_of(A1="one")
    book.create_sheet("Q1 Budget")["C14"] = 5
    workbook = source_of(preview_of(book, tmp_path))
    assert words(workbook, "sheet=2&cell=C14") == "Q1 Budget!C14"
    assert words(workbook, "typed='q1 budget'!$c$14") == "Q1 Budget!C14"
    assert words(workbook, "typed=Q1 budget") == "sheet Q1 Budget"
    for cell in ("C99999", "XFD1", "ZZZ1", "C0", "C1:C3"):
        assert words(workbook, f"sheet=2&cell={cell}") == "sheet Q1 Budget"
    assert words(workbook, "sheet=3&cell=A1") == ""
    assert place_in(workbook, {"typed": "C14"}) == Place({"typed": "C14"}, "C14")


@pytest.mark.parametrize(
    ("extension", "content", "unit"),
    [
        (".txt", "a line\n" * 39 + "the last", "line"),
        (".txt", "a line\n" * 40, "line"),
        (".py", "x = 1\n" * 40, "line"),
        (".md", "Some words.\n\n" * 38 + "- one\n- two", "paragraph"),
    ],
    ids=["unended", "plain", "code", "markdown"],
)
def test_text_is_counted_across_its_blocks(tmp_path, monkeypatch, extension, content, unit):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", 50)
    file = source_of(made(tmp_path, extension, content))
    assert len(file.layout["blocks"]) > 2
    assert [words(file, f"{unit}={n}") for n in (1, 40, 41)] == [f"{unit} 1", f"{unit} 40", ""]


def test_a_time_must_lie_within_the_recording():
    recording = source("media", seconds=4000.0)
    times = ["time=0", "time=83.9", "typed=1:01:05", "time=5000", "time=1e2", "time=-1"]
    assert [words(recording, time) for time in times] == ["0:00", "1:23", "1:01:05", "", "", ""]


def test_a_place_leads_through_zips_and_views(tmp_path):
    inner = zip_of({"a.png": png(), "b.html": "<p>one</p>\n<p>two</p>"})
    archive = source_of(made(tmp_path, ".zip", zip_of({"inner.zip": inner})))
    assert words(archive, "member=1.1&page=1&x=100&y=0") == "inner.zip/a.png, top right"
    assert words(archive, "member=1.2&view=source&line=1") == "inner.zip/b.html, source, line 1"
    assert words(archive, "member=1.2&line=1") == "inner.zip/b.html"
    assert words(archive, "member=1") == "inner.zip"
    assert place_in(archive, {"member": "1.3", "line": "1"}) == Place()
