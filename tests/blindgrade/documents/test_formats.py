import zipfile

import pikepdf
import pytest

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.formats import MAX_FILE_BYTES, Family, Format, identify, identify_bytes
from blindgrade.documents.text_encoding import decode_text
from tests import marked_files
from tests.real_data import DATA

FAMILIES = {
    "docx": Family.DOCUMENT,
    "pptx": Family.SLIDES,
    "xlsx": Family.WORKBOOK,
    "pdf": Family.PDF,
    "png": Family.IMAGE,
    "jpg": Family.IMAGE,
}


def build(kind, path):
    return getattr(marked_files, f"marked_{kind}")(path, text="Work", marker="Marker")


@pytest.mark.parametrize("kind", FAMILIES)
def test_content_decides_whatever_the_name_says(tmp_path, kind):
    path = build(kind, tmp_path / "no-extension")
    found = {
        identify(path, extension=hint) for hint in (None, ".docx.pdf", ".XLSX", ".txt", ".zip")
    }
    assert [(each.family, each.extension) for each in found] == [(FAMILIES[kind], f".{kind}")]


@pytest.mark.parametrize(
    ("content", "hint", "family", "extension"),
    [
        (b"Dear all,", ".docx", Family.TEXT, ".txt"),
        (b"Dear all,", ".pdf", Family.TEXT, ".txt"),
        (b"Dear all,", ".gpt5", Family.TEXT, ".txt"),
        (b"Dear all,", "", Family.TEXT, ".txt"),
        (b"BMW sales rose in the third quarter", ".txt", Family.TEXT, ".txt"),
        (b"A PDF starts with %PDF-1.7", ".md", Family.MARKDOWN, ".md"),
        (b"# Plan", ".Markdown", Family.MARKDOWN, ".md"),
        (b"a: 1", ".YML", Family.TEXT, ".yaml"),
        ("a\tb".encode("utf-16"), ".tsv", Family.TABLE, ".tsv"),
        (b"\0\1\2\3\xff", ".alice", Family.OTHER, ".bin"),
        (b"\0\1\2\3\xff", ".docx", Family.OTHER, ".bin"),
        (b"\0\1\2\3\xff", ".dwg", Family.OTHER, ".dwg"),
        (b"{\\rtf1 Hello}", ".txt", Family.RICH_TEXT, ".rtf"),
        (b"Dear all,", ".rtf", Family.TEXT, ".txt"),
        (b"\0\1\2\3\xff", ".doc", Family.OTHER, ".bin"),
        (b"OggS" + bytes(24) + b"OpusHead", ".ogg", Family.AUDIO, ".opus"),
        (b"\x30\x26\xb2\x75\x8e\x66\xcf\x11\0", ".WMA", Family.AUDIO, ".wma"),
        (b"\x30\x26\xb2\x75\x8e\x66\xcf\x11\0", "", Family.VIDEO, ".wmv"),
        (b"\0\0\0\x18ftypM4V \0", ".m4v", Family.VIDEO, ".mp4"),
        (b"\0\0\0\x18ftypisom\0", ".m4a", Family.AUDIO, ".m4a"),
        (b"ISO-10303-21;\nHEADER;", ".STP", Family.STEP, ".step"),
        (b"<!DOCTYPE html><p>Hi", ".doc", Family.WEB_PAGE, ".html"),
        (b'<?xml version="1.0"?><!-- x --><svg/>', ".xml", Family.SVG, ".svg"),
        (b'{"cells": [{"cell_type": "code"}]}', ".json", Family.NOTEBOOK, ".ipynb"),
    ],
)
def test_only_a_known_extension_comes_back(content, hint, family, extension):
    found = identify_bytes(content, extension=hint)
    assert (found.family, found.extension) == (family, extension)


def test_an_ordinary_zip_is_not_taken_for_an_office_file(tmp_path):
    with zipfile.ZipFile(tmp_path / "work.docx", "w") as archive:
        archive.writestr("readme.txt", "Hello")
    assert identify(tmp_path / "work.docx") == Format(Family.ARCHIVE, ".zip", "application/zip")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS pointer"),
        (
            b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage\0".encode("utf-16-le"),
            "password",
        ),
    ],
)
def test_a_file_that_holds_no_readable_work_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "work.docx").write_bytes(content)
    with pytest.raises(DocumentError, match=cause):
        identify(tmp_path / "work.docx")


@pytest.mark.parametrize("kind", FAMILIES)
def test_half_a_file_is_refused_as_cut_short(tmp_path, kind):
    whole = build(kind, tmp_path / "work").read_bytes()
    with pytest.raises(DocumentError, match="cut short"):
        identify_bytes(whole[: len(whole) // 2])


def test_an_oversized_file_is_refused_from_its_size(tmp_path):
    with (tmp_path / "film.mp4").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(DocumentError, match=r"too large: 4\.1 GiB, and the limit is 4 GiB"):
        identify(tmp_path / "film.mp4")


def test_a_pdf_that_needs_a_password_is_refused(tmp_path):
    with pikepdf.open(build("pdf", tmp_path / "open.pdf")) as pdf:
        pdf.save(tmp_path / "locked.pdf", encryption=pikepdf.Encryption(user="a", owner="b"))
    with pytest.raises(DocumentError, match="password"):
        identify(tmp_path / "locked.pdf")


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_is_read_in_the_encodings_that_people_use(encoding):
    assert decode_text("Café for €5, “to go”".encode(encoding)) == "Café for €5, “to go”"


def test_one_stray_byte_does_not_garble_utf_8():
    assert decode_text("Größe".encode() + b"\xff") == "Größe\ufffd"


@pytest.mark.real_data
def test_real_files_are_what_their_names_say_but_for_two_that_are_locked():
    locked = []
    for path in sorted((DATA / "office-files").iterdir()):
        try:
            assert identify(path, extension="").extension == path.suffix
        except DocumentError:
            locked.append(path.name)
    assert locked == [
        "pypdf_libreoffice-writer-password.pdf",
        "tika_testWORD_protected_passtika.docx",
    ]


@pytest.mark.parametrize(
    ("sound", "extension"), [(b"fLaC", ".flac"), (b"\xff\xf1", ".aac"), (b"\xff\xfb", ".mp3")]
)
def test_sound_is_told_by_what_follows_its_tag(tmp_path, sound, extension):
    (tmp_path / "take").write_bytes(b"ID3\4\0\0\0\0\1\0" + bytes(128) + sound + bytes(64))
    assert identify(tmp_path / "take").extension == extension
