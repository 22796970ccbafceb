from decimal import Decimal

import pytest
from django.db import OperationalError

from blindgrade.agent.configuration import Prices
from blindgrade.agent.events import Responded
from blindgrade.agent.scaffold import Scaffold
from tasks.inference.caps import Caps
from tasks.inference.ledger import Ledger
from tasks.inference.models import Event
from tasks.inference.pricing import set_prices
from tasks.inference.progress import progress_of
from tasks.inference.providers import set_provider_limit
from tasks.jobs.attempts import Superseded, claim_job
from tasks.models import Job
from tasks.sources.generating import controls
from tasks.sources.generating.runs import open_transcripts, rows_of
from tests import cast
from tests.generation import (
    A_DOLLAR_A_REPLY,
    generated,
    model_system,
    standing,
    task_set_of,
    worker_threads,
)
from tests.installation import eventually
from tests.model_server import ModelServer, by_turn, error, say, shell

pytestmark = pytest.mark.django_db
with_threads = pytest.mark.django_db(transaction=True)

PRICED = {"prices": A_DOLLAR_A_REPLY}


@pytest.fixture
def server():
    with ModelServer([say("The work.")]) as running:
        yield running


def spend(generation):
    return progress_of(generation.pk).spend


def run_in_threads(generation, count=4):
    with worker_threads(count):
        eventually(lambda: not progress_of(generation.pk).is_under_way)


@with_threads
def test_a_batchs_cap_holds_when_workers_race_and_can_be_raised(tmp_path, server):
    server.script = [say("The work.", delay=0.1)]
    task_set, system = task_set_of(tmp_path, *"abcdefgh"), model_system(server, model=PRICED)
    generation = controls.generate(task_set=task_set, system=system, caps=Caps(Decimal("3.5")))
    run_in_threads(generation)
    assert standing(generation) == ("stopped", {"done": 3, "stopped": 5})
    assert "cap of $3.50 leaves $0.50" in progress_of(generation.pk).cause
    generated(task_set, system)
    assert len(server.requests) == 3
    controls.resume(generation=generation, caps=Caps(Decimal("8.5")))
    run_in_threads(generation)
    assert (standing(generation)[0], len(server.requests)) == ("finished", 8)
    assert spend(generation).cost == 8


@with_threads
def test_a_providers_limit_holds_when_workers_race(tmp_path, server):
    server.script = [say("The work.", delay=0.15)]
    system = model_system(server)
    set_provider_limit(host=system.configuration.host, limit=2)
    generation = controls.generate(task_set=task_set_of(tmp_path, *"abcdef"), system=system)
    run_in_threads(generation)
    assert (standing(generation)[0], len(server.requests)) == ("finished", 6)
    assert server.most_at_once <= 2


@with_threads
def test_a_cancel_ends_a_command_and_makes_no_deliverable(tmp_path, server):
    server.script = by_turn(shell("sleep 600"), say("Done."))
    system = model_system(server, scaffold=Scaffold(), model=PRICED)
    generation = controls.generate(task_set=task_set_of(tmp_path, "a"), system=system)
    with worker_threads(1):
        eventually(lambda: spend(generation).answered)
        controls.cancel(generation=generation)
        eventually(lambda: standing(generation) == ("cancelled", {"stopped": 1}))
    (row,) = rows_of(generation.runs.all())
    assert (row.run.origin, row.spend.cost, Job.objects.get().attempts) == (None, 1, 0)


def test_a_runs_cap_stops_that_run_alone_and_raising_it_pays_only_for_the_rest(tmp_path, server):
    def script(request):
        return shell("true") if "task long" in request.text and request.turn < 2 else say("Done.")

    server.script = script
    system = model_system(server, scaffold=Scaffold(), model=PRICED)
    task_set = task_set_of(tmp_path, "long", "short")
    generation = generated(task_set, system, caps=Caps(item_cost_cap=Decimal("2.5")))
    long, short = rows_of(generation.runs.all())
    assert (long.state, long.run.origin, long.spend.cost) == ("stopped", None, 2)
    assert ("run’s cap of $2.50" in long.cause, short.state) == (True, "done")
    generated(task_set, system, caps=Caps(item_cost_cap=Decimal("3.5")))
    assert (standing(generation)[0], len(server.requests)) == ("finished", 4)


