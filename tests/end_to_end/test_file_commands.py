"""`scrub`, `preview` and `doctor`, which need no study."""

import json
import shutil
import zipfile

import docx
import lxml.html
import pytest
from reportlab.pdfgen.canvas import Canvas

from tests.installation import Installation
from tests.marked_files import MARKER, everything_in


@pytest.fixture
def files(tmp_path):
    """A document, an empty file, and a PDF with the wrong extension."""
    document = docx.Document()
    document.core_properties.author = MARKER
    document.add_paragraph("Dear reader")
    document.save(tmp_path / "letter.docx")
    (tmp_path / "empty.xlsx").touch()
    canvas = Canvas(str(tmp_path / "report.docx"))
    canvas.setAuthor(MARKER)
    canvas.drawString(72, 72, "Findings")
    canvas.save()
    return ["letter.docx", "empty.xlsx", "report.docx"]


def with_only(tmp_path, *programs):
    """An installation on whose PATH nothing else is found."""
    (tmp_path / "bin").mkdir()
    for name in filter(shutil.which, programs):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    return Installation(tmp_path, PATH=str(tmp_path / "bin"))


def test_scrub_numbers_its_copies_and_goes_on_past_a_bad_file(installation, tmp_path, files):
    done = installation.attempt("scrub", *files, "--out", "out", "--explain")
    assert done.returncode == 1
    assert done.stderr.splitlines() == [
        "File 2, empty.xlsx: The file is empty.",
        "1 of 3 could not be scrubbed.",
    ]
    listed = [line for line in done.stdout.splitlines() if not line.startswith(" ")]
    assert listed == ["out/1.docx\tletter.docx", "out/3.pdf\treport.docx"]
    assert f"Author: {MARKER}" in done.stdout
    copies = sorted((tmp_path / "out").iterdir())
    assert [copy.name for copy in copies] == ["1.docx", "3.pdf"]
    assert not any(MARKER.encode() in everything_in(copy.read_bytes()) for copy in copies)


def test_scrub_never_overwrites_what_it_was_given(installation, tmp_path):
    for name in ("1.txt", "2.txt"):
        (tmp_path / name).write_text(name)
    done = installation.attempt("scrub", "2.txt", "1.txt", "--out", ".")
    assert (done.returncode, "could be overwritten" in done.stderr) == (1, True)
    assert (tmp_path / "1.txt").read_text() == "1.txt"


def test_preview_replaces_an_earlier_preview_and_nothing_else(installation, tmp_path, files):
    for folder, name in (("1", "preview.json"), ("1", "page-9.webp"), ("4", "thesis.txt")):
        (tmp_path / "out" / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / "out" / folder / name).touch()
    done = installation.attempt("preview", *files, "report.docx", "--out", "out")
    assert done.returncode == 1
    assert done.stdout == "out/1/index.html\tletter.docx\nout/3/index.html\treport.docx\n"
    assert "File 4, report.docx: out/4 is in the way" in done.stderr
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["1", "3", "4"]
    assert [path.name for path in (tmp_path / "out/1").glob("*.webp")] == ["page-1.webp"]
    assert json.loads((tmp_path / "out/1/preview.json").read_text())["kind"] == "pages"
    assert "Dear reader" in (tmp_path / "out/1/index.html").read_text()
    assert (tmp_path / "out/4/thesis.txt").exists()


def test_without_bubblewrap_previews_work_and_the_doctor_says_so(tmp_path):
    done = with_only(tmp_path, "soffice", "ffmpeg", "ffprobe", "fc-list").attempt("doctor")
    assert done.returncode == 0
    assert "warning  Sandbox: Converters run without a sandbox" in done.stdout
    assert "previewed a trial document" in done.stdout


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is found without the PATH")
def test_without_libreoffice_the_doctor_names_the_install_command(tmp_path):
    done = with_only(tmp_path, "bwrap", "ffmpeg", "ffprobe").attempt("doctor")
    assert (done.returncode, done.stderr) == (1, "To mend: LibreOffice.\n")
    assert "failed   LibreOffice: LibreOffice is not installed. Install it with: " in done.stdout


def test_a_previews_pages_lead_to_every_row_and_member_with_no_server(installation, tmp_path):
    rows = "".join(f"row {number},{number}\n" for number in range(1, 12_001))
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        archive.writestr("data/rows.csv", rows)
        archive.writestr("notes.md", "# Read me")
    installation.run("preview", "work.zip", "--out", "out")
    folder, waiting, words = tmp_path / "out/1", ["index.html"], set()
    for name in waiting:
        page = lxml.html.parse(folder / name)
        addresses = set(page.xpath("//@href | //@src"))
        assert all((folder / address).is_file() for address in addresses)
        waiting += [each for each in addresses - set(waiting) if each.endswith(".html")]
        words.update(page.xpath("//td//text() | //h1/text()"))
    assert {"Read me", *(f"row {number}" for number in range(1, 12_001))} <= words
