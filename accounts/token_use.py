"""Counting a token's requests against its limit, and noting when it was last used."""

import math
import threading
from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.db import OperationalError, connection
from django.db.models import Case, F, Q, Value, When
from django.utils import timezone

from accounts.models import ApiToken

WINDOW = timedelta(minutes=1)

_windows: dict[str, tuple[datetime, int]] = {}
"""When each token's began, and its uses since."""
_windows_lock = threading.Lock()


def count_use(token: ApiToken) -> int:
    """Count a request, or else return the seconds until there is room for one."""
    if connection.vendor != "sqlite":
        return count_in_database(token)
    # SQLite has one writer at a time, and a script that polls must not wait for an import or keep
    # a grader waiting. So each web process counts for itself.
    if not (seconds := count_in_memory(token)):
        _note_use_unless_busy(token)
    return seconds


def count_in_database(token: ApiToken) -> int:
    """One conditional update, so the limit holds over any number of web processes."""
    now = timezone.now()
    is_over = Q(window_began_at__lte=now - WINDOW)
    row = ApiToken.objects.filter(pk=token.pk)
    if row.filter(is_over | Q(uses_in_window__lt=settings.BLINDGRADE_API_RATE)).update(
        last_used_at=now,
        uses_in_window=Case(When(is_over, then=Value(1)), default=F("uses_in_window") + 1),
        window_began_at=Case(When(is_over, then=Value(now)), default=F("window_began_at")),
    ):
        token.last_used_at = now
        return 0
    return _seconds_left(row.values_list("window_began_at", flat=True).first() or now, now)


def count_in_memory(token: ApiToken) -> int:
    with _windows_lock:
        now = timezone.now()
        began, uses = _windows.get(token.secret_hash, (now, 0))
        if began <= now - WINDOW:
            began, uses = now, 0
        if uses >= settings.BLINDGRADE_API_RATE:
            return _seconds_left(began, now)
        _windows[token.secret_hash] = began, uses + 1
    return 0


def _seconds_left(began: datetime, now: datetime) -> int:
    return max(1, math.ceil((began + WINDOW - now).total_seconds()))


def _note_use_unless_busy(token: ApiToken) -> None:
    """At most once a minute. If SQLite is held, a later request notes it."""
    now = timezone.now()
    if token.last_used_at and token.last_used_at > now - WINDOW:
        return
    with connection.cursor() as cursor:
        (patience,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout = 0")
        try:
            with suppress(OperationalError):
                ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
                token.last_used_at = now
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {patience:d}")
