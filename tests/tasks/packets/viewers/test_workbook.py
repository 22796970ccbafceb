from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from django.http import Http404
from openpyxl.comments import Comment
from openpyxl.styles import Font

from blindgrade.documents.previews.workbook import excel
from tasks.packets.viewers.grid import outline
from tasks.packets.viewers.source import PreviewSource
from tasks.packets.viewers.workbook import render_workbook
from tests.workbooks import preview_of, workbook_of


def source_of(book, folder):
    preview = preview_of(book, folder)
    return PreviewSource(
        "A-1.xlsx",
        "workbook",
        preview.layout,
        "/file/",
        lambda i: preview.parts[i].path.read_bytes(),
    )


def shown(source, **query):
    return BeautifulSoup(render_workbook(source, query), "html.parser")


def texts(page):
    return [cell.text for cell in page.select("td") if cell.text]


@pytest.mark.parametrize(
    "query", [{"sheet": "0"}, {"sheet": "2"}, {"sheet": "x"}, {"block": "9"}, {"hidden": ""}]
)
def test_a_sheet_or_block_that_does_not_exist_is_not_found(tmp_path, query):
    with pytest.raises(Http404):
        render_workbook(source_of(workbook_of(A1=1), tmp_path), query)


def test_text_notes_and_font_names_cannot_become_markup(tmp_path):
    book = workbook_of(A1="<script>x</script>")
    book.active.title = "<i>"
    book.active["A1"].font = Font(name="a';background:url(x)\">")
    book.active["A1"].comment = Comment('"><img>', "Someone")
    page = shown(source_of(book, tmp_path))
    cell = page.select_one("td")
    assert page.select("script, img, i") == []
    assert (cell.text, cell["data-note"]) == ("<script>x</script>", '"><img>')
    assert cell["style"] == "font-family:'abackgroundurlx',Arial,sans-serif"


def test_hidden_rows_and_columns_are_counted_and_shown_on_request(tmp_path):
    book = workbook_of(A1="a", B1="secret", A2="filtered", A3="merged")
    book.active.merge_cells("A3:C3")
    book.active.column_dimensions["B"].hidden = book.active.row_dimensions[2].hidden = True
    source = source_of(book, tmp_path)
    closed, revealed = shown(source), shown(source, hidden="1")
    assert "1 row and 1 column" in closed.select_one(".workbook-notice").text
    assert texts(closed) == ["a", "merged"]
    assert texts(revealed) == ["a", "secret", "filtered", "merged"]
    assert [page.select_one(".merged")["colspan"] for page in (closed, revealed)] == ["2", "3"]


def test_long_text_spills_only_as_far_as_the_next_value(tmp_path):
    page = shown(source_of(workbook_of(A1="word " * 30, D1=1), tmp_path))
    assert page.select_one("td > div")["style"] == "margin:0 -136px 0 -0px"


def test_a_formula_without_a_value_is_shown_and_not_blamed(tmp_path):
    page = shown(source_of(workbook_of(A1="=_xlfn.LET(_xlpm.x,1,_xlpm.x)"), tmp_path))
    assert texts(page) == ["=LET(x,1,x)"]
    assert "does not mean the formula is wrong" in page.select_one(".workbook-notice").text


def test_every_address_leads_to_the_same_member_of_an_archive(tmp_path):
    book = workbook_of(**{f"A{row}": row for row in range(1, 200)})
    book.active.row_dimensions[2].hidden = True
    page = shown(replace(source_of(book, tmp_path), within={"member": "3"}))
    addresses = [
        tag[name] for name in ("href", "hx-get", "data-url") for tag in page.select(f"[{name}]")
    ]
    assert set(addresses) == {
        f"/file/?member=3&sheet=1{rest}"
        for rest in ("", "&hidden=1", "&block=2", "&block=3", "&page=1")
    }


def test_plain_links_lead_to_whole_pages_that_hold_every_row(tmp_path, monkeypatch):
    monkeypatch.setattr(outline, "BLOCKS_IN_A_STRETCH", 2)
    source = source_of(workbook_of(**{f"A{row}": row for row in range(1, 401)}), tmp_path)
    links = [link["href"] for link in shown(source).select(".workbook-waiting a")]
    assert links == ["/file/?sheet=1&page=1", "/file/?sheet=1&page=2"]
    pages = [shown(source, page=number) for number in "12"]
    assert texts(pages[0]) + texts(pages[1]) == [str(row) for row in range(1, 401)]
    assert all(page.select_one(".workbook-tabs") for page in pages)


def test_finding_starts_on_the_sheet_in_view_and_goes_round(tmp_path):
    book = workbook_of(B2="Total <due>", C3="=SUM(A:A)", D4=1234.5, E5="x")
    book.active["D4"].number_format = "$#,##0"
    book.active["E5"].comment = Comment("Straße", "Someone")
    book.create_sheet()["A7"] = "subtotal"
    source = source_of(book, tmp_path)

    def found(text, **query):
        items = shown(source, find=text, **query).select("li")
        return [f"{item['data-sheet']}!{item.text}" for item in items]

    assert found(" TOTAL ", sheet="2") == ["2!A7", "1!B2"]
    assert found("total", skip="1") == ["2!A7"]
    assert found("$1,235") == found("1234.5") == ["1!D4"]
    assert [found(text) for text in ("sum(", "STRASSE", "<due>")] == [["1!C3"], ["1!E5"], ["1!B2"]]
    assert found("") == found("absent") == []


def test_a_sheet_that_is_cut_says_so_and_later_sheets_still_show(tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "MOST_CELLS", 100)
    monkeypatch.setattr(excel, "_CELLS_FOR_ANY_SHEET", 10)
    book = workbook_of(**{f"A{row}": row for row in range(1, 1201)})
    book.create_sheet()["A1"] = "Summary"
    source = source_of(book, tmp_path)
    assert "stops at row 100 of 1,200" in shown(source).select_one(".workbook-notice").text
    assert texts(shown(source, block="2"))[-1] == "100"
    assert texts(shown(source, sheet="2")) == ["Summary"]
