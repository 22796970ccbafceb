"""Where each deliverable's scan stands in a study."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import models
from django.db.models import Count, Q, QuerySet, Sum

from grading.models import Study
from grading.studies.models import Acceptance, Exclusion
from tasks.models import Job
from tasks.sources.models import Scan, Tell
from tasks.sources.tells.patterns import PATTERNS_VERSION

_MOST_IDS_IN_A_QUERY = 500


class Status(models.TextChoices):
    FLAGGED = "flagged", "Flagged"
    UNSCANNABLE = "unscannable", "Could not be scanned"
    PENDING = "pending", "Not scanned yet"
    ACCEPTED = "accepted", "Accepted"
    EXCLUDED = "excluded", "Excluded"
    WEAK = "weak", "Weak evidence only"
    PARTLY_READ = "partly-read", "No tell found, but not all read"
    NONE_FOUND = "none-found", "No tell found"


UNDECIDED = (Status.FLAGGED, Status.UNSCANNABLE)


@dataclass(frozen=True)
class Standing:
    status: Status
    kinds: Counter[str] = field(default_factory=Counter)
    """How many tells of each kind, without the weak ones."""
    findings: str = ""
    """What an acceptance would stand for. Empty when there is nothing to accept."""
    job_id: int | None = None
    is_outdated: bool = False
    """Older patterns made the scan. It stands until it runs again."""

    @property
    def is_undecided(self) -> bool:
        return self.status in UNDECIDED


class _Scan(NamedTuple):
    """Lighter than a row, since every page of a study reads thousands."""

    pk: int
    job_id: int
    state: str
    digest: str
    failures: list[object]
    unread: list[object]
    patterns_version: int


def visible_tells(study: Study) -> QuerySet[Tell]:
    """Text beside files is hidden from graders unless the study shows it."""
    if study.show_closing_text:
        return Tell.objects.all()
    return Tell.objects.filter(Q(source_position__isnull=False) | Q(scan__has_files=False))


def standings_in(study: Study, packets: Mapping[int, int | None]) -> dict[int, Standing]:
    """`packets` and the result are by deliverable. A draft's may have no packet yet."""
    scans = _scans_of(study, [packet for packet in packets.values() if packet])
    values = scans.values_list(
        "packet", "pk", "job", "job__state", "digest", "failures", "unread", "patterns_version"
    )
    rows = {row[0]: _Scan(*row[1:]) for row in values}
    strong: dict[int, Counter[str]] = defaultdict(Counter)
    with_tells = set()
    groups = visible_tells(study).filter(scan__in=scans).values_list("scan", "kind", "doubt")
    for scan_id, kind, doubt, times in groups.annotate(times=Count("pk") + Sum("repeats")):
        with_tells.add(scan_id)
        if not doubt:
            strong[scan_id][kind] += times
    accepted = set(Acceptance.objects.filter(study=study).values_list("deliverable", "findings"))
    excluded = set(Exclusion.objects.filter(study=study).values_list("deliverable", flat=True))

    def standing(deliverable: int, scan: _Scan | None) -> Standing:
        kinds, findings = Counter[str](), ""
        if scan and scan.state == Job.State.FAILED:
            status, findings = Status.UNSCANNABLE, "failed"
        elif scan is None or scan.state != Job.State.DONE:
            status = Status.PENDING
        elif (kinds := strong[scan.pk]) or scan.failures:
            status = Status.FLAGGED if kinds else Status.UNSCANNABLE
            findings = f"{scan.digest}:{kinds.total()}"
        elif scan.pk in with_tells:
            status = Status.WEAK
        else:
            status = Status.PARTLY_READ if scan.unread else Status.NONE_FOUND
        if deliverable in excluded:
            status = Status.EXCLUDED
        elif (deliverable, findings) in accepted:
            status = Status.ACCEPTED
        if scan is None:
            return Standing(status)
        is_outdated = scan.state == Job.State.DONE and scan.patterns_version < PATTERNS_VERSION
        return Standing(status, kinds, findings, scan.job_id, is_outdated)

    return {one: standing(one, rows.get(packet or 0)) for one, packet in packets.items()}


def _scans_of(study: Study, packet_ids: Collection[int]) -> QuerySet[Scan]:
    if len(packet_ids) <= _MOST_IDS_IN_A_QUERY:
        return Scan.objects.filter(packet__in=packet_ids)
    return Scan.objects.filter(packet__deliverable__version__task__task_set=study.task_set_id)
