"""Conditional formats, worked out into the look of each cell."""

import re
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from blindgrade.documents.spreadsheetml.areas import Position, cell_name, parse_areas
from blindgrade.documents.spreadsheetml.cells import ErrorValue, Value
from blindgrade.documents.spreadsheetml.formulas import functions_in, shift_formula
from blindgrade.documents.spreadsheetml.package import Element, find, flag, integer

from .extent import Extent
from .graded_formats import apply_graded_format, threshold_formulas
from .number_formats import COMPARISONS
from .rule_formulas import Question
from .sheets import Sheet
from .styles import Styles

_GRADED = ("colorScale", "dataBar", "iconSet")
_RANKED = ("top10", "aboveAverage", "duplicateValues", "uniqueValues")
_OPERATORS = {
    "lessThan": ["<"],
    "lessThanOrEqual": ["<="],
    "greaterThan": [">"],
    "greaterThanOrEqual": [">="],
    "equal": ["="],
    "notEqual": ["<>"],
    "between": [">=", "<="],
    "notBetween": [">=", "<="],
}
_TEXT_TESTS = {
    "containsText": "ISNUMBER(SEARCH({text},{cell}))",
    "notContainsText": "ISERROR(SEARCH({text},{cell}))",
    "beginsWith": "LEFT({cell},LEN({text}))={text}",
    "endsWith": "RIGHT({cell},LEN({text}))={text}",
}
_CONSTANT = re.compile(r'(-?\d*\.?\d+)|"((?:[^"]|"")*)"')


@dataclass(frozen=True)
class Rule:
    sheet: Sheet
    element: Element
    origin: Position
    positions: list[Position]

    @cached_property
    def kind(self) -> str:
        return self.element.get("type", "")

    @property
    def formulas(self) -> list[str]:
        if self.kind in _GRADED:
            return threshold_formulas(self.element)
        if self.kind in _RANKED:
            return []
        given = [(f.text or "").lstrip("=") for f in self.element.iterchildren("formula", "f")]
        if not any(given) and self.kind in _TEXT_TESTS:
            text = '"{}"'.format(self.element.get("text", "").replace('"', '""'))
            return [_TEXT_TESTS[self.kind].format(text=text, cell=cell_name(self.origin))]
        return [formula for formula in given if formula]

    def question(self, formula: str, position: Position) -> Question:
        """Cells for which the formula comes out the same ask the same question."""
        by_row, by_column = _varies(formula)
        row = position[0] if by_row else self.origin[0]
        column = position[1] if by_column else self.origin[1]
        return Question(self.sheet.entry.name, formula, self.origin, (row, column))

    def questions(self) -> Iterator[Question]:
        for formula in self.formulas:
            if _constant(formula) is None:
                positions = [self.origin] if self.kind in _GRADED else self.positions
                yield from dict.fromkeys(self.question(formula, at) for at in positions)


@lru_cache(maxsize=1024)
def _varies(formula: str) -> tuple[bool, bool]:
    """Whether it changes from row to row, and from column to column."""
    functions = functions_in(formula)
    return (
        "ROW" in functions or shift_formula(formula, 1, 0) != formula,
        "COLUMN" in functions or shift_formula(formula, 0, 1) != formula,
    )


def read_rules(sheet: Sheet, extent: Extent) -> list[Rule]:
    """The sheet's rules, strongest first."""
    rules = []
    for group in sheet.settings.iter("conditionalFormatting"):
        areas = parse_areas(group.get("sqref") or group.findtext("sqref") or "")
        positions = list(dict.fromkeys(at for area in areas for at in extent.positions(area)))
        for element in group.iterfind("cfRule") if positions else ():
            # A data bar is stored twice, and its newer half has no priority.
            if "priority" in element.attrib or "id" not in element.attrib:
                rules.append(Rule(sheet, element, (areas[0].top, areas[0].left), positions))
    return sorted(rules, key=lambda rule: integer(rule.element, "priority"))


