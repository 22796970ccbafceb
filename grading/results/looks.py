"""Looks at a study's verdicts. Those taken while it was open matter to whoever defends it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from accounts import audit
from accounts.models import AuditEvent, Person
from grading.models import Study
from grading.results.loading import Results

AT_RESULTS = Q(action__startswith="results.")


def record_results_look(
    action: str, *, study: Study, judgments: int, actor: Person | None, **details: Any
) -> None:
    audit.record_look(
        action, actor=actor, study=study.pk, study_state=study.state, judgments=judgments, **details
    )


def record_look_at(
    results: Results, action: str = "results.viewed", *, actor: Person | None, **details: Any
) -> None:
    """Call it before anything of these results is shown."""
    if results.automated:
        details["automated"] = True
    record_results_look(action, study=results.study, judgments=results.size, actor=actor, **details)


def is_interim() -> Q:
    """A condition on audit events: a look at results before their study was locked."""
    # Events of the first release do not say what state the study was in, so their time decides.
    locked_by_then = Study.objects.annotate(key=Cast("pk", TextField())).filter(
        key=OuterRef("study_key"), locked_at__lte=OuterRef("created_at")
    )
    unstated = AuditEvent.objects.filter(AT_RESULTS).exclude(details__has_key="study_state")
    early = unstated.alias(study_key=Cast(KT("details__study"), TextField()))
    stated = AuditEvent.objects.filter(AT_RESULTS, details__study_state=Study.State.OPEN.value)
    return Q(pk__in=stated) | Q(pk__in=early.filter(~Exists(locked_by_then)))


def interim_looks(study: Study) -> QuerySet[AuditEvent]:
    return AuditEvent.objects.filter(is_interim(), details__study=study.pk)


def is_sample_sized_after_a_look(study: Study) -> bool:
    """At people's verdicts. The tasks cannot be chosen, but with those in sight the size can."""
    events = AuditEvent.objects.filter(details__study=study.pk)
    if not (sized := events.filter(action="study.sample-set").order_by("pk").last()):
        return False
    earlier = events.filter(AT_RESULTS, pk__lt=sized.pk).values_list("details", flat=True)
    return any(look.get("judgments") != 0 and not look.get("automated") for look in earlier)


def stages_of(looks: Sequence[Mapping[str, Any]]) -> int | None:
    """At how many numbers of judgments these were taken. A switch of judges is no new stage."""
    seen = {(look.get("automated", False), look.get("judgments")) for look in looks}
    if any(size is None for _, size in seen):  # the first release did not record it
        return None
    return max(Counter(automated for automated, _ in seen).values(), default=0)
