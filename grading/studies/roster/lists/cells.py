"""What one cell of a list means: addresses, occupations or years."""

import difflib
import re
from collections.abc import Iterator, Sequence
from typing import NoReturn

from accounts.models import Occupation
from accounts.occupations import listing_of, occupation_key, suggestion_for
from accounts.people import MOST_YEARS, clean_email
from blindgrade.errors import Refusal
from blindgrade.tables.cells import as_number, is_nothing
from blindgrade.tables.problems import quoted, some_of
from grading.studies.roster.lists.entries import Findings, Invitee

_ANY = {"any", "all", "any occupation", "all occupations", "*"}
_INNER_COMMA = "，"
_NAMED = re.compile(r"([^<>]*)<([^<>]*)>")
_QUOTES = {'""', "''", "“”", "‘’"}
# Soft hyphens, zero-width spaces and direction marks, which come along from mail and web pages.
_UNSEEN = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_YEARS = re.compile(r"(.*?)(\+?)\s?(?:y|yrs?\.?|years?)?", re.IGNORECASE | re.DOTALL)


def without_unseen(text: str) -> str:
    return _UNSEEN.sub("", text)


def unquoted(text: str) -> str:
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] + text[-1] in _QUOTES
    return text[1:-1].replace('""', '"').strip() if is_quoted else text


def is_named(cell: str) -> bool:
    return bool(_NAMED.fullmatch(cell))


def addresses_in(cell: str) -> list[str]:
    """One `Name <address>`, or bare addresses. `jane doe@example.org` is neither."""
    if named := _NAMED.fullmatch(cell):
        address, name = _address(named[2]), unquoted(unquoted(named[1]))
        if "@" in name and address not in name.lower():
            raise Refusal(
                f"{quoted(cell, most=100)} holds two addresses. Keep one, or add a comma."
            )
        return [address]
    words = cell.split()
    return [_address(word) for word in (words if all("@" in w for w in words) else [cell])]


def _address(text: str) -> str:
    address = clean_email(unquoted(text).lower().removeprefix("mailto:"))
    # Lawful in an address, but in a list these are a bullet, a stray quote or a missed separator.
    if not re.match(r"\w[^@/=?|\"]*@[^@]+\.", address):
        raise Refusal(f"{quoted(text)} is not an e-mail address.")
    return address


def read_years(cell: str, invitee: Invitee, findings: Findings) -> None:
    if is_nothing(cell):
        return
    spelled = _YEARS.fullmatch(" ".join(cell.split()))
    try:
        years = as_number(spelled[1], may_use_decimal_comma=True) if spelled else None
    except Refusal:
        years = None
    if spelled is None or years is None or not 0 <= years <= MOST_YEARS:
        raise Refusal(f"{quoted(cell)} is not a number of years from 0 to {MOST_YEARS}.")
    if spelled[2] or years % 1:
        findings.rounded.append(f"{quoted(cell.strip())} as {int(years)}")
    invitee.years = int(years)


class Titles:
    """Finds a set's occupations in a list of them, though titles hold commas themselves."""

    def __init__(self, known: Sequence[Occupation]) -> None:
        self._known = known
        self._by_parts = {tuple(map(occupation_key, _parts(one.title))): one for one in known}
        self._longest = max(map(len, self._by_parts), default=0)

    def read(self, text: str, invitee: Invitee) -> list[str]:
        """Give the invitee the occupations named, and return the parts that name none."""
        others = []
        for found in self._split(text):
            if isinstance(found, Occupation):
                invitee.occupations += [] if found in invitee.occupations else [found]
            elif occupation_key(found) in _ANY:
                invitee.any_occupation = True
            elif not is_nothing(found):
                others.append(found)
        return others

    def are_in(self, text: str) -> bool:
        return any(isinstance(found, Occupation) for found in self._split(text))

    def resemble(self, text: str) -> bool:
        keys = [occupation.key for occupation in self._known]
        return bool(difflib.get_close_matches(occupation_key(text), keys, cutoff=0.8))

    def refuse(self, parts: Sequence[str], findings: Findings) -> NoReturn:
        title = ", ".join(parts)[:200]
        suggestion = suggestion_for(title, among=self._known)
        if not suggestion:
            titles = some_of([quoted(one, most=120) for one in self._known], most=5)
            findings.problems.advise(
                f"The study’s occupations are {titles}." if titles else listing_of(self._known)
            )
        cause = f"No task in this study has the occupation {quoted(title, most=120)}."
        raise Refusal(f"{cause} {suggestion}".strip())

    def shielded(self, text: str) -> str:
        """With the commas inside titles changed, so that a title needs no quotes in a CSV."""
        for parts in sorted(self._by_parts, key=len, reverse=True):
            if len(parts) > 1:
                title = " *, *".join(map(re.escape, parts))
                text = re.sub(title, lambda m: m[0].replace(",", _INNER_COMMA), text, flags=re.I)
        return text

    def _split(self, text: str) -> Iterator[Occupation | str]:
        parts, start = _parts(text), 0
        keys = [occupation_key(part) for part in parts]
        while start < len(parts):
            ends = range(min(len(parts), start + self._longest), start, -1)
            end = next((end for end in ends if tuple(keys[start:end]) in self._by_parts), None)
            yield self._by_parts[tuple(keys[start:end])] if end else parts[start]
            start = end or start + 1


def _parts(text: str) -> list[str]:
    # Not at the comma of "7,5".
    parts = re.split(rf"[;|\t\n{_INNER_COMMA}]|(?<!\d),|,(?!\d)", text)
    return [part.strip() for part in parts if part.strip()]
