import re
from decimal import Decimal

import openpyxl
import pytest
from django.core.management import call_command

from accounts.models import AuditEvent
from blindgrade.agent.scaffold import Scaffold
from blindgrade.documents.errors import MachineFault
from blindgrade.errors import Refusal
from grading.studies.drafting import Options, create_study
from grading.studies.opening import open_study
from tasks import storage
from tasks.inference.connection_tests import verdict_of
from tasks.inference.progress import progress_of
from tasks.jobs.workers import report_alive
from tasks.models import Lane, TaskVersion
from tasks.sources.generating import controls
from tasks.sources.generating.estimates import estimate_of
from tasks.sources.generating.missing import missing_samples
from tasks.sources.generating.planning import plan_generation
from tasks.sources.generating.runs import open_transcripts, rows_of
from tasks.sources.generating.systems import ask_for_connection_test
from tasks.sources.models import Origin, Run
from tests import cast
from tests.generation import A_DOLLAR_A_REPLY, generated, model_system, standing, task_set_of
from tests.model_server import ModelServer, answer, by_turn, error, say, shell

pytestmark = pytest.mark.django_db

PRICED = {"prices": A_DOLLAR_A_REPLY}


@pytest.fixture
def server():
    with ModelServer([say("The work.")]) as running:
        yield running


def work_of(system):
    origins = Origin.objects.filter(system=system).order_by("version", "sample")
    return [(one.version.task.external_id, one.sample, one.deliverable.text) for one in origins]


def test_only_the_samples_that_are_missing_are_made(tmp_path, server):
    task_set, system = task_set_of(tmp_path, "a", "b"), model_system(server)
    generated(task_set, system, most_tasks=1)
    generated(task_set, system, samples=2)
    assert generated(task_set, system, samples=2) is None
    assert work_of(system) == [(task, n, "The work.") for task in "ab" for n in (1, 2)]
    assert len(server.requests) == 4


def test_starting_twice_before_a_worker_comes_makes_one_batch(tmp_path, server):
    task_set, system = task_set_of(tmp_path, "a"), model_system(server)
    assert controls.generate(task_set=task_set, system=system) == generated(task_set, system)
    assert len(server.requests) == 1


def test_a_trial_after_a_cancelled_batch_runs_only_the_trial(tmp_path, server):
    task_set, system = task_set_of(tmp_path, "a", "b", "c"), model_system(server)
    generation = controls.generate(task_set=task_set, system=system)
    controls.cancel(generation=generation)
    cast.run_jobs()
    assert standing(generation) == ("cancelled", {"stopped": 3})
    generated(task_set, system, most_tasks=1)
    assert standing(generation) == ("incomplete", {"done": 1, "stopped": 2})
    actions = AuditEvent.objects.filter(action__startswith="generation.").order_by("pk")
    assert [one.action[11:] for one in actions] == ["started", "cancelled", "started"]


def test_a_text_only_system_reads_the_references_with_their_numbers(tmp_path, server):
    book = openpyxl.Workbook()
    book.active.append(["Beds", 4217])
    book.save(tmp_path / "beds.xlsx")
    files = {"Beds.xlsx": tmp_path / "beds.xlsx", "note.txt": "Ward nine.", "scan.png": b"\x89PNG"}
    task_set = task_set_of(tmp_path, "a", reference_files=files, rubric_pretty="[+2] Secret item")
    generated(task_set, model_system(server))
    (request,) = server.requests
    for shown in ("A1: Beds | B1: 4217", "Ward nine.", "scan.png"):
        assert shown in request.text
    assert not re.search("Secret item|Work by expert", request.text)


def test_a_reference_that_this_machine_fails_to_read_makes_a_missing_sample(
    tmp_path, server, monkeypatch
):
    def broken(*_, **__):
        raise MachineFault("The converters could not be started.")

    monkeypatch.setattr("tasks.sources.generating.file_texts.scrub_file", broken)
    task_set = task_set_of(tmp_path, "a", reference_files={"note.txt": "Never read."})
    (row,) = rows_of(generated(task_set, model_system(server)).runs.all())
    assert (row.state, server.requests) == ("failed", [])
    assert row.cause == "note.txt could not be read. The converters could not be started."


def test_a_short_prompt_goes_to_the_model_alone_and_a_task_without_one_is_named(tmp_path, server):
    tasks = [cast.task("a", prompt="All the context.", short_prompt="Brief."), cast.task("b")]
    task_set = cast.import_set(tmp_path, tasks, {})
    system = model_system(server, uses_short_prompt=True)
    assert "1 task (b)" in plan_generation(task_set=task_set, system=system).warnings[0]
    generated(task_set, system)
    (request,) = server.requests
    assert ("Brief." in request.text, "All the context." in request.text) == (True, False)
    shown = first_pair(task_set)
    assert ("Brief." in shown, "All the context." in shown) == (False, True)


