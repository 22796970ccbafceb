"""The ways in which a person's name is written."""

import re
from collections.abc import Iterator

from tasks.sources.tells.accents import with_any_accents
from tasks.sources.tells.patterns import Kind, Pattern

Name = tuple[str, ...]

_WORD = re.compile(r"[^\W_]+")
_TITLE = re.compile(r"^\W*(?:(?:dr|mr|mrs|ms|mx|prof)\b\.?\s+)+")
_LETTERS = r"jr|sr|ii|iii|iv|ph\.?d|m\.d|md|mba|cpa|cfa|esq|rn|pe|pmp|jd"
_AFTER_A_NAME = re.compile(rf"(?:[\s,]+(?:{_LETTERS})\.?)+\W*$")
_LETTER = "A-Za-z0-9À-ÖØ-öø-ɏ"
_START, _END = rf"(?<![{_LETTER}])", rf"(?![{_LETTER}])"
_GAP = r"[\W_]{0,3}"
_CAPITAL = "(?-i:(?=[A-ZÀ-ÖØ-Þ]))"
_INITIALS = rf"(?:{_CAPITAL}\w\b\.?[\s-]?){{1,3}}"


def words_of_name(name: str) -> Name:
    """Of a plain spelling: the given names first, and no titles."""
    bare = _AFTER_A_NAME.sub("", _TITLE.sub("", name))
    family, _, given = (bare if len(_WORD.findall(bare)) > 1 else name).partition(",")
    return tuple(_WORD.findall(f"{given} {family}"))


def name_patterns(words: Name) -> Iterator[Pattern]:
    if len(words) == 1:
        if len(words[0]) > (2 if words[0].isascii() else 1):
            yield _pattern(words[0], [with_any_accents(words[0])], is_weak=words[0].isascii())
        return
    # A directory may put the family name first, with no comma to say so.
    orders = dict.fromkeys([words, (*words[1:], words[0]), (words[-1], *words[:-1])])
    yield _pattern(max(words, key=len), [_in_a_row(order) for order in orders])
    *given, family = words
    if len(family) == 1:
        return
    last, initial = with_any_accents(family), _CAPITAL + with_any_accents(given[0][0])
    forms = [
        rf"(?<!\.){initial}\.\s?(?:{_INITIALS})?{_CAPITAL}{last}",
        rf"{_CAPITAL}{last},\s{initial}(?=\.)",
    ]
    if spelled := [with_any_accents(word) for word in given if len(word) > 1]:
        first = spelled[0]
        middle = "|".join([*spelled[1:], rf"{_CAPITAL}[^\W\d_]{{2,15}}(?= )"])
        forms += [
            rf"{first}(?:\s{_INITIALS}|\s(?:{middle})\s|{_GAP}){last}",
            rf"{last}{_GAP}{first}",
        ]
    yield _pattern(family, forms)
    if len(given[0]) == 1:
        yield _pattern(family, [rf"{initial}[^\W\d_]{{1,15}}\s{_CAPITAL}{last}"], is_weak=True)
    elif len(spelled) > 1:  # the first of two family names, or a middle name
        yield _pattern(given[0], [_GAP.join(spelled[:2])], is_weak=True)


def _in_a_row(words: Name) -> str:
    return _GAP.join(map(with_any_accents, words))


def _pattern(cue: str, forms: list[str], *, is_weak: bool = False) -> Pattern:
    expression = re.compile(f"{_START}(?:{'|'.join(forms)}){_END}", re.IGNORECASE)
    return Pattern(Kind.AUTHOR, (cue,), expression, is_weak)
