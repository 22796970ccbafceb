import pytest
from bs4 import BeautifulSoup

from blindgrade.documents import markdown_to_html
from blindgrade.documents.known_formats import BY_EXTENSION
from blindgrade.documents.previews import dispatch
from blindgrade.documents.previews.text import preview_markdown, preview_text
from tests.previewing import as_base64, made, part_behind, png, shown, words


def blocks(preview):
    return [part.path.read_bytes().decode() for part in preview.parts]


def test_text_keeps_its_spacing_and_measures_its_columns(tmp_path):
    path = tmp_path / "file.txt"
    path.write_bytes("A sentence that may wrap.\r\nCafé     4\r\n".encode("utf-16"))
    preview = preview_text(path, tmp_path)
    assert preview.layout == {"style": "plain", "columns": 10, "blocks": [{"part": 0}]}
    assert blocks(preview) == ["A sentence that may wrap.\nCafé     4\n"]


@pytest.mark.parametrize("piece", ["a line\n", "a word ", "abcdefg"])
def test_a_long_text_is_split_and_nothing_is_lost(tmp_path, piece):
    path = tmp_path / "file.txt"
    path.write_text(piece * 30_000)
    found = blocks(preview_text(path, tmp_path))
    assert (len(found), "".join(found)) == (3, piece * 30_000)


def test_long_markdown_is_split_between_whole_elements(tmp_path):
    path, text = tmp_path / "file.md", f"# Part\n\n- {'a' * 30_000}\n- {'b' * 30_000}\n\n" * 3
    path.write_text(text)
    found = blocks(preview_markdown(path, tmp_path))
    assert [block.count("</ul>") for block in found] == [2, 1]
    assert "".join(found) == markdown_to_html(text)


@pytest.mark.parametrize(
    ("extension", "code", "colour", "coloured"),
    [
        (".py", 'x = """a\n\n<b>"""\n', "string", ['"""a\n', '<b>"""']),
        (".sql", "\nSELECT 1 -- one", "comment", ["-- one"]),
        (".m", "% note\nx = 1;\n", "comment", ["% note"]),
        (".diff", "-old\n+new\n", "added", ["+new"]),
        (".log", "def not_python(): pass\n", "keyword", []),
    ],
)
def test_code_is_coloured_by_its_extension_and_keeps_every_character(
    tmp_path, extension, code, colour, coloured
):
    preview = made(tmp_path, extension, code)
    page = shown(preview)
    assert [span.text for span in page.select(f".code-{colour}")] == coloured
    lines = [(line["data-line"], line.text) for line in page.select("[data-line]")]
    assert lines == [(str(at), line) for at, line in enumerate(code.splitlines(True), start=1)]


def test_colours_and_line_numbers_carry_on_from_block_to_block(tmp_path):
    preview = made(tmp_path, ".c", "/*\n" + "note\n" * 2500 + "*/\n")
    first = shown(preview, block="2").select_one("[data-line]")
    assert (first["data-line"], first.span["class"]) == ("2001", ["code-comment"])


def test_one_endless_line_is_split_and_numbered_once(tmp_path):
    found = blocks(made(tmp_path, ".js", "a" * 250_000 + "\nb"))
    lines = BeautifulSoup("".join(found), "html.parser")("span")
    assert [(line["data-line"], len(line.text)) for line in lines] == [
        ("1", 100_000),
        ("", 100_000),
        ("", 50_001),
        ("2", 1),
    ]


@pytest.mark.parametrize("extension", [".txt", ".py", ".md", ".html", ".svg", ".ipynb"])
def test_two_gigabytes_are_not_read_and_the_page_says_so(tmp_path, monkeypatch, extension):
    monkeypatch.setattr("blindgrade.documents.previews.text.MOST_BYTES", 25)
    path = tmp_path / f"file{extension}"
    with path.open("wb") as file:
        file.write(b"total 1000\ntotal 2000\ntotal 3000\n")
        file.truncate(2 << 30)
    page = shown(dispatch.preview(path, BY_EXTENSION[extension], tmp_path))
    assert page.pre.text.lstrip() == "total 1000\ntotal 2000\n"
    assert "only its beginning is shown" in words(page)
    assert page.select_one(".text-end").text == "The preview ends here. The file goes on."


@pytest.mark.parametrize(("lines", "is_cut"), [(4000, False), (4001, True)])
def test_short_lines_cannot_make_endless_parts(tmp_path, monkeypatch, lines, is_cut):
    monkeypatch.setattr("blindgrade.documents.previews.text.MOST_BLOCKS", 2)
    preview = made(tmp_path, ".log", "\n" * lines)
    assert (len(preview.parts), "cut" in preview.layout) == (2, is_cut)


def test_markdown_colours_fences_and_shows_the_pictures_it_holds(tmp_path):
    text = "```python\nreturn '<'\n```\n```odd\n<b>\n```\n"
    text += f"![Sales](data:image/png;base64,{as_base64(png())})"
    preview = made(tmp_path, ".md", text + '\n<img data-part="0">')
    page = shown(preview)
    assert [code.text for code in page("code")] == ["return '<'\n", "<b>\n"]
    assert page.select_one(".code-keyword").text == "return"
    [picture] = page("img")
    assert (picture["alt"], part_behind(preview, picture).media_type) == ("Sales", "image/webp")


def test_front_matter_is_not_a_heading(tmp_path):
    page = shown(made(tmp_path, ".md", "---\ntitle: Plan\ntags:\n  - a\n---\n# Goals\n"))
    assert page.pre.text == "title: Plan\ntags:\n  - a\n"
    assert [heading.text for heading in page(["h1", "h2"])] == ["Goals"]
