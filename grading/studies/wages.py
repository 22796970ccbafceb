"""The wages of a study's occupations, which locking fixes."""

from dataclasses import asdict

from accounts.models import Occupation
from grading.models import Study
from grading.studies.models import WagesAtLock
from tasks.occupations.facts import BuiltInDirectory, Directory, Facts

Wages = dict[int, Facts | None]
"""By the occupation's id. None where its title is not a published one."""


def wages_in(study: Study) -> Wages:
    """What a lock did not fix, as one by an earlier release, comes from the built-in figures."""
    if study.state != Study.State.LOCKED:
        return _wages(study, Directory())
    kept = WagesAtLock.objects.filter(study=study).values_list("facts", flat=True).first() or {}
    return _wages(study, BuiltInDirectory()) | {
        int(pk): facts and Facts(**facts | {"onet_codes": tuple(facts["onet_codes"])})
        for pk, facts in kept.items()
    }


def fix_wages(*, study: Study) -> None:
    """The caller holds the study's row, and locks the study in the same transaction."""
    facts = {pk: one and asdict(one) for pk, one in _wages(study, Directory()).items()}
    WagesAtLock.objects.create(study=study, facts=facts)


def was_locked_without_wages(study: Study) -> bool:
    is_locked = study.state == Study.State.LOCKED
    return is_locked and not WagesAtLock.objects.filter(study=study).exists()


def _wages(study: Study, directory: Directory) -> Wages:
    named = Occupation.objects.filter(pk__in=study.comparisons.values("version__occupation"))
    return {pk: directory.facts_for(title) for pk, title in named.values_list("pk", "title")}