def first_pair(task_set):
    study = open_study(study=create_study(name="study", task_set=task_set, options=Options()))
    cast.run_jobs()
    grader = cast.grader(study)
    return cast.words(grader.get(cast.next_pair(grader)))


def test_an_empty_short_prompt_changes_no_task(tmp_path):
    task_set_of(tmp_path / "first", "a")
    task_set_of(tmp_path / "second", "a", short_prompt="")
    assert TaskVersion.objects.count() == 1
    task_set_of(tmp_path / "third", "a", short_prompt="Brief.")
    assert TaskVersion.objects.count() == 2


@pytest.mark.parametrize(
    ("reply", "ending"),
    [
        (say("I cannot help with that.", finish="refusal"), "refusal"),
        (say(""), "empty"),
        (shell("true"), "turn_limit"),
    ],
)
def test_a_poor_ending_is_the_models_result_and_reaches_graders(tmp_path, server, reply, ending):
    server.script, task_set = [reply], task_set_of(tmp_path, "a")
    scaffold = Scaffold(tools=ending == "turn_limit", max_turns=1)
    generation = generated(task_set, model_system(server, scaffold=scaffold))
    (row,) = rows_of(generation.runs.all())
    assert (row.state, row.ending) == ("done", ending)
    shown = first_pair(task_set)
    assert "Work by expert on a" in shown
    assert ("Nothing was handed in" in shown) == (ending != "refusal")


def test_a_servers_failure_is_a_missing_sample_until_a_retry_goes_on_from_it(
    tmp_path, server, capsys
):
    server.script = [say("First."), shell("echo 7 > deliverable_files/n.txt"), error(503)]
    task_set, system = task_set_of(tmp_path, "a", "b"), model_system(server, scaffold=Scaffold())
    generation = generated(task_set, system)
    assert standing(generation) == ("incomplete", {"done": 1, "failed": 1})
    second = task_set.current_versions().last()
    assert missing_samples(task_set=task_set, systems=[system]) == {(system.pk, second.pk): 1}
    create_study(name="study", task_set=task_set, options=Options())
    call_command("study", "check", "study")
    assert "“model” still lacks 1 sample." in capsys.readouterr().out
    before = AuditEvent.objects.latest("pk").created_at

    server.script = [say("Second.")]
    assert controls.retry_failed(generation=generation) == 1
    cast.run_jobs()
    origin = Origin.objects.get(system=system, version=second)
    assert storage.read(origin.deliverable.files.get().blob) == b"7\n"
    assert (origin.file_names, len(server.requests)) == (["n.txt"], 4)
    assert missing_samples(task_set=task_set, systems=[system]) == {}
    assert sum(missing_samples(task_set=task_set, systems=[system], as_of=before).values()) == 1


@pytest.mark.parametrize(
    "reply",
    [
        error(401, "Incorrect API key."),
        error(429, body={"error": {"message": "No quota.", "code": "insufficient_quota"}}),
    ],
)
def test_a_bad_key_or_a_spent_quota_stops_the_whole_batch_at_once(tmp_path, server, reply):
    server.script = [reply]
    generation = generated(task_set_of(tmp_path, "a", "b", "c"), model_system(server))
    assert (standing(generation), len(server.requests)) == (("stopped", {"stopped": 3}), 1)
    assert re.search("Incorrect API key|No quota", progress_of(generation.pk).cause)
    server.script = [say("The work.")]
    controls.resume(generation=generation)
    cast.run_jobs()
    assert standing(generation) == ("finished", {"done": 3})


def test_a_batch_stops_when_run_after_run_gets_no_response(tmp_path, server):
    server.script = [error(500)]
    generation = generated(task_set_of(tmp_path, "a"), model_system(server), samples=12)
    assert standing(generation) == ("stopped", {"failed": 10, "stopped": 2})


def test_a_missing_key_is_blamed_on_the_process_that_lacks_it(tmp_path, server):
    task_set = task_set_of(tmp_path, "a")
    system = model_system(server, model={"api_key_env": "UNSET_MODEL_KEY"})
    with pytest.raises(Refusal, match=r"UNSET_MODEL_KEY is not set\. No worker is up"):
        call_command("generate", "--set", "set", "--system", "model")
    assert Run.objects.count() == 0
    test, generation = ask_for_connection_test(system), generated(task_set, system)
    for message in (progress_of(generation.pk).cause, verdict_of(test.pk).message):
        assert re.match("The worker on .* has no variable UNSET_MODEL_KEY", message)
    assert server.requests == []


