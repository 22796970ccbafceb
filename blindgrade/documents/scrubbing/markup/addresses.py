"""What an address gives away: a folder on the author's machine, or a whole embedded file."""

import base64
import binascii
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote_to_bytes

from blindgrade.documents.errors import DocumentError, MachineFault, UnsafeFile
from blindgrade.documents.scrubbing.names import last_segment
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.patterns import run_of

# `/images/a.png` and `../a.png` are links within a site, and so part of the work.
_ON_A_MACHINE = re.compile(
    r"(?:file|sandbox):[\\/]|[a-z]:[\\/]|\\\\\w|~/"
    r"|/(?:(?:Users|home)/[^/]+|mnt|tmp|root|workspace|Volumes|private|var/folders)/.*\.\w+(?:#|$)",
    re.IGNORECASE,
)
_EMBEDDED_TYPE = r"(?:image|audio|video)/[\w.+-]+|application/(?:pdf|zip|vnd\.(?!ms-font)[\w.+-]+)"
_BASE64_START = rf"data:(?P<type>{_EMBEDDED_TYPE})(?:;[\w-]+=[\w.-]+)*;base64,"
_LINE_BREAK = r"&#(?:10|13|x0?[ad]);|%0[ad]"
_BASE64_URL = re.compile(rf"(?P<start>{_BASE64_START})(?P<body>[a-z0-9+/]++=*+)", re.IGNORECASE)
_BASE64_LETTERS = re.compile(r"[A-Za-z0-9+/=]*+")
_LONGEST_START = 500
_WRAPPED_BASE64 = run_of(rf"[a-z0-9+/=\s]++|{_LINE_BREAK}|%2[bf]|%3d", at_least_one=True)
_WRAPPED_BASE64_URL = re.compile(
    rf"(?P<start>\s*{_BASE64_START})(?P<body>{_WRAPPED_BASE64})",
    re.IGNORECASE,
)
_SVG_URL = re.compile(r"(\s*data:image/svg\+xml(?:;[\w=-]+)*,)(%3c.*)", re.IGNORECASE | re.DOTALL)
_UP_TO_THE_QUOTE = run_of(r"(?!\2).")
_CSS_URL = re.compile(
    rf"""(url\(\s*+)(?:(["']|&quot;)({_UP_TO_THE_QUOTE})(?=\2)|([^"'()]++)(?=\)))""",
    re.IGNORECASE | re.DOTALL,
)


def scrub_address(address: str, nesting: Nesting) -> str:
    """For a value that is one address, such as that of `src`."""
    if found := _WRAPPED_BASE64_URL.fullmatch(address):
        return _scrub_base64_url(found, nesting)
    if (found := _SVG_URL.fullmatch(address)) and ";base64" not in found[1]:
        drawing = unquote_to_bytes(found[2])
        scrubbed = scrub_embedded(drawing, ".svg", nesting)
        return address if scrubbed == drawing else found[1] + quote(scrubbed)
    return without_folders(address, nesting)


def without_folders(address: str, nesting: Nesting) -> str:
    if not _ON_A_MACHINE.match(address.strip()):
        return address
    nesting.removed("Local path", address.strip())
    return last_segment(address.strip())


def scrub_css(css: str, nesting: Nesting) -> str:
    return _CSS_URL.sub(
        lambda url: url[1] + (url[2] or "") + scrub_address(url[3] or url[4] or "", nesting), css
    )


def scrub_data_urls(text: str, nesting: Nesting) -> str:
    """For text that may have embedded files anywhere in it."""
    return _BASE64_URL.sub(lambda url: _scrub_base64_url(url, nesting), text)


def scrub_data_urls_in_pieces(pieces: Iterable[str], nesting: Nesting) -> Iterator[str]:
    """`scrub_data_urls` for a stream. An address may lie across any number of pieces."""
    held: list[str] = []
    in_address = False
    for piece in pieces:
        held.append(piece)
        if in_address and _BASE64_LETTERS.fullmatch(piece):
            continue
        text = "".join(held)
        start, end = 0, 0
        for url in _BASE64_URL.finditer(text):
            start, end = url.span()
        in_address = 0 < end == len(text)
        ready = start if in_address else max(end, len(text) - _LONGEST_START)
        yield scrub_data_urls(text[:ready], nesting)
        held = [text[ready:]]
    yield scrub_data_urls("".join(held), nesting)


def has_data_url(text: str) -> bool:
    return bool(_BASE64_URL.search(text))


def scrub_base64(encoded: str, media_type: str, nesting: Nesting) -> str:
    """A file that scrubbing does not change keeps its spelling."""
    letters = re.sub(rb"[\s=]", b"", unquote_to_bytes(re.sub(f"(?i){_LINE_BREAK}", "", encoded)))
    try:
        data = base64.b64decode(letters + b"=" * (-len(letters) % 4), validate=True)
    except binascii.Error:
        nesting.left("Embedded file that cannot be read", media_type)
        return encoded
    scrubbed = scrub_embedded(data, ".svg" if "svg" in media_type else "", nesting)
    return encoded if scrubbed == data else base64.b64encode(scrubbed).decode()


def scrub_embedded(data: bytes, extension: str, nesting: Nesting) -> bytes:
    """A broken picture is a flaw in the work for graders to see, not a reason to refuse it."""
    try:
        return nesting.scrub(data, extension)
    except (UnsafeFile, MachineFault):
        raise
    except DocumentError as error:
        nesting.left("Embedded file that cannot be read", str(error))
        return data


def _scrub_base64_url(url: re.Match[str], nesting: Nesting) -> str:
    return url["start"] + scrub_base64(url["body"], url["type"], nesting)
