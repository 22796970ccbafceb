"""Rubric items from lines pasted out of a document, a spreadsheet or GDPval's `rubric_pretty`."""

import csv
import io
import re
from collections import Counter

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
_MOST_ROWS_ABOVE = 10
_OF_POINTS = re.compile("points?|scores?|weights?", re.IGNORECASE)
_OF_WORDS = re.compile("criteri(on|a)|description", re.IGNORECASE)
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
    """Points that cannot be read stay as typed, so that the editor asks and nothing is guessed."""
    for delimiter in "\t;,":
        rows = _rows_in(pasted, delimiter)
        for at, row in enumerate(rows[:_MOST_ROWS_ABOVE]):
            points, words = (_column_headed(row, heading) for heading in (_OF_POINTS, _OF_WORDS))
            # In a sentence, a comma can stand before the word "weight" too.
            if points is not None and (words is not None or (delimiter == "\t" and len(row) > 1)):
                return _pairs_in(rows[at + 1 :], points, words)
    rows = _rows_in(pasted, "\t")
    # A word processor's list has "1." before its tab, which numbers the line.
    numeric = Counter(
        at
        for row in rows
        for at, cell in enumerate(row)
        if len(row) > 1 and number_in(cell) is not None and not cell.endswith(".")
    )
    columns = [at for at, count in numeric.items() if 2 * count >= len(rows)]
    return _pairs_in(rows, max(columns), None) if columns else []


def _rows_in(pasted: str, delimiter: str) -> list[list[str]]:
    try:
        rows = list(csv.reader(io.StringIO(pasted), delimiter=delimiter, strict=True))
    except csv.Error:
        rows = [line.split(delimiter) for line in pasted.splitlines()]
    return [[cell.strip() for cell in row] for row in rows if "".join(row).strip()]


def _column_headed(row: list[str], heading: re.Pattern[str]) -> int | None:
    return next((at for at, cell in enumerate(row) if heading.fullmatch(cell)), None)


def _pairs_in(rows: list[list[str]], points: int, words: int | None) -> list[tuple[str, str]]:
    pairs = []
    for row in rows:
        cells = dict(enumerate(row))
        score = cells.pop(points, "") if len(row) > 1 else ""
        others = " ".join(cell for cell in cells.values() if cell and number_in(cell) is None)
        criterion = others if words is None else cells.get(words) or others
        if criterion and criterion.casefold() != "total":
            number = number_in(score)
            pairs.append((score if number is None else as_typed(number), criterion))
    return pairs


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
