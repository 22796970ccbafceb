"""Rank short English texts by the words that they share with a query (Okapi BM25)."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from itertools import chain, takewhile

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

_SATURATION, _LENGTH_MATTERS = 1.2, 0.75  # BM25's usual k1 and b
_SHORTEST_PREFIX = 3
_WORD = re.compile(r"[^\W_]{2,}")
_EMPTY_WORDS = frozenset(
    re.findall(
        r"\w+",
        """about all also an and any are as at be been but by can do each for from has have he her
        his how if in into is it its may me more must my no not of on one or other our out she
        should so such than that the their them then there these they this those to up us was we
        were what when where which who will with would you your""",
    )
)


class KeywordIndex:
    """Words match by their stems, so "audits" finds "auditing". It is safe to share by threads."""

    def __init__(self, texts: Iterable[str]) -> None:
        documents = [_words(text) for text in texts]
        self.size = len(documents)
        self._words = sorted(set(chain.from_iterable(documents)))
        stems = _stems(self._words)
        self._terms = {stem: term for term, stem in enumerate(dict.fromkeys(stems))}
        term_of = {word: self._terms[stem] for word, stem in zip(self._words, stems, strict=True)}
        lengths = np.fromiter(map(len, documents), np.intp, self.size)
        terms = np.fromiter(map(term_of.__getitem__, chain.from_iterable(documents)), np.intp)
        # Sorted by term, so the texts that have a term lie together.
        stride = max(self.size, 1)
        pairs = terms * stride + np.repeat(np.arange(self.size), lengths)
        pairs, counts = np.unique(pairs, return_counts=True)
        terms, self._texts = np.divmod(pairs, stride)
        self._starts = np.searchsorted(terms, np.arange(len(self._terms) + 1))
        having = np.diff(self._starts)
        rarity = np.log1p((self.size - having + 0.5) / (having + 0.5))
        relative = lengths[self._texts] * stride / max(int(lengths.sum()), 1)
        damping = _SATURATION * (1 - _LENGTH_MATTERS + _LENGTH_MATTERS * relative)
        self._weights = rarity[terms] * counts * (_SATURATION + 1) / (counts + damping)

    def scores(self, query: str, *, unfinished: bool = False) -> NDArray[np.float64]:
        """One for each text, in order, and 0 where no word is shared.

        A word that the query repeats counts 1 + ln(times). With `unfinished`, a last word that is
        in no text stands for those that begin with it.
        """
        words, scores = _words(query), np.zeros(self.size)
        stems = _stems(words)
        for stem, times in Counter(stems).items():
            texts, weights = self._having(stem)
            scores[texts] += (1 + np.log(times)) * weights
        if unfinished and words and stems[-1] not in self._terms:
            scores += self._by_beginning(words[-1])
        return scores

    def _having(self, stem: str) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        term = self._terms.get(stem)
        span = slice(0) if term is None else slice(self._starts[term], self._starts[term + 1])
        return self._texts[span], self._weights[span]

    def _by_beginning(self, beginning: str) -> NDArray[np.float64]:
        scores = np.zeros(self.size)
        if len(beginning) >= _SHORTEST_PREFIX:
            later = self._words[bisect_left(self._words, beginning) :]
            for stem in set(_stems(list(takewhile(lambda one: one.startswith(beginning), later)))):
                texts, weights = self._having(stem)
                scores[texts] = np.maximum(scores[texts], weights)
        return scores


def best(scores: NDArray[np.float64], limit: int) -> list[int]:
    """The places of the highest scores above 0. Of equal ones, the earlier comes first."""
    matching = np.flatnonzero(scores > 0)
    places: list[int] = matching[np.argsort(-scores[matching], kind="stable")[:limit]].tolist()
    return places


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.casefold()) if word not in _EMPTY_WORDS]


def _stems(words: list[str]) -> list[str]:
    # A stemmer has state, so none is shared. Words that are no valid text cannot match \w.
    return list(Stemmer("english", 0).stemWords(words))
