"""Jupyter notebooks, written again with only the metadata that opens and displays them."""

import json
from typing import Any

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.markup.addresses import (
    scrub_base64,
    scrub_data_urls,
    scrub_embedded,
)
from blindgrade.documents.scrubbing.markup.web_page import scrub_html
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.text_encoding import decode_text

Json = dict[str, Any]

# A kernel's own name is often that of an environment on the author's machine.
_KERNELS = {"python": ("python3", "Python 3"), "r": ("ir", "R")}
_CELL_DISPLAY = {"tags", "collapsed", "scrolled", "slideshow", "format", "raw_mimetype", "jupyter"}
_OUTPUT_DISPLAY = {"width", "height", "needs_background", "isolated", "expanded", "unconfined"}
_OUTPUT_FIELDS = {"output_type", "name", "execution_count", "ename", "evalue", "traceback"}
_HOST_TYPES = ("application/vnd.google.colaboratory", "application/vnd.databricks")
_VERSION_3_TYPES = {
    "text": "text/plain",
    "html": "text/html",
    "latex": "text/latex",
    "svg": "image/svg+xml",
    "png": "image/png",
    "jpeg": "image/jpeg",
    "javascript": "application/javascript",
}


def scrub_notebook(data: bytes, nesting: Nesting) -> bytes:
    try:
        notebook = json.loads(decode_text(data))
    except json.JSONDecodeError as error:
        raise DocumentError(
            f"The notebook is damaged or cut short: its JSON breaks at line {error.lineno}."
        ) from error
    try:
        scrubbed = _notebook(notebook, nesting)
    except (AttributeError, KeyError, TypeError) as error:
        raise DocumentError("The file is JSON, but not a notebook with cells.") from error
    # As Jupyter writes it. Half a surrogate pair is kept as the escape that it came as.
    text = json.dumps(scrubbed, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")


def _notebook(notebook: Json, nesting: Nesting) -> Json:
    if "worksheets" in notebook:
        cells = [_from_version_3(c) for sheet in notebook["worksheets"] for c in sheet["cells"]]
    else:
        cells = notebook["cells"]
    cells = [cell for cell in cells if not _is_colab_badge(cell, nesting)]
    return {
        "cells": [_cell(cell, number, nesting) for number, cell in enumerate(cells, start=1)],
        "metadata": _notebook_metadata(notebook.get("metadata") or {}, nesting),
        "nbformat": 4,
        "nbformat_minor": 5,
    }


def _notebook_metadata(metadata: Json, nesting: Nesting) -> Json:
    kernel, about = metadata.get("kernelspec") or {}, metadata.get("language_info") or {}
    by_name = {"python3": "python", "python2": "python", "ir": "R"}.get(kernel.get("name", ""))
    language = kernel.get("language") or about.get("name") or by_name
    kept: Json = {}
    if language:
        name, shown = _KERNELS.get(language.lower(), (kernel.get("name", language), language))
        kept["kernelspec"] = {"name": name, "display_name": shown, "language": language}
        kept["language_info"] = {"name": language}
    if "widgets" in metadata:
        kept["widgets"] = metadata["widgets"]
        nesting.left("State of interactive widgets")
    _report(metadata, kept, "Notebook metadata", nesting)
    return kept


def _is_colab_badge(cell: Json, nesting: Nesting) -> bool:
    """Colab adds this cell when it saves to GitHub. Its link names the account."""
    source = "".join(cell.get("source") or "")
    is_badge = (
        (cell.get("metadata") or {}).get("id") == "view-in-github"
        and "colab-badge.svg" in source
        and "\n" not in source.strip()
    )
    if is_badge:
        nesting.removed("Colab's link to the notebook", source)
    return is_badge


def _cell(cell: Json, number: int, nesting: Nesting) -> Json:
    kind, source = cell["cell_type"], "".join(cell.get("source") or "")
    metadata = cell.get("metadata") or {}
    # Some editors spell out defaults, such as an empty list of tags.
    shown = {
        key: value
        for key, value in metadata.items()
        if key in _CELL_DISPLAY and (any(value.values()) if isinstance(value, dict) else value)
    }
    _report(metadata, shown, "Cell metadata", nesting)
    if kind == "markdown":
        source = scrub_data_urls(source, nesting)
    kept = {"cell_type": kind, "id": f"cell-{number}", "metadata": shown, "source": _lines(source)}
    if cell.get("id", kept["id"]) != kept["id"]:
        nesting.removed("Cell ids")
    if kind == "code":
        kept["execution_count"] = cell.get("execution_count")
        kept["outputs"] = [_output(output, nesting) for output in cell.get("outputs") or []]
    elif attachments := cell.get("attachments"):
        kept["attachments"] = {name: _bundle(data, nesting) for name, data in attachments.items()}
    return kept


def _output(output: Json, nesting: Nesting) -> Json:
    kept = {key: value for key, value in output.items() if key in _OUTPUT_FIELDS}
    if "text" in output:
        kept["text"] = _lines("".join(output["text"]))
    if "data" in output:
        kept["data"] = _bundle(output["data"], nesting)
        metadata = output.get("metadata") or {}
        kept["metadata"] = {
            key: value
            for key, value in metadata.items()
            if key in _OUTPUT_DISPLAY or key in kept["data"]
        }
        _report(metadata, kept["metadata"], "Output metadata", nesting)
    return kept


def _bundle(bundle: Json, nesting: Nesting) -> Json:
    """One thing in several media types, of which a viewer shows the best that it knows."""
    kept = {}
    for media_type, value in bundle.items():
        if media_type.startswith(_HOST_TYPES) and "text/plain" in bundle:
            nesting.removed("Output for one notebook service", media_type)
        elif media_type.endswith("json"):
            kept[media_type] = value
        else:
            kept[media_type] = _content("".join(value), media_type, nesting)
    return kept


def _content(text: str, media_type: str, nesting: Nesting) -> str | list[str]:
    if media_type == "image/svg+xml" and "<" in text:
        drawing = scrub_embedded(text.encode(errors="replace"), ".svg", nesting)
        return _lines(drawing.decode())
    if media_type.startswith(("image/", "audio/", "video/", "application/pdf")):
        return scrub_base64("".join(text.split()), media_type, nesting)
    if media_type == "text/html":
        return _lines(scrub_html(text, nesting))
    return _lines(scrub_data_urls(text, nesting) if media_type == "text/markdown" else text)


def _lines(text: str) -> list[str]:
    return text.splitlines(keepends=True)


def _report(metadata: Json, kept: Json, what: str, nesting: Nesting) -> None:
    for key, value in metadata.items():
        if kept.get(key) == value:
            continue
        # Timings and ids differ in every cell, and would bury the rest of the record.
        if key == "executionInfo" and isinstance(value, dict) and "user" in value:
            value = value["user"]
        elif what != "Notebook metadata":
            value = None
        spelled = "" if value is None else f": {json.dumps(value, ensure_ascii=False)[:200]}"
        nesting.removed(what, f"{key}{spelled}")


def _from_version_3(cell: Json) -> Json:
    if cell["cell_type"] == "heading":
        source = "#" * cell.get("level", 1) + " " + "".join(cell["source"])
        return {**cell, "cell_type": "markdown", "source": source}
    if cell["cell_type"] != "code":
        return cell
    outputs = []
    for output in cell.get("outputs", []):
        kind = output["output_type"]
        if kind == "stream":
            outputs.append({**output, "name": output.get("stream", "stdout")})
        elif kind == "pyerr":
            outputs.append({**output, "output_type": "error"})
        else:
            data = {new: output[old] for old, new in _VERSION_3_TYPES.items() if old in output}
            outputs.append({"output_type": "display_data", "data": data})
    count = cell.get("prompt_number")
    return {**cell, "source": cell.get("input"), "execution_count": count, "outputs": outputs}
