"""A formula as a tree, from which its text can be put together again."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from .formulas import TOKEN, as_typed

_LEXEME = re.compile(
    rf"""\s*(?P<lexeme>{TOKEN.pattern} | \{{(?:"[^"]*"|[^"}}])*\}} | <> | [<>]= | \S)""", re.VERBOSE
)
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)(E[+-]?\d+)?")
# From the loosest to the tightest. Precedence within arithmetic never changes a result's type.
_OPERATORS = (
    ("comparison", {"=", "<>", "<", ">", "<=", ">="}),
    ("joining", {"&"}),
    ("arithmetic", {"+", "-", "*", "/", "^"}),
    ("span", {":"}),
)


class Node(NamedTuple):
    kind: str
    """A function's name in capitals, or a word in lower case."""
    gaps: tuple[str, ...]
    """The text before, between and after the arguments."""
    arguments: tuple["Node", ...] = ()

    def with_arguments(self, texts: Sequence[str]) -> str:
        return "".join(gap + text for gap, text in zip_longest(self.gaps, texts, fillvalue=""))

    @property
    def text(self) -> str:
        return self.with_arguments([argument.text for argument in self.arguments])

    @property
    def bare(self) -> "Node":
        """Without the brackets around it."""
        is_wrapped = self.kind == "brackets" and len(self.arguments) == 1
        return self.arguments[0].bare if is_wrapped else self

    def walk(self) -> Iterator["Node"]:
        yield self
        for argument in self.arguments:
            yield from argument.walk()


@lru_cache(maxsize=4096)
def parse_formula(formula: str) -> Node | None:
    """None for a malformed formula, and for one that intersects areas with a space."""
    parser = _Parser(formula)
    try:
        tree = parser.expression()
    except (ValueError, IndexError, RecursionError):
        return None
    return tree if parser.ahead == [""] else None


def quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))


def unquoted(node: Node) -> str | None:
    return node.text[1:-1].replace('""', '"') if node.kind == "text" else None


class _Parser:
    def __init__(self, formula: str) -> None:
        self.ahead = ["", *reversed([match["lexeme"] for match in _LEXEME.finditer(formula)])]

    def expression(self, level: int = 0) -> Node:
        if level == len(_OPERATORS):
            return self._operand()
        kind, operators = _OPERATORS[level]
        gaps, operands = [""], [self.expression(level + 1)]
        while self.ahead[-1] in operators:
            if kind == "comparison" and len(operands) == 2:
                gaps, operands = [""], [Node(kind, (*gaps, ""), tuple(operands))]
            gaps.append(self.ahead.pop())
            operands.append(self.expression(level + 1))
        return Node(kind, (*gaps, ""), tuple(operands)) if operands[1:] else operands[0]

    def _operand(self) -> Node:
        lexeme = self.ahead.pop()
        if lexeme in ("+", "-"):
            # A leading plus leaves even text and TRUE as they are.
            node = Node(
                "brackets" if lexeme == "+" else "arithmetic", (lexeme,), (self._operand(),)
            )
        elif lexeme.endswith("("):
            node = self._call(lexeme)
        else:
            node = Node(_kind_of(lexeme), (lexeme,))
        while self.ahead[-1] == "%":
            node = Node("arithmetic", ("", self.ahead.pop()), (node,))
        return node

    def _call(self, opening: str) -> Node:
        kind = as_typed(opening)[:-1].upper() or "brackets"
        if self.ahead[-1] == ")":
            return Node(kind, (opening + self.ahead.pop(),))
        gaps, arguments = [opening], []
        while gaps[-1] != ")":
            is_omitted = self.ahead[-1] in (",", ")")
            arguments.append(Node("omitted", ("",)) if is_omitted else self.expression())
            gaps.append(self.ahead.pop())
            if gaps[-1] not in (",", ")"):
                raise ValueError("an argument does not end")
        return Node(kind, tuple(gaps), tuple(arguments))


def _kind_of(lexeme: str) -> str:
    if kind := {'"': "text", "#": "error", "{": "array"}.get(lexeme[0]):
        return kind
    if _NUMBER.fullmatch(lexeme):
        return "number"
    if lexeme.upper() in ("TRUE", "FALSE"):
        return "logical"
    if not TOKEN.fullmatch(lexeme):
        raise ValueError("an operand is missing")
    return "reference"
