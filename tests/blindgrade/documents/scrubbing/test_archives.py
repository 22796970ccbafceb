import io
import random
import stat
import struct
import subprocess
import zipfile
import zlib

import openpyxl
import pikepdf
import pytest

from blindgrade.documents import scrub_file
from blindgrade.documents.errors import UnsafeFile
from blindgrade.documents.scrubbing import nesting, zips
from blindgrade.documents.scrubbing.record import Entry
from tests.marked_files import MARKER, marked_pdf, marked_png, marked_pptx, marked_xlsx
from tests.marked_packages import marked_zip, unzipped, zipped


@pytest.fixture
def archive(tmp_path):
    def write(members):
        (tmp_path / "work.zip").write_bytes(zipped(members))
        return tmp_path / "work.zip"

    return write


def picture():
    return marked_png(io.BytesIO(), text="A chart", marker=MARKER).getvalue()


def with_raw_name(path, raw, placeholder):
    path.write_bytes(path.read_bytes().replace(placeholder.encode(), raw))
    return path


def test_a_picture_in_a_workbook_in_a_deck_in_a_zip_in_a_zip(tmp_path, archive, scrubbed):
    deck = marked_pptx(tmp_path / "deck.pptx", text="The work", marker=MARKER).read_bytes()
    copy = scrubbed(archive({"all.zip": zipped({"talk/Q3 deck.pptx": deck})}))
    assert list(unzipped(unzipped(copy.read_bytes())["all.zip"])) == ["talk/Q3 deck.pptx"]
    place = "all.zip › talk/Q3 deck.pptx › Microsoft_Excel_Sheet1.xlsx › image1.png"
    assert Entry(place, "Software", MARKER) in scrubbed.record.removed


def test_a_zip_attached_to_a_pdf(tmp_path, scrubbed):
    source = marked_pdf(tmp_path / "work.pdf", text="The work", marker=MARKER)
    with pikepdf.open(source, allow_overwriting_input=True) as pdf:
        pdf.attachments["data.zip"] = zipped({"chart.png": picture(), "part.dwg": b"\0\1"})
        pdf.save(fix_metadata_version=False)
    scrubbed(source)
    assert scrubbed.record.unscrubbed == ("data.zip › part.dwg",)


def test_the_packer_leaves_no_trace(tmp_path, archive, scrubbed):
    files = {"src/__init__.py": b"", "src/run.sh": b"#!/bin/sh\n", "Über.txt": b"Text"}
    tree = tmp_path / "tree"
    (tree / "src").mkdir(parents=True)
    (tree / "empty").mkdir()
    for name, content in files.items():
        (tree / name).write_bytes(content)
    with zipfile.ZipFile(tmp_path / "other.zip", "w", zipfile.ZIP_BZIP2) as other:
        for path in sorted(tree.rglob("*"), reverse=True):
            other.write(path, path.relative_to(tree))
    first = scrubbed(tmp_path / "other.zip").read_bytes()
    windows = {name.replace("/", "\\"): content for name, content in files.items()}
    copy = scrubbed(archive({**windows, "empty/": b""}))
    assert copy.read_bytes() == first
    assert unzipped(first) == {"empty/": b"", **files}
    subprocess.run(["unzip", "-q", copy, "-d", tmp_path / "out"], check=True)
    modes = [(tmp_path / "out/src" / name).stat().st_mode for name in ("__init__.py", "run.sh")]
    assert list(map(stat.S_IMODE, modes)) == [0o644, 0o755]


@pytest.mark.parametrize("raw", ["表計算.txt".encode("shift_jis"), "Größe.txt".encode("cp850")])
def test_a_name_in_a_legacy_encoding_keeps_its_bytes(archive, scrubbed, raw):
    placeholder = "x" * len(raw)
    copy = scrubbed(with_raw_name(archive({placeholder: "Text"}), raw, placeholder))
    assert copy.read_bytes().count(raw) == 2
    assert zipfile.ZipFile(copy).infolist()[0].flag_bits == 0


def test_a_name_in_unmarked_utf_8_or_in_an_extra_field_becomes_utf_8(archive, scrubbed):
    entry, name = zipfile.ZipInfo("__.txt"), "预算.txt".encode()
    entry.extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32(b"__.txt")) + name
    source = with_raw_name(archive({entry: "1", "xxxxxx": "2"}), "é.txt".encode(), "xxxxxx")
    assert unzipped(scrubbed(source).read_bytes()) == {"é.txt": b"2", "预算.txt": b"1"}


def test_what_systems_and_tools_left_behind_goes_and_is_recorded(archive, scrubbed):
    litter = {
        "__MACOSX": "/app/._main.py",
        "app/Thumbs.db": "",
        "app/.git": "/logs/HEAD",
        "app/__pycache__": "/main.cpython-311.pyc",
        "~$port.docx": "",
    }
    work = {"app/.gitignore": b"*.log", "app/.github/ci.yml": b"on: push", "app/main.py": b"pass"}
    copy = scrubbed(archive({start + rest: MARKER for start, rest in litter.items()} | work))
    assert unzipped(copy.read_bytes()) == work
    assert [entry.value for entry in scrubbed.record.removed][:5] == list(litter)


