"""What a win rate does not show, counted so that it can be reported beside it."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

from grading.models import Assignment
from grading.studies.contents import Contents
from grading.studies.holds import held_packet_ids
from grading.studies.models import Dropout
from tasks.models import PacketFile, TaskVersion

Matchup = tuple[int, int | None, str]
"""A system's id, its opponent's (None for the baseline), and a group of tasks."""


@dataclass
class LeftOut:
    comparisons: int = 0
    """All that were planned, to set the other counts against."""
    excluded: int = 0
    held: int = 0
    unopenable: int = 0
    """Comparisons that do count, though a file in them cannot be opened."""
    handed_back: int = 0
    missing_tasks: int = 0
    baseline_missing_tasks: int = 0
    practice_tasks: int = 0


def count_left_out(
    contents: Contents, group_of: Callable[[TaskVersion], str]
) -> dict[tuple[int, str], LeftOut]:
    """Against the baseline, by system id and group."""
    counts: dict[tuple[int, str], LeftOut] = defaultdict(LeftOut)
    for (system_id, opponent_id, group), count in left_out_by_pair(contents, group_of).items():
        if opponent_id is None:
            counts[system_id, group] = count
    return counts


def left_out_by_pair(
    contents: Contents, group_of: Callable[[TaskVersion], str]
) -> dict[Matchup, LeftOut]:
    """What befalls a ranking befalls every pair in it."""
    study = contents.study
    held = held_packet_ids(contents)
    unopenable = study.substitutes.filter(rendition__download=None, rendition__preview_kind="")
    files = PacketFile.objects.filter(preparation__in=unopenable.values("preparation"))
    unopenable_packets = set(files.values_list("packet", flat=True))
    exits = Assignment.objects.filter(comparison__study=study, state=Assignment.State.HANDED_BACK)
    handed_back = Counter[int | None](exits.values_list("comparison", flat=True))

    baseline_id = contents.lineup.baseline.pk
    order = [*(system.pk for system in contents.lineup.systems), baseline_id]

    counts: dict[Matchup, LeftOut] = defaultdict(LeftOut)
    for entry in contents.entries:
        for own, other in combinations(sorted(entry.system_ids, key=order.index), 2):
            count = counts[own, None if other == baseline_id else other, group_of(entry.version)]
            count.comparisons += 1
            count.handed_back += handed_back[entry.comparison_id]
            if contents.is_excluded(entry):
                count.excluded += 1
            elif entry.packet_ids & held:
                count.held += 1
            elif entry.packet_ids & unopenable_packets:
                count.unopenable += 1
    for dropout in contents.dropouts:
        count = counts[dropout.system_id, None, group_of(dropout.version)]
        if dropout.reason == Dropout.Reason.PRACTICE:
            count.practice_tasks += 1
        elif dropout.reason in Dropout.BASELINE_REASONS:
            count.baseline_missing_tasks += 1
        else:
            count.missing_tasks += 1
    return counts
