from decimal import Decimal

import pytest

from grading.models import Judgment
from grading.studies.adding import add_system
from grading.studies.autograding import controls
from grading.studies.opening import lock_study
from tasks.inference.caps import Caps
from tasks.inference.ledger import Ledger
from tasks.jobs.attempts import ABANDONED_AFTER, Attempt, recover_abandoned_jobs
from tasks.models import Job
from tasks.sources.importing import import_deliverables
from tests import cast
from tests.gdpval_layout import write_submission
from tests.generation import A_DOLLAR_A_REPLY
from tests.judging import TOO_LONG, by_system, judge_at, judged, says, text_study, texts_by
from tests.model_server import error, say

pytestmark = pytest.mark.django_db


def test_running_twice_pays_once_and_picks_up_only_what_was_added(tmp_path, server):
    study, judge = text_study(tmp_path, "a", "b"), judge_at(server)
    judged(study, judge, most=1)
    judged(study, judge)
    assert controls.start_autograding(study=study, systems=[judge]) is None
    assert len(server.requests) == 4

    path = write_submission(tmp_path / "late", texts_by("late", "a"))
    import_deliverables(path=path, task_set=study.task_set, system_name="late")
    add_system(study=study, system_name="late")
    cast.run_jobs()
    study = lock_study(study=study)

    assert [one.outcome for one in judged(study, judge)] == ["judged"] * 3
    assert len(server.requests) == 6


def test_a_kill_between_the_two_orders_costs_nothing_more(tmp_path, server, monkeypatch):
    study, judge = text_study(tmp_path, "a"), judge_at(server)
    record = Ledger.record

    def dying(ledger, event):
        record(ledger, event)
        if event.kind == "responded":
            raise SystemExit

    with monkeypatch.context() as patched:
        patched.setattr(Ledger, "record", dying)
        patched.setattr(Attempt, "postpone", lambda attempt: None)  # a killed process does nothing
        with pytest.raises(SystemExit):
            judged(study, judge)
    job = Job.objects.get(state=Job.State.RUNNING)
    Job.objects.filter(pk=job.pk).update(heartbeat_at=job.heartbeat_at - 2 * ABANDONED_AFTER)
    assert (len(server.requests), Judgment.objects.count()) == (1, 0)

    recover_abandoned_jobs()
    [assessment] = judged(study, judge)

    assert len(server.requests) == 2
    assert by_system(assessment.comparison_id, assessment.judgment.ranks) == {"new": 1, "old": 2}


def test_a_cap_stops_the_batch_and_starting_again_does_not_double_it(tmp_path, server):
    study, judge = text_study(tmp_path, "a", "b"), judge_at(server, prices=A_DOLLAR_A_REPLY)

    judged(study, judge, caps=Caps(cost_cap=Decimal("3.5")))
    assessments = judged(study, judge)

    progress = controls.autograding_progress(study=study)
    assert (progress.state, progress.spend.cost) == ("stopped", 3)
    assert [one.outcome for one in assessments] == ["judged", "pending"]

    controls.resume_autograding(study=study, caps=Caps())
    cast.run_jobs()

    progress = controls.autograding_progress(study=study)
    assert (progress.state, progress.spend.cost) == ("finished", 4)


def test_a_rejected_request_stops_the_batch_only_until_one_has_been_answered(tmp_path, server):
    study, judge = text_study(tmp_path, "a", "b", "c"), judge_at(server)
    rejected = error(400, "Could not process the content.")
    server.script = [rejected]
    assert [one.outcome for one in judged(study, judge)] == ["pending"] * 3

    server.script = lambda request: rejected if len(server.requests) == 4 else says("tie")

    assert [one.outcome for one in judged(study, judge)] == ["judged", "failed", "judged"]


def test_an_order_answered_in_a_smaller_room_is_not_paid_for_again(tmp_path, server):
    work = {"new": texts_by("new", "a", text="Work by new " + "x" * 100_000)}
    study, judge = text_study(tmp_path, "a", work=work), judge_at(server)
    server.script = [says("A"), TOO_LONG, says("A"), say("No idea.")]
    assert [one.outcome for one in judged(study, judge)] == ["failed"]
    asked = len(server.requests)

    server.script = [says("B")]
    [again] = judged(study, judge)

    assert (again.judgment.ranks, again.allowance["characters"]) == ([1, 2], 90_000)
    assert len(server.requests) == asked + 1


def test_a_judge_that_is_never_readable_is_stopped_though_another_does_well(
    tmp_path, server, monkeypatch
):
    monkeypatch.setattr("tasks.inference.conversing.MOST_FAILURES_IN_A_ROW", 2)
    monkeypatch.setattr("grading.autograder.queueing._SUBJECTS_A_TURN", 1)
    server.script = lambda request: says("A") if request.model == "good" else say("No idea.")
    study = text_study(tmp_path, "a", "b", "c")

    assessments = judged(study, judge_at(server, "bad"), judge_at(server, "good"))

    assert [one.outcome for one in assessments] == ["failed", "judged", "failed", *["pending"] * 3]
    assert "bad gave no usable reply" in controls.autograding_progress(study=study).cause
