"""Notice an occupation that is probably another one misspelt, since graders are matched by it."""

import re
from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher

from accounts.models import Occupation
from accounts.occupations import occupation_key
from blindgrade.tables.problems import counted, quoted
from tasks.occupations import gdpval
from tasks.occupations.facts import Directory

_MOST_CHECKED = 200


def near_misses(titles: Iterable[str]) -> list[str]:
    """`titles` has one for each task. A rarer spelling is taken for a slip of a commoner one."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for title, count in Counter(titles).items():
        if key := occupation_key(title):
            spellings.setdefault(key, title)
            counts[key] += count
    if not counts:
        return []
    stored = dict(Occupation.objects.values_list("key", "title"))
    known = {title: _words(title) for title in stored.values()}
    earlier: dict[str, list[str]] = {}
    warnings, published = [], Directory()
    for key in [key for key, _ in counts.most_common() if key not in stored][:_MOST_CHECKED]:
        title, words = spellings[key], _words(key)
        near = [other for other, theirs in (known | earlier).items() if _alike(words, theirs)]
        near = near or [other for other, theirs in known.items() if _is_part(words, theirs)]
        if not near and not published.facts_for(title):
            near = _near_built_in(words)
        if near:
            warnings.append(
                f"The occupation {quoted(title)}, of {counted(counts[key], 'task')}, is a new one. "
                f"Did you mean {' or '.join(quoted(other, most=100) for other in near[:3])}?"
            )
        else:
            earlier[title] = words
    return warnings


def _near_built_in(words: list[str]) -> list[str]:
    alike = [title for title in gdpval.TITLES if _alike(words, _words(title))]
    return alike or [title for title in gdpval.TITLES if _is_part(words, _words(title))]


def _words(title: str) -> list[str]:
    words = re.findall(r"\w+", title.casefold().replace("&", " and "))
    return [word.removesuffix("s") or word for word in words]


def _alike(words: list[str], others: list[str]) -> bool:
    """Word by word, since real titles differ by as little as "Retail" and "Non-Retail"."""
    return len(words) == len(others) and all(
        word == other
        or (
            word[0] == other[0]
            and min(len(word), len(other)) > 3
            and word.isalpha()
            and SequenceMatcher(None, word, other).ratio() >= 0.8
        )
        for word, other in zip(words, others, strict=True)
    )


def _is_part(words: list[str], others: list[str]) -> bool:
    return bool(words) and f" {' '.join(words)} " in f" {' '.join(others)} "
