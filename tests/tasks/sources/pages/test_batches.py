from decimal import Decimal

from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import AuditEvent
from blindgrade.agent.scaffold import Scaffold
from tasks.inference.caps import Caps
from tasks.inference.models import Batch
from tasks.jobs.attempts import run_job
from tasks.models import Job
from tasks.sources.generating.controls import generate, why_cannot_run
from tasks.sources.models import Generation, Run
from tests import cast
from tests.cast import page, words
from tests.generation import A_DOLLAR_A_REPLY, generated, model_system, standing, task_set_of
from tests.model_server import error, say
from tests.tasks.sources.pages.polling import poll, poll_url, swapped

PRICED = {"prices": A_DOLLAR_A_REPLY}


def estimate_url(task_set, system, more="samples=1"):
    return f"/systems/generate/estimate/?task_set={task_set.pk}&system={system.pk}&{more}"


def url_of(generation):
    return f"/systems/batches/{generation.pk}/"


def buttons(response):
    return [button.text for button in page(response).select("#standing :is(button, .button)")]


def listed(response):
    return [link.text for link in page(response).select("#runs tbody a")]


def test_the_estimate_spends_nothing_and_a_double_click_starts_one_batch(admin, server, tmp_path):
    task_set, system = task_set_of(tmp_path, "a", "b", "c"), model_system(server, model=PRICED)
    url = estimate_url(task_set, system, "samples=2&most_tasks=2")
    shown = admin.get(url)
    assert "Start 4 runs?" in words(shown)
    assert "$200.00 to $2,000.00" in words(shown)
    assert not Batch.objects.exists()

    start = {"new_runs": page(shown).select_one("[name=new_runs]")["value"], "cost_cap": "9.50"}
    first, second = admin.post(url, start), admin.post(url, start)
    cast.run_jobs()
    late = admin.post(url, start)
    assert first.url == second.url == late.url == url_of(Generation.objects.get())
    assert (len(server.requests), Batch.objects.get().cost_cap) == (4, Decimal("9.50"))
    assert AuditEvent.objects.get(action="generation.started").actor == admin.person
    assert "There is nothing to make" in words(admin.get(url))
    assert "model on set" in words(admin.get(f"/sets/{task_set.pk}/"))


def test_no_more_is_started_than_the_estimate_was_for(admin, server, tmp_path):
    url = estimate_url(task_set_of(tmp_path, "a", "b"), model_system(server))
    assert "nothing was started" in words(admin.post(url, {"new_runs": 1}))
    assert "A cap is above $0" in words(admin.post(url, {"new_runs": 2, "cost_cap": 0}))
    assert "cannot hold" in words(admin.post(url, {"new_runs": 2, "cost_cap": 5}))
    assert not Batch.objects.exists()


def test_with_no_price_only_tokens_can_be_capped(admin, server, tmp_path):
    shown = admin.get(estimate_url(task_set_of(tmp_path, "a"), model_system(server)))
    fields = [field["name"] for field in page(shown).select("main input[type=number]")]
    assert fields == ["token_cap", "item_token_cap"]
    assert "at a price that is unknown" in words(shown)
    assert "$" not in words(shown)


def test_a_plan_that_cannot_be_made_goes_back_to_the_choice(admin, server, tmp_path):
    task_set, system = task_set_of(tmp_path, "a"), model_system(server, uses_short_prompt=True)
    assert "short_prompt column" in words(admin.get(estimate_url(task_set, system)))
    assert "or equal to 1" in words(admin.get(estimate_url(task_set, system, "samples=0")))


def test_a_broken_sandbox_is_named_with_its_mend(admin, server, tmp_path, worker_is_up):
    worker_is_up("Install it with: sudo apt-get install bubblewrap")
    task_set, system = task_set_of(tmp_path, "a"), model_system(server, scaffold=Scaffold())
    url = estimate_url(task_set, system)
    for shown in (
        admin.get(url),
        admin.post(url, {"new_runs": 1}),
        admin.get(f"/systems/{system.pk}/"),
    ):
        assert "install bubblewrap" in words(shown)
    assert not Batch.objects.exists()
    text_only = model_system(server, "text")
    assert "bubblewrap" not in words(admin.get(estimate_url(task_set, text_only)))


def test_with_no_worker_up_the_web_servers_own_sandbox_stops_nothing(
    admin, server, tmp_path, monkeypatch
):
    monkeypatch.setattr("tasks.sources.generating.controls.why_no_sandbox", lambda: "No bwrap.")
    task_set, system = task_set_of(tmp_path, "a"), model_system(server, scaffold=Scaffold())
    batch = admin.post(estimate_url(task_set, system), {"new_runs": 1}).url
    for action in ("cancel", "retry", "resume"):
        admin.post(batch, {"action": action})
    assert "No bwrap" not in words(admin.get(batch))
    assert standing(Generation.objects.get()) == ("running", {"queued": 1})
    assert "No bwrap" in why_cannot_run(system)  # a command would do the work here


def test_going_on_with_an_unfinished_batch_offers_its_caps(admin, server, tmp_path):
    task_set, system = task_set_of(tmp_path, "a", "b"), model_system(server, model=PRICED)
    generated(task_set, system, caps=Caps(Decimal("1.5")))
    shown = admin.get(estimate_url(task_set, system))
    assert "(cost: $1.00) count against the caps" in words(shown)
    assert page(shown).select_one("#id_cost_cap")["value"] == "1.5"


