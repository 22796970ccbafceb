"""Savings: the formulas on a study's own data, the source of each input, and the lock."""

import json
from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.management import call_command
from django.utils import timezone

from accounts.models import AuditEvent
from blindgrade.errors import Refusal
from grading.models import Enrollment
from grading.results.loading import Results
from grading.results.savings import savings_of
from grading.results.savings.entering import enter_values
from grading.results.savings.forms import ValuesForm
from grading.results.savings.values import PAPER, entered_for
from grading.studies.drafting import discard_study
from grading.studies.opening import lock_study
from tasks.inference.models import Call, Configuration, Conversation, Event
from tasks.models import Job, Throttle
from tasks.sources.models import Origin, System
from tests import cast
from tests.cast import task
from tests.grading.results.judging import (
    bring_automated,
    bring_votes,
    comparisons_of,
    export,
    judge,
    seat,
    study_of,
    typed,
    viewer,
    want,
)

pytestmark = pytest.mark.django_db

WON, TIED, LOST = ({"x": own, "expert": other} for own, other in [(1, 2), (1, 1), (2, 1)])


def generated(study, task_id, *, minutes, cost):
    """Makes x's deliverable the work of a run that stood still for a day."""
    run = want(study, "x", task_id, 1)
    run.origin = Origin.objects.get(system=run.system, version=run.version)
    run.save()
    configuration = Configuration.objects.first() or Configuration.objects.create(
        settings={}, throttle=Throttle.objects.create(limit=1)
    )
    conversation = Conversation.objects.create(
        item=run.item, number=1, configuration=configuration, job=Job.objects.create()
    )
    start = timezone.now()
    for position, time in enumerate([start, start + timedelta(days=1)]):
        Event.objects.create(
            conversation=conversation, position=position, created_at=time, seconds=30 * minutes
        )
    Call.objects.create(
        batch=run.item.batch, conversation=conversation, state="answered", cost=cost, held_tokens=0
    )


@pytest.fixture
def study(tmp_path):
    """w is 1/2, H is 240 minutes and $200, and R is 30 minutes."""
    known = [task("a", expert_hours=2, expert_cost=100), task("b", expert_hours=6, expert_cost=300)]
    study = study_of(tmp_path, [*known, task("c"), task("d")], {"x": 1})
    grades = {"a": (WON, 1200), "b": (TIED, 2400), "c": (LOST, 0), "d": (LOST, 0)}
    for task_id, (ranks, seconds) in grades.items():
        judge(comparisons_of(study, task_id)[0], "ann", ranks, seconds=seconds)
    return study


def address(study, more=""):
    return f"/studies/{study.pk}/results/savings/{more}"


def key(name):
    return f"model_{name}_{System.objects.get(name='x').pk}"


def test_measured_inputs_give_the_formulas_and_say_what_they_rest_on(study):
    generated(study, "a", minutes=8, cost=Decimal(2))
    generated(study, "b", minutes=12, cost=None)
    time, cost = typed(study, "savings")

    assert (time["naive"], time["try_once"], time["try_n"]) == (24, 1.5, 3)
    low, high = (240 / (40 + (1 - time[f"accept_rate_{end}"]) * 240) for end in ("low", "high"))
    assert (time["try_once_low"], time["try_once_high"]) == pytest.approx((low, high), abs=1e-4)
    assert (time["accept"], time["accept_rate"], time["tries"]) == ("win-or-tie", 0.5, None)
    assert cost["try_once"] == pytest.approx(200 / (2 + 25 + 100))
    assert [
        tuple(row[name + part] for part in ("", "_source", "_measured_on", "_out_of"))
        for row in (time, cost)
        for name in ("expert", "review", "model")
    ] == [
        (240, "measured", 2, 4),
        (30, "measured", 2, 4),
        (10, "measured", 2, 4),
        (200, "measured", 2, 4),
        (25, "derived", None, None),
        (2, "measured", 1, 4),
    ]


def test_only_a_first_grading_that_counts_is_a_review(study):
    meeting = comparisons_of(study, "a")[0]
    again = judge(meeting, "bob", WON, seconds=5).assignment
    again.exposure = 2
    again.save()
    hasty = judge(meeting, "cy", WON, seconds=5).grader
    Enrollment.objects.filter(grader=hasty).update(exclusion_reason="Too quick")
    seat(meeting, "di", state="handed-back", active_seconds=5)
    assert savings_of(Results(study))[0].time.review.value == 30


def test_a_rankings_time_is_scaled_to_a_pair(tmp_path):
    study = study_of(tmp_path, [task("a")], {"x": 1, "y": 1}, design="ranking")
    judge(comparisons_of(study, "a")[0], "ann", {"x": 1, "y": 2, "expert": 3}, seconds=5400)
    assert savings_of(Results(study))[0].time.review.value == 60


def test_what_is_unknown_is_not_zero_and_the_note_says_what_to_enter(tmp_path):
    study = bring_votes("votes", tmp_path, "1,x,y,model_a,ann", baseline_name="y")
    time, cost = typed(study, "savings")
    assert {time[name] for name in ("naive", "try_once", "expert", "review", "model")} == {None}
    assert time["note"].startswith(
        "Enter the expert’s time for a task. Enter the time of a review. "
        "Enter the time of a run of x. The baseline, y, is not known to be an expert’s work."
    )
    assert cost["review_basis"] == (
        "Enter the cost of a review, or the time of a review and the expert’s wage."
    )


