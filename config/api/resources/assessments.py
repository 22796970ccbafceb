"""What each automated judge has done. Its verdicts are among the judgments."""

from typing import Any

from django.db.models import F

from accounts import audit
from config.api.endpoints import Call, Routes
from config.api.fields import Choice, Flag, Id, Shape, Text, Whole
from config.api.paging import Page, Paging, page_of
from config.api.resources.runs import TranscriptEvent, page_of_events
from config.api.resources.spending import Spend
from grading.autograder import models
from grading.models import Study
from grading.studies.autograding.tallies import tallies_of

route = Routes("Automated grader")


class Judge(Shape):
    """One model with one version of the prompt. The numbers count comparisons."""

    grader = Id(source="judge.grader_id", help_text="As its judgments have it.")
    name = Text()
    is_current = Flag(help_text="It has the latest prompt.")
    judged = Whole(source="counts.judged")
    flipped = Whole(source="counts.flipped")
    ungradable = Whole(source="counts.ungradable")
    failed = Whole(source="counts.failed")
    pending = Whole(source="counts.pending")
    spend = Spend()
    warning = Text(help_text="Empty unless it may favour work from its own family of models.")


class JudgeList(Shape):
    judges = Judge(many=True)


class Assessment(Shape):
    """One judge's work on one comparison, in both orders. It shows no verdict."""

    id = Id()
    grader = Id(source="judge.grader_id")
    comparison = Id(source="comparison_id")
    task_id = Text()
    outcome = Choice(models.Assessment.Outcome)
    cause = Text(source="reason", help_text="Why it is ungradable, or failed.")
    is_flipped = Flag(source="flipped", help_text="The two orders gave different verdicts.")
    judgment = Id(source="judgment_id", allow_null=True)


class AssessmentFilters(Paging):
    grader = Id(required=False)
    task_id = Text(required=False)


@route("GET studies/<int:study>/judges/", gives=JudgeList)
def get_judges(call: Call, study: Study) -> dict[str, Any]:
    """Each automated judge's outcomes and spend, over all rounds."""
    return {"judges": tallies_of(study)}


@route("GET studies/<int:study>/assessments/", query=AssessmentFilters, gives=page_of(Assessment))
def list_assessments(call: Call, study: Study) -> Page[Any]:
    """What became of each comparison that a judge was given."""
    rows = models.Assessment.objects.filter(judge__study=study).select_related("job", "judge")
    named = rows.annotate(task_id=F("comparison__version__task__external_id"))
    return call.page(named.filter(**call.filters(grader="judge__grader", task_id="task_id")))


@route(
    "GET studies/<int:study>/assessments/<int:assessment>/events/",
    query=Paging,
    gives=page_of(TranscriptEvent),
)
def list_assessment_events(call: Call, study: Study, assessment: models.Assessment) -> Page[Any]:
    """What the judge was shown, and what it said.

    The reading is recorded.
    """
    audit.record_look(
        "autograding.transcript-viewed", actor=call.actor, study=study.pk, assessment=assessment.pk
    )
    return page_of_events(call, assessment.item.conversations.get().pk)
