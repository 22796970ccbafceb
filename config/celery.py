"""Celery only wakes workers. State, retries and results live in Job rows (`tasks.jobs`)."""

from celery import Celery

app = Celery("blindgrade", fixups=[])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
