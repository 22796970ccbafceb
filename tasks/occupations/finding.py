"""O*NET tasks by their words. The index is in memory, so both databases rank alike."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from django.db.models import Count, Max
from numpy.typing import NDArray

from blindgrade.keywords import KeywordIndex, best
from tasks.occupations.facts import facts_for
from tasks.occupations.models import ImportedFile, OnetTask

_OWN_OCCUPATION = 2
"""In a search, a match in the task's own occupation counts this many times."""


def search(words: str, *, occupation_title: str = "", limit: int = 20) -> list[OnetTask]:
    """Best first. A number finds that Task ID, and no words at all list the occupation's tasks."""
    index, words = _index(), words.strip()
    is_own = index.in_occupation(occupation_title)
    if not words:
        return index.tasks_at(np.flatnonzero(is_own)[:limit].tolist())
    if words.isdecimal() and len(words) < 10 and (index.numbers == int(words)).any():
        return index.tasks_at(np.flatnonzero(index.numbers == int(words)).tolist())
    scores = index.keywords.scores(words, unfinished=True)
    return index.tasks_at(best(np.where(is_own, _OWN_OCCUPATION * scores, scores), limit))


def suggest(text: str, *, occupation_title: str = "", limit: int = 8) -> list[OnetTask]:
    """For a whole request: the occupation's tasks that share words with it, and then others'."""
    index = _index()
    scores, is_own = index.keywords.scores(text), index.in_occupation(occupation_title)
    own = best(scores * is_own, limit)
    return index.tasks_at(own + best(scores * ~is_own, limit - len(own)))


def has_onet_tasks() -> bool:
    return OnetTask.objects.exists()


@dataclass(frozen=True)
class _Index:
    numbers: NDArray[np.intp]
    codes: NDArray[np.str_]
    keywords: KeywordIndex

    def in_occupation(self, title: str) -> NDArray[np.bool_]:
        facts = facts_for(title) if title.strip() and self.numbers.size else None
        return np.isin(self.codes, facts.onet_codes if facts else [""])

    def tasks_at(self, places: list[int]) -> list[OnetTask]:
        numbers = self.numbers[places].tolist()
        found = OnetTask.objects.select_related("occupation").in_bulk(numbers, field_name="number")
        return [found[number] for number in numbers]


def _index() -> _Index:
    """Another process may have imported since this one built it."""
    tasks = OnetTask.objects.aggregate(Count("pk"), Max("number"))
    files = ImportedFile.objects.order_by("kind").values_list("sha256", flat=True)
    return _built((*tasks.values(), *files))


@lru_cache(maxsize=1)
def _built(state: tuple[object, ...]) -> _Index:
    # By code first, so that an occupation's own tasks are listed before its specialties'.
    tasks = OnetTask.objects.filter(is_current=True).order_by(
        "occupation__code", "-is_core", "number"
    )
    rows = list(tasks.values_list("number", "occupation__code", "statement", "occupation__title"))
    return _Index(
        np.array([row[0] for row in rows], np.intp),
        np.array([row[1] for row in rows], np.str_),
        KeywordIndex(f"{statement} {title}" for *_, statement, title in rows),
    )
