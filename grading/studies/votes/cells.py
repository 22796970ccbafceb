"""What the cells of a vote mean."""

import re
import unicodedata
from contextlib import suppress
from enum import StrEnum
from functools import lru_cache

from accounts.names import NAME_LENGTH
from blindgrade.errors import Refusal
from blindgrade.printable import is_printable
from blindgrade.tables.cells import as_number, as_text, is_nothing
from blindgrade.tables.problems import quoted
from blindgrade.tables.table import letters_of

LONGEST_TASK_ID = 255
LONGEST_LABEL = 200
LONGEST_TIE_KIND = 40
HIGHEST_SAMPLE = 1_000_000

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_TIE = re.compile(r"(?:tied?|draw)(?![^\W_])(.*)|(both[\W_]?(?:bad|good))")


class Winner(StrEnum):
    FIRST = "model_a"
    SECOND = "model_b"
    TIE = "tie"


_WORDS = {
    "modela": Winner.FIRST,
    "a": Winner.FIRST,
    "modelb": Winner.SECOND,
    "b": Winner.SECOND,
    "tie": Winner.TIE,
}


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.translate(_INVISIBLE).split()))


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """The same for names that differ only in case, spacing or how an accent is stored."""
    return tidy(name).casefold()


def as_name(cell: object, *, longest: int = NAME_LENGTH) -> str:
    return _name_in(cell if isinstance(cell, str) else as_text(cell), longest)


@lru_cache(maxsize=4096)
def _name_in(text: str, longest: int) -> str:
    name = tidy(as_text(text))
    if not name:
        raise Refusal("It is empty.")
    if len(name) > longest:
        raise Refusal(f"{quoted(name)} has {len(name):,} characters. The most is {longest}.")
    if not is_printable(name):
        raise Refusal(f"{quoted(name)} holds a control character.")
    return name


def as_task_id(cell: object) -> str:
    return as_name(cell, longest=LONGEST_TASK_ID)


def as_label(cell: object) -> str:
    return "" if is_nothing(cell) else as_name(cell, longest=LONGEST_LABEL)


def as_critique(cell: object) -> str:
    return "" if is_nothing(cell) else as_text(cell).strip()


def as_sample(cell: object) -> int | None:
    if is_nothing(cell):
        return None
    return _sample_in(cell if isinstance(cell, str) else as_text(cell))


@lru_cache(maxsize=256)
def _sample_in(text: str) -> int:
    with suppress(Refusal):
        number = as_number(text, may_use_decimal_comma=True)
        if number is not None and number.is_integer() and 0 <= number <= HIGHEST_SAMPLE:
            return int(number)
    raise Refusal(f"{quoted(text)} is not a whole number from 0 to {HIGHEST_SAMPLE:,}.")


def as_winner(cell: object, *, first: str, second: str) -> tuple[Winner, str]:
    """The winner, and the kind of tie if it has one."""
    typed = as_name(cell)
    word, tie_kind = _winner_in(typed)
    named = {key_of(first): Winner.FIRST, key_of(second): Winner.SECOND}.get(key_of(typed))
    if named and word not in (None, named) and not tie_kind:
        raise Refusal(f"{quoted(typed)} could mean {word}, or the system in {named}.")
    if named:
        return named, ""
    if word is None:
        raise Refusal(f"{quoted(typed)} is not model_a, model_b or a tie.")
    return word, tie_kind


@lru_cache(maxsize=256)
def _winner_in(typed: str) -> tuple[Winner | None, str]:
    if re.fullmatch(r"[\w ()\[\]-]+", typed) and (word := _WORDS.get(letters_of(typed))):
        return word, ""
    if tie := _TIE.fullmatch(typed.casefold()):
        return Winner.TIE, letters_of(tie[1] or tie[2] or "")[:LONGEST_TIE_KIND]
    return None, ""
