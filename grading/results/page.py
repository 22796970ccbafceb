"""What the results page shows."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from accounts.models import Person
from grading.models import Grader, Study
from grading.results.grades import grades_in
from grading.results.looks import interim_looks, record_results_look
from grading.results.unblinding import excluded_graders, standing_in
from grading.results.win_rates import GROUPINGS, head_to_head, records_of
from grading.studies.contents import contents_of


@dataclass(frozen=True)
class ExcludedGrader:
    pseudonym: str
    judgments: int
    reason: str
    """Empty for the read-only role, since it may name the grader."""


def look_at_results(*, study: Study, actor: Person) -> dict[str, Any]:
    """The page's figures, or nothing if there is no judgment yet. The look is recorded."""
    if not standing_in(study).exists():
        return {}
    contents = contents_of(study)
    grades = list(grades_in(study, contents.lineup))
    grader_of = {grade.judgment_id: grade.grader for grade in grades}
    record_results_look("results.viewed", study=study, judgments=len(grader_of), actor=actor)

    records = records_of(contents, grades)
    among_systems = any(grade.opponent_id for grade in grades)
    matchups = head_to_head(contents, grades) if among_systems else []
    baseline = contents.lineup.baseline.name
    every_row = [*records, *(row for row in matchups if row.baseline != baseline)]
    given = Counter(grader_of.values())
    # The first release did not record how many judgments a look saw.
    sizes = [
        seen.get("judgments") for seen in interim_looks(study).values_list("details", flat=True)
    ]
    return {
        "baseline": baseline,
        "grades": len(grades),
        "records": records,
        "head_to_head": matchups,
        "with_excluded": [row for row in every_row if row.excluded.grades],
        "excluded_graders": [
            ExcludedGrader(name, given[name], reason if actor.is_administrator else "")
            for grader_id, reason in excluded_graders(study).items()
            if given[name := Grader(pk=grader_id).pseudonym]
        ],
        "has_excluded_comparisons": any(row.left_out.excluded for row in every_row),
        "single_grader": [row.system for row in records if row.rests_on_one_grader],
        "single_grader_matchups": [row for row in matchups if row.rests_on_one_grader],
        "practice_tasks": max(row.left_out.practice_tasks for row in records),
        "interim_looks": len(sizes),
        "interim_stages": None if None in sizes else len(set(sizes)),
        "groupings": {
            by: sorted(
                (row for row in records_of(contents, grades, by=by) if row.graders),
                key=lambda row: row.group.casefold(),
            )
            for by in GROUPINGS
        },
    }
