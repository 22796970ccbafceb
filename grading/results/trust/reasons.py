"""Why work lost, as a model read it from the experts' critiques, beside the experts' own tags."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import QuerySet

from blindgrade import stats
from blindgrade.stats.clusters import Integers, Mask
from grading.autograder.models import Sorter, Sorting
from grading.models import Study
from grading.results.loading import Results
from grading.results.loading.judgments import Judgments
from grading.results.loading.reading import gather, locate

_NOT_ASKED = "The graders were not asked for this reason."


@dataclass(frozen=True)
class LabelledReason:
    sorter: str
    system: str
    reason: str
    losses: int
    sorted_losses: int
    """Those whose critique the model has read. The shares are all of these."""
    count: int
    by_model: stats.Interval
    by_graders: stats.Interval
    alike: stats.Interval
    """How often the model and the grader both gave this reason, or neither did."""


def finished_sortings(study: Study) -> QuerySet[Sorting]:
    return Sorting.objects.filter(sorter__study=study).exclude(reasons=[])


def labelled_reasons(people: Results) -> list[LabelledReason]:
    """By each model that has sorted, with its latest prompt, and then by system and reason."""
    done = finished_sortings(people.study)
    sorters = Sorter.objects.filter(pk__in=done.values("sorter")).order_by("prompt_version")
    latest = {one.configuration_id: one for one in sorters}.values()
    return [
        row
        for sorter in sorted(latest, key=lambda one: one.name)
        for row in _rows(people, sorter, done.filter(sorter=sorter))
    ]


def _labels(judgments: Judgments, sortings: QuerySet[Sorting]) -> tuple[list[Any], Integers]:
    """The distinct answers, and which of them each judgment has. The last is no answer."""
    found = gather(sortings, "judgment", "reasons")
    answers, which = found.parsed(1)
    rows, stands = locate(found.integers(0), judgments.ids)
    answer_of = np.full(len(judgments), len(answers))
    answer_of[rows[stands]] = which[stands]
    return [*answers, []], answer_of


def _rows(people: Results, sorter: Sorter, sortings: QuerySet[Sorting]) -> Iterator[LabelledReason]:
    judgments = people.judgments
    found, rows = judgments.more("reasons")
    tags, tags_of = found.parsed(1)
    labels, labels_of = _labels(judgments, sortings)
    every = np.arange(len(judgments))
    # In both, −1 is no answer at all, which is not "none of these".
    answers = {
        reason: (
            judgments.by_side([[reason in one for one in by] for by in labels], labels_of),
            judgments.by_side([[reason in one for one in by] for by in tags], tags_of[rows]),
        )
        for reason in sorter.reasons
    }
    best = np.where(judgments.rank > 0, judgments.rank, np.iinfo(np.intp).max).min(axis=1)
    for place, system in enumerate(people.systems):
        is_own = judgments.system == place
        own = every, is_own.argmax(axis=1)
        lost = is_own[own] & ~judgments.is_excluded & (judgments.rank[own] > best)
        for reason, (by_model, by_graders) in answers.items():
            ours, theirs = by_model[own], by_graders[own]
            read = lost & (ours >= 0)
            both = read & (theirs >= 0) & (reason in people.study.loss_reasons)
            unread = (
                "None of its losses has a sorted critique." if lost.any() else "It has not lost."
            )
            untagged = _NOT_ASKED if read.any() else unread
            yield LabelledReason(
                sorter=sorter.name,
                system=system.name,
                reason=reason,
                losses=int(lost.sum()),
                sorted_losses=int(read.sum()),
                count=int((read & (ours > 0)).sum()),
                by_model=_share(judgments, ours > 0, read, unread),
                by_graders=_share(judgments, theirs > 0, both, untagged),
                alike=_share(judgments, ours == theirs, both, untagged),
            )


def _share(judgments: Judgments, holds: Mask, among: Mask, why_none: str) -> stats.Interval:
    if not among.any():
        return stats.Interval(None, reason=why_none)
    return stats.share(
        holds[among].astype(np.float64),
        tasks=judgments.task_id[among],
        graders=judgments.grader_id[among],
        weigh="rows",
    )
