"""The verdict: one of three choices for a pair, and a ranking with ties for more."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grading.workspace.answers.wording import listed
from grading.workspace.verdicts import RANKS_AS_SHOWN, VERDICTS, verdict_for

Ranks = Mapping[str, int]
"""By label, for those that are ranked so far. 1 is best."""

_PLACES = ("1st", "2nd", "3rd", "4th", "5th", "6th", "7th", "8th")


@dataclass(frozen=True)
class Rank:
    """One deliverable's control."""

    label: str
    place: int | None


@dataclass(frozen=True)
class Ranking:
    ranks: tuple[Rank, ...]
    places: tuple[tuple[int, str], ...]


def ranks_in(labels: Sequence[str], answers: Mapping[str, str]) -> dict[str, int]:
    """Competition ranks (1, 2, 2, 4), whatever numbers were given."""
    if _is_pair(labels):
        return dict(zip(labels, RANKS_AS_SHOWN.get(answers.get("verdict", ""), ()), strict=False))
    given = _numbers_in(labels, answers)
    return {
        label: 1 + sum(other < number for other in given.values())
        for label, number in given.items()
    }


def ranking_of(labels: Sequence[str], answers: Mapping[str, str]) -> Ranking | None:
    if _is_pair(labels):
        return None
    places = dict(enumerate(_PLACES[: len(labels)], 1))
    given: Mapping[str, float] = _numbers_in(labels, answers)
    # Someone who has so far only put B third must not find it first on coming back.
    if any(number not in places for number in given.values()):
        given = ranks_in(labels, answers)
    return Ranking(
        ranks=tuple(Rank(label, int(given[label]) if label in given else None) for label in labels),
        places=tuple(places.items()),
    )


def missing(labels: Sequence[str], ranks: Ranks) -> list[str]:
    unranked = [label for label in labels if label not in ranks]
    if not unranked:
        return []
    if _is_pair(labels):
        return ["Choose whether A is better, B is better, or they are equally good."]
    return [f"Give {listed(unranked)} a place in your ranking."]


def as_answers(ranks: Ranks) -> dict[str, str]:
    if _is_pair(list(ranks)):
        return {"verdict": _verdict(ranks)}
    return {f"rank-{label}": str(rank) for label, rank in ranks.items()}


def in_words(labels: Sequence[str], ranks: Ranks) -> str:
    """As in "B, then A and C equal". ranking.js says it the same way."""
    if not ranks:
        return ""
    if _is_pair(labels):
        return VERDICTS[_verdict(ranks)]
    tiers = [
        [label for label in labels if ranks.get(label) == rank]
        for rank in sorted(set(ranks.values()))
    ]
    words = ", then ".join(listed(tier) + (" equal" if len(tier) > 1 else "") for tier in tiers)
    unranked = [label for label in labels if label not in ranks]
    return f"{words} ({listed(unranked)} not ranked yet)" if unranked else words


def _is_pair(labels: Sequence[str]) -> bool:
    return len(labels) == 2


def _verdict(ranks: Ranks) -> str:
    return verdict_for([ranks["A"], ranks["B"]], (0, 1))


def _numbers_in(labels: Sequence[str], answers: Mapping[str, str]) -> dict[str, float]:
    numbers = {}
    for label in labels:
        try:
            number = float(answers.get(f"rank-{label}", ""))
        except ValueError:
            continue
        if math.isfinite(number):
            numbers[label] = number
    return numbers
