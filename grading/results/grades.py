"""The pairs that judgments imply: one for a pair, three for a ranking of three, and so on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations

from grading.models import Study
from grading.results.unblinding import Side, standing_in, unblinded
from grading.studies.lineup import Lineup
from tasks.models import TaskVersion

WIN, TIE, LOSS = "win", "tie", "loss"


@dataclass(frozen=True)
class Grade:
    """One pair in a judgment, seen from the system's side."""

    judgment_id: int
    comparison_id: int
    version: TaskVersion
    system_id: int
    sample: int
    baseline_sample: int
    """Of the other side, which is the opponent if there is one."""
    grader: str
    outcome: str
    verdict: str
    system_shown_first: bool
    exposure: int | None
    critique: str
    submitted_at: datetime
    is_excluded: bool
    opponent_id: int | None = None
    """None against the baseline."""


class Pair:
    """Two sides of one judgment."""

    __slots__ = ("loser", "other", "outcome", "own", "shown", "verdict")

    def __init__(self, own: Side, other: Side) -> None:
        self.own, self.other = own, other
        self.outcome = TIE if own.rank == other.rank else WIN if own.rank < other.rank else LOSS
        self.loser = None if self.outcome == TIE else other if self.outcome == WIN else own
        self.shown = (own, other) if own.label < other.label else (other, own)
        self.verdict = "tie" if self.loser is None else "B" if self.loser is self.shown[0] else "A"
        """As if these two alone had been shown, in the same order."""


def pairs_among(sides: Sequence[Side], lineup: Lineup) -> Iterator[Pair]:
    """Each is seen from the side that comes first in the lineup, and never from the baseline's."""
    in_order = sorted(sides, key=lambda side: lineup.places[side.system_id])
    return (Pair(own, other) for own, other in combinations(in_order, 2))


def grades_in(study: Study, lineup: Lineup) -> Iterator[Grade]:
    for judged in unblinded(study, standing_in(study).defer("notes", "rubric_marks")):
        judgment = judged.judgment
        for pair in pairs_among(judged.sides, lineup):
            yield Grade(
                judgment_id=judgment.pk,
                comparison_id=judgment.comparison_id,
                version=judged.version,
                system_id=pair.own.system_id,
                sample=pair.own.sample,
                baseline_sample=pair.other.sample,
                grader=judged.grader,
                outcome=pair.outcome,
                verdict=pair.verdict,
                system_shown_first=pair.shown[0] is pair.own,
                exposure=judgment.assignment.exposure if judgment.assignment else None,
                critique=judgment.critique,
                submitted_at=judgment.created_at,
                is_excluded=bool(judged.excluded),
                opponent_id=None if pair.other.is_baseline else pair.other.system_id,
            )
