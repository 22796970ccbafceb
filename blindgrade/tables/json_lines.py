"""JSON Lines, and the same objects indented or in one array."""

import json
import re

from blindgrade.errors import Refusal
from blindgrade.patterns import run_of
from blindgrade.tables.columns import Columns
from blindgrade.tables.json_values import DECODER as DECODER
from blindgrade.tables.problems import Problems
from blindgrade.tables.rows import RowMaker, table_of
from blindgrade.tables.table import Heading, Table

_BETWEEN_OBJECTS = re.compile(run_of(r"[\s,\ufeff\x1e]++|(?://|#|```).*+"))
"""White space, commas, comment lines and the fence of a pasted code block."""

_FIRST_OBJECT = re.compile(r"\{|\[\s*[{\]]")


def looks_like_json(text: str) -> bool:
    return bool(_FIRST_OBJECT.match(text, _next_start(text, 0)))


def read_json_lines(text: str, columns: Columns) -> Table:
    problems = Problems()
    found: dict[str, Heading] = {}
    rows = []
    position, line = 0, 1
    while (start := _next_start(text, position)) < len(text):
        line += text.count("\n", position, start)
        try:
            value, position = DECODER.raw_decode(text, start)
            for place, fields in _objects_in(value, line):
                headings = columns.headings_for(list(fields))
                columns.check_rivals(headings)
                found.update({heading.text: heading for heading in headings})
                rows.append(RowMaker(headings, columns).row(place, list(fields.values())))
        except (ValueError, RecursionError, Refusal) as error:
            problems.add(_described(error, line))
            next_object = text.find("\n{", start)
            position = len(text) if next_object < 0 else next_object
        line += text.count("\n", start, position)
    problems.refuse_if_any()
    if not any(heading.column == columns.key for heading in found.values()):
        raise columns.key_is_missing(list(found.values()))
    return table_of(list(found.values()), rows, columns)


def _next_start(text: str, position: int) -> int:
    gap = _BETWEEN_OBJECTS.match(text, position)
    return gap.end() if gap else position


def _objects_in(value: object, line: int) -> list[tuple[str, dict[str, object]]]:
    if isinstance(value, dict):
        return [(f"line {line}", value)]
    if isinstance(value, list) and all(isinstance(item, dict) for item in value):
        return [(f"row {number}", item) for number, item in enumerate(value, 1)]
    raise Refusal("Each line must hold one object, in braces.")


def _described(error: Exception, line: int) -> str:
    if isinstance(error, Refusal):
        return f"Line {line}: {error}"
    if isinstance(error, json.JSONDecodeError):
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        return f"Line {line} is not valid JSON: {cause} at line {error.lineno}:{error.colno}."
    return f"Line {line} holds JSON that is too deep or a number that is too long."
