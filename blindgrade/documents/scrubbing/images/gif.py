from blindgrade.documents.scrubbing.images.blocks import note_trailer, note_xmp
from blindgrade.documents.scrubbing.nesting import Nesting
from blindgrade.documents.text_encoding import decode_text

_EXTENSION, _FRAME, _END = 0x21, 0x2C, 0x3B
# Frame timing, drawn text, the loop count and the colour profile.
_KEPT_EXTENSIONS = (b"!\xf9", b"!\x01", b"!\xff\x0bNETSCAPE2.0", b"!\xff\x0bICCRGBG1012")


def scrub_gif(data: bytes, nesting: Nesting) -> bytes:
    position = 13 + _palette_bytes(data[10])
    kept = [b"GIF89a", data[6:position]]
    while position < len(data) and data[position] != _END:
        start = position
        if data[start] == _FRAME:
            position = _after_blocks(data, start + 11 + _palette_bytes(data[start + 9]))
            kept.append(data[start:position])
        elif data[start] == _EXTENSION:
            position = _after_blocks(data, start + 2)
            if data.startswith(_KEPT_EXTENSIONS, start):
                kept.append(data[start:position])
            else:
                _note_extension(data[start:position], nesting)
        else:
            position += 1  # Decoders skip stray bytes between blocks.
    note_trailer(len(data) - position - 1, nesting)
    return b"".join([*kept, bytes([_END])])


def _note_extension(block: bytes, nesting: Nesting) -> None:
    if block.startswith(b"!\xfe"):
        nesting.removed("Comment", decode_text(block[3 : 3 + block[2]]))
    elif block.startswith(b"!\xff\x0bXMP"):
        note_xmp(block, nesting)
    else:
        nesting.removed("A program's private data", decode_text(block[3:11]))


def _palette_bytes(flags: int) -> int:
    return 3 * (2 << (flags & 7)) if flags & 0x80 else 0


def _after_blocks(data: bytes, position: int) -> int:
    while data[position]:
        position += data[position] + 1
    return position + 1
