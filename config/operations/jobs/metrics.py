"""Prometheus metrics, read from the database so that every web process gives the same.

No query reads the jobs that ended before the window, and no label is anything that a user named.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import product
from math import ceil

from django.conf import settings
from django.db.models import Count, Min, Q
from django.db.models.functions import Coalesce
from django.utils import timezone
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from tasks.jobs.queueing import is_due
from tasks.jobs.workers import workers_up
from tasks.models import Job, Lane

WINDOW = timedelta(minutes=15)
PERCENTILES = (50, 95, 100)  # the label "quantile" is reserved for summaries
MOST_DURATIONS = 10_000
_NOT_DONE = [state for state in Job.State.values if state != Job.State.DONE]
_ENDED = (Job.State.DONE.value, Job.State.FAILED.value)


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(_Jobs())
    return generate_latest(registry)


class _Jobs(Collector):
    def collect(self) -> Iterator[Metric]:
        now = timezone.now()
        yield from _unfinished(now)
        yield from _recent(now)
        workers = _gauge("workers", "Workers that reported in the last 15 seconds.", "lane")
        for lane in Lane:
            workers.add_metric([lane.value], workers_up(lane).count())
        yield workers


def _unfinished(now: datetime) -> Iterator[Metric]:
    rows = (
        Job.objects.filter(state__in=_NOT_DONE)
        .values_list("lane", "kind", "state")
        .annotate(
            count=Count("pk"),
            due=Min(Coalesce("not_before", "queued_at", "created_at"), filter=is_due()),
            started=Min("started_at", filter=Q(state=Job.State.RUNNING)),
        )
    )
    jobs = _gauge("jobs", "Jobs that are not done.", "lane", "kind", "state")
    waited = _gauge(
        "job_oldest_queued_seconds", "The longest that a due job has waited.", "lane", "kind"
    )
    ran = _gauge(
        "job_oldest_running_seconds", "The longest that an attempt has run.", "lane", "kind"
    )
    found = {tuple(row[:3]): row[3:] for row in rows}
    for lane, kind in _series():
        for state in _NOT_DONE:
            count, due, started = found.get((lane, kind, state), (0, None, None))
            jobs.add_metric([lane, kind, state], count)
            if state == Job.State.QUEUED:
                waited.add_metric([lane, kind], _seconds(due, now))
            if state == Job.State.RUNNING:
                ran.add_metric([lane, kind], _seconds(started, now))
    yield from (jobs, waited, ran)


def _recent(now: datetime) -> Iterator[Metric]:
    # With no condition on the state, whose index the planner might prefer.
    recent = Job.objects.filter(finished_at__range=(now - WINDOW, now))
    rows = recent.values_list("lane", "kind", "state").annotate(Count("pk"))
    found = {tuple(row[:3]): row[3] for row in rows}
    ended = _gauge("jobs_ended", "Jobs that ended in the last 15 minutes.", "lane", "kind", "state")
    for (lane, kind), state in product(_series(), _ENDED):
        ended.add_metric([lane, kind, state], found.get((lane, kind, state), 0))
    yield ended

    newest = recent.exclude(started_at=None).order_by("-finished_at")[:MOST_DURATIONS]
    seconds = defaultdict(list)
    for lane, kind, began, end in newest.values_list("lane", "kind", "started_at", "finished_at"):
        seconds[lane, kind].append(_seconds(began, end))
    durations = _gauge(
        "job_duration_seconds", "How long their last attempts took.", "lane", "kind", "percentile"
    )
    for labels, taken in sorted(seconds.items()):
        taken.sort()
        for one in PERCENTILES:
            durations.add_metric([*labels, str(one)], taken[ceil(one * len(taken) / 100) - 1])
    yield durations


def _series() -> Iterator[tuple[str, str]]:
    """Also those that are zero, since an alert cannot tell an absent series from a quiet one."""
    return product(Lane.values, settings.JOB_HANDLERS)


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"blindgrade_{name}", meaning, labels=labels)


def _seconds(began: datetime | None, end: datetime | None) -> float:
    return max(round((end - began).total_seconds(), 3), 0) if began and end else 0
