"""Finding words in critiques and notes, and marking them."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from blindgrade.stats.clusters import Integers
from grading.models import Judgment
from grading.results.loading.reading import fetch, gather

MOST_TERMS = 8
EXCERPT, LEAD = 400, 120


def terms_in(query: str) -> list[str]:
    """Words, and phrases in quotation marks."""
    found = re.findall(r'["“]([^"“”]+)["”]|([^\s"“”]+)', query)
    return list(dict.fromkeys(filter(None, (phrase.strip() or word for phrase, word in found))))


def with_term(judgments: QuerySet[Judgment], term: str) -> Integers:
    """The ids of those that have it in their critique or in a note, in any case."""
    # SQLite's LIKE knows the case of ASCII letters only.
    has_it = Q(critique__icontains=term) if term.isascii() else Q(critique__iregex=re.escape(term))
    noted = (
        judgments.annotate(written=Cast("notes", TextField())).exclude(written="[]").exclude(has_it)
    )
    if json.dumps(term) == f'"{term}"':
        noted = noted.filter(written__icontains=term)
    # The JSON also has keys and addresses, in which nothing is to be found.
    marker = Marker([term])
    in_notes = [
        pk
        for pk, notes in fetch(noted, "pk", "written").rows
        if any(marker.finds(note["text"], note["place"]) for note in json.loads(notes))
    ]
    in_critiques = gather(judgments.filter(has_it), "pk").integers(0)
    return np.concatenate([in_critiques, np.array(in_notes, np.intp)])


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
