from typing import Any

from accounts.models import AuditEvent, Person


def record(action: str, *, actor: Person | None, **details: Any) -> None:
    """Call inside the transaction of the action. Name people in `details` by id only."""
    AuditEvent.objects.create(action=action, actor=actor, details=details)