def apply_rules(rules: list[Rule], styles: Styles, answers: Mapping[Question, Value]) -> None:
    """The rules are those of one sheet."""
    stopped: set[Position] = set()
    for rule in rules:
        sheet = rule.sheet
        cells = ((at, sheet.cells.get(at)) for at in rule.positions)
        values = {at: cell.value if cell else None for at, cell in cells}
        numbers = {at: value for at, value in values.items() if isinstance(value, float)}
        formulas = rule.formulas
        if rule.kind in _GRADED:
            limits = {text: _operand(rule, text, rule.origin, answers) for text in formulas}
            apply_graded_format(sheet, rule.element, numbers, limits, styles.palette)
            continue
        if rule.kind in _RANKED:
            matches = _ranked(rule.element, values, numbers)
        else:
            matches = [
                at
                for at, value in values.items()
                if _holds(rule, value, [_operand(rule, text, at, answers) for text in formulas])
            ]
        own = styles.difference(find(rule.element, "dxf"))
        style = own or styles.differences.get(integer(rule.element, "dxfId", -1), {})
        # Excel lets a rule change neither the font nor its size.
        style = {key: value for key, value in style.items() if key not in ("font", "size")}
        for position in set(matches) - stopped:
            sheet.above.lay_under(position, style)
        if flag(rule.element, "stopIfTrue"):
            stopped.update(matches)


@lru_cache(maxsize=1024)
def _constant(formula: str) -> Value:
    match = _CONSTANT.fullmatch(formula)
    return match and (float(match[1]) if match[1] else match[2].replace('""', '"'))


def _operand(rule: Rule, formula: str, at: Position, answers: Mapping[Question, Value]) -> Value:
    if (constant := _constant(formula)) is not None:
        return constant
    value = answers.get(rule.question(formula, at), ErrorValue("#NAME?"))
    if isinstance(value, ErrorValue) and value == "#NAME?":
        rule.sheet.notices.add("conditional formats")
    return value


def _holds(rule: Rule, value: Value, operands: list[Value]) -> bool:
    if not operands or any(isinstance(operand, ErrorValue) for operand in operands):
        return False
    if rule.kind != "cellIs":
        return isinstance(operands[0], float | bool) and bool(operands[0])
    name = rule.element.get("operator", "")
    if isinstance(value, ErrorValue) or name not in _OPERATORS:
        return False
    if value is None and isinstance(operands[0], str):
        value = ""
    bounds = sorted(map(_order, operands[: len(_OPERATORS[name])]))
    tests = zip(_OPERATORS[name], bounds, strict=False)
    holds = all(COMPARISONS[sign](_order(value), bound) for sign, bound in tests)
    return holds != (name == "notBetween")


def _order(value: Value) -> tuple[int, float, str]:
    """Excel sorts numbers before text, and text before TRUE and FALSE, and ignores case."""
    if isinstance(value, str):
        return (1, 0, value.casefold())
    return (2 if isinstance(value, bool) else 0, float(f"{value or 0:.15g}"), "")


def _ranked(
    rule: Element, values: dict[Position, Value], numbers: dict[Position, float]
) -> list[Position]:
    kind = rule.get("type")
    if kind in ("duplicateValues", "uniqueValues"):
        keys = {at: _order(value) for at, value in values.items() if value not in (None, "")}
        counts = Counter(keys.values())
        return [at for at, key in keys.items() if (counts[key] > 1) == (kind == "duplicateValues")]
    if not numbers:
        return []
    sign = -1 if flag(rule, "bottom") or not flag(rule, "aboveAverage", True) else 1
    ordered = sorted((sign * value for value in numbers.values()), reverse=True)
    if kind == "top10":
        rank = integer(rule, "rank", 10)
        count = len(ordered) * rank // 100 if flag(rule, "percent") else rank
        limit, inclusive = ordered[: max(1, count)][-1], True
    else:
        limit = statistics.mean(ordered) + integer(rule, "stdDev") * statistics.pstdev(ordered)
        inclusive = flag(rule, "equalAverage")
    passes = COMPARISONS[">=" if inclusive else ">"]
    return [at for at, value in numbers.items() if passes(sign * value, limit)]
