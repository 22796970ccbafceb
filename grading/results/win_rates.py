"""Each system's record against the baseline, overall or by a group of tasks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from blindgrade.stats import Estimate, win_rate
from grading.results.grades import LOSS, TIE, WIN, Grade
from grading.studies.contents import Contents
from grading.studies.holds import held_packet_ids
from grading.studies.models import Dropout
from tasks.models import TaskVersion

GROUPINGS: dict[str, Callable[[TaskVersion], str]] = {
    "occupation": lambda version: version.occupation.title if version.occupation else "",
    "sector": lambda version: version.sector,
}
_SYSTEM_IS_MISSING = (Dropout.Reason.NO_DELIVERABLE, Dropout.Reason.OLD_DELIVERABLE)


@dataclass(frozen=True)
class Rates:
    win: Estimate
    win_or_tie: Estimate


@dataclass(frozen=True)
class Record:
    system: str
    baseline: str
    group: str
    wins: int
    ties: int
    losses: int
    graders: int
    rates: Rates
    first_exposure: Rates
    comparisons: int
    excluded: int
    held: int
    missing_tasks: int
    """Tasks that the baseline did and the system did not."""


def records_of(contents: Contents, grades: Sequence[Grade], *, by: str = "") -> list[Record]:
    group_of = GROUPINGS[by] if by else lambda version: ""
    own_grades = defaultdict(list)
    for grade in grades:
        own_grades[grade.system_id, group_of(grade.version)].append(grade)
    held_packets = held_packet_ids(contents)
    counts: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for entry in contents.entries:
        excluded = contents.is_excluded(entry)
        counts[entry.system_id, group_of(entry.version)].update(
            comparisons=1,
            excluded=int(excluded),
            held=int(not excluded and bool(entry.packet_ids & held_packets)),
        )
    for dropout in contents.dropouts:
        if dropout.reason in _SYSTEM_IS_MISSING:
            counts[dropout.system_id, group_of(dropout.version)]["missing"] += 1

    records = []
    for system in contents.lineup.systems:
        groups = {group for system_id, group in counts if system_id == system.pk} if by else {""}
        for group in sorted(groups, key=str.casefold):
            own, count = own_grades[system.pk, group], counts[system.pk, group]
            outcomes = Counter(grade.outcome for grade in own)
            records.append(
                Record(
                    system=system.name,
                    baseline=contents.lineup.baseline.name,
                    group=group,
                    wins=outcomes[WIN],
                    ties=outcomes[TIE],
                    losses=outcomes[LOSS],
                    graders=len({grade.grader for grade in own}),
                    rates=_rates(own),
                    first_exposure=_rates([grade for grade in own if grade.exposure == 1]),
                    comparisons=count["comparisons"],
                    excluded=count["excluded"],
                    held=count["held"],
                    missing_tasks=count["missing"],
                )
            )
    return records


def _rates(grades: Sequence[Grade]) -> Rates:
    def estimate(*counted: str) -> Estimate:
        return win_rate(
            [float(grade.outcome in counted) for grade in grades],
            tasks=[grade.version.task_id for grade in grades],
            samples=[grade.comparison_id for grade in grades],
            graders=[grade.grader for grade in grades],
        )

    return Rates(win=estimate(WIN), win_or_tie=estimate(WIN, TIE))
