"""A scrubbed file that must fill the space of its original, and still open."""

import struct


def padded_pdf(pdf: bytes, size: int) -> bytes:
    """Readers look for `startxref` at the very end."""
    body, keyword, end = pdf.rpartition(b"startxref")
    return body + b"\n" * (size - len(pdf)) + keyword + end


def padded_zip(archive: bytes, size: int) -> bytes:
    """Readers look for the directory at the very end, so the gap goes before it."""
    spare = max(0, size - len(archive))
    (directory,) = struct.unpack("<I", archive[-6:-2])
    moved = struct.pack("<IH", directory + spare, 0)
    return archive[:directory] + bytes(spare) + archive[directory:-6] + moved
