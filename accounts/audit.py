"""Writing to the audit log. `grading.results.audit_log` reads it."""

import json
from datetime import timedelta
from typing import Any

from django.utils import timezone

from accounts.models import AuditEvent, Person

SAME_LOOK = timedelta(minutes=1)


def record(action: str, *, actor: Person | None, **details: Any) -> None:
    """Call inside the transaction of the action. Name people in `details` by id only."""
    AuditEvent.objects.create(action=action, actor=actor, details=details)


def record_look(action: str, *, actor: Person | None, **details: Any) -> None:
    """Record a page or command that shows origins (`origins.…`) or verdicts (`results.…`).

    Call it before anything is shown. A look that repeats one recorded within the last minute, as
    polling does, is not recorded again.
    """
    recent = AuditEvent.objects.filter(
        action=action, actor=actor, created_at__gt=timezone.now() - SAME_LOOK
    )
    as_stored = json.loads(json.dumps(details))
    if as_stored not in recent.values_list("details", flat=True):
        record(action, actor=actor, **details)
