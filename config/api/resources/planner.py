from typing import Any

from accounts.refusals import require_valid
from config.api.endpoints import Call, Routes
from config.api.fields import Choice, Number, Shape, Text, Whole
from grading.models import Study
from grading.results.loading import Results
from grading.results.looks import record_look_at
from grading.results.planner.forms import GDPVAL, MOST, OWN
from grading.results.planner.outlook import form_for, outlook_of, sizes_of

route = Routes("Results")


class PlanQuery(Shape):
    tasks = Whole(min_value=1, max_value=MOST, required=False)
    samples = Number(min_value=1, max_value=1000, required=False)
    graders_per_sample = Number(min_value=1, max_value=1000, required=False)
    pool = Whole(min_value=1, max_value=MOST, required=False, help_text="Of graders.")
    win_rate = Number(
        source="rate", min_value=0, max_value=1, required=False, help_text="Expected."
    )
    minutes_per_judgment = Number(source="minutes", min_value=0.1, max_value=MOST, required=False)
    variance = Choice([OWN, GDPVAL], required=False)
    more_hours = Number(source="hours", min_value=0, max_value=MOST, required=False)
    most_tasks = Whole(min_value=1, max_value=MOST, required=False)
    most_samples = Whole(min_value=1, max_value=MOST, required=False)
    new_graders = Whole(min_value=0, max_value=MOST, required=False)


class UseOfHours(Shape):
    title = Text()
    hours = Number()
    half_width = Number(source="purchase.after.half_width", allow_null=True)


class Plan(Shape):
    tasks = Whole(source="plan.tasks")
    samples = Number(source="plan.samples")
    graders_per_sample = Number(source="plan.graders_per_sample")
    half_width = Number(
        source="plan.half_width", allow_null=True, help_text="Of a rate's 95% interval."
    )
    reason = Text(source="plan.reason", allow_null=True)
    judgments = Whole()
    hours = Number()
    variance_basis = Text(source="variance.basis")
    hours_basis = Text(source="pace.basis")
    more_hours = Number()
    uses = UseOfHours(many=True, help_text="What those would buy, the best first.")


@route("GET studies/<int:study>/plan/", query=PlanQuery, gives=Plan, imported_too=True)
def get_plan(call: Call, study: Study) -> Any:
    """The interval to expect, and what more expert hours would buy.

    What is left out is as in the study. Using its own variance is a look at the results.
    """
    results, asked = Results(study), dict(call.query)
    if "rate" in asked:
        asked["rate"] *= 100  # the form takes a percentage
    form = form_for(next(iter(sizes_of(results).values())), asked)
    require_valid(form)
    outlook = outlook_of(results, form)
    if outlook.variance.is_look:
        record_look_at(results, actor=call.actor)
    return outlook
