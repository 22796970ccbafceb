"""A file inside another that cannot be scrubbed waits for a decision, and is in no preview."""

import base64

import pikepdf
import pytest

from blindgrade.documents import NoScrubber, identify, preview_file, scrub_file
from blindgrade.documents.errors import MachineFault
from blindgrade.documents.formats import Family
from blindgrade.documents.previews import dispatch
from tests.previewing import zip_of

BROKEN_SVG = '<svg xmlns="http://www.w3.org/2000/svg"><metadata>Quux</metadata><g></svg>'
BROKEN_NOTEBOOK = '{"cells": [{"cell_type": "code"}], "metadata": {"authors": ["Quux"],}}'


def test_no_preview_shows_a_member_that_was_copied_as_it_was(tmp_path):
    members = {
        "a.svg": BROKEN_SVG,
        "more.zip": zip_of({"b.ipynb": BROKEN_NOTEBOOK}),
        "page.md": "Sound work ![](a.svg)",
    }
    (tmp_path / "work.zip").write_bytes(zip_of(members))
    copy = scrub_file(tmp_path / "work.zip", tmp_path, stem="file")
    assert copy.record.unscrubbed == ("a.svg", "more.zip › b.ipynb")
    shown = b"".join(part.path.read_bytes() for part in preview_file(copy, tmp_path / "p").parts)
    assert (b"Sound work" in shown, b"Quux" in shown) == (True, False)


@pytest.mark.parametrize(
    ("name", "content", "is_listed"),
    [
        ("art.psd", b"8BPS\0\1 Quux", True),
        ("mail.eml", b"From: Quux\n\nHello", True),
        ("data", b"\0\1\2\xff Quux", True),
        ("data.csv", b"a,b\n", False),
    ],
)
def test_an_attachment_with_no_scrubber_is_listed(tmp_path, name, content, is_listed):
    with pikepdf.new() as pdf:
        pdf.add_blank_page()
        pdf.attachments[name] = content
        pdf.save(tmp_path / "a.pdf")
    record = scrub_file(tmp_path / "a.pdf", tmp_path, stem="file").record
    assert record.unscrubbed == ((name,) if is_listed else ())


def test_a_pages_own_font_needs_no_decision(tmp_path):
    font = base64.b64encode(b"wOF2\0\1\0\0" + bytes(40)).decode()
    style = f"@font-face {{ src: url(data:font/woff2;base64,{font}) }}"
    (tmp_path / "a.html").write_text(f"<!doctype html><style>{style}</style>")
    assert scrub_file(tmp_path / "a.html", tmp_path, stem="file").record.unscrubbed == ()


def test_a_type_with_no_scrubber_is_named_by_its_content(tmp_path):
    (tmp_path / "art.png").write_bytes(b"8BPS\0\1" + bytes(40))
    with pytest.raises(NoScrubber) as raised:
        scrub_file(tmp_path / "art.png", tmp_path, stem="file")
    assert raised.value.extension == ".psd"


def test_a_fault_of_the_machine_fails_the_whole_zip(tmp_path, monkeypatch):
    def fail(path, folder):
        raise MachineFault("LibreOffice could not be started")

    monkeypatch.setitem(dispatch.PREVIEWERS, Family.TEXT, fail)
    path = tmp_path / "file.zip"
    path.write_bytes(zip_of({"a.txt": "Hello"}))
    with pytest.raises(MachineFault):
        dispatch.preview(path, identify(path), tmp_path)