def test_without_a_sandbox_only_a_text_only_system_starts(tmp_path, server):
    report_alive(name="worker", lane=Lane.MODELS, why_no_sandbox="Install bubblewrap.")
    task_set = task_set_of(tmp_path, "a")
    with pytest.raises(Refusal, match="Install bubblewrap"):
        generated(task_set, model_system(server, "agent", scaffold=Scaffold()))
    assert standing(generated(task_set, model_system(server))) == ("finished", {"done": 1})


def judging(request):
    if request.model == "judge":
        shown = re.findall(r"Take (\d)", request.text)
        return answer({"reason": "It is the second.", "best": shown.index("2") + 1})
    return None


def best_of_three(server):
    judge = model_system(server, "judge", model=PRICED | {"model": "judge"})
    return model_system(server, model=PRICED, best_of=3, judge=judge)


def test_the_judges_pick_is_the_deliverable_and_every_take_is_paid_for(tmp_path, server):
    server.script = lambda request: judging(request) or say(f"Take {len(server.requests)}")
    task_set = task_set_of(tmp_path, "a", rubric_pretty="[+2] Secret item")
    system = best_of_three(server)
    (row,) = rows_of(generated(task_set, system).runs.all())
    assert (work_of(system), row.spend.cost) == ([("a", 1, "Take 2")], 4)
    assert not any(re.search("Secret item|Work by expert", one.text) for one in server.requests)
    transcripts = open_transcripts(run=row.run, actor=None)
    assert [one.is_chosen for one in transcripts] == [False, True, False, False]
    assert [one.is_judge for one in transcripts] == [False, False, False, True]
    assert AuditEvent.objects.latest("pk").action == "origins.transcript-viewed"


def test_a_failed_take_or_judge_is_retried_alone_and_nothing_is_picked_till_then(tmp_path, server):
    server.script = [say("Take 1"), say("Take 2"), error(500)]
    system = best_of_three(server)
    generation = generated(task_set_of(tmp_path, "a"), system)
    assert (standing(generation)[1], len(server.requests)) == ({"failed": 1}, 3)
    for script, state, requests in (([say("Take 3")], "failed", 7), (judging, "done", 8)):
        server.script = script
        controls.retry_failed(generation=generation)
        cast.run_jobs()
        assert (standing(generation)[1], len(server.requests)) == ({state: 1}, requests)
    assert work_of(system) == [("a", 1, "Take 2")]


def test_an_estimate_states_its_assumption_until_runs_replace_it(tmp_path, server):
    server.script = by_turn(say("The work."))
    task_set, system = task_set_of(tmp_path, "a", "b"), model_system(server, model=PRICED)
    assumed = estimate_of(plan_generation(task_set=task_set, system=system))
    assert (assumed.cost, "assumes 1 request a run" in assumed.basis) == ((100, 1000), True)
    generated(task_set, system, samples=3)
    measured = estimate_of(plan_generation(task_set=task_set, system=system, samples=8))
    assert (measured.runs, measured.cost) == (10, (Decimal(9), Decimal(11)))
    unpriced = model_system(server, "other", model={"model": "other"})
    assert estimate_of(plan_generation(task_set=task_set, system=unpriced)).cost is None


def test_an_estimate_says_how_far_a_cap_can_be_passed_without_a_limit_on_output(tmp_path, server):
    task_set = task_set_of(tmp_path, "a")

    def basis(name, **model):
        system = model_system(server, name, model=PRICED | model)
        return estimate_of(plan_generation(task_set=task_set, system=system)).basis

    assert re.search(
        r"room for 32,000 a response.* up to 24 at once.* \$500\.00 for 10,000 tokens",
        basis("open", max_output_tokens=None, context_tokens=200_000),
    )
    assert "cap" not in basis("limited", max_output_tokens=64_000)
    assert "cap" not in basis("small", max_output_tokens=None, context_tokens=4096)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--samples", "0"], "number of samples"),
        (["--tasks", "-1"], "number of tasks"),
        (["--cap", "lots"], "--cap takes a number"),
        (["--cap", "nan"], "above \\$0"),
        (["--run-token-cap", "0"], "from 1 to"),
        (["--cap", "5"], "cap in dollars cannot hold. Set its prices, or give a cap in tokens"),
        (["--system", "expert"], "not a model"),
    ],
)
def test_the_command_refuses_bad_options_before_it_starts_a_run(tmp_path, server, words, cause):
    task_set_of(tmp_path, "a")
    model_system(server)
    with pytest.raises(Refusal, match=cause):
        call_command("generate", "--set", "set", "--system", "model", *words)
    assert Run.objects.count() == 0
