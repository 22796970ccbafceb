"""The studies' side of `tasks.sources.reviewing.studies`. Every command imports it as it starts."""

from collections.abc import Collection, Iterable

from django.db.models import Exists, OuterRef, Q

from accounts.models import Person
from grading.models import Assignment, Candidate, Comparison, PracticeAttempt, PracticePair, Study


def tasks_in_hand(person: Person) -> set[str]:
    submitted = Q(state=Assignment.State.SUBMITTED, guess=None)
    unfinished = Assignment.objects.filter(
        Q(state=Assignment.State.ACTIVE)
        | submitted & (Q(correcting__gt=0) | Q(seat__study__ask_guess=True)),
        grader__person=person,
        seat__study__state=Study.State.OPEN,
        seat__is_withdrawn=False,
    )
    practising = PracticeAttempt.objects.filter(
        grader__person=person, finished_at=None, pair__study__state=Study.State.OPEN
    )
    return {
        *unfinished.values_list("task_identity", flat=True),
        *practising.values_list("pair__version__task__identity", flat=True),
    }


def open_on(identities: Iterable[str]) -> list[str]:
    on_them = Q(study=OuterRef("pk"), version__task__identity__in=identities)
    holding = Exists(Comparison.objects.filter(on_them))
    practising = Exists(PracticePair.objects.filter(on_them))
    studies = Study.objects.filter(holding | practising, state=Study.State.OPEN)
    return sorted(studies.values_list("name", flat=True))


def exclude(version_ids: Collection[int], actor: Person | None) -> None:
    """As from each study's blinding report, where it can be undone."""
    from grading.studies.blinding.choices import Choice, choose  # noqa: PLC0415 (slow to import)

    shown = Candidate.objects.filter(comparison__version__in=version_ids)
    holding = Study.objects.filter(pk__in=shown.values("comparison__study"), state=Study.State.OPEN)
    for study in holding.select_for_update(no_key=True).order_by("pk"):
        ids = shown.filter(comparison__study=study).values_list("deliverable", flat=True)
        choose(study=study, deliverable_ids=set(ids), choice=Choice.EXCLUDE, actor=actor)
    practice = PracticePair.objects.filter(version__in=version_ids)
    practice.exclude(study__state=Study.State.LOCKED).update(is_offered=False)
