from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from rest_framework.serializers import DictField

from accounts import models
from config.api.endpoints import CSV, Call, Routes
from config.api.fields import Choice, Id, Moment, Shape, Text
from config.api.paging import Page, Paging, page_of
from grading.results.audit_log.entries import entries_of
from grading.results.audit_log.selection import Kind, select_events
from grading.results.audit_log.views import log_download

route = Routes("Audit log")


class AuditEvent(Shape):
    id = Id(source="event.id")
    created_at = Moment(source="event.created_at")
    actor = Id(source="event.actor_id", allow_null=True, help_text="Null for the command line.")
    actor_name = Text(source="actor")
    action = Text(source="event.action")
    kind = Choice(Kind)
    sentence = Text()
    details = DictField(source="event.details", help_text="They differ by action, and can change.")


class AuditFilters(Shape):
    study = Id(required=False)
    person = Id(required=False, help_text="By them, or about them.")
    kind = Choice(Kind, required=False)


class AuditPaging(AuditFilters, Paging):
    pass


@route("GET audit/", query=AuditPaging, gives=page_of(AuditEvent))
def list_audit_events(call: Call) -> Page[Any]:
    """Who did what, and each look at origins or results."""
    return call.page(_events(call)).described(entries_of)


@route("GET audit/log.csv", query=AuditFilters, downloads=CSV)
def download_audit_log(call: Call) -> HttpResponseBase:
    """The same as a file, newest first."""
    return log_download(_events(call), filters=call.query, actor=call.actor)


def _events(call: Call) -> QuerySet[models.AuditEvent]:
    return select_events(**call.filters(study="study_id", person="person_id", kind="kind"))
