"""A draft's rubric as it is typed, item by item."""

import math
import re
import secrets
import time
from collections.abc import Iterable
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


def hours_in(typed: str) -> float:
    """0 unless it is a number, with or without its unit."""
    return number_in(re.sub(r"(?i)(?:h|hrs?|hours?)\.?\Z", "", typed.strip())) or 0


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


def as_typed(number: float) -> str:
    return f"{number:.9f}".rstrip("0").rstrip(".")


def new_keys(count: int) -> list[str]:
    """They sort in the order made, which places the items that have no place of their own."""
    start = f"t{int(time.time()):x}{secrets.token_hex(2)}"
    return [f"{start}{number:04}" for number in range(count)]


def arrange(draft: Draft, items: Iterable[Item]) -> None:
    """Make these the rubric, in this order. It does not save."""
    draft.rubric = {
        item.key: {"place": str(place), "score": item.score, "criterion": item.criterion}
        for place, item in enumerate(items, start=1)
    }


def rearrange(draft: Draft, *, action: str, key: str) -> None:
    """Move an item "up" or "down", or "remove" it. It does not save."""
    items = written_items(draft)
    at = next((at for at, item in enumerate(items) if item.key == key), None)
    if at is not None and action in ("up", "down", "remove"):
        item = items.pop(at)
        if action != "remove":
            items.insert(max(at - 1, 0) if action == "up" else at + 1, item)
    arrange(draft, items)
