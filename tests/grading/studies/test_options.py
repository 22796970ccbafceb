import pytest
from django.core.management import call_command

from blindgrade.errors import Refusal
from grading.models import Study
from grading.studies.drafting import Options, create_study
from grading.studies.options import options_of
from tests import cast
from tests.cast import page, task, words, work_by

pytestmark = pytest.mark.django_db

FORM = {"name": "study", "baseline": "expert", "systems": ["one"], "graders_per_comparison": "3"}
ASKS = ("ask_confidence", "ask_severity", "ask_specification", "ask_guess")
CHOSEN = Options(
    design="ranking",
    rubric="scored",
    loss_reasons=["Tone", "Wrong sums"],
    lease_hours=48,
    quota=5,
    **dict.fromkeys(ASKS, True),
)


@pytest.fixture
def task_set(tmp_path):
    return cast.import_set(tmp_path, [task("a")], {"one": work_by("one", "a")})


def test_the_form_sets_every_option_and_shows_it_again(task_set):
    client = cast.administrator()
    assert not page(client.get(f"/studies/new/{task_set.pk}/")).select("details[open]")
    fields = FORM | dict.fromkeys([*ASKS, "allow_downloads"], "on")
    fields |= {"design": "ranking", "rubric": "scored", "lease_hours": "48", "quota": "5"}
    fields |= {"reasons": "own", "own_reasons": " Tone\r\n\r\nWrong   sums"}
    url = client.post(f"/studies/new/{task_set.pk}/", fields).url
    assert options_of(Study.objects.get()) == CHOSEN
    shown = words(client.get(url))
    assert "Rubric Scored item by item. Reasons for a loss Tone; Wrong sums." in shown
    assert "Lease 48 hours from the grader’s last activity. Quota At most 5" in shown
    form = page(client.get(f"{url}edit/"))
    assert form.select_one("details[open] [name=own_reasons]").text.strip() == "Tone\nWrong sums"
    assert form.select_one("[name=reasons][checked]")["value"] == "own"

    client.post(f"{url}edit/", fields | {"reasons": "standard", "quota": "", "lease_hours": ""})
    study = Study.objects.get()
    assert (study.loss_reasons[0], study.quota, study.lease_hours) == (
        "Instruction following",
        None,
        24,
    )


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"reasons": "own"}, "List at least one reason"),
        ({"reasons": "own", "own_reasons": "a\0"}, "Null characters"),
        ({"reasons": "own", "own_reasons": "Tone\ntone"}, "“tone” is listed twice"),
        ({"quota": "9" * 30}, "less than or equal to 100000"),
    ],
)
def test_an_error_in_a_folded_group_unfolds_it(task_set, fields, cause):
    response = cast.administrator().post(f"/studies/new/{task_set.pk}/", FORM | fields)
    assert cause in page(response).select_one("details[open] .field-error").text


def test_the_command_sets_every_option_and_warns_of_a_systems_name(tmp_path, capsys):
    cast.import_set(tmp_path, [task("a")], {"zephyr": work_by("zephyr", "a")})
    flags = "--design ranking --rubric scored --lease-hours 48 --quota 5 --reason Tone"
    asks = [f"--{name.replace('_', '-')}" for name in ASKS]
    call_command(
        "study", "create", "a", "--set", "set", *asks, *flags.split(), "--reason=Wrong sums"
    )
    assert options_of(Study.objects.get()) == CHOSEN
    call_command("study", "create", "b", "--set", "set", "--ask-reasons", "--instructions=Zephyr?")
    assert "Warning: The instructions say “Zephyr”, which names zephyr." in capsys.readouterr().err
    assert len(Study.objects.get(name="b").loss_reasons) == 3


def test_options_that_make_no_sense_are_refused(task_set):
    for options, cause in [
        (Options(design="swiss"), "no design “swiss”. Choose from: baseline, all-pairs, ranking"),
        (Options(rubric=""), "no rubric mode"),
        (Options(lease_hours=0), "from 1 to 720 hours"),
        (Options(lease_hours=10**9), "from 1 to 720 hours"),
        (Options(quota=0), "Leave it out for no limit"),
        (Options(loss_reasons=list("abcdefghijklm")), "at most 12 reasons"),
        (Options(loss_reasons=["a", "b" * 81]), "Reason 2 is too long"),
        (Options(loss_reasons=["a\udcff"]), "control characters"),
        (Options(instructions="a\0"), "NUL"),
        (Options(instructions="a" * 20_001), "at most 20,000 characters"),
    ]:
        with pytest.raises(Refusal, match=cause):
            create_study(name="study", task_set=task_set, options=options)
    assert not Study.objects.exists()
