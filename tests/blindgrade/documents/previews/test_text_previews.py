import pytest

from blindgrade.documents import markdown_to_html
from blindgrade.documents.previews.text import preview_markdown, preview_text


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
