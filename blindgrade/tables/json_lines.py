"""JSON Lines, and the same objects indented or in one array."""

import json
import re
from typing import Self

from blindgrade.errors import Refusal
from blindgrade.patterns import run_of
from blindgrade.tables.problems import Problems, quoted
from blindgrade.tables.table import Columns, Row, Table

_BETWEEN_OBJECTS = re.compile(run_of(r"[\s,\ufeff\x1e]++|(?://|#|```).*+"))
"""White space, commas, comment lines and the fence of a pasted code block."""

_FIRST_OBJECT = re.compile(r"\{|\[\s*[{\]]")


class TypedNumber(float):
    """A number that remembers its spelling, since 1.10 and 1.1 are different ids."""

    spelling: str

    def __new__(cls, spelling: str) -> Self:
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for name, value in pairs:
        if name in fields and fields[name] != value:
            raise Refusal(f"The field {quoted(name)} is given twice.")
        fields[name] = value
    return fields


# pandas writes NaN for an empty cell.
DECODER = json.JSONDecoder(
    parse_float=TypedNumber,
    parse_constant=lambda word: None if word == "NaN" else TypedNumber(word),
    object_pairs_hook=_without_repeats,
)


def looks_like_json(text: str) -> bool:
    return bool(_FIRST_OBJECT.match(text, _next_start(text, 0)))


def read_json_lines(text: str, columns: Columns) -> Table:
    problems = Problems()
    found: dict[str, None] = {}
    rows = []
    position, line = 0, 1
    while (start := _next_start(text, position)) < len(text):
        line += text.count("\n", position, start)
        try:
            value, position = DECODER.raw_decode(text, start)
            for place, fields in _objects_in(value, line):
                names = columns.names_for(fields)
                found.update(dict.fromkeys(names))
                cells = zip(names, fields.values(), strict=True)
                rows.append(Row(place, {name: cell for name, cell in cells if name in columns}))
        except (ValueError, RecursionError, Refusal) as error:
            problems.add(_described(error, line))
            next_object = text.find("\n{", start)
            position = len(text) if next_object < 0 else next_object
        line += text.count("\n", start, position)
    problems.refuse_if_any()
    if columns.key not in found:
        raise columns.key_is_missing(found)
    return Table(list(found), rows)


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
