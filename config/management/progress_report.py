"""A study's progress as text for a terminal."""

from datetime import datetime

from django.utils.timesince import timesince

from config.management.study_report import counted, table
from grading.models import Study
from grading.studies.controls.graders import Exit
from grading.studies.controls.progress import Progress


def describe(study: Study, progress: Progress) -> str:
    sections = [
        _summary(study, progress),
        table(
            ["Occupation", "Judgments", "Wanted", "In hand", "Graders", "Cannot be filled"],
            [
                [o.title, o.seats.filled, o.seats.wanted, o.seats.in_hand, o.graders, o.unfillable]
                for o in progress.occupations
            ],
        ),
        table(
            ["System", "Judgments", "Wanted"],
            [[row.name, row.filled, row.wanted] for row in progress.systems],
        ),
    ]
    if progress.graders:
        header = ["Grader", "In exports", "Judgments", "Quota", "Handed back", "Last active"]
        rows = [
            [
                f"{row.name} ({row.standing})" if row.standing else row.name,
                row.pseudonym,
                row.graded,
                "none" if row.quota is None else row.quota,
                row.handed_back,
                f"{_since(row.last_active_at)} ago" if row.last_active_at else "not begun",
            ]
            for row in progress.graders
        ]
        sections.append(table(header, rows))
    if progress.in_hand:
        rows = [
            [
                f"{pair.grader} (overdue)" if pair.is_overdue else pair.grader,
                pair.task_id,
                _since(pair.started_at),
                f"{_since(pair.last_active_at)} ago",
            ]
            for pair in progress.in_hand
        ]
        sections.append(f"In hand:\n{table(['Grader', 'Task', 'Held for', 'Last active'], rows)}")
    if progress.exits:
        sections.append("\n".join(["Handed back:", *map(_exit_line, progress.exits)]))
    return "\n\n".join(sections)


def _summary(study: Study, progress: Progress) -> str:
    seats, is_open = progress.seats, study.state == Study.State.OPEN
    state = "paused" if is_open and study.is_paused else study.state
    lines = [
        f"The study “{study}” ({state}) has {seats.filled} of {counted(seats.wanted, 'judgment')}."
    ]
    if is_open:
        lines.append(f"In hand: {seats.in_hand}. Overdue: {progress.overdue}. Free: {seats.free}.")
    remarks = {
        "Judgments of excluded graders, which do not count": seats.excluded,
        "Free seats that wait for files": progress.unready,
        "Seats that the graders enrolled cannot fill": progress.unfillable,
    }
    return "\n".join([*lines, *(f"{what}: {count}." for what, count in remarks.items() if count)])


def _exit_line(one: Exit) -> str:
    # A grader typed the details, and a terminal would obey any control codes in them.
    details = " ".join("".join(c if c.isprintable() else " " for c in one.details).split())
    return f"  {one.grader}, task {one.task_id}: {one.reason}. {details}".rstrip()


def _since(moment: datetime) -> str:
    return timesince(moment, depth=1).replace("\xa0", " ")
