"""The table `audit`: a row for each event in the audit log, newest first."""

import json
from collections.abc import Iterator

from django.db.models import QuerySet

from accounts.models import AuditEvent
from grading.models import Study
from grading.results.audit_log.entries import Entry, entries_of
from grading.results.audit_log.selection import select_events
from grading.results.exports.columns import Columns, fitted, lines, moment

_COLUMNS: Columns[Entry] = {
    "event_id": lambda entry: entry.event.pk,
    "recorded_at": lambda entry: moment(entry.event.created_at),
    "actor": lambda entry: entry.actor,
    "study": lambda entry: entry.study,
    "kind": lambda entry: entry.kind.value,
    "action": lambda entry: entry.event.action,
    "description": lambda entry: fitted(entry.sentence),
    "details": lambda entry: fitted(
        json.dumps(entry.event.details, ensure_ascii=False, sort_keys=True)
    ),
}


def table(study: Study, by: str) -> Iterator[str]:
    return audit_lines(select_events(study_id=study.pk))


def audit_lines(events: QuerySet[AuditEvent]) -> Iterator[str]:
    return lines(_COLUMNS, entries_of(events.iterator()))
