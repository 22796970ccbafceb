"""Metadata inside streams: pictures, colour profiles and comments among the drawing commands."""

import zlib

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Pdf, Stream, Token, TokenType

from blindgrade.documents.scrubbing.images.colour_profiles import scrub_profile
from blindgrade.documents.scrubbing.images.jpeg import scrub_jpeg, scrub_jpeg_2000
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.pdf.objects import as_list, reachable

_PICTURE_SCRUBBERS = {"/DCTDecode": scrub_jpeg, "/JPXDecode": scrub_jpeg_2000}
_STANDARD_SRGB_BYTES = 3144
_STEP_BYTES = 4096  # inflates to 4 MB at most


class _DropComments(pikepdf.TokenFilter):
    found = b""

    def handle_token(self, token: Token) -> Token | None:
        if token.type_ != TokenType.comment:
            return token
        self.found = self.found or token.raw_value
        return None


def check_unpacked_size(pdf: Pdf, nesting: Nesting) -> None:
    """Measure each deflated stream in small steps, before anything inflates one whole."""
    for stream in reachable(pdf):
        if not isinstance(stream, Stream):
            continue
        filters = [str(name) for name in as_list(stream.get("/Filter"))]
        if filters == ["/FlateDecode"] and stream.get("/Subtype") == Name.Image:
            continue  # copied as it is
        for position, name in enumerate(filters):
            if name in {"/FlateDecode", "/Fl"}:
                _measure(_decoded(pdf, stream, position), nesting)


def scrub_streams(pdf: Pdf, nesting: Nesting) -> None:
    for found in list(reachable(pdf)):
        if isinstance(found, Array):
            if len(found) == 2 and found[0] == Name.ICCBased:
                _scrub_colour_profile(found[1], nesting)
        elif "/DestOutputProfile" in found:
            _scrub_colour_profile(found.DestOutputProfile, nesting)
        elif isinstance(found, Stream) and found.get("/Subtype") == Name.Form:
            if (commands := _without_comments(pikepdf.Page(found), [found], nesting)) is not None:
                found.write(commands)
        elif isinstance(found, Stream):
            _scrub_picture(pdf, found, nesting)
    for page in pdf.pages:
        streams = as_list(page.obj.get("/Contents"))
        if (commands := _without_comments(page, streams, nesting)) is not None:
            page.obj.Contents = pdf.make_stream(commands)


def _measure(deflated: bytes, nesting: Nesting) -> None:
    inflater = zlib.decompressobj()
    for start in range(0, len(deflated), _STEP_BYTES):
        try:
            nesting.unpack(len(inflater.decompress(deflated[start : start + _STEP_BYTES])))
        except zlib.error:
            return  # Readers stop at the damage, too.


def _decoded(pdf: Pdf, stream: Object, count: int) -> bytes:
    """The stream's bytes after its first `count` filters."""
    if not count:
        return stream.read_raw_bytes()
    partial = pdf.make_stream(stream.read_raw_bytes(), Filter=as_list(stream.Filter)[:count])
    if parameters := as_list(stream.get("/DecodeParms"))[:count]:
        partial.DecodeParms = Array(parameters)
    decoded = partial.read_bytes(pikepdf.StreamDecodeLevel.specialized)
    partial.write(b"")  # The PDF keeps every stream that was made in it.
    return decoded


def _scrub_picture(pdf: Pdf, stream: Object, nesting: Nesting) -> None:
    filters = as_list(stream.get("/Filter"))
    if not filters or str(filters[-1]) not in _PICTURE_SCRUBBERS:
        return
    original = _decoded(pdf, stream, len(filters) - 1)
    with nesting.inside("picture"):
        picture = _PICTURE_SCRUBBERS[str(filters[-1])](original, nesting)
    if picture == original and isinstance(stream.Filter, Name):
        return  # What is written stays in memory until the PDF is saved.
    parameters = as_list(stream.get("/DecodeParms"))[len(filters) - 1 :]
    stream.write(picture, filter=Name(str(filters[-1])))
    if parameters and isinstance(parameters[0], Dictionary):
        stream.DecodeParms = parameters[0]


def _scrub_colour_profile(stream: Object, nesting: Nesting) -> None:
    if not isinstance(stream, Stream):
        return
    profile = stream.read_bytes()
    # Viewers know this one by its bytes, and skip a conversion that would shift colours slightly.
    if len(profile) == _STANDARD_SRGB_BYTES and b"sRGB IEC61966-2.1" in profile:
        return
    if scrubbed := scrub_profile(profile, nesting):
        stream.write(scrubbed)


def _without_comments(page: pikepdf.Page, streams: list[Object], nesting: Nesting) -> bytes | None:
    """The drawing commands, or None if they hold no comment."""
    if not any(isinstance(stream, Stream) and b"%" in stream.read_bytes() for stream in streams):
        return None
    comments = _DropComments()
    commands = page.get_filtered_contents(comments)
    if not comments.found:
        return None
    nesting.removed("Comment among the drawing commands", comments.found[1:].decode("latin-1"))
    return commands
