"""JSON Lines, and the same objects indented, in one array, or wrapped in one object."""

import json
import re
from collections.abc import Iterator

from blindgrade.errors import Refusal
from blindgrade.patterns import run_of
from blindgrade.tables.columns import Columns
from blindgrade.tables.json_objects import Objects, unwrapped
from blindgrade.tables.json_values import DECODER as DECODER
from blindgrade.tables.problems import Problem, Problems
from blindgrade.tables.table import Table, UnclearTable

_BETWEEN_OBJECTS = re.compile(run_of(r"[\s,\ufeff\x1e]++|(?://|#|```).*+"))
"""White space, commas, comment lines and the fence of a pasted code block."""

_FIRST_OBJECT = re.compile(r"\{|\[\s*(?:[{\[\]\"]|//)")
_LONGEST_TOKEN = 16
_MOST_FAULTS = 1000


def looks_like_json(text: str) -> bool:
    return bool(_FIRST_OBJECT.match(text, _gap_end(text, 0)))


def _gap_end(text: str, position: int) -> int:
    gap = _BETWEEN_OBJECTS.match(text, position)
    return gap.end() if gap else position


class _Cursor:
    """Moves through JSON, holding little more than the value that it is at."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces, self._text, self._at = pieces, "", 0
        self.line = 1

    def next_character(self) -> str:
        """Skip to the next value. At the end of the file there is no character."""
        while (end := _gap_end(self._text, self._at)) + _LONGEST_TOKEN > len(self._text):
            if not self._read_on():
                break
        self._move_to(end)
        return self._text[end : end + 1]

    def step(self) -> None:
        self._at += 1

    def value(self) -> object:
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                at_end = error.pos + _LONGEST_TOKEN > len(self._text)
                if (at_end or error.msg.startswith("Unterminated")) and self._read_on():
                    continue
                cause = error.msg.removesuffix(" at").removesuffix(" starting")
                line = self.line + self._text.count("\n", self._at, error.pos)
                raise Refusal(f"It is not valid JSON: {cause} in line {line}.") from None
            except (ValueError, RecursionError):
                raise Refusal("Its JSON is too deep, or has a number that is too long.") from None
            self._move_to(end)
            return value

    def skip_to_next_object(self) -> None:
        while (found := self._text.find("\n{", self._at)) < 0:
            self._move_to(max(self._at, len(self._text) - 1))
            if not self._read_on():
                found = len(self._text)
                break
        self._move_to(found)

    def _move_to(self, position: int) -> None:
        self.line += self._text.count("\n", self._at, position)
        self._at = position

    def _read_on(self) -> bool:
        """At least double what is held, so that a long value is not parsed many times over."""
        more: list[str] = []
        size = 0
        for piece in self._pieces:
            more.append(piece)
            if (size := size + len(piece)) > len(self._text) - self._at:
                break
        if size:
            self._text, self._at = "".join([self._text[self._at :], *more]), 0
        return bool(size)


def read_json(pieces: Iterator[str], columns: Columns) -> Table:
    cursor, objects, problems = _Cursor(pieces), Objects(columns), Problems()
    while len(problems.found) < _MOST_FAULTS and (character := cursor.next_character()):
        place = f"line {cursor.line}"
        try:
            if character == "[":
                _read_array(cursor, objects)
            else:
                _read_object(cursor, objects, columns, place)
        except UnclearTable:
            raise
        except Refusal as refusal:
            problems.add(
                Problem(str(refusal), f"line {cursor.line}" if character == "[" else place)
            )
            if character == "[":
                break
            cursor.skip_to_next_object()
    problems.refuse_if_any()
    return objects.table()


def _read_object(cursor: _Cursor, objects: Objects, columns: Columns, place: str) -> None:
    fields = cursor.value()
    if not isinstance(fields, dict):
        raise Refusal("Each line must hold one object, in braces.")
    is_alone = not objects.count and not cursor.next_character()
    if is_alone and (rows := unwrapped(fields, columns)) is not None:
        for number, row in enumerate(rows, 1):
            objects.add(f"row {number}", row)
    else:
        objects.add(place, fields)


def _read_array(cursor: _Cursor, objects: Objects) -> None:
    cursor.step()
    while (character := cursor.next_character()) != "]":
        if not character:
            raise Refusal("The file ends before its list does. Copy it again.")
        item = cursor.value()
        if isinstance(item, dict):
            objects.add(f"row {objects.count + 1}", item)
        elif objects.count:
            raise Refusal("Each item of the list must be one object, in braces.")
        else:
            raise objects.are_missing()
    cursor.step()
