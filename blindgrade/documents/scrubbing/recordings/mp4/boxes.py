"""The tree of boxes that is an MP4 file's index."""

import struct
from dataclasses import dataclass, field

from blindgrade.documents.errors import DocumentError
from blindgrade.documents.scrubbing.recordings.source import DAMAGED

_CONTAINERS = (b"trak", b"mdia", b"minf", b"stbl")


@dataclass(eq=False)
class Box:
    kind: bytes
    body: bytes = b""
    children: list["Box"] = field(default_factory=list)

    def all(self, *kinds: bytes) -> list["Box"]:
        return [child for child in self.children if child.kind in kinds]

    def at(self, *path: bytes) -> "Box":
        """Raises IndexError if there is none."""
        return self.all(path[0])[0].at(*path[1:]) if path else self


def read_boxes(data: bytes, containers: tuple[bytes, ...] = _CONTAINERS) -> list[Box]:
    """Opens only `containers`, each inside the one before."""
    boxes, position = [], 0
    while position + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, position)
        start = position + 8
        if size == 0:
            break
        if size == 1:
            size, start = int.from_bytes(data[start : start + 8]), start + 8
        if not start <= position + size <= len(data):
            raise DocumentError(DAMAGED)
        body = data[start : position + size]
        if (kind,) == containers[:1]:
            boxes.append(Box(kind, children=read_boxes(body, containers[1:])))
        else:
            boxes.append(Box(kind, body))
        position += size
    return boxes


def write_boxes(boxes: list[Box]) -> bytes:
    bodies = [(box.kind, box.body + write_boxes(box.children)) for box in boxes]
    return b"".join(struct.pack(">I4s", 8 + len(body), kind) + body for kind, body in bodies)
