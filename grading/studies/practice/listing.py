"""A study's practice pairs, for its page and its command."""

from dataclasses import dataclass

from grading.models import PracticeAttempt, PracticePair, Study
from grading.studies.practice.offering import Readiness, readiness_of
from grading.workspace.verdicts import VERDICTS


@dataclass(frozen=True)
class Row:
    pair: PracticePair
    readiness: Readiness
    attempts: list[PracticeAttempt]

    @property
    def answered(self) -> int:
        return sum(bool(attempt.verdict) for attempt in self.attempts)

    @property
    def agreed(self) -> int:
        wanted = self.pair.expected_verdict
        return sum(bool(wanted) and attempt.verdict == wanted for attempt in self.attempts)

    @property
    def answers(self) -> list[tuple[PracticeAttempt, str]]:
        return [
            (one, VERDICTS.get(one.verdict) or ("Skipped" if one.finished_at else "In hand"))
            for one in self.attempts
        ]

    @property
    def state(self) -> str:
        if self.pair.is_offered:
            return "offered"
        return "not offered" if self.pair.expected_verdict else "needs feedback"


def rows_of(study: Study) -> list[Row]:
    about = ("version__task__task_set", "version__occupation", "first", "second")
    pairs = study.practice_pairs.select_related(*about).order_by("pk")
    return [
        Row(pair, readiness_of(pair), sorted(pair.attempts.all(), key=lambda one: one.pk))
        for pair in pairs.prefetch_related("attempts__grader__person")
    ]
