"""What the actions do for a study whose votes were imported."""

from typing import Any

from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted
from config.management.base import say
from config.management.study_actions.locking import lock
from config.management.study_report import table
from grading.models import Study
from grading.studies.votes.excluding import exclude_voter, include_voter
from grading.studies.votes.tallies import tally_of, voters_in
from grading.studies.wording import does_not_apply


def run(action: str, study: Study, options: dict[str, Any]) -> None:
    match action:
        case "status":
            print(_status(study))
        case "progress":
            print(_voters(study))
        case "lock":
            lock(study)
        case "exclude-grader":
            say(exclude_voter(study=study, name=options["grader"], reason=options["reason"]))
        case "include-grader":
            say(include_voter(study=study, name=options["grader"]))
        case _:
            raise Refusal(does_not_apply(study))


def _status(study: Study) -> str:
    tally = tally_of(study)
    excluded = f" ({tally.excluded:,} excluded)" if tally.excluded else ""
    systems = [[name, votes.human, votes.automated] for name, votes in tally.systems]
    files = [
        [one.file_name, "automated" if one.is_automated else "human", one.rows, one.added]
        for one in tally.imports
    ]
    sections = [
        f"The study “{study}” ({study.state}) has {counted(tally.votes.human, 'human vote')}"
        f"{excluded} and {counted(tally.votes.automated, 'automated vote')} on "
        f"{counted(tally.tasks, 'task')}, with the baseline “{tally.baseline}”.\n"
        "They were imported, and not blinded here.",
        table(["System", "Human votes", "Automated votes"], systems),
        table(["File", "Votes", "Rows", "Added"], files),
    ]
    return "\n\n".join(sections)


def _voters(study: Study) -> str:
    rows = [
        [one.name, "automated" if one.is_automated else "human", one.votes, one.exclusion_reason]
        for one in voters_in(study)
    ]
    return table(["Grader", "Kind", "Votes", "Excluded because"], rows)
