"""The table `hours`: a row for each grader, for paying them. It holds no verdict."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Max, Min, Q, Sum

from grading.models import Assignment, Grader, PracticeAttempt, Study
from grading.results.exports.columns import Columns, Sheet, moment, sheet
from grading.results.loading import Results
from grading.results.unblinding import excluded_graders, standing_in


@dataclass
class _Time:
    """In seconds."""

    graded: float = 0
    unfinished: float = 0
    practice: float = 0
    handed_back: int = 0
    first: datetime | None = None
    last: datetime | None = None

    def span(self, first: datetime, last: datetime) -> None:
        self.first, self.last = min(first, self.first or first), max(last, self.last or last)

    @property
    def hours(self) -> tuple[float, ...]:
        """Rounded before they are added, so that the parts add up to the whole on a payslip."""
        return tuple(
            round(part / 3600, 4) for part in (self.graded, self.unfinished, self.practice)
        )


def table(results: Results, by: str) -> Sheet:
    study = results.study
    time, excluded = _time_by_grader(study), excluded_graders(study)
    judgments = dict(standing_in(study).values_list("grader").annotate(Count("pk")))
    columns: Columns[Grader] = {
        "grader": lambda row: row.pseudonym,
        "email": lambda row: row.person.email if row.person and not row.person.erased_at else "",
        "years_of_experience": lambda row: row.person.years_of_experience if row.person else None,
        "judgments": lambda row: judgments.get(row.pk, 0),
        "handed_back": lambda row: time[row.pk].handed_back,
        "active_hours": lambda row: sum(time[row.pk].hours),
        "graded_hours": lambda row: time[row.pk].hours[0],
        "unfinished_hours": lambda row: time[row.pk].hours[1],
        "practice_hours": lambda row: time[row.pk].hours[2],
        "first_active_at": lambda row: moment(time[row.pk].first),
        "last_active_at": lambda row: moment(time[row.pk].last),
        "excluded": lambda row: row.pk in excluded,
        "exclusion_reason": lambda row: excluded.get(row.pk, ""),
    }
    # Someone who has since left the study is still owed for their time.
    graders = Grader.objects.filter(
        Q(pk__in=study.enrollments.values("grader")) | Q(pk__in=[*time])
    )
    return sheet(columns, graders.select_related("person").order_by("pk").iterator())


def _time_by_grader(study: Study) -> dict[int, _Time]:
    time: dict[int, _Time] = defaultdict(_Time)
    totals: tuple[Any, ...] = Sum("active_seconds"), Min("started_at"), Max("last_active_at")
    assignments = Assignment.objects.filter(comparison__study=study).values_list("grader", "state")
    for grader, state, count, seconds, first, last in assignments.annotate(Count("pk"), *totals):
        time[grader].span(first, last)
        if state == Assignment.State.SUBMITTED:
            time[grader].graded += seconds
        else:
            time[grader].unfinished += seconds
        if state == Assignment.State.HANDED_BACK:
            time[grader].handed_back = count
    attempts = PracticeAttempt.objects.filter(pair__study=study).values_list("grader")
    for grader, seconds, first, last in attempts.annotate(*totals):
        time[grader].span(first, last)
        time[grader].practice = seconds
    return time
