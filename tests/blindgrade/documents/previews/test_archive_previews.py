import errno
import io
import zipfile

import openpyxl
import pytest
from bs4 import BeautifulSoup
from django.http import Http404
from PIL import Image

from blindgrade.documents import DocumentError
from blindgrade.documents.formats import Family
from blindgrade.documents.office.installation import LibreOfficeMissing
from blindgrade.documents.previews import allowance, archive, dispatch
from tasks.packets.viewers import render_preview
from tests.previewing import made, part_behind, png, shown, source_of, words, zip_of


def zipped(tmp_path, members):
    return made(tmp_path, ".zip", zip_of(members))


def rows(page):
    return [(len(row.find_parents("ul")), words(row)) for row in page.select(".zip-row")]


def test_the_tree_has_folders_first_with_types_and_sizes(tmp_path):
    members = {"10.py": "x", "2.md": "xy", "src\\a\\b.txt": "abc", "src/c.txt": "d", "void/": ""}
    assert rows(shown(zipped(tmp_path, members))) == [
        (1, "src 2 files 4 bytes"),
        (2, "a 1 file 3 bytes"),
        (3, "b.txt Text 3 bytes"),
        (2, "c.txt Text 1 byte"),
        (1, "void 0 files 0 bytes"),
        (1, "2.md Text 2 bytes"),
        (1, "10.py Code 1 byte"),
    ]


def test_members_of_nested_zips_have_their_own_parts_in_one_flat_folder(tmp_path):
    inner = zip_of({"a.png": png(size=(2, 2)), "b.png": png(size=(3, 3))})
    preview = zipped(tmp_path, {"a.png": png(size=(1, 1)), "b.zip": inner})
    pictures = [shown(preview, member=member).img for member in ("1", "2.1", "2.2")]
    assert [Image.open(part_behind(preview, each).path).width for each in pictures] == [1, 2, 3]
    paths = [part.path for part in preview.parts]
    assert sorted(paths) == sorted(paths[0].parent.iterdir())
    assert [(link.text, link.get("href")) for link in shown(preview, member="2.1").nav("a")] == [
        ("← All files", "/file/"),
        ("b.zip", "/file/?member=2"),
        ("Previous", None),
        ("Next", "/file/?member=2.2"),
    ]


def test_a_member_that_asks_for_more_of_itself_gets_no_second_bar(tmp_path):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.create_sheet("Costs")["A1"] = "Rent"
    book.save(saved)
    preview = zipped(tmp_path, {"a.xlsx": saved.getvalue()})
    assert shown(preview, member="1").find("a", string="Costs")["href"] == "/file/?member=1&sheet=2"
    for in_place, bars in [(True, 0), (False, 1)]:
        html = render_preview(source_of(preview), {"member": "1", "sheet": "2"}, in_place=in_place)
        page = BeautifulSoup(html, "html.parser")
        assert (len(page.select(".zip")), "Rent" in page.text) == (bars, True)


@pytest.mark.parametrize("member", ["0", "2", "1.1", "", "x", "-1"])
def test_a_member_that_is_not_there_is_a_404(tmp_path, member):
    with pytest.raises(Http404):
        shown(zipped(tmp_path, {"a.txt": "x"}), member=member)


def test_a_member_with_no_preview_says_why_and_the_rest_open(tmp_path):
    link = zipfile.ZipInfo("e.txt")
    link.external_attr = 0o120777 << 16
    members = {"a.txt": "", "b.png": png()[:40], "c.parquet": b"PAR1\0", "d.txt": "spoilt"}
    content = zip_of({**members, link: "a.txt", "f.txt": "Sound"}).replace(b"spoilt", b"SPOILT")
    preview = made(tmp_path, ".zip", content)
    assert [shown(preview, member=str(at)).select("p")[-1].text for at in range(1, 6)] == [
        "The file is empty.",
        "The file is cut short: its end is missing. Copy or download it again.",
        "There is no preview for this type of file.",
        "The file could not be read. It may be damaged.",
        "This is a link to another file, not a file.",
    ]
    assert shown(preview, member="6").pre.text.strip() == "Sound"


def test_no_member_is_written_under_its_own_name(tmp_path):
    preview = zipped(tmp_path, {"../../out.txt": "x", f"{tmp_path}/root.txt": "y"})
    assert (preview.layout["files"], list(tmp_path.rglob("[or]*.txt"))) == (2, [])


def test_a_large_zip_favours_its_top_and_says_what_it_left_out(tmp_path, monkeypatch):
    monkeypatch.setattr(allowance, "MOST_MEMBERS", 1)
    monkeypatch.setattr(archive, "MOST_LISTED", 2)
    members = {"lib/deep/a.js": "x", "lib/b.js": "x", "main.js": "x"}
    for order in (members, dict(reversed(members.items()))):
        page = shown(zipped(tmp_path, order))
        assert rows(page)[1:] == [(2, "b.js Code, no preview 1 byte"), (1, "main.js Code 1 byte")]
        assert "1 listed file has no preview. 1 more is not listed." in words(page)


def test_nested_zips_share_one_allowance_and_one_depth(tmp_path, monkeypatch):
    content = zip_of({"a.txt": "x"})
    for _ in range(3):
        content = zip_of({"a.zip": content, "b.txt": "x"})
    preview = made(tmp_path, ".zip", content)
    assert "inside too many others" in shown(preview, member="1.1.1").text
    monkeypatch.setattr(allowance, "MOST_MEMBERS", 3)
    assert "was left out" in shown(made(tmp_path, ".zip", content), member="2").text


def test_a_member_too_costly_to_show_leaves_room_for_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(allowance, "SECONDS", 1)
    page = shown(zipped(tmp_path, {"a.rtf": r"{\rtf1 x}", "b.txt": "x"}))
    assert rows(page) == [(1, "a.rtf Document, no preview 9 bytes"), (1, "b.txt Text 1 byte")]


def test_an_empty_zip_says_so_and_a_damaged_one_is_refused(tmp_path):
    assert words(shown(zipped(tmp_path, {}))) == "This zip holds no files."
    with pytest.raises(DocumentError, match="damaged"):
        made(tmp_path, ".zip", zip_of({"a.txt": "x"})[:-30])


@pytest.mark.parametrize("fault", [LibreOfficeMissing("Install it"), OSError(errno.ENOSPC, "Full")])
def test_a_fault_of_the_machine_is_not_stored_as_the_members(tmp_path, monkeypatch, fault):
    def fail(path, folder):
        raise fault

    monkeypatch.setitem(dispatch.PREVIEWERS, Family.RICH_TEXT, fail)
    with pytest.raises(type(fault)):
        zipped(tmp_path, {"a.zip": zip_of({"a.rtf": r"{\rtf1 x}"})})
