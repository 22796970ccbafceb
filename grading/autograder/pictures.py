"""A figure as a picture that every provider takes: local servers read no WebP."""

import io

from PIL import Image

from blindgrade.agent.materials import Picture
from grading.autograder.case import Figure

LONGEST_SIDE = 1400


def picture_of(figure: Figure) -> Picture:
    with Image.open(io.BytesIO(figure.read())) as stored:
        drawn = stored.convert("RGBA" if stored.has_transparency_data else "RGB")
    drawn.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    page = Image.new("RGB", drawn.size, "dimgray" if figure.is_pale else "white")
    page.paste(drawn, mask=drawn if drawn.mode == "RGBA" else None)
    page.save(encoded := io.BytesIO(), "JPEG", quality=85)
    return Picture(encoded.getvalue(), "image/jpeg")
