"""The wages of a study's occupations, which locking fixes."""

from typing import Any

from accounts.models import Occupation
from grading.models import Study
from grading.studies.models import WagesAtLock
from tasks.occupations.facts import BuiltInDirectory, Directory, Facts

Wages = dict[int, Facts | None]
"""By the occupation's id. None where its title is not a published one."""

_KEPT = {
    "title": "title",
    "code": "code",
    "soc_code": "soc_code",
    "onet_codes": "onet_codes",
    "sector": "sector",
    "employment": "employment",
    "mean_annual": "mean_annual",
    "median_hourly": "median_hourly",
    "median_annual": "median_annual",
    "median_is_top_coded": "median_is_top_coded",
    "wage_source": "wage_source",
    "part_of": "part_of",
}
"""From a stored key, which locked studies hold for ever, to the field of `Facts` that it fills."""


def wages_in(study: Study) -> Wages:
    """What a lock did not fix, as one by an earlier release, comes from the built-in figures."""
    if study.state != Study.State.LOCKED:
        return _wages(study, Directory())
    kept = WagesAtLock.objects.filter(study=study).values_list("facts", flat=True).first() or {}
    fixed = {int(pk): stored and _read(stored) for pk, stored in kept.items()}
    return _wages(study, BuiltInDirectory()) | fixed


def fix_wages(*, study: Study) -> None:
    """The caller holds the study's row, and locks the study in the same transaction."""
    facts = {pk: one and _stored(one) for pk, one in _wages(study, Directory()).items()}
    WagesAtLock.objects.create(study=study, facts=facts)


def was_locked_without_wages(study: Study) -> bool:
    is_locked = study.state == Study.State.LOCKED
    return is_locked and not WagesAtLock.objects.filter(study=study).exists()


def _stored(facts: Facts) -> dict[str, Any]:
    return {key: getattr(facts, field) for key, field in _KEPT.items()}


def _read(stored: dict[str, Any]) -> Facts:
    fields = {field: stored[key] for key, field in _KEPT.items() if key in stored}
    fields["onet_codes"] = tuple(fields["onet_codes"])
    return Facts(**fields)


def _wages(study: Study, directory: Directory) -> Wages:
    named = Occupation.objects.filter(pk__in=study.comparisons.values("version__occupation"))
    return {pk: directory.facts_for(title) for pk, title in named.values_list("pk", "title")}
