"""Judgments with their origins put back. Every result and table starts here."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from django.db.models import QuerySet

from grading.models import Comparison, Guess, Judgment, Study
from grading.studies.exclusions import excluded_comparisons
from grading.studies.lineup import lineup_of, makers_in
from grading.workspace.verdicts import LABELS
from tasks.models import TaskVersion

_DRAFTS = ("draft_critique", "draft_answers", "displaced_critiques")


class Excluded(StrEnum):
    """What an administrator excluded, so that a judgment does not count."""

    COMPARISON = "comparison"
    GRADER = "grader"


@dataclass(frozen=True)
class Side:
    """One deliverable in a judgment."""

    label: str
    position: int
    system_id: int
    system: str
    sample: int
    is_baseline: bool
    rank: int
    reasons: tuple[str, ...]
    severity: str


@dataclass(frozen=True)
class Judged:
    judgment: Judgment
    version: TaskVersion
    sides: tuple[Side, ...]
    """In the order shown."""
    excluded: tuple[Excluded, ...]

    @property
    def grader(self) -> str:
        return self.judgment.grader.pseudonym

    @property
    def guess(self) -> Guess | None:
        return getattr(self.judgment.assignment, "guess", None)

    @property
    def guessed_side(self) -> Side | None:
        return self.side_at(self.guess.position) if self.guess else None

    def side_at(self, position: int | None) -> Side | None:
        return next((side for side in self.sides if side.position == position), None)


def standing_in(study: Study, *, automated: bool = False) -> QuerySet[Judgment]:
    return Judgment.standing(automated=automated).filter(comparison__study=study)


def excluded_graders(study: Study) -> dict[int, str]:
    """The reason for each, by the grader's id."""
    enrollments = study.enrollments.exclude(exclusion_reason="").order_by("grader")
    return dict(enrollments.values_list("grader", "exclusion_reason"))


def unblinded(
    study: Study, judgments: QuerySet[Judgment], *, are_few: bool = False
) -> Iterator[Judged]:
    """Stream some of a study's judgments, oldest first unless they are ordered.

    With `are_few`, only their own comparisons are read, and not the whole study's.
    """
    comparisons = study.comparisons.all()
    if are_few:
        comparisons = Comparison.objects.filter(pk__in=judgments.values("comparison"))
    makers = makers_in(study, comparisons if are_few else None)
    lineup = lineup_of(study)
    names = {system.pk: system.name for system in (lineup.baseline, *lineup.systems)}
    excluded = excluded_comparisons(study)
    excluded = excluded.filter(pk__in=comparisons) if are_few else excluded
    comparisons_out = set(excluded.values_list("pk", flat=True))
    graders_out = excluded_graders(study)
    versions = TaskVersion.objects.filter(pk__in=comparisons.values("version"))
    version_by_id = versions.select_related("task", "occupation").defer("prompt").in_bulk()

    def side(judgment: Judgment, label: str, position: int) -> Side:
        maker = makers[judgment.comparison_id][position]
        return Side(
            label=label,
            position=position,
            system_id=maker.system_id,
            system=names[maker.system_id],
            sample=maker.sample,
            is_baseline=maker.system_id == lineup.baseline.pk,
            rank=judgment.ranks[position],
            reasons=tuple(judgment.reasons[position]) if judgment.reasons else (),
            severity=judgment.severities[position] if judgment.severities else "",
        )

    rows = judgments.select_related("comparison", "grader", "assignment__guess")
    rows = rows.defer(*(f"assignment__{field}" for field in _DRAFTS))
    for judgment in (rows if rows.ordered else rows.order_by("pk")).iterator(chunk_size=500):
        causes = {
            Excluded.COMPARISON: judgment.comparison_id in comparisons_out,
            Excluded.GRADER: judgment.grader_id in graders_out,
        }
        shown = zip(LABELS, judgment.display_order, strict=False)
        yield Judged(
            judgment=judgment,
            version=version_by_id[judgment.comparison.version_id],
            sides=tuple(side(judgment, label, position) for label, position in shown),
            excluded=tuple(cause for cause, applies in causes.items() if applies),
        )
