"""A sheet's blocks as they stand before loading. In a long sheet, they wait in stretches."""

from bisect import bisect_right
from collections.abc import Callable

from blindgrade.documents.previews.workbook.stored import USUAL_ROW_HEIGHT

from .css import Json

BLOCKS_IN_A_STRETCH = 40
# Browsers lay out nothing taller than about 17 million device pixels.
_TALLEST = 3_000_000


class Outline:
    """`link` gives the address of a `block`, a `stretch` or a `page`, which count from 1."""

    def __init__(self, sheet: Json, link: Callable[..., str], *, reveal: bool) -> None:
        self._blocks, self._link = sheet["blocks"], link
        self._heights = [
            block["height"] + reveal * block["hidden"] * USUAL_ROW_HEIGHT for block in self._blocks
        ]
        shown = [index for index, height in enumerate(self._heights) if height]
        self.frozen = shown.pop(0) if sheet["frozen"][0] and shown[:1] == [0] else None
        starts = range(0, len(shown), BLOCKS_IN_A_STRETCH)
        self.stretches = [shown[start : start + BLOCKS_IN_A_STRETCH] for start in starts]
        self._starts = shown[::BLOCKS_IN_A_STRETCH]
        self._scale = min(1, _TALLEST / max(1, sum(self._heights)))

    def block(self, index: int) -> Json:
        block = self._blocks[index]
        follows = self._blocks[index - 1]["last"] + 1 if index else 1
        return {
            "first": block["first"],
            "last": block["last"],
            "height": self._heights[index],
            "empty": (follows, block["first"] - 1) if follows < block["first"] else None,
            "url": self._link(block=index + 1),
            "page_url": self._link(page=max(1, bisect_right(self._starts, index))),
        }

    def stretch(self, index: int) -> Json:
        members = self.stretches[index]
        return {
            "first": self._blocks[members[0]]["first"],
            "last": self._blocks[members[-1]]["last"],
            "height": round(self._scale * sum(self._heights[at] for at in members)),
            "url": self._link(stretch=index + 1),
            "page_url": self._link(page=index + 1),
        }
