"""Code as HTML, in the few colours that static/css/code.css defines."""

from collections.abc import Iterator
from functools import cache
from html import escape
from itertools import groupby

from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_for_filename, get_lexer_by_name
from pygments.util import ClassNotFound

MOST_COLOURED_CHARACTERS = 1_000_000
# Some lexers take quadratic time over one line, and minified code gains little from colour.
LONGEST_COLOURED_LINE = 20_000

# Where an extension belongs to several languages, or Pygments does not know it.
_LANGUAGES = {
    ".bas": "vb.net",
    ".cfg": "ini",
    ".circom": "c",
    ".conf": "ini",
    ".geojson": "json",
    ".h": "cpp",
    ".html": "html",
    ".ipynb": "json",
    ".m": "matlab",
    ".pl": "perl",
    ".r": "r",
    ".sql": "sql",
    ".svg": "xml",
    ".vba": "vb.net",
    ".xml": "xml",
}
_COLOURS = {
    token.Comment: "comment",
    token.Comment.Preproc: "keyword",
    token.Keyword: "keyword",
    token.Keyword.Constant: "value",
    token.Operator.Word: "keyword",
    token.Literal: "value",
    token.Literal.Scalar.Plain: "",
    token.String: "string",
    token.Name.Attribute: "value",
    token.Name.Builtin: "value",
    token.Name.Class: "name",
    token.Name.Decorator: "name",
    token.Name.Function: "name",
    token.Name.Tag: "name",
    token.Generic.Heading: "name",
    token.Generic.Subheading: "name",
    token.Generic.Inserted: "added",
    token.Generic.Deleted: "removed",
}
CLASSES = frozenset(f"code-{colour}" for colour in _COLOURS.values() if colour)


def lexer_for_extension(extension: str) -> Lexer | None:
    """Never guessed from the content, which could colour two like files differently."""
    if extension in _LANGUAGES:
        return lexer_named(_LANGUAGES[extension])
    found = find_lexer_class_for_filename(f"file{extension}")
    return found(stripnl=False, ensurenl=False) if found else None


def lexer_named(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return None


def highlight(code: str, lexer: Lexer | None) -> str:
    return "".join(span(colour, text) for colour, text in coloured_runs(code, lexer))


def span(colour: str, text: str) -> str:
    escaped = escape(text, quote=False)
    return f'<span class="code-{colour}">{escaped}</span>' if colour and text.strip() else escaped


def coloured_runs(code: str, lexer: Lexer | None) -> Iterator[tuple[str, str]]:
    """Pairs of a colour, which may be empty, and text. Together they are exactly `code`."""
    end = len(code)
    if end > MOST_COLOURED_CHARACTERS:
        end = code.rfind("\n", 0, MOST_COLOURED_CHARACTERS) + 1
    start = code[:end]
    is_colourable = max(map(len, start.split("\n"))) <= LONGEST_COLOURED_LINE
    tokens = list(lexer.get_tokens(start)) if lexer and is_colourable else []
    # A few lexers drop or change characters.
    if "".join(text for _, text in tokens) != start:
        tokens, end = [], 0
    for colour, run in groupby(tokens, key=lambda pair: _colour(pair[0])):
        yield colour, "".join(text for _, text in run)
    yield "", code[end:]


@cache
def _colour(kind: token._TokenType) -> str:
    return next((_COLOURS[each] for each in reversed(kind.split()) if each in _COLOURS), "")
