"""Ranking statements of work for a chat, each with the evidence of its whole occupation."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from blindgrade.embedding.encoder import Vectors, unit
from blindgrade.keywords import KeywordIndex

METHOD = 1
"""Every log records it. Raise it with any change to what a chat is mapped to."""
NEAREST = 3
"""How many tasks a chat is mapped to."""
CANDIDATES, _OF_ONE_OCCUPATION = 12, 2


class Matcher:
    """One statement among thousands is often near a chat by accident. An occupation seldom is."""

    def __init__(
        self,
        statements: Sequence[str],
        owners: Sequence[str],
        about: Mapping[str, str],
        embed: Callable[[Sequence[str]], Vectors],
    ) -> None:
        """`owners` has each statement's occupation, and `about` a title and description of each."""
        codes, self._owner = np.unique(owners, return_inverse=True)
        profiles = [[about[code]] for code in codes]
        vectors = embed([*statements, *(profile[0] for profile in profiles)])
        self._tasks, descriptions = np.split(vectors, [len(statements)])
        sums = np.zeros_like(descriptions)
        np.add.at(sums, self._owner, self._tasks)
        self._occupations = unit(unit(sums) + descriptions)
        for owner, statement in zip(self._owner, statements, strict=True):
            profiles[owner].append(statement)
        self._keywords = KeywordIndex(map(" ".join, profiles))

    def scores(self, text: str, vector: Vectors) -> NDArray[np.float64]:
        """One for each statement. Its three parts count equally, so there is nothing to fit."""
        parts = (
            self._tasks @ vector,
            (self._occupations @ vector)[self._owner],
            self._keywords.scores(text)[self._owner],
        )
        return np.asarray(sum((part - part.mean()) / (part.std() + 1e-9) for part in parts))

    def nearest(self, text: str, vector: Vectors) -> list[int]:
        """The places of the best statements, best first."""
        scores = self.scores(text, vector)
        best = np.argpartition(-scores, min(NEAREST, len(scores)) - 1)[:NEAREST]
        return sorted(best.tolist(), key=lambda place: -scores[place])

    def candidates(self, text: str, vector: Vectors) -> list[int]:
        """For a model to choose among, so they span several occupations."""
        found, taken = list[int](), Counter[int]()
        for place in np.argsort(-self.scores(text, vector)):
            taken[self._owner[place]] += 1
            if taken[self._owner[place]] <= _OF_ONE_OCCUPATION:
                found.append(int(place))
            if len(found) == CANDIDATES:
                break
        return found


def described(title: str, description: str) -> str:
    return ". ".join(filter(None, [title, description]))
