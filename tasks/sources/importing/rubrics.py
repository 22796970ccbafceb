"""A task's rubric, from `rubric_json` or `rubric_pretty`."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, cast

from blindgrade.errors import Refusal
from blindgrade.tables.cells import as_json, as_number, as_text, is_nothing, storable
from blindgrade.tables.json_values import DECODER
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
    """A column headed "rubric" is read by this, and may hold either form."""
    if is_nothing(cell):
        return []
    if isinstance(cell, list) or re.match(r"\s*\[\s*[{\]]", as_text(cell)):
        return rubric_from_json(cell)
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


def rubric_as_json(rubric: list[Criterion]) -> str:
    items = [
        {"score": _plainly(item.score), "criterion": item.text}
        | ({"rubric_item_id": item.external_id} if item.external_id else {})
        | item.details
        for item in rubric
    ]
    return json.dumps(items, ensure_ascii=False)


def rubric_as_pretty(rubric: list[Criterion]) -> str:
    return "\n\n".join(f"[{_plainly(item.score):+}] {item.text}" for item in rubric)


def _plainly(score: float) -> float:
    return int(score) if score.is_integer() and abs(score) < 1e15 else score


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
    kept = as_json(details, text=storable)  # with their line ends, which are in the fingerprint
    return Criterion(score, text, external_id, cast("dict[str, Any]", kept))
