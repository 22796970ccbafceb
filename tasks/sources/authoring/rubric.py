"""A draft's rubric as it is typed, item by item."""

import math
import re
from dataclasses import dataclass

from tasks.sources.authoring.models import Draft

_NUMBER = re.compile(r"[-+]?(?:\d{1,9}(?:\.\d{0,9})?|\.\d{1,9})", re.ASCII)
_THOUSANDS = re.compile(r",\d{3}$")


@dataclass(frozen=True)
class Item:
    key: str
    place: str
    score: str
    criterion: str

    @property
    def points(self) -> float | None:
        return number_in(self.score)

    @property
    def is_blank(self) -> bool:
        return not self.criterion.strip()


def number_in(typed: str) -> float | None:
    """Takes a decimal comma and a typographic minus, but not 1,000, which could be either."""
    typed = re.sub("[−–]", "-", "".join(typed.split())).replace("+-", "-")
    if _THOUSANDS.search(typed):
        return None
    typed = typed.replace(",", ".")
    return float(typed) if _NUMBER.fullmatch(typed) else None


def items_of(draft: Draft) -> list[Item]:
    """In order, blank ones included. One that lost its place to another tab goes last."""

    def order(item: Item) -> tuple[float, str]:
        place = number_in(item.place)
        return (math.inf if place is None else place), item.key

    items = (
        Item(key, parts.get("place", ""), parts.get("score", ""), parts.get("criterion", ""))
        for key, parts in draft.rubric.items()
    )
    return sorted(items, key=order)


def written_items(draft: Draft) -> list[Item]:
    return [item for item in items_of(draft) if not item.is_blank]