def test_a_cap_in_tokens_holds_where_the_price_is_unknown(tmp_path, server):
    server.script = [say("The work.", usage=(980, 20))]
    task_set = task_set_of(tmp_path, *"abcdef")
    generation = generated(task_set, model_system(server), caps=Caps(token_cap=3900))
    assert standing(generation) == ("stopped", {"done": 3, "stopped": 3})
    total = spend(generation)
    assert (total.tokens, total.cost, total.cost_in_words) == (3000, None, "unknown")


def test_setting_a_price_fills_in_past_costs_and_a_change_can_leave_them(tmp_path, server):
    system = model_system(server)
    generation = generated(task_set_of(tmp_path, "a"), system)
    set_prices(configuration=system.configuration, prices=A_DOLLAR_A_REPLY)
    set_prices(configuration=system.configuration, prices=Prices(1, 1), keep_earlier_costs=True)
    (transcript,) = open_transcripts(run=generation.runs.get(), actor=None)
    assert [one.cost for one in transcript.events if isinstance(one, Responded)] == [1]
    assert spend(generation).cost == 1


def test_a_request_that_broke_off_makes_the_total_partial_and_counts_against_the_cap(
    tmp_path, server
):
    server.script = [error(429), say("Half of it", cut="drop"), say("The work.")]
    task_set, system = task_set_of(tmp_path, *"abcd"), model_system(server, model=PRICED)
    generation = generated(task_set, system, caps=Caps(Decimal("2.5")))
    assert standing(generation) == ("stopped", {"failed": 2, "done": 1, "stopped": 1})
    total = spend(generation)
    assert (total.cost, total.cost_in_words) == (None, "at least $1.00")
    assert total.caveats == ["1 request broke off, and may have been billed."]


def test_a_request_that_broke_off_with_no_price_counts_once_there_is_one(tmp_path, server):
    server.script = [say("Half of it", cut="drop"), say("The work.")]
    task_set, system = task_set_of(tmp_path, "a"), model_system(server)
    generated(task_set, system)
    set_prices(configuration=system.configuration, prices=A_DOLLAR_A_REPLY)
    generation = generated(task_set, system, caps=Caps(Decimal(2)))
    assert "cap of $2.00 leaves $0.95" in progress_of(generation.pk).cause


def test_an_attempt_given_up_for_dead_enters_what_it_paid_but_cannot_go_on(tmp_path, server):
    system = model_system(server, model=PRICED)
    generation = controls.generate(task_set=task_set_of(tmp_path, "a"), system=system)
    slow = Ledger(claim_job(Job.objects.get().pk))
    assert slow.why_not_pay(Decimal(1)) is None
    Job.objects.update(attempt_token="another")
    assert spend(generation).lost == 1
    with pytest.raises(Superseded):
        slow.record(Responded(text="Late.", cost=Decimal(1)))
    with pytest.raises(Superseded):
        slow.why_not_pay(Decimal(1))
    assert (spend(generation).cost, Event.objects.count()) == (1, 0)
    cast.run_jobs()
    assert server.requests == []


def test_a_paid_response_outwaits_a_busy_database(tmp_path, server, monkeypatch):
    create, refused = Event.objects.create, []

    def busy_once(**fields):
        if "responded" in fields["content"] and not refused:
            refused.append(fields)
            raise OperationalError("database is locked")
        return create(**fields)

    monkeypatch.setattr(Event.objects, "create", busy_once)
    generation = generated(task_set_of(tmp_path, "a"), model_system(server))
    assert (standing(generation)[0], len(server.requests), len(refused)) == ("finished", 1, 1)
