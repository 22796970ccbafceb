"""What a page refers to: taken into the page where it is at hand, and otherwise left out."""

import base64
import binascii
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from urllib.parse import unquote, unquote_to_bytes

Neighbours = Callable[[str], bytes | None]
"""Reads another member of the same zip, by its path from the folder of the file on show."""

MOST_BYTES = 64 << 20
MOST_FILES = 5000
DEEPEST = 4

_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|[/\\]{2}", re.IGNORECASE)
_SIGNATURES = {
    rb"\x89PNG": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8": "image/gif",
    rb"RIFF....WEBP": "image/webp",
    rb"....ftypavi": "image/avif",
    rb"BM": "image/bmp",
    rb"\0\0\x01\0": "image/x-icon",
    rb"wOFF": "font/woff",
    rb"wOF2": "font/woff2",
    rb"OTTO": "font/otf",
    rb"\0\x01\0\0": "font/ttf",
}


class LeftOut(StrEnum):
    SCRIPTS = "scripts"
    OUTSIDE = "outside"
    MISSING = "missing"
    EMBEDDED = "embedded"


def no_neighbours(path: str) -> None:
    return None


def looks_like_svg(content: bytes) -> bool:
    return content.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<")


def media_type_of(content: bytes) -> str | None:
    """For the pictures and fonts that can go into a page as they are."""
    return next(
        (name for start, name in _SIGNATURES.items() if re.match(start, content, re.S)), None
    )


def data_address(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


class Resources:
    def __init__(self, neighbours: Neighbours = no_neighbours) -> None:
        self.left_out: set[LeftOut] = set()
        self._neighbours = neighbours
        self._folders = [""]
        self._bytes = self._files = 0

    def read(self, address: str) -> bytes | None:
        address = address.strip()
        if not address:
            return None
        is_data = address[:5].lower() == "data:"
        if not is_data and _ELSEWHERE.match(address):
            self.left_out.add(LeftOut.OUTSIDE)
            return None
        self._files += 1
        if self._bytes > MOST_BYTES or self._files > MOST_FILES or len(self._folders) > DEEPEST:
            self.left_out.add(LeftOut.EMBEDDED)
            return None
        content = _decode(address) if is_data else self._neighbours(self._path(address))
        if content is None:
            self.left_out.add(LeftOut.EMBEDDED if is_data else LeftOut.MISSING)
        self._bytes += len(content or b"")
        return content

    @contextmanager
    def inside(self, address: str) -> Iterator[None]:
        """Addresses in a stylesheet or a drawing count from its own folder."""
        is_data = address.strip()[:5].lower() == "data:"
        self._folders.append("" if is_data else posixpath.dirname(self._path(address)))
        try:
            yield
        finally:
            self._folders.pop()

    def _path(self, address: str) -> str:
        path = unquote(re.split(r"[?#]", address.strip())[0]).replace("\\", "/")
        return posixpath.join(self._folders[-1], path)


def _decode(address: str) -> bytes | None:
    header, _, body = address.partition(",")
    content = unquote_to_bytes(body.encode(errors="replace"))
    try:
        return base64.b64decode(content + b"==") if "base64" in header.lower() else content
    except binascii.Error:
        return None
