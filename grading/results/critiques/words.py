"""Finding words in critiques and notes, and marking them."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from blindgrade.stats.clusters import Integers
from grading.models import Judgment

MOST_TERMS = 8
EXCERPT, LEAD = 400, 120


def terms_in(query: str) -> list[str]:
    """Words, and phrases in quotation marks."""
    found = re.findall(r'["“]([^"“”]+)["”]|([^\s"“”]+)', query)
    return list(dict.fromkeys(filter(None, (phrase.strip() or word for phrase, word in found))))


def with_terms(judgments: QuerySet[Judgment], terms: Sequence[str]) -> Integers:
    """The ids of those that have each term in their critique or in a note, in any case.

    It is one pass here, since SQLite knows the case of ASCII letters only, and keeps a note's
    other letters escaped among keys that must not match.
    """
    wanted, found = [term.casefold() for term in terms], []
    rows = judgments.order_by().values_list("pk", "critique", Cast("notes", TextField()))
    for pk, critique, notes in rows.iterator(chunk_size=2000):
        text = critique.casefold()
        for term in wanted:
            if term not in text and (notes == "[]" or term not in _in_notes(notes)):
                break
        else:
            found.append(pk)
    return np.array(found, np.intp)


def _in_notes(notes: str) -> str:
    return "\n".join(f"{note['place']}\n{note['text']}" for note in json.loads(notes)).casefold()


@dataclass
class Marker:
    terms: Sequence[str]

    def __post_init__(self) -> None:
        longest_first = sorted(self.terms, key=len, reverse=True)
        self._pattern = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})", re.I)

    def finds(self, *texts: str) -> bool:
        return any(map(self._pattern.search, texts))

    def marked(self, text: str) -> SafeString:
        parts = map(escape, self._pattern.split(text))
        return mark_safe(
            "".join(f"<mark>{part}</mark>" if at % 2 else part for at, part in enumerate(parts))
        )

    def excerpt(self, text: str) -> SafeString:
        """Of a long text: the part around each term's first match, or else its opening."""
        matches = (re.search(re.escape(term), text, re.I) for term in self.terms)
        spans: list[list[int]] = []
        for start, end in sorted(match.span() for match in matches if match) or [(0, 0)]:
            first = max(min(start - LEAD, len(text) - EXCERPT), 0)
            last = max(first + EXCERPT, end)
            if spans and first <= spans[-1][1]:
                spans[-1][1] = max(spans[-1][1], last)
            else:
                spans.append([first, last])
        shown = " … ".join(text[first:last] for first, last in spans)
        return self.marked(f"{'…' * (spans[0][0] > 0)}{shown}{'…' * (spans[-1][1] < len(text))}")
