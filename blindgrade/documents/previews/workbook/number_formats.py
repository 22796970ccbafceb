"""What Excel shows for a value under a number format, with United States separators."""

import operator
import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from blindgrade.documents.spreadsheetml.cells import ErrorValue, Value

from .date_formats import format_date, is_date_token
from .digit_formats import format_digits, format_general, plain_number

_TOKEN = re.compile(
    r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.I | re.S
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d*\.?\d+)\]")
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_COLOR_NAMES = ("black", "white", "red", "green", "blue", "yellow", "magenta", "cyan")
_GAP = "\0"
_SHAPING = {*"0#?.,%/", "E+", "E-", "e+", "e-"}
_PLAIN_SHAPE = re.compile(r"_*((?:#,##)?0(?:\.(0+))?)%?_*")


class Shown(NamedTuple):
    text: str
    color: int | None = None
    """An index into the workbook's palette."""
    gap: int | None = None
    """Where the text parts to fill its cell, as after the $ of an accounting format."""


@dataclass
class _Section:
    tokens: list[str]
    color: int | None = None
    condition: tuple[str, float] | None = None

    @cached_property
    def plain(self) -> tuple[str, int, bool, str] | None:
        """For the commonest formats: the text before, the decimals, the commas, the text after."""
        shape = "".join(token if token in _SHAPING else "_" for token in self.tokens)
        match = _PLAIN_SHAPE.fullmatch(shape)
        if not match or any(map(is_date_token, self.tokens)) or _has_general(self.tokens):
            return None
        before, after = self.tokens[: match.start(1)], self.tokens[match.end(1) :]
        lead, tail = ("".join(map(_literal, tokens)) for tokens in (before, after))
        return lead, len(match[2] or ""), "," in shape, tail


@lru_cache(maxsize=16_384, typed=True)
def format_value(value: Value, code: str = "General", *, date1904: bool = False) -> Shown:
    if value is None or isinstance(value, ErrorValue):
        return Shown(str(value or ""))
    if isinstance(value, bool):
        return Shown(str(value).upper())
    sections = _parse(code)
    if isinstance(value, str):
        if len(sections) < 4 and "@" not in sections[-1].tokens:
            return Shown(value)
        section = sections[-1]
        return _shown(
            [value if part == "@" else _literal(part) for part in section.tokens], section
        )
    numeric = [section for section in sections[:3] if "@" not in section.tokens]
    section, signed = _choose(numeric, value)
    tokens, negative = section.tokens, signed and value < 0
    if section.plain:
        lead, decimals, grouped, tail = section.plain
        figure = plain_number(abs(value), decimals, grouped=grouped, percent="%" in tokens)
        pieces, negative = [lead, figure, tail], negative and bool(figure.strip("0."))
    elif _has_general(tokens):
        general = format_general(abs(value))
        pieces = [general if token.lower() == "general" else _literal(token) for token in tokens]
    elif any(map(is_date_token, tokens)):
        dated = format_date(value, tokens, date1904=date1904)
        if dated is None:
            return Shown(format_general(value))
        pieces, negative = _merge(tokens, dated), False
    else:
        digits = format_digits(abs(value), tokens)
        pieces = _merge(tokens, digits)
        # A value that rounds to zero loses its sign.
        negative = negative and bool(re.search("[1-9]", "".join(digits.values())))
    return _shown(["-" * negative, *pieces], section)


def is_date_format(code: str) -> bool:
    return any(map(is_date_token, _parse(code)[0].tokens))


def _has_general(tokens: list[str]) -> bool:
    return any(token.lower() == "general" for token in tokens)


def _merge(tokens: list[str], filled: dict[int, str]) -> list[str]:
    return [filled[at] if at in filled else _literal(token) for at, token in enumerate(tokens)]


def _shown(pieces: list[str], section: _Section) -> Shown:
    text = "".join(pieces)
    return Shown(text.replace(_GAP, ""), section.color, text.find(_GAP) if _GAP in text else None)


def _literal(token: str) -> str:
    if token.startswith('"'):
        return token.strip('"')
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return {"\\": token[1], "_": " ", "*": _GAP, "[": ""}.get(token[0], token)


def _choose(sections: list[_Section], value: float) -> tuple[_Section, bool]:
    """The section for a number, and whether a minus sign is still to be added."""
    implied = [(">" if len(sections) == 3 else ">=", 0.0), ("<", 0.0), None]
    for index, section in enumerate(sections):
        is_last = index == len(sections) - 1
        condition = section.condition or (None if is_last else implied[index])
        if condition is None:
            return section, index != 1 or sections[0].condition is not None
        if COMPARISONS[condition[0]](value, condition[1]):
            return section, not (condition[0] in ("<", "<=") and condition[1] <= 0)
    return _Section(["General"]), True


@lru_cache(maxsize=1024)
def _parse(code: str) -> list[_Section]:
    sections = [_Section([])]
    for token in _TOKEN.findall(code or "General"):
        name = token[1:-1].lower() if token.startswith("[") else ""
        if token == ";":
            sections.append(_Section([]))
        elif name in _COLOR_NAMES:
            sections[-1].color = 8 + _COLOR_NAMES.index(name)
        elif numbered := re.fullmatch(r"color\s*(\d{1,2})", name):
            sections[-1].color = 7 + int(numbered[1])
        elif condition := _CONDITION.fullmatch(token):
            sections[-1].condition = (condition[1], float(condition[2]))
        else:
            sections[-1].tokens.append(token)
    return sections
