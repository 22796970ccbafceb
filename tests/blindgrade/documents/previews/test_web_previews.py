import base64
import re

import pytest
from bs4 import BeautifulSoup
from lxml import etree

from tests.previewing import as_base64, made, part_behind, png, shown, words, zip_of

SVG = '<svg xmlns="http://www.w3.org/2000/svg" {}>{}</svg>'


def framed(preview, **query):
    return part_behind(preview, shown(preview, **query).iframe).path.read_text()


def test_a_page_keeps_its_styles_its_pictures_and_what_it_offers_in_place_of_scripts(tmp_path):
    picture = f"data:image/png;base64,{as_base64(png())}"
    html = (
        "<!DOCTYPE html><html lang=de><style>@media (width < 9em) { a > b { color: red } }</style>"
        f'<body class=night><my-card><img src="{picture}"></my-card><noscript><p>Table</noscript>'
        '<svg viewBox="0 0 1 1"><use href="#a" fill="url(#b)"/></svg><a href="#top">Up</a>'
    )
    preview = made(tmp_path, ".html", html)
    cleaned = framed(preview)
    assert cleaned.startswith('<!DOCTYPE html><html lang="de">')
    assert "@media (width < 9em) { a > b { color: red } }" in cleaned
    page = BeautifulSoup(cleaned, "html.parser")
    assert (page.body["class"], page.p.contents[0], page.a["href"]) == (["night"], "Table", "#top")
    assert page.find("my-card").img["src"] == picture
    assert page.use.attrs == {"href": "#a", "fill": 'url("#b")'}
    assert shown(preview).select(".preview-note") == []


@pytest.mark.parametrize(
    ("html", "left_out"),
    [
        ('<script src="https://example.org/a.js"></script>', ["scripts"]),
        ("<p onclick=go()>", ["scripts"]),
        ('<script type="application/ld+json">{}</script><a href="https://example.org">', []),
        ('<link rel=icon href="a.ico"><link rel=stylesheet href="//example.org/a">', ["outside"]),
        ("<style>p { background: url(https://example.org/a) }</style>", ["outside"]),
        ('<img src="chart.png">', ["missing"]),
        ('<iframe src="https://example.org"></iframe>', ["embedded"]),
        ('<img src="data:text/html,hello">', ["embedded"]),
    ],
)
def test_what_is_left_out_is_noted(tmp_path, html, left_out):
    assert made(tmp_path, ".html", html).layout["left_out"] == left_out


@pytest.mark.parametrize("doctype", ["", '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 4.0//EN">'])
def test_an_old_page_keeps_its_rules_of_layout(tmp_path, doctype):
    assert framed(made(tmp_path, ".html", f"{doctype}<p>")).startswith(f"{doctype}<html>")


def test_the_grader_is_told_and_can_read_the_source(tmp_path):
    html = '<script>draw()</script><img src="https://example.org/a.png">'
    preview = made(tmp_path, ".html", html)
    assert "leaves out scripts and content from the internet." in words(shown(preview))
    source = shown(preview, view="source")
    assert (source.pre.text, source.select_one(".code-name").text) == (html, "script")


@pytest.mark.parametrize(
    ("encoding", "label"),
    [("shift_jis", "Shift_JIS"), ("utf-8", "windows-1252"), ("utf-16", "utf-8"), ("utf-8", "hex")],
)
def test_a_page_is_read_in_its_real_encoding(tmp_path, encoding, label):
    preview = made(tmp_path, ".html", f"<meta charset={label}><p>売上".encode(encoding))
    assert "<p>売上</p>" in framed(preview)


def test_a_page_in_a_zip_gets_its_styles_and_pictures_from_there(tmp_path):
    members = {
        "site/css/a.css": '@import "b.css"; p { background: url(../Img/a%20b.png?v=2) }',
        "site/css/b.css": "h1 { color: teal }",
        "site/img/a b.png": png(),
        "site/index.html": '<link rel=stylesheet href="/css/a.css"><img src="./img/a b.png">',
    }
    preview = made(tmp_path, ".zip", zip_of(members))
    cleaned = framed(preview, member="4")
    assert cleaned.count(as_base64(png())) == 2
    imported = re.search(r'@import url\("data:text/css[^,]*,(.*?)"', cleaned)[1]
    assert base64.b64decode(imported) == b"h1 { color: teal }"
    assert shown(preview, member="4").select(".preview-note") == []


def test_styles_that_import_themselves_come_to_an_end(tmp_path):
    members = {"a.css": '@import "a.css";' * 30, "b.html": "<link rel=stylesheet href=a.css>Text"}
    assert framed(made(tmp_path, ".zip", zip_of(members)), member="2").endswith(
        "Text</body></html>"
    )


@pytest.mark.parametrize(
    ("attributes", "size", "box"),
    [
        ('width="10in" height="360pt"', ("960", "480"), "0 0 960 480"),
        ('width="100%" viewBox="0,0,24,12"', ("480", "240"), "0,0,24,12"),
        ('height="1000" viewBox="0 0 1 2"', ("500", "1000"), "0 0 1 2"),
        ('viewBox="0 0 0 0"', ("1280", "960"), "0 0 1280 960"),
    ],
)
def test_a_drawing_is_a_picture_that_scales(tmp_path, attributes, size, box):
    preview = made(tmp_path, ".svg", SVG.format(attributes, ""))
    picture = shown(preview).img
    assert (picture["width"], picture["height"]) == size
    assert etree.parse(part_behind(preview, picture).path).getroot().get("viewBox") == box


def test_a_drawing_keeps_its_labels_and_needs_no_namespace(tmp_path):
    label = '<foreignObject><p xmlns="http://www.w3.org/1999/xhtml">Step 1</p></foreignObject>'
    preview = made(tmp_path, ".svg", f"<svg>{label}<script>x</script></svg>")
    assert preview.parts[0].path.read_text() == SVG.format('viewBox="0 0 1280 960"', label)
    assert preview.layout["left_out"] == ["scripts"]


def test_a_drawing_that_no_browser_could_draw_says_where_it_breaks(tmp_path):
    page = shown(made(tmp_path, ".svg", SVG.format("", "\n<text>R&D</text>")))
    assert page.p.text.startswith("This drawing has a fault on line 2")
    assert "R&D" in page.pre.text


def test_a_drawing_cannot_read_a_file(tmp_path):
    (tmp_path / "private").write_text("private words")
    doctype = f'<!DOCTYPE svg [<!ENTITY x SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    preview = made(tmp_path, ".svg", doctype + SVG.format("", "<text>&x;</text>"))
    assert [part for part in preview.parts if b"private words" in part.path.read_bytes()] == []
