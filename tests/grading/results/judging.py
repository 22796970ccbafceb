"""Judgments with chosen outcomes and display orders, written straight to the database."""

import json

import pytest
from django.utils import timezone

from accounts.models import Role
from accounts.people import person_for
from grading.models import Assignment, Enrollment, Grader, Judgment, Seat
from grading.results.exports import export_table
from grading.studies.drafting import Options, create_study
from grading.studies.lineup import makers_in
from grading.studies.opening import open_study
from grading.studies.votes import import_judgments
from tasks.inference.models import Batch, Item
from tasks.sources.importing import import_deliverables
from tasks.sources.models import Generation, Run, System
from tests import cast
from tests.gdpval_layout import write_submission


def study_of(folder, tasks, samples, **options):
    """Open, with no file prepared. `samples` says how many each system made of every task."""
    task_set = cast.import_set(folder, tasks, {})
    for system, count in samples.items():
        for sample in range(1, count + 1):
            work = cast.work_by(f"{system} {sample}", *(one["task_id"] for one in tasks))
            path = write_submission(folder / f"{system}-{sample}", work)
            import_deliverables(path=path, task_set=task_set, system_name=system, sample=sample)
    study = create_study(
        name="study", task_set=task_set, baseline_name="expert", options=Options(**options)
    )
    return open_study(study=study)


def enrolled(study, name):
    person = person_for(email=f"{name}@example.org", role=Role.GRADER)
    grader, _ = Grader.objects.get_or_create(person=person)
    Enrollment.objects.get_or_create(study=study, grader=grader, any_occupation=True)
    return grader


def comparisons_of(study, task_id):
    """Each with its makers by position, as (system, sample), in the order of those."""
    names, makers = dict(System.objects.values_list("pk", "name")), makers_in(study)
    found = [
        (comparison, [(names[maker.system_id], maker.sample) for maker in makers[comparison.pk]])
        for comparison in study.comparisons.filter(version__task__external_id=task_id)
    ]
    return sorted(found, key=lambda one: sorted(one[1]))


def seat(meeting, name, *, shown=None, state="submitted", **fields):
    comparison, makers = meeting
    systems = [system for system, _ in makers]
    return Assignment.objects.create(
        seat=Seat.objects.create(
            study=comparison.study,
            comparison=comparison,
            number=100 + comparison.seats.count(),
            display_order=[systems.index(system) for system in shown or sorted(systems)],
            priority=0,
            state="filled",
        ),
        comparison=comparison,
        grader=enrolled(comparison.study, name),
        state=state,
        lease_expires_at=timezone.now(),
        **{"exposure": 1} | fields,
    )


def judge(meeting, name, ranks, *, shown=None, seconds=0, supersedes=None, **fields):
    """Ranks, and whatever else is stored by position, are given by system."""
    given = supersedes.assignment if supersedes else None
    given = given or seat(meeting, name, shown=shown, active_seconds=seconds)
    fields = {"ranks": ranks, "critique": "Clearer."} | fields
    return Judgment.objects.create(
        comparison=given.comparison,
        grader=given.grader,
        assignment=given,
        supersedes=supersedes,
        display_order=given.seat.display_order,
        **{
            field: [value[system] for system, _ in meeting[1]] if isinstance(value, dict) else value
            for field, value in fields.items()
        },
    )


def position_of(meeting, system):
    return [name for name, _ in meeting[1]].index(system)


def export(study, table, *columns, by=""):
    """The chosen columns of each row, or the whole rows."""
    rows = cast.rows_of("".join(export_table(study=study, table=table, by=by, actor=None)))
    return [tuple(row[column] for column in columns) for row in rows] if columns else rows


def viewer():
    return cast.signed_in(person_for(email="viewer@example.org", role=Role.VIEWER))


def typed(study, table, *columns, **options):
    """The same from the JSON."""
    text = "".join(export_table(study=study, table=table, actor=None, format="json", **options))
    rows = json.loads(text, parse_constant=pytest.fail)
    return [tuple(row[column] for column in columns) for row in rows] if columns else rows


def bring_votes(study_name, folder, *rows, **options):
    path = folder / "votes.csv"
    path.write_text("\n".join(["task_id,model_a,model_b,winner,grader", *rows]))
    return import_judgments(path=path, study_name=study_name, **options).study


def bring_automated(study, folder, *rows):
    bring_votes(study.name, folder, *rows, automated=True)


def want(study, system_name, task_id, sample):
    """A run that has made no deliverable."""
    system, batch = System.objects.get(name=system_name), Batch.objects.create()
    return Run.objects.create(
        generation=Generation.objects.create(batch=batch, system=system, task_set=study.task_set),
        item=Item.objects.create(batch=batch),
        system=system,
        version=study.task_set.current_versions().get(task__external_id=task_id),
        sample=sample,
    )
