"""Where OFFSET and INDIRECT lead, found by having their arguments calculated."""

import re
from collections.abc import Callable, Iterator, Mapping

from blindgrade.documents.spreadsheetml.areas import Area, cell_name
from blindgrade.documents.spreadsheetml.cells import ErrorValue, Value
from blindgrade.documents.spreadsheetml.dependencies import Address, Input
from blindgrade.documents.spreadsheetml.formulas import references_in, shift_formula
from blindgrade.documents.spreadsheetml.syntax import Node, parse_formula

from .names import WHOLE_SHEET, Names

_COMPUTED = re.compile(r"\b(INDIRECT|OFFSET)\(", re.IGNORECASE)
_OWN_PLACE = re.compile(r"\b(ROW|COLUMN)\(\)", re.IGNORECASE)
_SEPARATOR = "\u241f"

Ask = Callable[[list[str]], list[Value]]


def reached_areas(
    names: Names, formulas: Mapping[Address, str], ask: Ask
) -> dict[Address, list[Input]]:
    """A reference that cannot be followed is taken to reach every cell that it could."""
    everything = [(sheet, WHOLE_SHEET) for sheet in range(len(names.titles))]
    reached: dict[Address, list[Input]] = {}
    calls: list[tuple[Address, Node, list[str | None]]] = []
    for at, formula in formulas.items():
        for tree in map(parse_formula, filter(_COMPUTED.search, names.expanded(formula))):
            reached.setdefault(at, []).extend(() if tree else everything)
            for node in tree.walk() if tree else ():
                if node.kind in ("INDIRECT", "OFFSET"):
                    asked = node.arguments[1:] if node.kind == "OFFSET" else node.arguments
                    calls.append((at, node, [_question(names, each, at) for each in asked]))
    questions = list(dict.fromkeys(each for *_, asked in calls for each in asked if each))
    answers = dict(zip(questions, ask(questions), strict=True)) if questions else {}
    for at, node, own in calls:
        values = [_listed(answers.get(question or "")) for question in own]
        follow = _offset if node.kind == "OFFSET" else _indirect
        reached[at] += list(follow(names, node, at, values)) or everything
    return reached


def _question(names: Names, argument: Node, at: Address) -> str | None:
    """A formula for all the values of an argument, if it means the same on another sheet."""
    for each in names.expanded(argument.text):
        is_local = any(len(names.meanings(found.text)) > 1 for found in references_in(each))
        is_named = each != argument.text
        if is_local or re.search(r"(?i)INDIRECT\(|#This Row|@", each):
            return None
        if is_named and _OWN_PLACE.search(each):
            return None
    own = cell_name(at[1:])
    text = _OWN_PLACE.sub(lambda match: f"{match[1]}({own})", argument.text) or '""'
    text = shift_formula(text, 0, 0, sheet=names.titles[at[0]])
    return f'_xlfn.TEXTJOIN("{_SEPARATOR}",FALSE,{text})'


def _listed(answer: Value) -> list[str]:
    is_text = isinstance(answer, str) and not isinstance(answer, ErrorValue)
    return str(answer).split(_SEPARATOR) if is_text else []


def _indirect(names: Names, _: Node, at: Address, values: list[list[str]]) -> list[Input]:
    # The second argument can ask for R1C1 notation.
    if not values or values[1:] not in ([], [["1"]], [["TRUE"]]):
        return []
    trees = [parse_formula(text) for text in values[0]]
    places = [names.place(tree, at) if tree else None for tree in trees]
    return [place for place in places if place] if all(places) else []


def _offset(names: Names, node: Node, at: Address, values: list[list[str]]) -> Iterator[Input]:
    if len(values) < 2 or not (start := names.place(node.arguments[0].bare, at)):
        return
    sheet, area = start
    down, across, height, width = [*values, [""], [""]][:4]
    top, bottom = _stretch(area.top, area.bottom, down, height) or WHOLE_SHEET[::2]
    left, right = _stretch(area.left, area.right, across, width) or WHOLE_SHEET[1::2]
    yield sheet, Area(top, left, bottom, right)


def _stretch(first: int, last: int, moves: list[str], sizes: list[str]) -> tuple[int, int] | None:
    try:
        starts = [first + int(float(move or 0)) for move in moves]
        lengths = [int(float(size or last - first + 1)) for size in sizes]
        # A negative size runs backwards.
        return min(starts) + min(0, min(lengths) + 1), max(starts) + max(0, max(lengths) - 1)
    except (ValueError, OverflowError):
        return None
