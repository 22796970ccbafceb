"""Models at work in a study: judging its comparisons, or sorting its critiques."""

from typing import Any

from django.http import Http404

from config.api.endpoints import Call, Routes
from config.api.fields import Id, List, Shape, Whole
from config.api.lookups import row_in_field
from config.api.resources.spending import (
    BatchProgress,
    CapChanges,
    Estimate,
    Start,
    Started,
    changed_caps,
    estimated,
)
from grading.autograder.models import Round
from grading.autograder.planning import latest_round
from grading.models import Study
from grading.studies.autograding import controls, wording
from grading.studies.autograding.estimates import estimate_of
from tasks.sources.generating.systems import configuration_of

route = Routes("Automated grader")
_WORK = "studies/<int:study>/autograder/<slug:work>/"
# Imported votes have no work to judge, which the plan refuses, but their critiques can be sorted.
_EITHER: dict[str, Any] = {"choices": {"work": Round.Kind.values}, "imported_too": True}


class Models(Shape):
    systems = List(child=Id(), min_length=1, max_length=100)


class ModelsWanted(Shape):
    systems = List(child=Id(), min_length=1, max_length=100, help_text="Several judge as a panel.")
    most_items = Whole(
        min_value=1,
        max_value=10**9,
        required=False,
        help_text="Comparisons or critiques, for a trial.",
    )


class NewRound(ModelsWanted, Start):
    pass


@route(f"GET {_WORK}estimate/", query=ModelsWanted, gives=Estimate, **_EITHER)
def estimate_autograding(call: Call, study: Study, work: str) -> dict[str, Any]:
    """What judging the comparisons, or sorting the critiques, would cost."""
    plan = controls.plan_autograding(study=study, kind=work, **_wanted(call.query))
    estimate = estimate_of(plan) if plan.to_do else None
    return estimated(estimate, new=plan.new, warnings=wording.warnings_of(plan))


@route(f"POST {_WORK}", takes=NewRound, gives=Started, status=202, **_EITHER)
def start_autograding(call: Call, study: Study, work: str) -> dict[str, Any]:
    """Have models judge the comparisons, or sort the critiques, that they have not yet done.

    This spends money. An unfinished round goes on, and all that it has spent counts against its
    caps, so repeating the request pays for nothing twice. GET here to follow it.
    """
    wanted = {"study": study, "kind": work, **_wanted(call.body)}
    unfinished = controls.plan_autograding(**wanted).continues
    caps = changed_caps(call.body, unfinished.batch if unfinished else None)
    expected = call.body.get("expected_new")
    started = controls.start_autograding(
        **wanted, caps=caps, expected_new=expected, actor=call.actor
    )
    progress = controls.autograding_progress(study=study, kind=work)
    return {"is_started": bool(started), "is_under_way": bool(progress and progress.is_under_way)}


@route(f"GET {_WORK}", gives=BatchProgress, **_EITHER)
def get_autograding(call: Call, study: Study, work: str) -> dict[str, Any]:
    """The progress and spend of the latest round."""
    if not (progress := controls.autograding_progress(study=study, kind=work)):
        raise Http404(f"No {work} by a model has been started. POST here to start it.")
    return {"progress": progress}


@route(f"POST {_WORK}stop/", gives=BatchProgress, **_EITHER)
def stop_autograding(call: Call, study: Study, work: str) -> dict[str, Any]:
    """Cancel the round within seconds.

    It can be resumed.
    """
    controls.stop_autograding(study=study, kind=work, actor=call.actor)
    return get_autograding(call, study, work)


@route(f"POST {_WORK}resume/", takes=CapChanges, gives=BatchProgress, **_EITHER)
def resume_autograding(call: Call, study: Study, work: str) -> dict[str, Any]:
    """Go on with what is stopped, or change the caps while it runs."""
    latest = latest_round(study, work)
    caps = changed_caps(call.body, latest.batch if latest else None)
    controls.resume_autograding(study=study, kind=work, caps=caps, actor=call.actor)
    return get_autograding(call, study, work)


@route(f"POST {_WORK}retry/", gives=BatchProgress, **_EITHER)
def retry_autograding(call: Call, study: Study, work: str) -> dict[str, Any]:
    """Try what failed again."""
    controls.retry_failed(study=study, kind=work, actor=call.actor)
    return get_autograding(call, study, work)


@route(f"POST {_WORK}give-up/", takes=Models, gives=BatchProgress, **_EITHER)
def give_up_autograding(call: Call, study: Study, work: str) -> dict[str, Any]:
    """Take these models' stopped and failed work out of the round.

    What they have done stands.
    """
    ids = [configuration_of(system).pk for system in _wanted(call.body)["systems"]]
    controls.give_up(study=study, kind=work, configuration_ids=ids, actor=call.actor)
    return get_autograding(call, study, work)


def _wanted(asked: dict[str, Any]) -> dict[str, Any]:
    systems = [row_in_field("system", pk, field="systems") for pk in asked["systems"]]
    return {"systems": systems, "most": asked.get("most_items")}
