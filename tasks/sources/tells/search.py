"""Finding patterns in passages, even where a match runs over a line's or a passage's end."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from tasks.sources.tells.accents import without_accents
from tasks.sources.tells.patterns import Kind, Pattern

AROUND = 80
_LONGEST_MATCH = 300
_LONGEST_PLACE = 300
_STRETCH = 20_000
_INVISIBLE = re.compile("[\0\xad\u200b-\u200f\u2060\ufeff\ud800-\udfff]")
_HYPHENS = re.compile("[\u2010\u2011]")
_WRAPS = (re.compile(r"-?\n"), re.compile(r"\n"))

Words = tuple[str, str]
"""A place and its text."""


@dataclass(frozen=True)
class Hit:
    kind: Kind
    is_weak: bool
    place: str
    before: str
    match: str
    after: str

    @property
    def key(self) -> str:
        return comparable(self.match)


def comparable(text: str) -> str:
    """The same for any case, spacing and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", text.lower())) or text


def find_hits(passages: Iterable[Words], patterns: Sequence[Pattern]) -> Iterator[Hit]:
    """Where matches overlap, the earliest pattern that is not weak takes the words."""
    patterns = sorted(patterns, key=lambda pattern: pattern.is_weak)
    for stretch, reported in _stretches(passages):
        places, texts = zip(*stretch, strict=True)
        starts = [0, *accumulate(len(text) + 1 for text in texts)]
        spans = _spans("\n".join(texts), patterns)
        for start, text in zip(starts, texts, strict=False):
            if "\n" in text:
                spans += _spans_over_wraps(text, patterns, offset=start)
        taken = bytearray(starts[-1])
        kept = []
        for start, end, pattern in sorted(spans, key=lambda span: patterns.index(span[2])):
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                kept.append((start, end, pattern))
        for start, end, pattern in sorted(kept, key=lambda span: span[0]):
            first, last = bisect_right(starts, start) - 1, bisect_right(starts, end - 1) - 1
            if last >= reported:
                text, at = "\n".join(texts[first : last + 1]), starts[first]
                yield _hit(pattern, places[first], text, start - at, end - at)


def _stretches(passages: Iterable[Words]) -> Iterator[tuple[list[Words], int]]:
    """Passages enough to search at one go, and how many at the start were in the last lot."""
    stretch: list[Words] = []
    size = repeated = 0
    for place, text in passages:
        if not text.isascii() or "\0" in text:
            text = _HYPHENS.sub("-", unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)))
        stretch.append((place, text))
        size += len(text)
        if size > _STRETCH:
            yield stretch, repeated
            stretch = stretch[-2:]
            size, repeated = 0, len(stretch)
    if len(stretch) > repeated:
        yield stretch, repeated


def _spans(text: str, patterns: Sequence[Pattern]) -> list[tuple[int, int, Pattern]]:
    lowered = without_accents(text).lower()
    return [
        (match.start(), match.end(), pattern)
        for pattern in patterns
        if any(without_accents(cue) in lowered for cue in pattern.cues)
        for match in pattern.expression.finditer(text)
    ]


def _spans_over_wraps(
    text: str, patterns: Sequence[Pattern], *, offset: int
) -> Iterator[tuple[int, int, Pattern]]:
    """A page breaks a line inside a word: with a hyphen, or anywhere in a long address."""
    for wrap in _WRAPS if "-\n" in text else _WRAPS[:1]:
        pieces = wrap.split(text)
        joins = list(accumulate(map(len, pieces[:-1])))
        dropped = [0, *accumulate(len(one) for one in wrap.findall(text))]
        for start, end, pattern in _spans("".join(pieces), patterns):
            first, last = bisect_right(joins, start), bisect_right(joins, end - 1)
            if first != last:
                yield offset + start + dropped[first], offset + end + dropped[last], pattern


def _hit(pattern: Pattern, place: str, text: str, start: int, end: int) -> Hit:
    end = min(end, start + _LONGEST_MATCH)
    before, after = text[max(start - AROUND, 0) : start], text[end : end + AROUND]
    if start > AROUND:
        before = "…" + re.sub(r"^\S{0,20}\s", "", before)
    if end + AROUND < len(text):
        after = re.sub(r"\s\S{0,20}$", "", after) + "…"
    before, match, after = (re.sub(r"\s+", " ", one) for one in (before, text[start:end], after))
    return Hit(
        pattern.kind, pattern.is_weak, printable(place), before.lstrip(), match, after.rstrip()
    )


def printable(words: str) -> str:
    """Short, and with nothing that a database or a terminal would choke on."""
    return "".join(letter if letter.isprintable() else " " for letter in words[:_LONGEST_PLACE])
