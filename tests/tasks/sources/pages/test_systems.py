import subprocess
import sys
from datetime import date

import pytest

from accounts.models import AuditEvent
from blindgrade.agent.configuration import ModelConfiguration, Prices
from blindgrade.agent.scaffold import SELF_CHECK_PROMPT, Scaffold
from tasks.inference.models import ConnectionTest
from tasks.inference.pricing import prices_set_for
from tasks.sources.generating.systems import Recipe, add_system, recipe_of
from tasks.sources.models import System
from tests import cast
from tests.cast import page, words
from tests.generation import generated, model_system, task_set_of
from tests.model_server import error
from tests.tasks.sources.pages.polling import poll, poll_url

LEAST = {"name": "big", "provider": "anthropic", "model": "some-model"}
KEY = "sk-" + "a1" * 20


def filled_in(response):
    """What a browser would send from the page's form."""
    form, values = page(response).select_one("main form"), {}
    for field in form.select("input:not([type=checkbox]), input[checked]"):
        values[field["name"]] = field.get("value", "on" if field.has_attr("checked") else "")
    for field in form.select("select"):
        values[field["name"]] = (field.select_one("[selected]") or field.option)["value"]
    for field in form.select("textarea"):
        values[field["name"]] = field.text.removeprefix("\n").replace("\n", "\r\n")
    return values


def test_with_nothing_yet_each_page_says_what_to_do(admin):
    assert "Add your first model" in words(admin.get("/systems/"))
    shown = words(admin.get("/systems/generate/"))
    assert "Import a task set first." in shown
    assert "Add a model first." in shown


def test_three_fields_add_a_model_with_the_commands_defaults(admin):
    blank = admin.get("/systems/new/")
    assert not page(blank).select("details[open]")
    for values in (LEAST, filled_in(blank) | LEAST):
        shown = words(admin.post("/systems/new/", values, follow=True))
    assert recipe_of(System.objects.get()) == Recipe(ModelConfiguration("anthropic", "some-model"))
    assert "ANTHROPIC_API_KEY" in shown
    assert "Its price is unknown" in shown
    assert AuditEvent.objects.get(action="system.added").actor == admin.person


def test_a_copy_keeps_every_option_but_those_that_are_changed(admin, server):
    options = {"reasoning_effort": "high", "temperature": 0, "top_p": 0.5, "sees_images": False}
    options |= {"api_key_env": "MY_KEY", "context_tokens": 9000, "request_timeout_seconds": 1.5}
    original = model_system(
        server,
        scaffold=Scaffold("Be brief.\nBe kind.", False, SELF_CHECK_PROMPT, 7, 60, 5, 900),
        model=options,
        uses_short_prompt=True,
        best_of=3,
        judge=model_system(server, "judge"),
    )
    url = f"/systems/{original.pk}/copy/"
    form = admin.get(url)
    assert len(page(form).select("details[open]")) == 4
    admin.post(url, filled_in(form) | {"name": "copy"})
    assert recipe_of(System.objects.get(name="copy")) == recipe_of(original)

    refused = admin.post(url, filled_in(form) | {"name": "model", "max_turns": 8})
    assert "differs in: max turns" in words(refused)
    assert "The best of 3, by judge" in words(admin.get(f"/systems/{original.pk}/"))


@pytest.mark.parametrize(
    ("field", "value", "marked", "mend"),
    [
        ("temperature", "1.5", "temperature", "from 0 to 1"),
        ("base_url", "localhost:8000", "base_url", "must be a web address"),
        ("max_turns", "0", "max_turns", "at least 1"),
        ("best_of", "2", "judge", "needs a judge"),
        ("api_key_env", "DATABASE_URL", "api_key_env", "own secrets"),
    ],
)
def test_a_fault_is_marked_at_its_field_which_is_unfolded(admin, field, value, marked, mend):
    fault = page(admin.post("/systems/new/", LEAST | {field: value})).select_one(".field-error")
    assert fault["id"] == f"id_{marked}_error"
    assert mend in fault.text
    assert not fault.find_parent("details", open=False)
    assert not System.objects.exists()


