"""Putting each look at who made what into the audit log."""

from collections.abc import Sequence

from accounts import audit
from accounts.models import Person
from grading.models import Study
from grading.studies.hidden_texts import HiddenText
from grading.studies.overview import Preparing


def record_origins_look(
    study: Study, page: str, *, actor: Person | None, **details: object
) -> None:
    audit.record_look("origins.viewed", actor=actor, study=study.pk, page=page, **details)


def record_look_at_files(
    study: Study,
    preparing: Preparing | None,
    hidden_texts: Sequence[HiddenText] = (),
    *,
    actor: Person | None,
) -> None:
    """A study's overview shows origins only when it lists some deliverable's files or text."""
    if preparing and any(file.system for file in (*preparing.held, *preparing.passed_on)):
        record_origins_look(study, "held-files", actor=actor)
    if hidden_texts:
        record_origins_look(study, "hidden-texts", actor=actor)
