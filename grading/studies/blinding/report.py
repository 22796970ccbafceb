"""Every deliverable of a study with its standing, and the totals. Details come by the page."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from blindgrade.errors import Refusal
from grading.models import Study
from grading.studies.blinding.standing import UNDECIDED, Standing, Status, standings_in
from grading.studies.contents import Contents, Entry
from tasks.sources.models import Origin
from tasks.sources.tells.patterns import Kind

UNDECIDED_VIEW, ALL_VIEW = "undecided", "all"
VIEWS: dict[str, tuple[Status, ...]] = {
    UNDECIDED_VIEW: UNDECIDED,
    **{status.value: (status,) for status in Status},
    ALL_VIEW: tuple(Status),
}


@dataclass(frozen=True)
class Row:
    id: int
    """The deliverable's."""
    packet_id: int | None
    system: str
    sample: int
    entries: list[Entry]
    standing: Standing

    @property
    def task_id(self) -> str:
        return self.entries[0].version.task.external_id


@dataclass(frozen=True)
class SystemTotals:
    name: str
    deliverables: int
    flagged: int
    """Whatever was then decided."""
    by_kind: list[tuple[Kind, int]]
    """Deliverables, not tells."""


@dataclass(frozen=True)
class Report:
    study: Study
    rows: list[Row]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(row.standing.status.value for row in self.rows)

    @property
    def undecided(self) -> int:
        return sum(self.counts[status] for status in UNDECIDED)

    @property
    def pending(self) -> int:
        return self.counts[Status.PENDING]

    @property
    def job_ids(self) -> list[int]:
        """Of the scans that have yet to end."""
        standings = (row.standing for row in self.select(view=Status.PENDING))
        return [standing.job_id for standing in standings if standing.job_id]

    @property
    def outdated_job_ids(self) -> list[int]:
        """Of the scans that older patterns made. A locked study has no use for newer ones."""
        if self.study.state == Study.State.LOCKED:
            return []
        standings = (row.standing for row in self.rows)
        return [one.job_id for one in standings if one.is_outdated and one.job_id]

    @cached_property
    def kinds(self) -> list[Kind]:
        found = {kind for row in self.rows for kind in row.standing.kinds}
        return [kind for kind in Kind if kind in found]

    @cached_property
    def systems(self) -> list[SystemTotals]:
        totals = []
        for name in sorted({row.system for row in self.rows}, key=str.casefold):
            own = [row.standing.kinds for row in self.rows if row.system == name]
            by_kind = [(kind, sum(kind in kinds for kinds in own)) for kind in self.kinds]
            totals.append(SystemTotals(name, len(own), sum(map(bool, own)), by_kind))
        return totals

    def select(self, *, view: str = ALL_VIEW, system: str = "", kind: str = "") -> list[Row]:
        names = {totals.name.casefold(): totals.name for totals in self.systems}
        if system and system.casefold() not in names:
            known = ", ".join(names.values())
            raise Refusal(f"The study has no deliverables by “{system}”. Choose from: {known}.")
        return [
            row
            for row in self.rows
            if row.standing.status in VIEWS[view]
            and (not system or row.system == names[system.casefold()])
            and (not kind or kind in row.standing.kinds)
        ]


def report_of(contents: Contents) -> Report:
    study = contents.study
    packets: dict[int, int | None] = {}
    entries: dict[int, list[Entry]] = {}
    for entry in contents.entries:
        for deliverable, packet in zip(entry.deliverable_ids, entry.side_ids, strict=True):
            packets[deliverable] = packet
            entries.setdefault(deliverable, []).append(entry)
    standings = standings_in(study, packets)
    origins = Origin.objects.filter(version__task__task_set=study.task_set_id)
    ordered = origins.order_by("version__task", "system__name", "sample")
    rows = [
        Row(one, packets[one], system, sample, entries[one], standings[one])
        for one, system, sample in ordered.values_list("deliverable", "system__name", "sample")
        if one in packets
    ]
    return Report(study, rows)
