"""The pairs that judgments imply: one for a pair, three for a ranking of three, and so on."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations

from grading.models import Study
from grading.results.unblinding import Judged, Side, standing_in, unblinded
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


@dataclass(frozen=True)
class Pair:
    judged: Judged
    own: Side
    other: Side

    @property
    def outcome(self) -> str:
        own, other = self.own.rank, self.other.rank
        return TIE if own == other else WIN if own < other else LOSS

    @property
    def shown(self) -> tuple[Side, Side]:
        own_first = self.own.label < self.other.label
        return (self.own, self.other) if own_first else (self.other, self.own)

    @property
    def verdict(self) -> str:
        """As if these two alone had been shown, in the same order."""
        first, second = (side.rank for side in self.shown)
        return "tie" if first == second else "A" if first < second else "B"

    @property
    def loser(self) -> Side | None:
        return {WIN: self.other, TIE: None, LOSS: self.own}[self.outcome]


def pairs_in(judged: Judged, lineup: Lineup) -> Iterator[Pair]:
    """Each is seen from the side that comes first in the lineup, and never from the baseline's."""
    order = [*(system.pk for system in lineup.systems), lineup.baseline.pk]
    sides = sorted(judged.sides, key=lambda side: order.index(side.system_id))
    return (Pair(judged, own, other) for own, other in combinations(sides, 2))


def grades_in(study: Study, lineup: Lineup) -> Iterator[Grade]:
    for judged in unblinded(study, standing_in(study).defer("notes", "rubric_marks")):
        judgment = judged.judgment
        for pair in pairs_in(judged, lineup):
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
