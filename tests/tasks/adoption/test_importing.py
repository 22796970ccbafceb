"""`import chats`, with the real embedding model and a scripted one as the filter."""

import json
import tempfile
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db.models import Sum

from blindgrade.errors import Refusal
from config.management import chat_import
from config.management.base import DataCommand
from tasks.adoption import importing, model_filter
from tasks.adoption.jobs import FILTER_CHATS
from tasks.adoption.models import ChatLog
from tasks.inference.models import Call
from tasks.jobs.attempts import run_job
from tasks.models import Job
from tests import judging
from tests.adoption import add_catalogue, encoder, write_log
from tests.model_server import ModelServer, answer, error, say

MARKER = "zq7marker"
NURSING = f"Document my patient's blood pressure and the drugs I gave on this shift. {MARKER}"
BOOKS = f"Our general ledger is off against the bank at month end. {MARKER}"
CODE = f"Our backend hits a null pointer in the SQL layer. Debug it and add a unit test. {MARKER}"
PLAY = f"Tell me a bedtime story about a unicorn. {MARKER}"
FOREIGN = f"请帮我给客户写一封邮件，说明我们的交货时间将会推迟两周。{MARKER}"
FITTING = "Auditors: Reconcile ledgers with bank statements."
with_threads = pytest.mark.django_db(transaction=True)


@pytest.fixture
def run(db, tmp_path, monkeypatch, settings, capfd, caplog):
    """Imports these chats. Whether that works or not, none of their text may be left anywhere."""
    add_catalogue()
    monkeypatch.setattr(importing, "Encoder", lambda *_, **__: encoder())
    monkeypatch.setattr(importing, "CHATS_A_STEP", 4)
    monkeypatch.setattr(model_filter, "CHATS_A_REQUEST", 2)
    monkeypatch.setattr(DataCommand, "migrates", False)
    settings.BLINDGRADE_HOME = tmp_path / "home"
    settings.BLINDGRADE_HOME.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(settings.BLINDGRADE_HOME))

    def run(texts, *options):
        path, failure = write_log(tmp_path / "log.jsonl", texts), None
        try:
            call_command("import", "chats", str(path), "--name", "Chats", *options)
        except Refusal as refusal:
            failure = refusal
        run.said = "".join([*capfd.readouterr(), str(failure or "")])
        rows = [list(m._base_manager.values_list()) for m in apps.get_models(True)]
        files = [one for one in Path(settings.BLINDGRADE_HOME).rglob("*") if one.is_file()]
        assert MARKER not in f"{rows} {run.said} {caplog.text} {[f.read_bytes() for f in files]}"
        assert {one.parent.name for one in files if one.stat().st_size} <= {"vectors"}
        for vector in encoder().encode(sorted(set(texts))):
            assert not any(vector.tobytes()[:16] in one.read_bytes() for one in files)
        if failure:
            raise failure
        return ChatLog.objects.first()

    return run


def totals_of(log):
    uses = log.uses.values_list("onet_task__number", "chats", "weight")
    return {number: (chats, round(weight, 9)) for number, chats, weight in uses}


def by_the_unicorn(request):
    """It repeats the chats in its reasoning, as a model may."""
    chats = json.loads(request.prompts[0].partition("\n\nYour last")[0])
    verdicts = [
        {
            "number": one["number"],
            "is_work": "unicorn" not in one["chat"],
            "tasks": [
                int(n)
                for n, task in one["tasks"].items()
                if FITTING in task and "ledger" in one["chat"]
            ],
        }
        for one in chats
    ]
    return answer({"verdicts": verdicts[::-1]}, thinking=request.prompts[0])


def filter_at(server, **model):
    return "--system", judging.judge_at(server, max_attempts=1, **model).name, "--yes"


