"""A scripted model advises. Whatever becomes of it, the reviewers go on."""

import hashlib
from decimal import Decimal

import pytest
from django.apps import apps

from blindgrade.errors import Refusal
from config.operations.deleting.deleting import delete
from config.operations.verifying.rules import rule_faults
from tasks.inference.caps import Caps
from tasks.inference.models import Batch, Event
from tasks.models import Job
from tasks.sources.reviewing.content import screening_prompt
from tasks.sources.reviewing.holds import release, take
from tasks.sources.reviewing.models import Place, Screening
from tasks.sources.reviewing.procedures import procedure_of
from tasks.sources.reviewing.screening import set_screening, status_of
from tests import cast
from tests.generation import A_DOLLAR_A_REPLY, model_system
from tests.judging import TOO_LONG
from tests.model_server import ModelServer, answer, error, say
from tests.reviewing import GENERALIST, PROMPT, hand_in_again, offered, review, where

ADVICE = {"concerns": [{"part": "rubric", "text": "<b>Reject</b> it."}], "summary": "It is thin."}


@pytest.fixture
def server():
    with ModelServer([answer(ADVICE)]) as started:
        yield started


def screen_with(team, server, name="screener", caps=None, **model):
    system = model_system(server, name, model={"model": name} | model)
    set_screening(set_id=team.id, system=system, caps=caps, actor=None)
    return system


def status(team):
    return status_of(procedure_of(team.id))


def test_advice_is_paid_for_once_shown_as_model_labelled_and_decides_nothing(team, server):
    screen_with(team, server, prices=A_DOLLAR_A_REPLY)
    draft = team.handed_in(
        references={"Chart.txt": b"Pulse 72."}, work={"By Jo Doe.txt": b"Rest for a week."}
    )
    assert offered(team.generalist) == [draft.pk]
    assert Screening.objects.get().job.lane == "models"
    cast.run_jobs()

    (request,) = server.requests
    for words in (PROMPT, "Chart.txt", "Pulse 72.", "Rest for a week.", "[-3] Gives a wrong dose"):
        assert words in request.text
    assert "Jo Doe" not in request.text
    assert "author@" not in request.text
    assert (where(draft), status(team).spend.cost) == (GENERALIST, 1)
    hold = take(draft=draft, person=team.generalist)
    for person, url in ((team.generalist, f"/review/{hold.pk}/"), (team.author, "")):
        words = cast.words(cast.signed_in(person).get(url or draft.get_absolute_url()))
        assert "Screening model-labelled" in words
        assert "Rubric: <b>Reject</b> it." in words

    review(draft, team.generalist, "returned")
    hand_in_again(draft, reply="It is fine as it is.")
    cast.run_jobs()
    assert len(server.requests) == 1


@pytest.mark.parametrize("reply", [error(500), error(401), say("No JSON.")])
def test_a_failure_holds_up_no_task_and_saving_tries_again(team, server, reply):
    server.script = [reply]
    system = screen_with(team, server)
    first, second = team.handed_in(), team.handed_in()
    cast.run_jobs()
    for person in (team.generalist, team.expert, team.final):
        review(first, person)
    assert (where(first), status(team).advised) == ("approved", 0)
    assert status(team).failed or status(team).cause

    server.script, sent = [answer(ADVICE)], len(server.requests)
    form = {"form": "screening", "system": system.pk}
    cast.administrator().post(f"/sets/{team.id}/review/stages/", form)
    cast.run_jobs()

    assert Screening.objects.get(round__draft=second).advice["summary"] == "It is thin."
    assert len(server.requests) == sent + 1


def test_a_cap_stops_the_screening_until_it_is_raised(team, server):
    system = screen_with(team, server, caps=Caps(Decimal("1.5")), prices=A_DOLLAR_A_REPLY)
    for _ in range(2):
        team.handed_in()
        cast.run_jobs()
    assert (status(team).advised, status(team).waiting, len(offered(team.generalist))) == (1, 1, 2)
    page = cast.administrator().get(f"/sets/{team.id}/review/stages/")
    assert "cap of $1.50" in cast.words(page)

    set_screening(set_id=team.id, system=system, caps=Caps(Decimal(5)), actor=None)
    cast.run_jobs()

    assert (status(team).advised, status(team).spend.cost) == (2, 2)
    with pytest.raises(Refusal, match="cap in dollars cannot hold"):
        screen_with(team, server, "unpriced")


def test_no_task_goes_to_a_system_that_was_turned_off_or_replaced(team, server):
    screen_with(team, server, "first")
    team.handed_in()
    set_screening(set_id=team.id, system=None, actor=None)
    team.handed_in()
    cast.run_jobs()
    assert server.requests == []

    screen_with(team, server, "second")
    cast.run_jobs()

    assert [request.model for request in server.requests] == ["second", "second"]
    assert not Job.objects.exclude(state="done").exists()


def test_a_task_too_long_for_the_model_is_cut_and_the_advice_says_so(team, server):
    server.script = lambda request: TOO_LONG if len(request.text) > 40_000 else answer(ADVICE)
    screen_with(team, server)
    team.handed_in(deliverable_text="Rest. " * 15_000)
    cast.run_jobs()

    assert Screening.objects.get().advice["unread"] == ["Deliverable"]
    assert PROMPT in server.requests[-1].text


def test_a_changed_prompt_has_a_new_version(team):
    prompt = screening_prompt.prompt_for(team.handed_in().revisions.get(), {}, 1000)

    digest = hashlib.sha256(repr(prompt).encode()).hexdigest()[:12]
    assert (screening_prompt.VERSION, digest) == (1, "2c919fa91032")


def test_a_set_in_review_verifies_and_is_deleted_with_its_screenings(team, server):
    screen_with(team, server)
    team.approved()
    held = team.handed_in()
    take(draft=held, person=team.generalist)
    cast.run_jobs()
    assert list(rule_faults()) == []
    release(draft=held, actor=None)
    Place.objects.all().delete()
    assert [fault.split(",")[0] for fault in rule_faults()] == [f"Draft {held.pk} is in review"]

    delete(subject=team.task_set, typed_name=team.task_set.name, actor=None)

    tables = [*apps.get_app_config("reviewing").get_models(), Batch, Event]
    assert [table for table in tables if table.objects.exists()] == []
