import http.server
import multiprocessing
import os
import shutil
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import docx
import openpyxl
import pptx
import pypdfium2
import pytest
from PIL import Image

from blindgrade.documents import DocumentError
from blindgrade.documents.office import LibreOfficeMissing, conversion, convert
from blindgrade.documents.office.carryover import carries_state

CSV = {
    "filter": "Text - txt - csv (StarCalc)",
    "options": "44,34,76,1,,0,false,true,true,false,false,-1",
}
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="font aliases need fontconfig")


@pytest.fixture
def fresh_helper():
    conversion._converter.stop()
    yield
    conversion._converter.stop()


@pytest.fixture(params=["warm", "cold"])
def engine(request, monkeypatch):
    monkeypatch.setattr(conversion, "carries_state", lambda source: request.param == "cold")


def letter(path, text="Dear reader", font=None):
    document = docx.Document()
    document.add_paragraph().add_run(text).font.name = font
    document.save(path)
    return path


def rewrite(path, change):
    with zipfile.ZipFile(path) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    with zipfile.ZipFile(path, "w") as package:
        for name, content in parts.items():
            package.writestr(name, change(name, content))


def as_pdf(path):
    filter = "impress_pdf_Export" if path.suffix == ".pptx" else "writer_pdf_Export"
    return convert(path, path.with_suffix(".pdf"), filter=filter)[0]


def text_of(path):
    return pypdfium2.PdfDocument(as_pdf(path))[0].get_textpage().get_text_range()


def helper_id():
    return conversion._converter._helper.pid


def test_every_sheet_is_written_and_cached_values_stay_unless_recalculated(tmp_path, engine):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active["A1"] = "=1+2"
    book.create_sheet("Käse")["A1"] = "Brie"
    book.save(path)
    rewrite(path, lambda _, xml: xml.replace(b"<v></v>", b"<v>7</v>").replace(b"Openpyxl", b""))

    def values(recalculate):
        written = convert(path, tmp_path / "out.csv", **CSV, recalculate=recalculate)
        return {file.name: file.read_text() for file in written}

    assert values(True) == {"out-Sheet.csv": "3\n", "out-Käse.csv": "Brie\n"}
    assert values(False) == {"out-Sheet.csv": "7\n", "out-Käse.csv": "Brie\n"}


@on_linux
def test_aptos_is_drawn_in_carlito(tmp_path):
    assert b"Carlito" in as_pdf(letter(tmp_path / "a.docx", font="Aptos")).read_bytes()


def test_threads_share_one_helper_that_outlives_them(tmp_path, fresh_helper):
    words = ["one", "two", "three"]
    with ThreadPoolExecutor(3) as pool:
        pdfs = list(pool.map(as_pdf, [letter(tmp_path / f"{w}.docx", w) for w in words]))
    first = helper_id()
    assert [pypdfium2.PdfDocument(p)[0].get_textpage().get_text_range() for p in pdfs] == words
    assert text_of(letter(tmp_path / "a.docx")) == "Dear reader"
    assert helper_id() == first


def test_a_broken_file_is_refused_and_the_next_one_converts(tmp_path):
    broken = letter(tmp_path / "broken.docx")
    rewrite(broken, lambda _, xml: xml.replace(b"Dear reader", b"Fish & chips"))
    with pytest.raises(DocumentError, match="could not open the file"):
        as_pdf(broken)
    assert text_of(letter(tmp_path / "a.docx")) == "Dear reader"


def test_a_time_out_is_refused_and_the_next_file_gets_its_own_result(
    tmp_path, monkeypatch, fresh_helper
):
    with monkeypatch.context() as patch:
        patch.setattr(conversion, "TIME_LIMIT_SECONDS", 0.001)
        with pytest.raises(DocumentError, match=r"within 0\.001 seconds"):
            as_pdf(letter(tmp_path / "slow.docx", "Slow"))
    assert text_of(letter(tmp_path / "a.docx")) == "Dear reader"


def test_a_killed_helper_is_replaced(tmp_path):
    as_pdf(letter(tmp_path / "a.docx"))
    os.kill(helper_id(), 9)
    assert text_of(letter(tmp_path / "b.docx", "Again")) == "Again"


def test_a_daemonic_child_converts_without_disturbing_its_parents_helper(tmp_path):
    as_pdf(letter(tmp_path / "a.docx"))
    first = helper_id()
    child = multiprocessing.get_context("fork").Process(
        target=as_pdf, args=[letter(tmp_path / "child.docx")], daemon=True
    )
    child.start()
    child.join()
    assert (child.exitcode, (tmp_path / "child.pdf").exists()) == (0, True)
    assert text_of(tmp_path / "a.docx") == "Dear reader"
    assert helper_id() == first


def link_pictures(path, address):
    def change(name, xml):
        if name.endswith(".rels"):
            for inside in (b'"media/image1.png"', b'"../media/image1.png"'):
                xml = xml.replace(inside, f'"{address}" TargetMode="External"'.encode())
        return xml.replace(b"r:embed=", b"r:link=")

    rewrite(path, change)


def test_without_a_sandbox_linked_pictures_are_not_fetched(tmp_path, engine):
    picture, requests = tmp_path / "red.png", []
    Image.new("RGB", (200, 200), "red").save(picture)

    class Recorder(http.server.BaseHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.requestline)

    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        drawn = []
        for address in (f"http://127.0.0.1:{server.server_port}/red.png", picture.as_uri()):
            document, deck = docx.Document(), pptx.Presentation()
            document.add_picture(str(picture))
            deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(str(picture), 0, 0)
            for file, path in ((document, tmp_path / "a.docx"), (deck, tmp_path / "a.pptx")):
                file.save(path)
                link_pictures(path, address)
                page = pypdfium2.PdfDocument(as_pdf(path).read_bytes())[0].render().to_pil()
                drawn.append(any(r > 240 > 20 > g for _, (r, g, _) in page.getcolors(1 << 20)))
        server.shutdown()
    assert (requests, drawn) == ([], [False] * 4)


def test_a_missing_libreoffice_names_the_install_command(tmp_path, monkeypatch, fresh_helper):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    with pytest.raises(LibreOfficeMissing, match=r"(apt-get|brew) install .*libreoffice"):
        as_pdf(letter(tmp_path / "a.docx"))


def test_authors_and_embedded_fonts_keep_a_file_from_the_warm_libreoffice(tmp_path):
    plain, tracked, fonts = (letter(tmp_path / f"{name}.docx") for name in "abc")
    rewrite(tracked, lambda _, xml: xml.replace(b"<w:r>", b'<w:ins w:author="A"/><w:r>'))
    with zipfile.ZipFile(fonts, "a") as package:
        package.writestr("word/fonts/font1.odttf", b"")
    assert list(map(carries_state, (plain, tracked, fonts))) == [False, True, True]