@pytest.mark.parametrize(
    "typed",
    [
        {"api_key_env": KEY},
        {"api_key_env": KEY[3:]},
        {"base_url": f"https://me:{KEY[3:]}@example.org/v1"},
        {"name": KEY},
        {"model": KEY, "name": ""},
        {"system_prompt": f"Keep this. {KEY}"},
    ],
)
def test_a_pasted_key_is_neither_stored_nor_sent_back(admin, typed):
    response = admin.post("/systems/new/", LEAST | typed)
    assert KEY[3:] not in response.text
    assert "variable" in page(response).select(".field-error")[-1].text
    assert ("Keep this." in response.text) == ("system_prompt" in typed)
    assert not System.objects.exists()


def test_setting_prices_makes_an_unknown_cost_known(admin, server, tmp_path):
    system = model_system(server)
    generated(task_set_of(tmp_path, "a"), system)
    url = f"/systems/{system.pk}/"
    assert "1 of 1 unknown" in words(admin.get(url))

    half = {"change": "prices", "input_per_million": 0}
    assert "Output This field is required" in words(admin.post(url, half))
    shown = words(admin.post(url, half | {"output_per_million": 50_000}, follow=True))
    assert "1 of 1 $1.00" in shown
    assert prices_set_for(system.configuration) == Prices(0, 50_000)


def test_a_vendors_model_shows_its_list_price(admin):
    system, _ = add_system(name="old", recipe=Recipe(ModelConfiguration("openai", "gpt-4o")))
    assert "$2.50 in and $10.00 out" in words(admin.get(f"/systems/{system.pk}/"))


def test_the_providers_limit_is_shared_by_its_systems(admin, server):
    one, other = model_system(server), model_system(server, "other", model={"model": "other"})
    admin.post(f"/systems/{one.pk}/", {"change": "limit", "limit": 3})
    admin.post(f"/systems/{one.pk}/", {"change": "limit", "limit": 0})
    assert page(admin.get(f"/systems/{other.pk}/")).select_one("#id_limit")["value"] == "3"


def test_imported_work_has_a_release_date_and_nothing_to_run(admin, tmp_path):
    cast.import_set(tmp_path, [cast.task("a")], {"old": cast.work_by("old", "a")})
    url = f"/systems/{System.objects.get(name='old').pk}/"
    admin.post(url, {"change": "release", "released_on": "2024-05-13"})
    assert "YYYY-MM-DD" in words(admin.post(url, {"change": "release", "released_on": "5/6/24"}))
    assert System.objects.get(name="old").released_on == date(2024, 5, 13)
    assert "old Imported 1 13 May 2024" in words(admin.get("/systems/"))
    assert admin.post(f"{url}test/").status_code == admin.get(f"{url}copy/").status_code == 404

    admin.post(url, {"change": "release", "released_on": ""})
    assert System.objects.get(name="old").released_on is None


def test_a_connection_test_waits_for_a_worker_and_says_what_is_wrong(admin, server, worker_is_up):
    server.script = [error(401, "Incorrect API key."), *server.script]
    url = f"/systems/{model_system(server).pk}/test/"
    admin.post(url)
    waiting = admin.post(url, follow=True)
    assert "No worker for models is running" in words(waiting)
    assert (ConnectionTest.objects.count(), server.requests) == (1, [])

    worker_is_up()
    cast.run_jobs()
    answer = poll(admin, waiting)
    assert "It does not work." in words(answer)
    assert "Incorrect API key." in words(answer)
    assert "No worker" not in words(answer)
    assert poll_url(answer) is None

    again = admin.post(url, follow=True)
    cast.run_jobs()
    assert "It answers." in words(poll(admin, again))


def test_the_pages_load_no_model_library():
    script = (
        "import django, sys; django.setup(); import config.urls\n"
        "from blindgrade.agent.configuration import ModelConfiguration\n"
        "from tasks.sources.pages.describing import list_price_of\n"
        "assert list_price_of(ModelConfiguration('openai', 'gpt-4o'))\n"
        "print({'pydantic_ai', 'openai', 'anthropic', 'google.genai'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
