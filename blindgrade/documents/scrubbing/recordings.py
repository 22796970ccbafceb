"""The tags of audio and video inside a document. Coded sound and pictures are left alone."""

from blindgrade.documents.scrubbing.riff import read_chunks, write_chunks

_SOUND_CHUNKS = {b"fmt ", b"fact", b"data"}
_CONTAINER_BOXES = {b"moov", b"trak", b"mdia"}
_TAG_BOXES = {b"udta", b"meta", b"uuid", b"free"}
_DATED_BOXES = {b"mvhd", b"tkhd", b"mdhd"}


def scrub_recording(data: bytes, extension: str) -> bytes:
    """Anything but MP3, WAV, MP4 and QuickTime comes back as it is."""
    if extension == ".mp3":
        return _without_id3(data)
    if extension == ".wav" and data.startswith(b"RIFF"):
        return write_chunks(b"WAVE", (c for c in read_chunks(data) if c[0] in _SOUND_CHUNKS))
    if extension in {".mp4", ".m4a", ".mov"}:
        movie = bytearray(data)
        _blank_boxes(memoryview(movie))
        return bytes(movie)
    return data


def _without_id3(data: bytes) -> bytes:
    while data.startswith(b"ID3"):
        size = sum(byte << shift for byte, shift in zip(data[6:10], (21, 14, 7, 0), strict=True))
        footer = 10 if data[5] & 0x10 else 0
        data = data[10 + size + footer :]
    while data[-128:-125] == b"TAG":
        data = data[:-128]
    return data


def _blank_boxes(boxes: memoryview) -> None:
    """Boxes keep their size, because the index holds absolute offsets."""
    while len(boxes) >= 8:
        size, kind, start = int.from_bytes(boxes[:4]), bytes(boxes[4:8]), 8
        if size == 1:
            size, start = int.from_bytes(boxes[8:16]), 16
        if not start <= size <= len(boxes):
            return
        body = boxes[start:size]
        if kind in _CONTAINER_BOXES:
            _blank_boxes(body)
        elif kind in _TAG_BOXES:
            boxes[4:8] = b"free"
            body[:] = bytes(len(body))
        elif kind in _DATED_BOXES:
            times = body[4:20] if body[0] else body[4:12]
            times[:] = bytes(len(times))
        boxes = boxes[size:]