def test_work_is_mapped_to_its_three_nearest_tasks_and_the_rest_is_only_counted(run):
    log = run([NURSING, PLAY, BOOKS, FOREIGN, CODE, BOOKS])

    assert (log.chats, log.judged_chats, log.work_chats, log.recipe) == (6, 5, 4, "")
    assert (log.method, log.onet_release, log.repeats) == (1, "O*NET Database", 1)
    chats = dict(log.uses.values_list("onet_task__statement", "chats"))
    assert chats["Give medicines to patients and watch for side effects."] == 1
    assert chats["Reconcile ledgers with bank statements."] == 2
    assert chats["Find and fix bugs in source code."] == 1
    assert "Buy grain from farms." not in chats
    assert log.uses.aggregate(n=Sum("chats"), all=Sum("weight")) == pytest.approx(
        {"n": 12, "all": 4}
    )
    assert "model-labelled" in run.said
    assert "too small for depth" in run.said
    with pytest.raises(Refusal, match="No chat seems to be in English"):
        run([FOREIGN], "--name", "Any")
    assert run([FOREIGN], "--name", "Any", "--any-language", "--all-work").mapped_chats == 1
    with pytest.raises(Refusal, match="already a chat log named"):
        run([BOOKS])


def test_a_dry_run_needs_no_model_and_stores_nothing(run, monkeypatch):
    monkeypatch.delattr(chat_import, "find_model")

    assert run([BOOKS, " ", FOREIGN], "--dry-run") is None
    assert "2 chats and 1 bad line.\n  Line 2 has no text from the user." in run.said
    assert "“messages” in 2 lines" in run.said
    assert "left out without --any-language: 1 chat" in run.said


@with_threads
def test_an_outage_is_never_not_work_and_the_import_goes_on_after_it(run):
    chats = [NURSING, PLAY, BOOKS, BOOKS, CODE, PLAY]

    def failing_late(request):
        is_late = "null pointer" in request.text
        return error(503, f"Failed on {request.prompts}") if is_late else by_the_unicorn(request)

    with ModelServer(failing_late) as server:
        options = filter_at(server, provider="openai")
        with pytest.raises(Refusal, match=r"overloaded or failing\. \(HTTP 503\)"):
            run(chats, *options)
        assert "work or not, will be sent to 127.0.0.1" in run.said
        assert ChatLog.objects.values_list("chats_done", "work_chats").get() == (4, 3)
        with pytest.raises(Refusal, match="was begun with other chats"):
            run(chats[::-1], *options)
        server.script = by_the_unicorn
        log = run(chats, *options)

    assert (log.is_finished, log.work_chats, log.undecided) == (True, 4, 0)
    assert (totals_of(log), log.unmapped) == ({6: (2, 2)}, 2), "only the tasks that it chose"
    assert {request.body["store"] for request in server.requests} == {False}
    assert len(server.requests) == 4, "the first four chats are paid for once"
    calls = sorted(log.batch.calls.values_list("state", "input_tokens"))
    assert calls == [*[("answered", 100)] * 3, ("turned-away", 0)]


@with_threads
def test_a_chat_that_the_model_will_not_judge_is_left_out_alone_and_a_cap_holds(run):
    def blocking(request):
        is_blocked = "unicorn" in request.text
        return say(f"I will not read {request.prompts}") if is_blocked else by_the_unicorn(request)

    with ModelServer(blocking) as server:
        options = filter_at(server)
        with pytest.raises(Refusal, match="cap of 50 tokens"):
            run([BOOKS, PLAY], *options, "--token-cap", "50")
        assert (server.requests, Call.objects.count()) == ([], 0)
        log = run([BOOKS, PLAY], *options, "--token-cap", "none")
        assert (log.judged_chats, log.work_chats, log.undecided) == (1, 1, 1)

        call_command("chats", "delete", "chats", "--yes")
        server.script = lambda _: answer(
            {"verdicts": [{"number": 1, "is_work": True, "tasks": [13]}]}
        )
        with pytest.raises(Refusal, match="no usable verdict, even on a harmless chat"):
            run([PLAY], *options)
        assert ChatLog.objects.get().chats_done == 0
        server.script = blocking
        log = run([PLAY], *options)
    assert (log.is_finished, log.undecided) == (True, 1), "a blocked request does not stop it"
    assert set(Job.objects.values_list("state", flat=True)) == {"done", "failed"}


def test_a_worker_that_meets_the_job_of_a_killed_import_says_what_to_do(db):
    job = Job.objects.create(kind=FILTER_CHATS, lane="models")
    run_job(job.pk)

    job.refresh_from_db()
    assert job.state == "failed"
    assert "Run `blindgrade import chats` again" in job.error