def test_members_that_cannot_be_scrubbed_are_copied_and_listed(archive, scrubbed):
    members = {"cad/part.dwg": b"AC1032\0\0", "cut.png": picture()[:30], "empty.dwg": b""}
    assert unzipped(scrubbed(archive(members)).read_bytes()) == members
    assert scrubbed.record.unscrubbed == ("cad/part.dwg", "cut.png")
    (entry,) = scrubbed.record.left
    assert (entry.place, entry.value[:21]) == ("cut.png", "The file is cut short")


def test_a_workbook_inside_gets_its_values(tmp_path, archive):
    book = marked_xlsx(io.BytesIO(), text="Sums", marker=MARKER).getvalue()
    copy = scrub_file(archive({"sums.xlsx": book}), tmp_path, stem="A-1")
    inner = io.BytesIO(unzipped(copy.path.read_bytes())["sums.xlsx"])
    assert openpyxl.load_workbook(inner, data_only=True).active["C2"].value == 5
    computed = Entry("sums.xlsx", "Formulas without values", "values were computed")
    assert computed in copy.record.removed


@pytest.mark.parametrize("name", ["../a.txt", "/etc/a.txt", "a/../../b", "..\\a.txt", "C:\\a.txt"])
def test_path_traversal_is_refused_at_any_depth(archive, refusal, name):
    assert "path traversal" in refusal(archive({name: "Text"}), UnsafeFile)
    assert "path traversal" in refusal(archive({"in.zip": zipped({name: "Text"})}), UnsafeFile)


def test_a_link_is_refused(archive, refusal):
    link = zipfile.ZipInfo("notes.txt")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert "symbolic link, “notes.txt”." in refusal(archive({link: "other.txt"}), UnsafeFile)
    nested = archive({"in.zip": zipped({link: "other.txt"})})
    assert "symbolic link, “in.zip › notes.txt”." in refusal(nested, UnsafeFile)


def test_the_folders_of_tools_are_litter_even_with_a_link_in_them(archive, scrubbed):
    folders = [".claude", ".cursor", ".codex", ".gemini", ".aider.tags.cache.v4", ".windsurf"]
    folders += [".idea", ".vs", ".ipynb_checkpoints"]
    link = zipfile.ZipInfo("app/.claude/link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    work = {"app/.github/ci.yml": b"on:", "app/.ideas/a.txt": b"An idea", "app/cursor/a.py": b"a"}
    litter = {f"app/{folder}/{MARKER}.json": "{}" for folder in folders}
    assert unzipped(scrubbed(archive(litter | {link: "a"} | work)).read_bytes()) == work
    assert [entry.value for entry in scrubbed.record.removed][:9] == [f"app/{f}" for f in folders]


def test_absurd_expansion_is_refused_however_it_is_nested(archive, refusal, monkeypatch):
    monkeypatch.setattr(nesting, "ALWAYS_ALLOWED_BYTES", 1 << 20)
    bomb = {"zeros.txt": b"0" * (2 << 20)}
    for members in (bomb, {"in.zip": zipped(bomb)}):
        assert "more than 200 times its size" in refusal(archive(members), UnsafeFile)


@pytest.mark.parametrize(
    ("offset", "value", "cause"),
    [
        (8, 1, "protected by a password"),
        (10, 9, "“a.txt” is compressed by an unusual method"),
        (16, 0, "“a.txt” cannot be unpacked"),
    ],
)
def test_a_member_that_cannot_be_unpacked_is_refused(archive, refusal, offset, value, cause):
    source = archive({"a.txt": "Text"})
    data = bytearray(source.read_bytes())
    data[data.index(b"PK\1\2") + offset] = value
    source.write_bytes(data)
    assert cause in refusal(source)


@pytest.mark.parametrize("members", [{}, {"folder/": "", ".DS_Store": "x"}])
def test_an_archive_with_no_files_is_refused(archive, refusal, members):
    assert refusal(archive(members)) == "The archive is empty: it holds no files."


def test_large_members_and_zip64(archive, scrubbed, monkeypatch):
    members = {"noise.bin": random.Random(0).randbytes(9000), "rows.csv": b"1,2\n" * 9000}
    source = archive(members)
    monkeypatch.setattr(zips, "MAX_BYTES_IN_MEMORY", 1000)
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 1000)
    copy = scrubbed(source)
    assert b"PK\6\6" in copy.read_bytes()
    assert unzipped(copy.read_bytes()) == members
    subprocess.run(["unzip", "-tqq", copy], check=True)


def test_the_record_names_what_the_directory_held(tmp_path, scrubbed):
    scrubbed(marked_zip(tmp_path / "work.zip", text="The work", marker=MARKER))
    outermost = {entry.what: entry.value for entry in scrubbed.record.removed if not entry.place}
    assert outermost.pop("Times in the zip")
    assert outermost == {
        "Owners and exact times in the zip": "",
        "Folder data of macOS": "work/.DS_Store",
        "Zip comment": MARKER,
    }
