"""People type a name with its accents in one place, and without them in another."""

import re
import unicodedata
from collections import defaultdict

_LATIN = map(chr, [*range(0xC0, 0x250), *range(0x1E00, 0x1F00)])
_BASES = {
    letter: base for letter in _LATIN if (base := unicodedata.normalize("NFD", letter)[0]).isascii()
} | dict(zip("øØłŁđĐı", "oOlLdDi", strict=True))
_PLAIN = str.maketrans(_BASES)
_SPELLED_OUT = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ø": "oe", "å": "aa", "æ": "ae"}
)
_ACCENTED = defaultdict[str, str](str)
for _letter, _base in _BASES.items():
    _ACCENTED[_base.lower()] += _letter


def without_accents(text: str) -> str:
    return text if text.isascii() else text.translate(_PLAIN)


def plain_spellings(name: str) -> set[str]:
    """In lower case. Müller is also written Muller and Mueller."""
    name = unicodedata.normalize("NFKC", name).replace("İ", "I").lower()
    return {without_accents(name), without_accents(name.translate(_SPELLED_OUT))}


def with_any_accents(word: str) -> str:
    """An expression for a plain word in lower case, to be matched in any case."""
    return "".join(
        f"[{letter}{_ACCENTED[letter]}]" if letter in _ACCENTED else re.escape(letter)
        for letter in word
    )
