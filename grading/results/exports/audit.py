"""The table `audit`: a row for each event in the audit log, newest first."""

import json
from collections.abc import Iterator

from django.db.models import QuerySet

from accounts.models import AuditEvent
from grading.results.audit_log.entries import Entry, entries_of
from grading.results.audit_log.selection import select_events
from grading.results.exports.columns import Columns, Sheet, fitted, moment, sheet
from grading.results.exports.formats import csv_lines
from grading.results.loading import Results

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


def table(results: Results, by: str) -> Sheet:
    return audit_sheet(select_events(study_id=results.study.pk))


def audit_sheet(events: QuerySet[AuditEvent]) -> Sheet:
    return sheet(_COLUMNS, entries_of(events.iterator()))


def audit_lines(events: QuerySet[AuditEvent]) -> Iterator[str]:
    return csv_lines(audit_sheet(events))
