"""How far grading has come. Nothing here shows a verdict or an origin."""

from typing import Any

from django.db.models import F

from blindgrade.errors import Refusal
from config.api.endpoints import Call, Routes
from config.api.fields import Choice, Id, Moment, Shape, Text, Whole
from config.api.paging import Page, Paging, page_of
from grading import models
from grading.studies.controls import releasing, sampling
from grading.studies.controls.progress import progress_of
from grading.studies.expert_sample import sample_in

route = Routes("Progress")


class Seats(Shape):
    """A seat is one wanted judgment."""

    wanted = Whole()
    filled = Whole()
    in_hand = Whole()
    free = Whole()
    excluded = Whole(help_text="Judgments of excluded graders, which are in no other count.")


class OccupationProgress(Shape):
    title = Text()
    seats = Seats()
    graders = Whole()
    unfillable = Whole()


class SystemProgress(Shape):
    name = Text()
    wanted = Whole()
    filled = Whole()


class GraderProgress(Shape):
    id = Id()
    pseudonym = Text()
    standing = Text(help_text="Why they get no more. Empty if they may.")
    judgments = Whole(source="graded")
    in_hand = Whole()
    handed_back = Whole()
    median_minutes = Whole(allow_null=True)
    last_active_at = Moment(allow_null=True)


class Progress(Shape):
    seats = Seats()
    unready = Whole(help_text="Free seats that wait for a file to be prepared or accepted.")
    unfillable = Whole(help_text="Seats that no invited grader can fill.")
    overdue = Whole()
    occupations = OccupationProgress(many=True)
    systems = SystemProgress(many=True)
    graders = GraderProgress(many=True)


class Assignment(Shape):
    """A seat in one grader's hands."""

    id = Id()
    grader = Id(source="grader_id")
    task_id = Text()
    state = Choice(models.Assignment.State)
    started_at = Moment()
    last_active_at = Moment()
    active_seconds = Whole()
    lease_expires_at = Moment()
    exit_reason = Choice(models.Assignment.Exit, allow_null=True)
    exit_details = Text()


class AssignmentFilters(Paging):
    state = Choice(models.Assignment.State, required=False)
    grader = Id(required=False)


class ExpertSample(Shape):
    size = Whole(min_value=1, allow_null=True, help_text="In tasks. Null is every task.")


class Released(Shape):
    released = Whole()


@route("GET studies/<int:study>/progress/", gives=Progress)
def get_progress(call: Call, study: models.Study) -> Any:
    """How far grading has come, without the verdicts."""
    if study.state == models.Study.State.DRAFT:
        raise Refusal(f"The study “{study}” has not opened yet. Its overview shows the plan.")
    return progress_of(study)


@route("GET studies/<int:study>/expert-sample/", gives=ExpertSample)
def get_expert_sample(call: Call, study: models.Study) -> Any:
    """The size of the random sample of tasks that graders are kept to."""
    return sample_in(study) or {"size": None}


@route("PUT studies/<int:study>/expert-sample/", takes=ExpertSample, gives=ExpertSample)
def set_expert_sample(call: Call, study: models.Study) -> Any:
    """Keep graders to a random sample of the tasks, which can correct an automated judge."""
    sampling.set_sample(study=study, size=call.body["size"], actor=call.actor)
    return get_expert_sample(call, study)


@route("GET studies/<int:study>/assignments/", query=AssignmentFilters, gives=page_of(Assignment))
def list_assignments(call: Call, study: models.Study) -> Page[Any]:
    """What graders hold, have submitted or have handed back."""
    wanted = call.filters(state="state", grader="grader")
    rows = models.Assignment.objects.filter(comparison__study=study, **wanted)
    rows = rows.annotate(task_id=F("comparison__version__task__external_id"))
    return call.page(rows.defer("draft_critique", "draft_answers", "displaced_critiques"))


@route("POST studies/<int:study>/assignments/<int:assignment>/release/")
def release_seat(call: Call, study: models.Study, assignment: models.Assignment) -> None:
    """Free a seat that is stuck in a grader's hands.

    Their draft is kept.
    """
    releasing.release_seat(assignment=assignment, actor=call.actor)


@route("POST studies/<int:study>/assignments/release-overdue/", gives=Released)
def release_overdue_seats(call: Call, study: models.Study) -> dict[str, int]:
    """Free every seat whose lease has run out."""
    return {"released": releasing.release_overdue_seats(study=study, actor=call.actor)}
