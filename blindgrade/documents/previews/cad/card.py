import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from blindgrade.documents.previews.bitmaps import MEDIA_TYPE
from blindgrade.documents.previews.cad.assembly import Wireframe, read_wireframe
from blindgrade.documents.previews.cad.curves import UNREADABLE, Points
from blindgrade.documents.previews.cad.entities import Entities
from blindgrade.documents.previews.gathering import Gathering
from blindgrade.documents.previews.result import Preview
from blindgrade.documents.previews.text import preview_text
from blindgrade.documents.previews.type_names import type_name
from blindgrade.documents.text_encoding import decode_text

MOST_BYTES = 100 << 20
MOST_NAMES = 20
WIDTH, MARGIN = 1400, 60

# Drawn larger and then reduced, which smooths the lines.
_OVERSAMPLING = 2
# The directions that point right and up. Programs disagree on which axis is the top.
_VIEWS = {
    "From a corner": ((1, 1, 0), (-1, 1, 2)),
    "Along Y": ((1, 0, 0), (0, 0, 1)),
    "Along Z": ((1, 0, 0), (0, 1, 0)),
    "Along X": ((0, 1, 0), (0, 0, 1)),
}
_EDGES_ONLY = (
    "These drawings show only the model’s edges, front and back alike. "
    "The outlines of round surfaces are missing."
)


def preview_step(path: Path, folder: Path) -> Preview:
    parts = Gathering(folder)
    layout: dict[str, Any] = {"type": type_name(".step"), "size": path.stat().st_size}
    if layout["size"] > MOST_BYTES:
        layout["note"] = "The model is too large to be drawn here."
    else:
        layout |= _describe(Entities(decode_text(path.read_bytes())), parts)
    layout["source"] = parts.include(partial(preview_text, path))
    return parts.finish("card", layout)


def _describe(entities: Entities, parts: Gathering) -> dict[str, Any]:
    facts = list(_facts(entities))
    if not entities.ids("CARTESIAN_POINT", "COORDINATES_LIST"):
        return {"facts": facts, "note": "The file holds no shape: it has no points or surfaces."}
    try:
        wireframe = read_wireframe(entities)
    except UNREADABLE:
        wireframe = Wireframe()
    spans = np.ptp(np.concatenate(wireframe.edges or [np.zeros((1, 3))]), axis=0)
    if not 0 < spans.max() < np.inf:
        return {
            "facts": facts,
            "note": "Its shape cannot be drawn here. A CAD program may show it.",
        }
    if wireframe.is_whole and wireframe.has_unit:
        size, unit = (25.4, "in") if wireframe.is_in_inches else (1, "mm")
        lengths = (
            np.format_float_positional(each / size, 3, fractional=False, trim="-")
            for each in spans.round(6)
        )
        facts.append(["Its edges span", f"about {' × '.join(lengths)} {unit}"])
    pictures = []
    for caption, directions in _VIEWS.items():
        picture, encoded = _draw(wireframe.edges, np.array(directions, dtype=float)), io.BytesIO()
        picture.save(encoded, "WEBP", lossless=True, quality=20, method=1)
        part = parts.add(encoded.getvalue(), ".webp", MEDIA_TYPE)
        pictures.append(
            {"part": part, "caption": caption, "width": WIDTH, "height": picture.height}
        )
    note = _EDGES_ONLY + ("" if wireframe.is_whole else " Some edges could not be drawn.")
    return {"facts": facts, "note": note, "pictures": pictures}


def _facts(entities: Entities) -> Iterator[list[str]]:
    products = [entities.arguments(id)[:2] for id in entities.ids("PRODUCT")]
    named = ([each for each in product if isinstance(each, str) and each] for product in products)
    names = list(dict.fromkeys(found[-1][:100] for found in named if found))
    if names:
        more = f" and {len(names) - MOST_NAMES:,} more" if len(names) > MOST_NAMES else ""
        yield ["Parts" if len(names) > 1 else "Part", ", ".join(names[:MOST_NAMES]) + more]
    counts = {
        "Parts placed in assemblies": entities.ids("NEXT_ASSEMBLY_USAGE_OCCURRENCE"),
        "Solids defined": entities.ids("MANIFOLD_SOLID_BREP", "BREP_WITH_VOIDS", "FACETED_BREP"),
        "Faces defined": entities.ids("ADVANCED_FACE", "FACE_SURFACE", "FACE"),
    }
    yield from ([name, f"{len(ids):,}"] for name, ids in counts.items() if ids)


def _draw(edges: list[Points], directions: Points) -> Image.Image:
    axes = (directions / np.linalg.norm(directions, axis=1, keepdims=True)).T * [1, -1]
    flat = np.concatenate(edges) @ axes
    low, spans = flat.min(axis=0), np.ptp(flat, axis=0)
    scale = (WIDTH - 2 * MARGIN) / (max(spans[0], spans[1] * 1.5) or 1)
    size = np.array([WIDTH, round(spans[1] * scale) + 2 * MARGIN])
    pixels = ((flat - low - spans / 2) * scale + size / 2) * _OVERSAMPLING
    picture = Image.new("L", tuple(size * _OVERSAMPLING), 255)
    pen = ImageDraw.Draw(picture)
    for chain in np.split(pixels, np.cumsum([len(edge) for edge in edges[:-1]], dtype=int)):
        pen.line(chain.ravel().tolist(), fill=30, width=3)
    return picture.reduce(_OVERSAMPLING)