def test_a_poll_sends_what_changed_and_ends_with_the_batch(admin, server, tmp_path, worker_is_up):
    generation = generate(task_set=task_set_of(tmp_path, "a", "b"), system=model_system(server))
    assert "No worker for models is running" in words(admin.get(url_of(generation)))
    assert poll_url(admin.get(url_of(generation), {"live": "off"})) is None
    worker_is_up()
    shown = admin.get(url_of(generation))
    assert swapped(poll(admin, shown)) == []

    run_job(Job.objects.filter(state="queued").earliest("pk").pk)
    half = poll(admin, shown)
    assert swapped(half) == ["spend", "runs"]
    assert "Made 1 of 2" in words(half)
    assert "Cost unknown" in words(half)
    assert "$" not in words(half)

    cast.run_jobs()
    last = poll(admin, half)
    assert "Finished." in words(last)
    assert "Create a study" in words(last)
    assert poll_url(last) is None


def test_a_finished_batch_says_how_many_runs_handed_in_nothing(admin, server, tmp_path):
    server.script = [say("")]
    shown = admin.get(url_of(generated(task_set_of(tmp_path, "a"), model_system(server))))
    assert "Of its runs, 1 handed in nothing." in page(shown).select_one("#standing .warning").text


def test_runs_are_found_by_their_occupation(admin, server, tmp_path):
    tasks = [cast.task("a"), cast.task("b", occupation="Lawyers")]
    generation = generate(
        task_set=cast.import_set(tmp_path, tasks, {}), system=model_system(server)
    )
    found = admin.get(url_of(generation), {"q": "lawyer"})
    assert (listed(found), page(found).select_one("#runs .occupation").text) == (["b"], "Lawyers")


def test_a_poll_takes_as_many_queries_for_many_runs_as_for_two(admin, server, tmp_path):
    task_set, counts = task_set_of(tmp_path, "a", "b"), []
    for samples in (1, 30):
        system = model_system(server, f"model {samples}")
        generation = generate(task_set=task_set, system=system, samples=samples)
        for run in generation.runs.all()[: min(samples, 3)]:
            run_job(run.item.conversations.get().job_id)
        shown = admin.get(url_of(generation))
        with CaptureQueriesContext(connection) as queries:
            poll(admin, shown)
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 16
    assert len(listed(shown)) == 50
    assert len(listed(admin.get(url_of(generation), {"page": 2}))) == 10
    assert listed(admin.get(url_of(generation), {"q": "B", "state": "queued"})) == ["b"] * 29


def test_a_cancelled_batch_resumes(admin, server, tmp_path):
    generation = generate(task_set=task_set_of(tmp_path, "a"), system=model_system(server))
    assert buttons(admin.get(url_of(generation))) == ["Cancel the batch"]
    shown = admin.post(url_of(generation), {"action": "cancel"}, follow=True)
    cast.run_jobs()
    assert (buttons(shown), server.requests) == (["Resume"], [])
    admin.post(url_of(generation), {"action": "resume"})
    cast.run_jobs()
    assert standing(generation) == ("finished", {"done": 1})


def test_a_batch_at_its_cap_goes_on_once_the_cap_is_raised(admin, server, tmp_path):
    task_set, system = task_set_of(tmp_path, "a", "b"), model_system(server, model=PRICED)
    generation = generated(task_set, system, caps=Caps(Decimal("1.5")))
    shown = admin.get(url_of(generation))
    assert "cap of $1.50 leaves $0.50" in words(shown)
    assert "Cost $1.00 of $1.50" in words(shown)
    assert buttons(shown) == ["Raise a cap"]
    assert page(shown).select("#caps[open]")

    refused = admin.post(url_of(generation), {"action": "set-caps", "cost_cap": "-1"})
    assert "A cap is above $0" in words(refused)
    admin.post(url_of(generation), {"action": "set-caps", "cost_cap": "3"})
    cast.run_jobs()
    assert (standing(generation), len(server.requests)) == (("finished", {"done": 2}), 2)


def test_a_bad_key_stops_the_batch_and_says_how_to_go_on(admin, server, tmp_path):
    server.script = [error(401, "Incorrect API key.")]
    shown = admin.get(url_of(generated(task_set_of(tmp_path, "a", "b"), model_system(server))))
    assert words(shown).count("Incorrect API key.") == 1
    assert "Mend that, and then resume." in words(shown)
    assert buttons(shown) == ["Resume"]


def test_failed_runs_are_told_from_refusals_and_alone_are_retried(admin, server, tmp_path):
    server.script = [
        say("Fine."),
        error(503, "Overloaded."),
        say("No.", finish="refusal"),
        say("Ok."),
    ]
    generation = generated(task_set_of(tmp_path, "a", "b", "c"), model_system(server))
    url = url_of(generation)
    assert "Overloaded." in page(admin.get(url)).select_one(".causes").text
    assert listed(admin.get(url, {"state": "failed"})) == ["b"]
    assert listed(admin.get(url, {"state": "refusal"})) == ["c"]
    assert "No run matches" in words(admin.get(url, {"state": "nonsense"}))

    assert "Trying 1 run again" in words(admin.post(url, {"action": "retry"}, follow=True))
    cast.run_jobs()
    assert (Run.objects.filter(origin=None).count(), len(server.requests)) == (0, 4)


def test_a_finished_batch_leads_into_an_open_study_of_its_set(admin, server, tmp_path):
    study = cast.running_study(tmp_path, [cast.task("a")])
    shown = admin.get(url_of(generated(study.task_set, model_system(server, "new & odd"))))
    link = page(shown).find("a", string="Add it to study")
    assert "Add new & odd to study?" in words(admin.get(link["href"]))
