"""Rubric items from lines pasted out of a document, a spreadsheet or GDPval's `rubric_pretty`."""

import csv
import io
import re

from blindgrade.errors import Refusal
from tasks.sources.authoring import limits
from tasks.sources.authoring.models import Draft
from tasks.sources.authoring.rubric import (
    Item,
    arrange,
    as_typed,
    new_keys,
    number_in,
    written_items,
)
from tasks.sources.importing.rubrics import rubric_from_pretty

USUAL_SCORE = "1"
_AMOUNT = r"\d{1,3}(?:[.,]\d{1,2})?"
_POINTS = rf"(?P<score>(?:\+-|[-+−–])?{_AMOUNT})"
_UNIT = r"(?: ?(?:points?|pts?\.?))"
_BULLET = re.compile(r"(?:[-–•*·▪◦\uf0b7]|\d{1,3}[.)])\s+")
# A bare number is not taken for points: "12 months are shown" is a criterion.
_WITH_POINTS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"\[{_POINTS}{_UNIT}?\]:?\s*(?P<words>.+)",
        rf"(?P<score>[-+−–]{_AMOUNT}){_UNIT}?:?\s+(?P<words>.+)",
        rf"\(?{_POINTS}{_UNIT}[:)]\s*(?P<words>.+)",
        rf"(?P<words>.+)[(\[]{_POINTS}{_UNIT}[)\]]",
        rf"(?P<words>.+)[(\[](?P<score>[-+−–]{_AMOUNT})[)\]]",
    )
]


def items_in(pasted: str) -> list[Item]:
    """A line that gives no points gets one."""
    if len(pasted) > limits.DRAFT_CHARACTERS:
        raise Refusal(f"Paste at most {limits.DRAFT_CHARACTERS:,} characters.")
    pairs = _as_gdpval(pasted) or _as_table(pasted) or _as_lines(pasted)
    if len(pairs) > limits.RUBRIC_ITEMS:
        raise Refusal(
            f"That is {len(pairs):,} lines, and a rubric can have {limits.RUBRIC_ITEMS} items."
        )
    keys = new_keys(len(pairs))
    return [Item(key, "", *pair) for key, pair in zip(keys, pairs, strict=True)]


def add_pasted(draft: Draft) -> None:
    """Turn the draft's pasted lines into items. It does not save."""
    arrange(draft, [*written_items(draft), *items_in(draft.pasted)])
    draft.pasted = ""


def _as_gdpval(pasted: str) -> list[tuple[str, str]]:
    """Blank lines part its items, each of which can run over several lines."""
    if not re.match(r"\s*\[[-+]", pasted) or not re.search(r"\n\s*\n\[[-+]", pasted):
        return []
    try:
        return [(as_typed(item.score), item.text) for item in rubric_from_pretty(pasted)]
    except Refusal:
        return []


def _as_table(pasted: str) -> list[tuple[str, str]]:
    """Cells, with the points in the last column that holds only numbers, or else in none."""
    try:
        rows = list(csv.reader(io.StringIO(pasted), "excel-tab", strict=True))
    except csv.Error:
        rows = [line.split("\t") for line in pasted.splitlines()]
    rows = [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]
    if not rows or any(len(row) < 2 for row in rows):
        return []
    if rows[1:] and any(re.fullmatch("(?i)points?|score|weight", cell) for cell in rows[0]):
        rows = rows[1:]
    # A word processor's list has "1." before its tab, which numbers the line.
    numeric = [
        at
        for at in range(min(map(len, rows)))
        if all(number_in(row[at]) is not None and not row[at].endswith(".") for row in rows)
    ]
    if not numeric:
        return []
    return [
        (
            as_typed(number_in(row[numeric[-1]]) or 0),
            " ".join(cell for at, cell in enumerate(row) if cell and at not in numeric),
        )
        for row in rows
    ]


def _as_lines(pasted: str) -> list[tuple[str, str]]:
    pairs = []
    for line in filter(None, (" ".join(line.split()) for line in pasted.splitlines())):
        words = line[bullet.end() :] if (bullet := _BULLET.match(line)) else line
        found = next(filter(None, (form.fullmatch(words) for form in _WITH_POINTS)), None)
        points = number_in(found["score"]) if found else None
        if found and points is not None:
            pairs.append((as_typed(points), found["words"].strip()))
        else:
            pairs.append((USUAL_SCORE, words))
    return pairs
