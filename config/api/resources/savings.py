"""The inputs of the table `savings`."""

from typing import Any

from accounts.refusals import require_valid
from blindgrade.errors import Refusal
from config.api.endpoints import Call, Routes
from config.api.fields import Choice, Id, Number, Shape, Whole
from grading.models import Study
from grading.results.savings import values
from grading.results.savings.entering import enter_values
from grading.results.savings.forms import LARGEST, MOST_TRIES, ValuesForm

route = Routes("Results")
_INPUTS = "studies/<int:study>/savings-inputs/"
_OF_A_RUN = {"minutes": values.model_minutes, "cost": values.model_cost}


def _amount() -> Number:
    return Number(min_value=0, max_value=LARGEST, allow_null=True, required=False)


class RunInputs(Shape):
    system = Id()
    minutes = _amount()
    cost = _amount()


class SavingsInputs(Shape):
    """Costs are in US dollars. Null is not entered, and then measured where it can be."""

    expert_minutes = _amount()
    expert_cost = _amount()
    review_minutes = _amount()
    review_cost = _amount()
    wage = _amount()
    tries = Whole(min_value=1, max_value=MOST_TRIES, allow_null=True, required=False)
    accept = Choice(values.ACCEPTS, allow_null=True, required=False)
    runs = RunInputs(many=True, required=False)
    fallback_wage = Choice(
        values.FALLBACK_WAGES,
        allow_null=True,
        required=False,
        help_text="With no wage measured or entered, use the occupations' published median.",
    )


@route(f"GET {_INPUTS}", gives=SavingsInputs, imported_too=True)
def get_savings_inputs(call: Call, study: Study) -> dict[str, Any]:
    """The times and costs that were entered for the table `savings`."""
    entered = values.entered_for(study)
    runs = [
        {"system": system.pk}
        | {name: entered.get(of(system).key) for name, of in _OF_A_RUN.items()}
        for system in ValuesForm(study).systems
    ]
    return {**entered, "runs": runs}


@route(f"PATCH {_INPUTS}", takes=SavingsInputs, gives=SavingsInputs, imported_too=True)
def enter_savings_inputs(call: Call, study: Study) -> dict[str, Any]:
    """Enter times and costs.

    What is left out stays, and null removes a value. The lock fixes them.
    """
    typed = dict(call.body)
    systems = {system.pk: system for system in ValuesForm(study).systems}
    for run in typed.pop("runs", ()):
        if not (system := systems.get(run["system"])):
            raise Refusal(f"The study “{study}” has no runs of the system {run['system']}.")
        typed |= {of(system).key: run[name] for name, of in _OF_A_RUN.items() if name in run}
    form = ValuesForm(study, typed)
    require_valid(form)
    enter_values(study=study, given=form.given, cleared=typed, actor=call.actor)
    return get_savings_inputs(call, study)
