"""The data section of a STEP file (ISO 10303-21). An entity is parsed when it is asked for."""

import re
from collections import defaultdict
from typing import Any

from blindgrade.patterns import run_of

_STRING = r"'[^']*+'"
_STRING_OR_COMMENT = re.compile(rf"({_STRING})|/\*.*?(?:\*/|\Z)", re.DOTALL)
_WORDS = run_of(f"{_STRING}|[^';]++")
_STATEMENT = re.compile(rf"({_WORDS})(?:;|'|\Z)")
_INSTANCE = re.compile(r"\s*#(\d{1,18})\s*=\s*(\w*)")
_TOKEN = re.compile(rf"(?:{_STRING})+|[()]|[^\s(),']+")
_ESCAPE = re.compile(r"\\X2\\((?:[0-9A-F]{4})+)\\X0\\|\\X\\([0-9A-F]{2})")

Entity = dict[str, list[Any]]
"""Arguments by type name. A complex entity has several. A reference is an int, a number a float."""


class Entities:
    def __init__(self, text: str) -> None:
        self._texts: dict[int, str] = {}
        self._ids: dict[str, list[int]] = defaultdict(list)
        text = _STRING_OR_COMMENT.sub(lambda found: found[1] or " ", text)
        for statement in _STATEMENT.finditer(text):
            if instance := _INSTANCE.match(statement[1]):
                id = int(instance[1])
                self._texts[id] = statement[1][instance.start(2) :]
                for name in [instance[2].upper()] if instance[2] else self[id]:
                    self._ids[name].append(id)

    def __getitem__(self, id: int) -> Entity:
        stack: list[list[Any]] = [[]]
        for token in _TOKEN.findall(self._texts[id]):
            if token == "(":
                stack[-1].append([])
                stack.append(stack[-1][-1])
            elif token != ")":
                stack[-1].append(_value(token))
            elif len(stack) > 1:
                stack.pop()
        parsed = stack[0][0] if stack[0] and isinstance(stack[0][0], list) else stack[0]
        return {
            name.upper(): arguments
            for name, arguments in zip(parsed[::2], parsed[1::2], strict=False)
            if isinstance(name, str) and isinstance(arguments, list)
        }

    def arguments(self, id: int) -> list[Any]:
        return [each for arguments in self[id].values() for each in arguments]

    def references(self, id: int) -> list[int]:
        return [int(found) for found in re.findall(r"#(\d+)", re.sub(_STRING, "", self._texts[id]))]

    def ids(self, *names: str) -> list[int]:
        return sorted({id for name in names for id in self._ids.get(name, [])})

    def types_of(self, id: int) -> set[str]:
        """Empty for a reference that leads nowhere."""
        if id not in self._texts:
            return set()
        name = self._texts[id].partition("(")[0].strip()
        return {name.upper()} if name else set(self[id])

    def type_names(self) -> list[str]:
        return list(self._ids)


def _value(token: str) -> Any:
    if token.startswith("'"):
        return _ESCAPE.sub(_unescape, token[1:-1].replace("''", "'").replace("\n", ""))
    try:
        if token.startswith("#"):
            return int(token[1:])
        return float(token) if re.match(r"[-+]?\.?\d", token) else token
    except ValueError:
        return token


def _unescape(found: re.Match[str]) -> str:
    if found[2]:
        return chr(int(found[2], 16))
    return bytes.fromhex(found[1]).decode("utf-16-be", errors="replace")
