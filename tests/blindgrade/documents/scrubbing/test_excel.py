import openpyxl
import pytest

from tests.marked_files import MARKER, OfficeZip, marked_xlsx

BOOK, SHEET = "xl/workbook.xml", "xl/worksheets/sheet1.xml"
XMLNS = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
MICROSOFT = "http://schemas.microsoft.com/office/2017/10/relationships"


@pytest.fixture
def source(tmp_path):
    return marked_xlsx(tmp_path / "work.xlsx", text="The work", marker=MARKER)


def with_row(source, cells):
    with OfficeZip(source) as package:
        package.replace(SHEET, "</sheetData>", f'<row r="3">{cells}</row></sheetData>')
    return source


def test_cells_formulas_notes_and_pictures_stay(source, scrubbed):
    sheet = openpyxl.load_workbook(scrubbed(source)).active
    assert list(sheet.values) == [("The work", None, None), (2, 3, "=A2+B2")]
    note = sheet["A1"].comment
    assert (note.author, note.text) == ("Author 1", "Author 1:\nCheck this.")
    assert len(sheet._images) == 1


def test_every_workbook_claims_the_same_application_and_no_calculation_engine(source, scrubbed):
    with OfficeZip(source) as package:
        package.add("xl/calcChain.xml", f"<calcChain {XMLNS}/>", source=BOOK, kind="calcChain")
    copy = OfficeZip(scrubbed(source))
    assert copy.text("docProps/app.xml").endswith(
        "<Application>Microsoft Excel</Application><AppVersion>16.0300</AppVersion></Properties>"
    )
    assert "xl/calcChain.xml" not in copy.parts
    assert "calcId" not in copy.text(BOOK)


def test_inline_strings_become_shared_and_keep_their_runs_and_spaces(source, scrubbed):
    with_row(
        source,
        '<c r="A3" t="inlineStr"><is><t>The work</t></is></c>'
        '<c r="B3" t="inlineStr"><is><r><rPr><b/></rPr><t>Bold</t></r></is></c>'
        '<c r="C3" t="str"><v> padded </v></c><c r="D3" t="inlineStr"/>'
        '<c r="E3" t="str"><f>A3</f><v>The work</v></c>',
    )
    copy = OfficeZip(scrubbed(source))
    assert copy.text("xl/sharedStrings.xml").endswith(
        'count="4" uniqueCount="3"><si><t>The work</t></si><si><r><rPr><b/></rPr><t>Bold</t></r>'
        '</si><si><t xml:space="preserve"> padded </t></si></sst>'
    )
    assert (
        '<c r="A3" t="s"><v>0</v></c><c r="B3" t="s"><v>1</v></c><c r="C3" t="s"><v>2</v></c>'
        '<c r="D3"/><c r="E3" t="str"><f>A3</f><v>The work</v></c>'
    ) in copy.text(SHEET)


def test_a_string_that_no_cell_uses_is_dropped(tmp_path, source, scrubbed):
    shared = scrubbed(source).rename(tmp_path / "shared.xlsx")
    with OfficeZip(shared) as package:
        package.replace("xl/sharedStrings.xml", "<si>", f"<si><t>{MARKER}</t></si><si>")
        package.replace(SHEET, 't="s"><v>0</v>', 't="s"><v>1</v>')
    assert openpyxl.load_workbook(scrubbed(shared)).active["A1"].value == "The work"


def test_a_cell_whose_text_is_missing_is_refused(source, refusal):
    message = refusal(with_row(source, '<c r="A3" t="s"><v>9</v></c>'))
    assert message == "The workbook is damaged: the text of some cells is missing."


def test_a_missing_sheet_is_refused(source, refusal):
    with OfficeZip(source) as package:
        del package.parts[SHEET]
    assert refusal(source).endswith("worksheets/sheet1.xml”, is missing from it.")


@pytest.mark.parametrize(
    ("cached", "shown"),
    [(f"C:\\{MARKER}\\[{MARKER}.xlsx]Plan", "[Workbook.xlsx]Plan"), ("Plan", "Plan")],
)
def test_a_formula_that_asks_for_the_path_forgets_it(source, scrubbed, cached, shown):
    with_row(source, f'<c r="A3" t="str"><f>CELL("filename")</f><v>{cached}</v></c>')
    assert openpyxl.load_workbook(scrubbed(source), data_only=True).active["A3"].value == shown


def test_threaded_comments_keep_their_people_apart(source, scrubbed):
    ids = [f"{{{digit * 8}-AAAA-AAAA-AAAA-AAAAAAAAAAAA}}" for digit in "12"]
    people = "".join(
        f'<person displayName="{MARKER}{id}" id="{id}" userId="{MARKER}" providerId="AD"/>'
        for id in ids
    )
    reply = (
        f'<threadedComment dT="2024-05-06" personId="{ids[1]}"><text>Yes</text></threadedComment>'
    )
    with OfficeZip(source) as package:
        package.add("xl/p.xml", f"<list>{people}</list>", source=BOOK, kind=f"{MICROSOFT}/person")
        kind = f"{MICROSOFT}/threadedComment"
        package.add("xl/t.xml", f"<list>{reply}</list>", source=SHEET, kind=kind)
    copy, second = OfficeZip(scrubbed(source)), "{00000000-0000-4000-8000-000000000002}"
    assert f'displayName="Author 2" id="{second}" userId="Author 2"' in copy.text("xl/p.xml")
    assert f'<threadedComment personId="{second}"><text>Yes</text>' in copy.text("xl/t.xml")


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (
            f'<pivotCacheDefinition refreshedBy="{MARKER}" refreshedDate="45000" recordCount="2"/>',
            '<pivotCacheDefinition recordCount="2"/>',
        ),
        (
            f"<pivotSource><name>[{MARKER}.xlsx]Plan!Pivot</name></pivotSource>",
            "<pivotSource><name>[Workbook.xlsx]Plan!Pivot</name></pivotSource>",
        ),
        (
            f'<dbPr connection="UID={MARKER};Data Source=C:\\Users\\{MARKER}\\a.accdb;Mode=Read"/>',
            '<dbPr connection="UID=;Data Source=a.accdb;Mode=Read"/>',
        ),
        (f'<scenario name="Best" user="{MARKER}" comment="{MARKER}"/>', '<scenario name="Best"/>'),
    ],
)
def test_pivots_connections_and_scenarios_forget_their_user(source, scrubbed, written, kept):
    with OfficeZip(source) as package:
        package.add("xl/extra.xml", written, source=BOOK, kind="connections")
    assert OfficeZip(scrubbed(source)).text("xl/extra.xml").endswith(kept)


@pytest.mark.parametrize(
    ("version", "series"),
    [("12.0000", '<idx/><val/><smooth val="0"/><extLst/>'), ("15.0300", "<idx/><val/><extLst/>")],
)
def test_a_straight_line_from_excel_2007_stays_straight(source, scrubbed, version, series):
    chart = '<lineChart><varyColors val="1"/><ser>{}</ser></lineChart>'
    with OfficeZip(source) as package:
        package.parts["docProps/app.xml"] = f"<p><AppVersion>{version}</AppVersion></p>".encode()
        package.add("xl/c.xml", chart.format("<idx/><val/><extLst/>"), source=SHEET, kind="chart")
    assert OfficeZip(scrubbed(source)).text("xl/charts/chart1.xml").endswith(chart.format(series))
