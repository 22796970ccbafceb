"""What an installation holds, read with the ORM and so apart from the code that backs it up.

Run inside an installation, `fill` gives it one of everything, and `show` prints what it holds.
"""

import json
import os
import sys
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

from django.apps import apps
from django.core.files.storage import default_storage

from accounts.models import AuditEvent, Occupation
from config.operations.database import migrate_if_needed
from grading.models import Assignment, Seat
from tasks import storage
from tasks.inference.models import Batch
from tasks.models import Blob
from tasks.sources.authoring.models import Draft
from tasks.sources.models import System, Upload
from tasks.sources.parts.published import record_export
from tasks.sources.reviewing.withdrawing import withdraw
from tests.config.api import world

FLOATS = [0.1 + 0.2, 5e-324, 1e16, -1.7976931348623157e308, 1.0]
DRAFT = 'Half a critique:\ttabs, \\N, "quotes", 1e+16, \u2028 and 🩺.\r\n'


def add_awkward_values():
    """Gives the id of an occupation that was the newest, and is deleted."""
    details = {"floats": FLOATS, "text": DRAFT, "whole": 2**70, "none": None}
    moment = datetime(2026, 3, 29, 1, 59, 59, 999_999, tzinfo=UTC)
    AuditEvent.objects.create(action="audit.exported", details=details, created_at=moment)
    Assignment.objects.filter(state="active").update(draft_critique=DRAFT, active_seconds=5e-324)
    Seat.objects.filter(pk=Seat.objects.earliest("pk").pk).update(priority=0.1 + 0.2)
    System.objects.update(released_on=date(2024, 2, 29))
    Batch.objects.create(cost_cap=Decimal("123456.000000001"), token_cap=2**62 + 1)
    published = Draft.objects.filter(state="approved").earliest("pk")
    record_export(name=DRAFT, tasks=1, identities=[published.task.identity])
    withdraw(draft=published, comment="It names a client.", actor=None)
    gone = Occupation.objects.create(title="Gone", key="gone").pk
    Occupation.objects.filter(pk=gone).delete()
    return gone


def everything():
    def spelled(row):
        return json.dumps(row, default=repr, sort_keys=True)  # so that 1 is not 1.0

    tables = {
        model._meta.db_table: sorted(map(spelled, model._base_manager.values_list()))
        for model in apps.get_models(include_auto_created=True)
        if model._meta.db_table != "django_migrations"
    }
    restores = AuditEvent.objects.filter(action="installation.restored").values_list()
    for event in map(spelled, restores):
        tables["accounts_auditevent"].remove(event)
    files = {blob.pk: storage.read(blob).hex() for blob in Blob.objects.all()}
    for name in Upload.objects.exclude(storage_name="").values_list("storage_name", flat=True):
        with default_storage.open(name) as upload:
            files[name] = upload.read().hex()
    return tables | {"files": files}


def main():
    if sys.argv[-1] == "fill":
        migrate_if_needed()
        os.environ[world.KEY_VARIABLE] = world.KEY
        world.build(Path.cwd())
        add_awkward_values()
    print(json.dumps(everything()))
