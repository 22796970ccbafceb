"""Jupyter notebooks: their cells, and the outputs that were saved with them."""

import base64
import binascii
import json
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.normalize_url import normalizeLinkText
from markdown_it.rules_inline import StateInline

from blindgrade.documents.previews.gathering import Gathering
from blindgrade.documents.previews.highlighting import highlight, lexer_named
from blindgrade.documents.previews.markdown import absent_picture, highlight_fence
from blindgrade.documents.previews.picture_tags import picture_tag
from blindgrade.documents.previews.pictures import Pictures
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.previews.text import BLOCK_CHARACTERS, preview_as_text, store_blocks
from blindgrade.documents.previews.web import page
from blindgrade.documents.previews.web.fragment import clean_fragment
from blindgrade.documents.previews.web.resources import Neighbours, Resources, no_neighbours
from blindgrade.documents.text_encoding import decode_text

MOST_BYTES = 256 << 20
LONGEST_OUTPUT = 200_000
LONGEST_HTML = 5_000_000
MOST_FRAMES = 200

_PICTURES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp")
_INTERACTIVE = re.compile(r"javascript|widget|plotly|vega|bokeh|holoviews")
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()].|.)?")
_FORMULA = re.compile(r"\$\$[^$]+\$\$|\$[^\s$](?:[^$\n]*[^\s$])?\$(?!\d)")
_NEEDS_SCRIPT = "This output needs a script or the internet, so it cannot be shown here."

Json = dict[str, Any]


def preview_notebook(path: Path, folder: Path, neighbours: Neighbours = no_neighbours) -> Preview:
    if path.stat().st_size > MOST_BYTES:
        return preview_as_text(path, folder, "This notebook is too large to be laid out here.")
    try:
        notebook = _object(json.loads(decode_text(path.read_bytes())))
    except (ValueError, RecursionError):
        return preview_as_text(path, folder, "This notebook is damaged.")
    if not isinstance(notebook.get("cells"), list):
        return preview_as_text(path, folder, "This is not a notebook in today’s format.")
    parts = Gathering(folder)
    typesetter = _Typesetter(Pictures(parts, Resources(neighbours)), _language(notebook))
    cells = (piece for cell in notebook["cells"] for piece in typesetter.cell(_object(cell)))
    return store_blocks(_blocks(cells), parts, {"style": "notebook"})


def _language(notebook: Json) -> str:
    metadata = _object(notebook.get("metadata"))
    name = _object(metadata.get("language_info")).get("name")
    return _text(name or _object(metadata.get("kernelspec")).get("language")) or "python"


def _blocks(pieces: Iterator[str]) -> Iterator[str]:
    block = ""
    for piece in pieces:
        if len(block) >= BLOCK_CHARACTERS:
            yield block
            block = ""
        block += piece
    yield block or _note("This notebook has no cells.")


