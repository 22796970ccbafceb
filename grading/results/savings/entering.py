"""Storing an administrator's values."""

from collections.abc import Collection

from django.db import transaction

from accounts import audit
from accounts.models import Person
from blindgrade.errors import Refusal
from grading.models import Study
from grading.results.savings.values import Values, entered_for
from grading.studies.models import EnteredValues


@transaction.atomic
def enter_values(
    *, study: Study, given: Values, cleared: Collection[str] = (), actor: Person | None
) -> None:
    """`given` comes from a valid `ValuesForm`. Values that neither argument names are kept."""
    study = Study.objects.select_for_update(no_key=True).get(pk=study.pk)
    if study.state == Study.State.LOCKED:
        raise Refusal(
            f"The study “{study}” is locked, so its inputs are fixed. "
            "Try other values as a what-if, which stores nothing."
        )
    before = entered_for(study)
    after = {key: value for key, value in before.items() if key not in cleared} | dict(given)
    if after != before:
        EnteredValues.objects.update_or_create(study=study, defaults={"values": after})
        audit.record("study.savings-entered", actor=actor, study=study.pk, entered=after)
