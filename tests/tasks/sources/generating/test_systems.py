from dataclasses import replace
from datetime import date

import pytest
from django.core.management import call_command

from accounts.models import AuditEvent
from blindgrade.agent.configuration import ModelConfiguration, Prices
from blindgrade.agent.scaffold import Scaffold
from blindgrade.errors import Refusal
from tasks.inference.models import Configuration
from tasks.inference.pricing import prices_set_for
from tasks.sources.generating.reference_names import names_in_sandbox
from tasks.sources.generating.systems import Recipe, add_system, recipe_of
from tasks.sources.importing import import_deliverables
from tasks.sources.importing.saving import save_system
from tasks.sources.models import System
from tests import cast
from tests.gdpval_layout import write_submission
from tests.generation import task_set_of

pytestmark = pytest.mark.django_db

LOCAL = ModelConfiguration("openai-chat", "small", base_url="http://127.0.0.1:8000/v1")
MODEL = ["--model", "openai-chat:small", "--base-url", LOCAL.base_url]
KEY = "sk-" + "a1B2" * 10


def test_adding_the_same_system_again_is_harmless_and_may_correct_its_price():
    first, _ = add_system(name="Small", recipe=Recipe(LOCAL))
    same = replace(LOCAL, request_timeout_seconds=600.0, prices=Prices(1, 2))
    assert add_system(name="small", recipe=Recipe(same)) == (first, False)
    assert prices_set_for(Configuration.objects.get()) == Prices(1, 2)
    assert AuditEvent.objects.filter(action="system.added").count() == 1


@pytest.mark.parametrize(
    ("recipe", "difference"),
    [
        (Recipe(replace(LOCAL, reasoning_effort="high")), "reasoning effort"),
        (Recipe(LOCAL, Scaffold(max_turns=5)), "max turns"),
        (Recipe(LOCAL, uses_short_prompt=True), "uses short prompt"),
    ],
)
def test_a_changed_configuration_needs_a_new_name(recipe, difference):
    add_system(name="small", recipe=Recipe(LOCAL))
    with pytest.raises(Refusal, match=f"differs in: {difference}\\."):
        add_system(name="small", recipe=recipe)
    assert Configuration.objects.count() == 1


def test_imported_and_generated_work_never_share_a_name(tmp_path):
    task_set = cast.import_set(tmp_path, [cast.task("a")], {"theirs": cast.work_by("theirs", "a")})
    for taken in ("Theirs", "Expert"):
        with pytest.raises(Refusal, match="Choose another"):
            add_system(name=taken, recipe=Recipe(LOCAL))
    voted_on = save_system("gpt-4")
    with pytest.raises(Refusal, match=r"or votes gave a system.* such as “gpt-4-agent”"):
        add_system(name="GPT-4", recipe=Recipe(LOCAL))
    assert System.objects.get(pk=voted_on.pk).configuration is None
    add_system(name="ours", recipe=Recipe(LOCAL))
    path = write_submission(tmp_path / "run", cast.work_by("ours", "a"))
    with pytest.raises(Refusal, match="are generated here"):
        import_deliverables(path=path, task_set=task_set, system_name="OURS", dry_run=True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--api-key-env", "BLINDGRADE_SECRET_KEY"], "own secrets"),
        (["--api-key-env", "DATABASE_URL"], "own secrets"),
        (["--api-key-env", "AWS_SECRET_ACCESS_KEY"], "own secrets"),
        (["--api-key-env", KEY], "never the key itself"),
        (["--api-key-env", "0A1B2C3D"[1:] * 5], "looks like a key"),
        (["--api-key-env", "plain_words_as_a_key"], "looks like a key"),
        (["--base-url", f"http://127.0.0.1/{KEY}/v1"], "holds a key"),
        (["--system-prompt", f"Use {KEY}."], "holds a key"),
        (["--best-of", "4"], "needs a judge"),
        (["--best-of", "4", "--judge", "nobody"], "no system named"),
        (["--input-price", "1"], "both"),
        (["--input-price", "nan", "--output-price", "1"], "price of input"),
        (["--provider-limit", "0"], "from 1 to"),
        (["--released-on", "last May"], "YYYY-MM-DD"),
        (["--system-prompt-file", "absent.txt"], "cannot be read"),
    ],
)
def test_bad_options_are_refused_with_the_cause_and_store_nothing(words, cause, monkeypatch):
    monkeypatch.setenv("MY_KEY", "plain_words_as_a_key")
    with pytest.raises(Refusal, match=cause) as refusal:
        call_command("system", "add", "small", *MODEL, *words)
    assert KEY not in str(refusal.value)
    assert (System.objects.count(), Configuration.objects.count()) == (0, 0)


def test_the_command_stores_the_papers_options_and_lists_them(capsys):
    call_command("system", "add", "judge", *MODEL, "--text-only")
    options = "--reasoning-effort high --self-check --short-prompt --best-of 4 --judge judge"
    later = "--input-price 1.5 --output-price 6 --provider-limit 3 --released-on 2025-08-07"
    call_command("system", "add", "best", *MODEL, *options.split(), *later.split())
    call_command("system", "list")
    assert capsys.readouterr().out.splitlines()[0] == (
        "best: openai-chat:small at http://127.0.0.1:8000/v1, no key, tools, high effort, "
        "self-check, short prompts, best of 4 by judge, $1.5 in and $6 out, 3 at once, "
        "released 2025-08-07"
    )
    assert recipe_of(System.objects.get(name="judge")) == Recipe(LOCAL, Scaffold(tools=False))


def test_any_kind_of_system_can_be_given_a_release_date_and_lose_it(tmp_path):
    task_set_of(tmp_path, "a")
    call_command("system", "set", "expert", "--released-on", "2025-01-31")
    assert System.objects.get().released_on == date(2025, 1, 31)
    call_command("system", "set", "expert", "--released-on", "none")
    assert System.objects.get().released_on is None
    with pytest.raises(Refusal, match="not a model"):
        call_command("system", "set", "expert", "--provider-limit", "2")


def test_reference_files_that_share_a_name_both_reach_the_sandbox():
    names = names_in_sandbox(["a.txt", "a.txt", "é" * 200 + ".pdf"])
    assert names == ["a.txt", "a (2).txt", "é" * 125 + ".pdf"]
