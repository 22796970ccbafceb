import base64
import tracemalloc

import pytest

from blindgrade.documents.formats import identify
from blindgrade.documents.scrubbing import scrub
from blindgrade.documents.scrubbing.markup import markdown
from tests.marked_files import MARKER, marked_png


@pytest.fixture
def text(tmp_path, scrubbed):
    def scrub_text(content, encoding="utf-8"):
        (tmp_path / "work.md").write_bytes(content.encode(encoding))
        return scrubbed(tmp_path / "work.md").read_bytes().decode(encoding)

    return scrub_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_front_matter_loses_its_provenance(text, scrubbed, encoding, newline):
    lines = f"""---
title: Café
!authors:
!  - name: {MARKER} José
!    email: a@example.org
!  - "{MARKER} Two"
tags:
- author
!Generator: {MARKER}
!created_by: [{MARKER} A, {MARKER} B]
---
author: typed in the work
""".split("\n")
    original = newline.join(line.removeprefix("!") for line in lines)
    assert text(original, encoding) == newline.join(one for one in lines if one[:1] != "!")
    assert [(entry.what, entry.value) for entry in scrubbed.record.removed] == [
        ("Authors", f"{MARKER} José"),
        ("Front matter", "a@example.org"),
        ("Authors", f"{MARKER} Two"),
        ("Generator", MARKER),
        ("Created by", f"{MARKER} A"),
        ("Created by", f"{MARKER} B"),
    ]


def test_front_matter_with_nothing_else_goes_whole(text):
    assert text(f"\ufeff---\nauthor: {MARKER} José\n---\n\n# Title\n") == "# Title\n"
    assert text(f"---\nauthor: {MARKER}\n---") == "\n"


@pytest.mark.parametrize(
    "work",
    ["---\nDate: today\nWe met and agreed.\n---\n", "---\n\nDate: today\n---\n", "---\n---\n"],
)
def test_prose_between_rules_is_not_front_matter(text, work):
    assert text(work) == work


@pytest.mark.parametrize("step", [7, 64, 1001, 1 << 20])
def test_a_picture_is_scrubbed_wherever_the_pieces_part(
    text, scrubbed, tmp_path, monkeypatch, step
):
    picture = marked_png(tmp_path / "a.png", text="A chart", marker=MARKER)
    before, after = (
        base64.b64encode(p.read_bytes()).decode() for p in (picture, scrubbed(picture))
    )
    monkeypatch.setattr(markdown, "STEP_BYTES", step)
    page = "é " * 400 + "![a](data:image/png;base64,{0}) and data:image/png;base64,{0}"
    assert text(page.format(before)) == page.format(after)


def test_a_large_file_is_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr(markdown, "STEP_BYTES", 1 << 16)
    source = tmp_path / "work.md"
    source.write_bytes(b"One long line. " * 800_000)
    tracemalloc.start()
    scrub(source, tmp_path / "copy.md", identify(source))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 << 20
    assert (tmp_path / "copy.md").read_bytes() == source.read_bytes()