class _Typesetter:
    def __init__(self, pictures: Pictures, language: str) -> None:
        self._pictures, self._lexer = pictures, lexer_named(language)
        self._attachments: Json = {}
        self._frames = 0

    def cell(self, cell: Json) -> Iterator[str]:
        source = _text(cell.get("source")).replace("\r\n", "\n")
        self._attachments = _object(cell.get("attachments"))
        if cell.get("cell_type") == "markdown":
            yield _row("text", "", self._markdown(source))
        elif cell.get("cell_type") == "code":
            count = cell.get("execution_count")
            label = f"[{count if isinstance(count, int) else ' '}]"
            yield _row("code", label, f"<pre>\n{highlight(source, self._lexer)}</pre>")
            for output in _joined_streams(cell.get("outputs")):
                yield _row("output", "", self._output(output))
        else:
            yield _row("text", "", _printed(source))

    def _output(self, output: Json) -> str:
        if output.get("output_type") == "stream":
            style = "notebook-warning" if output.get("name") == "stderr" else ""
            return _printed(_text(output.get("text")), style)
        if output.get("output_type") == "error":
            summary = f"{_text(output.get('ename'))}: {_text(output.get('evalue'))}"
            return _printed(_text(output.get("traceback"), "\n") or summary, "notebook-error")
        return self._display(_object(output.get("data")), _object(output.get("metadata")))

    def _display(self, data: Json, metadata: Json) -> str:
        """The richest of an output's forms that works with no script."""
        html, plain = _text(data.get("text/html")), _text(data.get("text/plain"))
        if shown := self._html(html) if html else "":
            return shown
        for media_type in _PICTURES:
            if (part := self._picture(data, media_type)) is not None:
                width = _object(metadata.get(media_type)).get("width")
                return picture_tag(part, plain[:200], str(width) if isinstance(width, int) else "")
        if "text/markdown" in data:
            return self._markdown(_text(data["text/markdown"]))
        note = ""
        if len(html) > LONGEST_HTML and "<script" not in html:
            note = _note("This output is too large to be laid out here.")
        elif re.search(r"(?i)<(script|iframe|audio|video)", html) or _INTERACTIVE.search(
            " ".join(data)
        ):
            note = _note(_NEEDS_SCRIPT)
        elif any(name.startswith("image/") or name == "application/pdf" for name in data):
            note = _note("This picture cannot be shown here.")
        elif "application/json" in data:
            return _printed(json.dumps(data["application/json"], indent=2, ensure_ascii=False))
        elif "text/latex" in data and plain.startswith("<"):
            return _printed(_text(data["text/latex"]))
        is_placeholder = re.fullmatch(r"<[\w.]+ (object|at 0x\w+)>", plain)
        return note + ("" if not plain or (note and is_placeholder) else _printed(plain))

    def _html(self, html: str) -> str:
        if len(html) > LONGEST_HTML:
            return ""
        survey = page.Survey(html)
        inline = clean_fragment(html, self._picture_at)
        has_words = bool(re.sub(r"<(?!img)[^>]*>", "", inline).strip())
        if not has_words and "svg" not in survey.tags:
            return ""
        is_table = "table" in survey.tags
        note = _note("Scripts in this output did not run, so parts of it may be missing.")
        note = note if "script" in survey.tags and not is_table else ""
        if is_table or not survey.tags & {"svg", "style"} or self._frames >= MOST_FRAMES:
            return f'{note}<div class="notebook-html prose">{inline}</div>'
        self._frames += 1
        whole = page.clean_page(f"<!doctype html>{html}", self._pictures.resources)
        part = self._pictures.parts.add(whole.encode(errors="replace"), ".html", page.MEDIA_TYPE)
        return f'{note}<iframe data-part="{part}" sandbox title="Output" loading="lazy"></iframe>'

    def _markdown(self, text: str) -> str:
        return (
            f'<div class="prose">{clean_fragment(_markdown.render(text), self._picture_at)}</div>'
        )

    def _picture_at(self, address: str, description: str, width: str) -> str:
        if address.startswith("attachment:"):
            name = address.removeprefix("attachment:")
            forms = _object(
                self._attachments.get(name) or self._attachments.get(normalizeLinkText(name))
            )
            found = (self._picture(forms, media_type) for media_type in forms)
            part = next((part for part in found if part is not None), None)
        else:
            part = self._pictures.part_at(address)
        if part is None:
            return escape(absent_picture(address, description))
        return picture_tag(part, description, width)

    def _picture(self, forms: Json, media_type: str) -> int | None:
        content = _text(forms.get(media_type)).encode()
        try:
            content = content if b"<" in content else base64.b64decode(content + b"==")
        except binascii.Error:
            return None
        return self._pictures.part_of(content) if content else None


def _joined_streams(outputs: object) -> list[Json]:
    """A kernel saves what is printed in pieces, which can break off mid-line."""
    joined: list[Json] = []
    for output in map(_object, outputs if isinstance(outputs, list) else []):
        if output.get("output_type") != "stream":
            joined.append(output)
        elif joined and joined[-1].get("stream") == [output.get("name")]:
            joined[-1]["text"].append(_text(output.get("text")))
        else:
            text = [_text(output.get("text"))]
            joined.append({**output, "stream": [output.get("name")], "text": text})
    return joined


def _printed(text: str, style: str = "") -> str:
    """As a terminal would leave it: no colour codes, and only the last state of a progress bar."""
    lines = _TERMINAL_CODE.sub("", text).split("\n")
    text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines).replace("\b", "")
    if len(text) <= LONGEST_OUTPUT:
        return f'<pre class="{style}">\n{escape(text)}</pre>'
    half = LONGEST_OUTPUT // 2
    gap = _note(f"This output is very long. {len(text) - 2 * half:,} characters are left out here.")
    return _printed(text[:half], style) + gap + _printed(text[-half:], style)


def _row(kind: str, label: str, html: str) -> str:
    return (
        f'<div class="notebook-{kind}" data-label="{label}"><div>{html}</div></div>' if html else ""
    )


def _note(words: str) -> str:
    return f'<p class="preview-note">{words}</p>'


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _text(value: object, separator: str = "") -> str:
    """Text is stored whole or as a list of lines. JSON lets it hold half a surrogate pair."""
    lines = value if isinstance(value, list) else [value]
    text = separator.join(line for line in lines if isinstance(line, str))
    return text.encode(errors="replace").decode()


def _keep_formula(state: StateInline, silent: bool) -> bool:
    """LaTeX is shown as typed. Markdown would take its stars and backslashes for its own."""
    formula = _FORMULA.match(state.src, state.pos, state.posMax)
    if formula:
        state.pending += "" if silent else formula[0]
        state.pos = formula.end()
    return bool(formula)


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """`clean_fragment` decides."""
        return True


_markdown = _Markdown("js-default", {"html": True, "highlight": highlight_fence})
_markdown.inline.ruler.before("escape", "formula", _keep_formula)
