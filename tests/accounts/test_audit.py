from datetime import timedelta

import pytest
from django.utils import timezone

from accounts import audit
from accounts.models import AuditEvent
from tests import cast

pytestmark = pytest.mark.django_db


def test_only_an_identical_look_within_a_minute_is_left_out():
    person, details = cast.administrator().person, {"study": 1, "shown": [1, 2]}
    earlier = timezone.now() - audit.SAME_LOOK - timedelta(seconds=1)
    AuditEvent.objects.create(action="origins.viewed", details=details, created_at=earlier)
    for _ in range(2):
        audit.record_look("origins.viewed", actor=None, **details)
        audit.record_look("origins.viewed", actor=person, shown=(1, 2), study=1)
        audit.record_look("origins.viewed", actor=person, **details | {"study": 2})
        audit.record_look("results.viewed", actor=person, **details)
        assert AuditEvent.objects.count() == 5