def test_the_papers_inputs_give_the_papers_row(tmp_path):
    votes = (f"{n},x,y,{'model_a' if n < 39 else 'model_b'},ann" for n in range(100))
    study = bring_votes("votes", tmp_path, *votes, baseline_name="y")
    own = {key("minutes"): 404 / 90, key("cost"): 361 / 474}
    enter_values(study=study, given=PAPER | own, actor=None)
    time, cost = typed(study, "savings", "naive", "try_once", "try_n")
    assert (*time, *cost) == pytest.approx((90, 1.12, 1.39, 474, 1.18, 1.63), abs=0.01)
    assert "the GDPval paper’s figure" in typed(study, "savings")[0]["expert_basis"]


def test_an_administrator_enters_values_and_a_measurement_outranks_them(study):
    client = cast.administrator()
    offered = cast.page(client.get(address(study, "?start=paper")))
    assert offered.select_one("#id_review_cost")["value"] == "86"
    assert entered_for(study) == {}

    form = {key("minutes"): 10, "expert_minutes": 999, "tries": 2, "accept": "win"}
    shown = cast.words(client.post(address(study, "enter/"), form, follow=True))
    assert "The mean of 2 of 4 tasks. The entered value is not used." in shown
    time, _ = typed(study, "savings", "expert", "model_source", "accept_rate", "tries", "try_n")
    assert time == (240, "entered", 0.25, 2, pytest.approx(240 / (40 * 1.75 + 0.75**2 * 240)))
    assert AuditEvent.objects.get(action="study.savings-entered").actor == client.person

    client.post(address(study, "enter/"), {"expert_minutes": "", "tries": ""})
    assert entered_for(study) == {key("minutes"): 10, "accept": "win"}


def test_a_bad_value_is_named_and_nothing_is_saved_or_lost(study):
    for bad in ("0", "-1", "nan", "inf", "1e-320", "1e99", "ten"):
        assert list(ValuesForm(study, {"wage": bad}).errors) == ["wage"], bad
    client = cast.administrator()
    shown = cast.page(client.post(address(study, "enter/"), {"wage": 0, "tries": 3}))
    assert "Leave it empty if it is not known" in shown.select_one("#id_wage_error").text
    assert shown.select_one("#id_tries")["value"] == "3"
    assert entered_for(study) == {}
    assert "was not applied" in cast.words(client.get(address(study, "?tries=0&wage=9")))


def test_the_lock_fixes_the_table_and_a_what_if_stores_nothing(study, tmp_path):
    generated(study, "a", minutes=10, cost=Decimal(2))
    generated(study, "b", minutes=10, cost=None)
    before = export(study, "savings", "naive", "try_n", "model_basis")
    study = lock_study(study=study)
    locked = export(study, "savings")
    assert export(study, "savings", "naive", "try_n", "model_basis") == before

    Call.objects.update(cost=9)
    bring_automated(study, tmp_path, "a,x,expert,model_a,bot")
    refused = cast.administrator().post(address(study, "enter/"), {"tries": 3}, follow=True)
    assert "is locked, so its inputs are fixed" in cast.words(refused)
    tried = cast.words(viewer().get(address(study, "?wage=100&review_minutes=50")))
    assert "What-if. These figures use values that you are only trying" in tried
    assert "$400.00 derived The time (measured) multiplied by the wage (what-if)." in tried
    assert "24.00× 1.33×" in tried

    assert export(study, "savings") == locked
    assert typed(study, "savings", "accept_rate", "review", automated=True)[0] == (1, 30)


def test_values_can_be_entered_for_a_draft_which_can_still_be_discarded(tmp_path):
    study = cast.draft_study(tmp_path, [task("a")])
    shown = cast.administrator().post(address(study, "enter/"), {"wage": 60}, follow=True)
    assert "$60.00 an hour entered" in cast.words(shown)
    assert not cast.page(viewer().get(address(study))).select("#enter")
    assert not AuditEvent.objects.filter(action__startswith="results.")
    discard_study(study=study)


def test_the_command_stores_tries_and_removes_values(study, capfd):
    call_command("savings", "study", "--model-minutes", "X=10", "--wage", "70")
    call_command("savings", "study", "--wage", "none")
    assert entered_for(study) == {key("minutes"): 10}
    assert not AuditEvent.objects.filter(action__startswith="results.")

    capfd.readouterr()
    call_command("savings", "study", "--what-if", "--paper", "--format", "json")
    time, _ = json.loads(capfd.readouterr().out)
    assert (time["naive"], time["expert_source"], time["what_if"]) == (40.4, "what-if", True)
    call_command("savings", "study")
    assert "24.00×" in capfd.readouterr().out
    assert entered_for(study) == {key("minutes"): 10}
    assert AuditEvent.objects.filter(action="results.viewed")

    with pytest.raises(Refusal, match="“z=1” is not SYSTEM=N with one of these systems: x"):
        call_command("savings", "study", "--model-cost", "z=1")
    with pytest.raises(Refusal, match="Wage for an hour"):
        call_command("savings", "study", "--wage", "lots")
