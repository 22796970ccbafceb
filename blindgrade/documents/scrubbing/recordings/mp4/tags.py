"""The tags of an MP4 file, among which are its chapters, its cover and its gapless timing."""

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.scrubbing.recordings.mp4.boxes import Box, read_boxes, write_boxes
from blindgrade.documents.scrubbing.recordings.source import legible

_ITUNES_HANDLER = Box(b"hdlr", bytes(8) + b"mdir" + bytes(13))
_NAMES = {
    **{b"\xa9nam": "Title", b"\xa9ART": "Artist", b"aART": "Artist", b"\xa9alb": "Album"},
    **{b"\xa9too": "Encoder", b"\xa9swr": "Program", b"\xa9day": "Date", b"\xa9cmt": "Comment"},
    **{b"\xa9wrt": "Composer", b"\xa9xyz": "Place", b"loci": "Place", b"cprt": "Copyright"},
    **{b"\xa9mak": "Camera", b"\xa9mod": "Camera", b"XMP_": "XMP", b"name": "Track name"},
    b"----": "Tag",
}
_UUIDS = {
    bytes.fromhex("be7acfcb97a942e89c71999491e3afac"): "XMP",
    bytes.fromhex("d8fec3d61b0e483c92975828877ec481"): "C2PA",
}
_NOT_TAGS = {b"iods", b"mvex", b"hdlr", b"keys"}


def scrub_user_data(body: bytes, nesting: Nesting) -> bytes:
    kept, items = [], []
    for box in _children(body, nesting):
        if box.kind == b"chpl":
            kept.append(box)
        elif box.kind != b"meta":
            report_box(box, nesting)
        for name, item in _items(box, nesting) if box.kind == b"meta" else []:
            if item.kind == b"covr":
                items.append(_cover(item, nesting))
            elif item.kind == b"----" and b"iTunSMPB" in item.body:
                items.append(item)
            else:
                _report_item(name, item, nesting)
    if items:
        kept.append(Box(b"meta", bytes(4), [_ITUNES_HANDLER, Box(b"ilst", children=items)]))
    return write_boxes(kept)


def report_box(box: Box, nesting: Nesting) -> None:
    """Note a box that is about to be left out."""
    if box.kind == b"meta":
        for name, item in _items(box, nesting):
            _report_item(name, item, nesting)
    elif box.kind == b"udta":
        for child in _children(box.body, nesting):
            if child.kind != b"udta":
                report_box(child, nesting)
    elif box.kind == b"uuid":
        nesting.removed(_UUIDS.get(box.body[:16], "A program's own data"), legible(box.body[16:]))
    elif box.kind in (b"free", b"skip", b"wide"):
        if words := legible(box.body):
            nesting.removed("Text in padding", words)
    elif box.kind not in _NOT_TAGS:
        nesting.removed(_name(box.kind), legible(box.body))


def _children(body: bytes, nesting: Nesting) -> list[Box]:
    """Cameras write their tags in layouts of their own, which is no reason to refuse a file."""
    try:
        return read_boxes(body, ())
    except DocumentError:
        nesting.removed("A program's own data", legible(body))
        return []


def _items(meta: Box, nesting: Nesting) -> list[tuple[str, Box]]:
    # In QuickTime the children come at once. In MP4 a version comes first.
    body = meta.body if meta.body[4:8] == b"hdlr" else meta.body[4:]
    keys: dict[bytes, str] = {}
    items = []
    for box in _children(body, nesting):
        if box.kind == b"keys":
            listed = enumerate(_children(box.body[8:], nesting), start=1)
            keys = {number.to_bytes(4): legible(key.body) for number, key in listed}
        items += _children(box.body, nesting) if box.kind == b"ilst" else []
        if box.kind not in {*_NOT_TAGS, b"ilst", b"free"}:
            items.append(box)
    return [(keys.get(item.kind) or _name(item.kind), item) for item in items]


def _name(kind: bytes) -> str:
    return _NAMES.get(kind) or f"Tag {kind.decode('latin-1').strip()}"


def _report_item(name: str, item: Box, nesting: Nesting) -> None:
    nesting.removed(name, legible(item.body[16:] if item.body[4:8] == b"data" else item.body))


def _cover(item: Box, nesting: Nesting) -> Box:
    pictures = [box.body for box in _children(item.body, nesting) if box.kind == b"data"]
    scrubbed = [body[:8] + nesting.scrub(body[8:], name="cover picture") for body in pictures]
    return Box(b"covr", children=[Box(b"data", body) for body in scrubbed])
