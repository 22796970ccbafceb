"""Previews made from a few bytes, and shown as a viewer would show them."""

import base64
import io
import zipfile
from pathlib import Path
from tempfile import mkdtemp

from bs4 import BeautifulSoup
from PIL import Image

from blindgrade.documents.known_formats import BY_EXTENSION
from blindgrade.documents.previews.dispatch import preview
from tasks.packets.viewers import PreviewSource, render_preview


def made(tmp_path, extension, content):
    folder = Path(mkdtemp(dir=tmp_path))
    path = folder / f"file{extension}"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    (folder / "parts").mkdir()
    return preview(path, BY_EXTENSION[extension], folder / "parts")


def source_of(preview, **fields):
    def read_part(index):
        return preview.parts[index].path.read_bytes()

    return PreviewSource("A-1", preview.kind, preview.layout, "/file/", read_part, **fields)


def shown(preview, **query):
    return BeautifulSoup(render_preview(source_of(preview), query), "html.parser")


def part_behind(preview, element):
    return preview.parts[int(element["src"].split("/")[-2])]


def words(element):
    return " ".join(element.get_text(" ").split())


def png(colour="red", size=(4, 4)):
    encoded = io.BytesIO()
    Image.new("RGB", size, colour).save(encoded, "PNG")
    return encoded.getvalue()


def as_base64(content):
    return base64.b64encode(content).decode()


def zip_of(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()
