"""A task's rubric, from `rubric_json` or `rubric_pretty`."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

from blindgrade.errors import Refusal
from blindgrade.tables.cells import as_number, as_text, is_nothing, storable
from blindgrade.tables.json_lines import DECODER
from blindgrade.tables.problems import quoted

# GDPval writes a negative score as [+-10].
_MARKER = r"^[ \t]*\[(?:\+(?=-))?({sign}\d{{1,9}}(?:[.,]\d+)?|0)\]"
_SIGNED = re.compile(_MARKER.format(sign="[-+−]"), re.MULTILINE)
_ANY = re.compile(_MARKER.format(sign="[-+−]?"), re.MULTILINE)
_OWN_FIELDS = ("score", "criterion", "rubric_item_id")


@dataclass(frozen=True)
class Criterion:
    score: float
    text: str
    external_id: str = ""
    details: dict[str, Any] = field(default_factory=dict)


def rubric_from_json(cell: object) -> list[Criterion]:
    if is_nothing(cell):
        return []
    try:
        items = DECODER.decode(as_text(cell)) if isinstance(cell, str | bytes) else cell
        if not isinstance(items, list):
            raise Refusal("It must be a list of items, each with a score and a criterion.")
        return [_criterion(item, number) for number, item in enumerate(items, 1)]
    except (ValueError, RecursionError) as error:
        raise Refusal(f"It is not valid JSON: {error}.") from None


def rubric_from_pretty(cell: object) -> list[Criterion]:
    if is_nothing(cell):
        return []
    text = as_text(cell).strip()
    # Where scores have plus signs, a line that starts with [1] is a footnote inside an item.
    has_plus_signs = _SIGNED.match(text) and re.search(r"^\[\+", text, re.MULTILINE)
    before, *pieces = (_SIGNED if has_plus_signs else _ANY).split(text)
    if before:
        raise Refusal(f"Each item must start with its score, like [+2], unlike {quoted(before)}.")
    return [
        _criterion({"score": score, "criterion": words}, number)
        for number, (score, words) in enumerate(zip(pieces[::2], pieces[1::2], strict=True), 1)
    ]


def _criterion(item: object, number: int) -> Criterion:
    if not isinstance(item, dict):
        raise Refusal(f"Item {number} must be an object with a score and a criterion.")
    try:
        score = as_number(item.get("score"))
        text = as_text(item.get("criterion")).strip()
        external_id = as_text(item.get("rubric_item_id"))
    except Refusal as refusal:
        raise Refusal(f"Item {number}: {refusal}") from None
    if score is None or not text:
        raise Refusal(f"Item {number} has no {'score' if score is None else 'criterion'}.")
    details = {name: value for name, value in item.items() if name not in _OWN_FIELDS}
    return Criterion(score, text, external_id, _as_json(details))


def _as_json(value: object) -> Any:
    """Reduce a value to what a JSON column can hold in every database."""
    match value:
        case None | bool() | int():
            return value
        case float():
            return float(value) if math.isfinite(value) else None
        case dict():
            return {storable(str(name)): _as_json(item) for name, item in value.items()}
        case list() | tuple():
            return [_as_json(item) for item in value]
    return storable(str(value))
