"""A sheet's formatting in a few lines: it has no page images, and colours can carry meaning."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from blindgrade.documents.spreadsheetml.areas import cell_name

MOST_TRAITS = 24
MOST_AREAS = 24
_OF_STYLE = {
    "bold": "bold",
    "italic": "italic",
    "underline": "underlined",
    "strike": "struck through",
    "wrap": "wrapped",
    "fill": "fill {}",
    "color": "text colour {}",
    "size": "size {:g}",
    **dict.fromkeys(("top", "bottom", "left", "right"), "borders"),
}
_OF_CELL = {
    "filter": "filter buttons",
    "bar": "data bars",
    "icon": "icons",
    "sparkline": "sparklines",
}

_Json = dict[str, Any]
_Area = list[int]


def area_name(area: Sequence[int]) -> str:
    top, left, bottom, right = area
    return ":".join(dict.fromkeys([cell_name((top, left)), cell_name((bottom, right))]))


class Looks:
    """Gathers the cells that share a trait into rectangles, from rows given in order."""

    def __init__(self, sheet: _Json) -> None:
        self._frozen = sheet.get("frozen", (0, 0))
        self._traits = [
            dict.fromkeys(
                words.format(one[key]) for key, words in _OF_STYLE.items() if one.get(key)
            )
            for one in sheet.get("styles") or [{}]
        ]
        self._areas: dict[str, list[_Area]] = defaultdict(list)
        self._latest: dict[tuple[str, int, int], _Area] = {}

    def add(self, row: _Json) -> None:
        number, runs = row["row"], defaultdict[str, list[list[int]]](list)
        for cell in row.get("cells", ()):
            left, right = cell["column"], cell.get("merge", (0, cell["column"]))[1]
            if "merge" in cell:
                self._areas["merged"].append([number, left, *cell["merge"]])
            marks = (words for key, words in _OF_CELL.items() if key in cell)
            for trait in (*self._traits[cell.get("style", 0)], *marks):
                if runs[trait] and runs[trait][-1][1] == left - 1:
                    runs[trait][-1][1] = right
                else:
                    runs[trait].append([left, right])
        for trait, spans in runs.items():
            for left, right in spans:
                self._extend(trait, number, left, right)

    def _extend(self, trait: str, row: int, left: int, right: int) -> None:
        above = self._latest.get((trait, left, right))
        if above and above[2] == row - 1:
            above[2] = row
        else:
            area = self._latest[trait, left, right] = [row, left, row, right]
            self._areas[trait].append(area)

    def in_words(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        for what, count in zip(("rows", "columns"), self._frozen, strict=True):
            if count:
                yield f"frozen {what}: {count}"
        # A colour scale has a fill for each value, and must not crowd out the rest.
        traits = sorted(self._areas, key=lambda trait: "#" in trait)
        for trait in traits[:MOST_TRAITS]:
            areas = self._areas[trait]
            more = f" and {len(areas) - MOST_AREAS:,} more" if len(areas) > MOST_AREAS else ""
            yield f"{trait}: {', '.join(map(area_name, areas[:MOST_AREAS]))}{more}"
        if len(traits) > MOST_TRAITS:
            yield f"and {len(traits) - MOST_TRAITS:,} more colours"
