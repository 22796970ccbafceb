import json

import pytest

from accounts.models import Occupation
from grading.results.exports import tables_on_offer
from grading.results.loading import Results
from grading.results.report import report_of
from grading.results.savings.entering import enter_values
from grading.studies.models import WagesAtLock
from grading.studies.opening import lock_study
from grading.studies.wages import wages_in
from tasks.occupations.tying import set_meaning
from tests import cast
from tests.cast import LAWYERS, task
from tests.grading.results.judging import comparisons_of, export, judge, study_of, typed, viewer
from tests.tasks.occupations.published import WAGES, WORKBOOK, bring, wages

pytestmark = pytest.mark.django_db

TASKS = [
    task("a", expert_hours=2),
    task("b", expert_hours=6),
    task("c", "Critical Care Nurses", expert_hours=None),
    task("d", LAWYERS, expert_hours=4),
    task("e", "Solicitor", expert_hours=1),
]
RANKS = {"a": (1, 1), "b": (3, 3), "c": (2, 1), "d": (1, 3), "e": (1, 1)}
"""Of the system, by two graders. The expert's is 2."""
TABLE = "weighted-win-rates"
SPECIALTY = (
    "Critical Care Nurses count as Registered Nurses, since BLS has no wages for them alone."
)
AS_RELEASED = json.loads(
    """{"title": "T", "code": "23-1011.01", "soc_code": "23-1011", "onet_codes": ["23-1011.01"],
    "sector": "S", "employment": 5, "mean_annual": 4.0, "median_hourly": 3.0, "median_annual": 2.0,
    "median_is_top_coded": false, "wage_source": "BLS", "part_of": "P"}"""
)
"""A row that a locked study holds. It must be read for ever."""


@pytest.fixture
def study(tmp_path):
    study = study_of(tmp_path, TASKS, {"x": 1})
    for task_id, ranks in RANKS.items():
        for name, rank in zip(("one", "two"), ranks, strict=True):
            judge(comparisons_of(study, task_id)[0], name, {"x": rank, "expert": 2}, seconds=1800)
    return study


def page(study):
    return cast.words(viewer().get(f"/studies/{study.pk}/results/"))


def test_both_weightings_worked_by_hand(study, tmp_path):
    bring(tmp_path)
    columns = "tasks", "left_out_tasks", "occupations", "total_weight", "effective_tasks"
    rates = "win_rate", "win_or_tie_rate", "unweighted_win_or_tie_rate"
    by_wages, by_value = typed(study, TABLE, *columns, *rates)
    # Nurses earn 300 million, shared by a, b and their specialty's c; lawyers earn 100 million.
    assert by_wages == pytest.approx((4, 1, 2, 4e8, 4, (1 + 0 + 0.5 + 0.5) / 4, 0.625, 0.625))
    # a is worth 2 × 50, b 6 × 50 and d 4 × 100.
    won = (100 * 1 + 300 * 0 + 400 * 0.5) / 800
    assert by_value == pytest.approx((3, 2, 2, 800, 800**2 / 260_000, won, won, 0.5))

    set_meaning(occupation=Occupation.objects.get(title="Solicitor"), means=LAWYERS, actor=None)
    assert export(study, TABLE, "weighting", "win_rate", "note") == [
        ("occupation-wages", "0.5625", SPECIALTY),
        (
            "task-value",
            "0.444444",
            "It leaves out 1 graded task with no hours or no median hourly wage.",
        ),
    ]
    assert export(study, "wages", "occupation", "tasks", "soc_code", "median_hourly") == [
        ("Critical Care Nurses", "1", "29-1141", "50.0"),
        ("Lawyers", "1", "23-1011", "100.0"),
        ("Registered Nurses", "2", "29-1141", "50.0"),
        ("Solicitor", "1", "23-1011", "100.0"),
    ]
    assert "Wages: BLS, May 2031." in page(study)
    assert "x 2 4 1 left out 100.0% 3.0 heaviest 44.4% 44.4%" in page(study)
    assert "By tasks’ value, against expert" in report_of(Results(study))


def test_the_export_says_when_a_system_lacks_part_of_the_weight(tmp_path):
    bring(tmp_path, {WORKBOOK: wages(*WAGES)})
    study = study_of(tmp_path, [task("a"), task("d", LAWYERS)], {"x": 1, "y": 1})
    meetings = [*comparisons_of(study, "a"), comparisons_of(study, "d")[1]]
    for meeting, system in zip(meetings, "xyy", strict=True):
        judge(meeting, "one", {system: 1, "expert": 2})
    x, y = typed(study, TABLE, "weight_graded", "note")
    assert (x[0], y[0]) == (0.75, 1)
    assert all("graded in different occupations" in note for _, note in (x, y))
    assert ("75.0% of the study’s known" in x[1], "known weight" in y[1]) == (True, False)


def test_later_wages_and_meanings_move_nothing_in_a_locked_study(study, tmp_path):
    bring(tmp_path, {WORKBOOK: wages(WAGES[3])})
    enter_values(study=study, given={"fallback_wage": "median"}, actor=None)

    def tables():
        rows = (row | {"provisional": ""} for one in (TABLE, "wages") for row in export(study, one))
        return [*rows, *export(study, "savings", "wage", "wage_basis")]

    while_open = tables()
    study = lock_study(study=study)
    bring(tmp_path)
    set_meaning(occupation=Occupation.objects.get(title="Solicitor"), means=LAWYERS, actor=None)
    assert tables() == while_open


def test_a_study_locked_by_an_earlier_release_keeps_its_report_and_workbook(study, tmp_path):
    study = lock_study(study=study)
    assert TABLE in [one.name for one in tables_on_offer(Results(study), None)]
    lawyers = Occupation.objects.get(title=LAWYERS).pk
    WagesAtLock.objects.all().delete()
    WagesAtLock.objects.create(study=study, facts={lawyers: AS_RELEASED})
    assert json.loads(json.dumps(vars(wages_in(study)[lawyers]))) == AS_RELEASED

    WagesAtLock.objects.all().delete()
    bring(tmp_path)
    assert TABLE not in [one.name for one in tables_on_offer(Results(study), None)]
    assert "Weighted by wages" not in report_of(Results(study))
    assert set(export(study, TABLE, "wage_source")) == {("BLS, May 2024",)}


def test_with_no_hours_the_page_says_why_there_is_one_weighting(tmp_path):
    study = study_of(tmp_path, [task("a"), task("b", "Jugglers")], {"x": 1})
    judge(comparisons_of(study, "b")[0], "one", {"x": 1, "expert": 2})
    assert "No graded task has an occupation with known wages" in page(study)
    judge(comparisons_of(study, "a")[0], "one", {"x": 1, "expert": 2})
    assert export(study, TABLE, "weighting", "win_rate", "win_rate_low") == [
        ("occupation-wages", "1.0", "")
    ]
    assert "There is no rate by tasks’ value" in page(study)


def test_savings_take_the_median_wage_only_if_asked_and_if_there_is_no_other(study):
    def cost():
        return typed(study, "savings", "wage", "wage_source", "wage_measured_on", "review")[1]

    assert cost() == (None, "unknown", None, None)
    enter_values(study=study, given={"fallback_wage": "median"}, actor=None)
    wage = (45 + 45 + 72.67) / 3
    assert cost() == (pytest.approx(wage), "published", 3, pytest.approx(wage / 2))
    enter_values(study=study, given={"wage": 80}, actor=None)
    assert cost() == (80, "entered", None, 40)
