"""The values that can be entered, and what is stored of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from grading.models import Study
from grading.studies.models import EnteredValues
from tasks.sources.models import System

Values = Mapping[str, Any]
"""By a quantity's key, `tries`, `accept` or `fallback_wage`. What was not given is left out."""

MINUTES, DOLLARS, DOLLARS_AN_HOUR = "minutes", "dollars", "dollars an hour"
WIN_OR_TIE, WIN = "win-or-tie", "win"
ACCEPTS = {WIN_OR_TIE: "wins or ties", WIN: "wins only"}
FALLBACK_WAGES = {"median": "the occupations’ median"}


@dataclass(frozen=True)
class Quantity:
    key: str
    title: str
    unit: str
    in_the_paper: float | None = None


EXPERT_MINUTES = Quantity("expert_minutes", "the expert’s time for a task", MINUTES, 404)
EXPERT_COST = Quantity("expert_cost", "the expert’s cost for a task", DOLLARS, 361)
REVIEW_MINUTES = Quantity("review_minutes", "the time of a review", MINUTES, 109)
REVIEW_COST = Quantity("review_cost", "the cost of a review", DOLLARS, 86)
WAGE = Quantity("wage", "the expert’s wage", DOLLARS_AN_HOUR)
SHARED = (EXPERT_MINUTES, EXPERT_COST, REVIEW_MINUTES, REVIEW_COST, WAGE)
PAPER = {one.key: one.in_the_paper for one in SHARED if one.in_the_paper}


def model_minutes(system: System) -> Quantity:
    return Quantity(f"model_minutes_{system.pk}", f"the time of a run of {system}", MINUTES)


def model_cost(system: System) -> Quantity:
    return Quantity(f"model_cost_{system.pk}", f"the cost of a run of {system}", DOLLARS)


def entered_for(study: Study) -> Values:
    return EnteredValues.objects.filter(study=study).values_list("values", flat=True).first() or {}
