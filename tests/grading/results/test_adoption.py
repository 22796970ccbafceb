import json

import pytest
from django.core.management import call_command

from accounts.models import AuditEvent, Occupation
from blindgrade.errors import Refusal
from grading.models import Study
from grading.results.adoption.charts import beside_chart, groups_chart
from grading.results.adoption.comparing import beside
from grading.results.loading import Results
from grading.results.looks import interim_looks
from grading.studies.wages import fix_wages
from tasks.adoption.figures import Adoption
from tasks.adoption.models import ChatLog, TaskUse
from tasks.occupations.models import Meaning
from tests import cast
from tests.adoption import add_catalogue, mapped_log
from tests.grading.results.judging import comparisons_of, export, judge, study_of, viewer

TITLES = {"n1": "registered nurses", "n2": "registered nurses", "a1": "13-2011", "w1": "Wizards"}
RATES = ("win_rate", "win_rate_low", "win_rate_high")


@pytest.fixture
def study(db, tmp_path):
    tasks = [cast.task(one, title) for one, title in TITLES.items()]
    study = study_of(tmp_path, tasks, {"model": 1})
    for task_id, rank in {"n1": 1, "n2": 2, "a1": 1, "w1": 2}.items():
        judge(comparisons_of(study, task_id)[0], "ann", {"model": rank, "expert": 3 - rank})
    return study


@pytest.fixture
def log(db):
    add_catalogue()
    return mapped_log({1: (30, 15), 2: (20, 10), 5: (75, 75)})


def test_the_table_sets_each_occupations_use_beside_its_own_win_rate(study, log, capsysbinary):
    response = viewer().get(f"/studies/{study.pk}/results/adoption/{log.pk}.csv")
    content = cast.body(response).decode("utf-8-sig")
    rows = cast.rows_of(content)

    columns = ("soc_code", "win_rate", "representation", "depth", "mapping", "provisional")
    assert [tuple(row[name] for name in columns) for row in rows] == [
        ("13-2011", "1.0", "7.5", "0.25", "model-labelled", "true"),
        ("29-1141", "0.5", "2.0", "0.5", "model-labelled", "true"),
        ("", "0.0", "", "", "model-labelled", "true"),
    ]
    about = {
        "representation_by_chance": "3.076923",  # 4 of 13 tasks, and a tenth of the jobs
        "major_group": "Business",
        "group_representation": "3.75",
        "work_filter": "examples",
        "onet_release": "O*NET 30.1 Database",
        "wage_source": "BLS, May 2024",
    }
    assert {name: rows[0][name] for name in about} == about
    assert interim_looks(study).get().details["table"] == "adoption"
    plain = export(study, "win-rates", "occupation", *RATES, by="occupation")
    assert sorted(plain) == sorted(tuple(row[c] for c in ("occupation", *RATES)) for row in rows)
    call_command("chats", "compare", "chats", "--study", "study")
    assert capsysbinary.readouterr().out.decode() == content


def test_the_page_and_its_chart_are_one_look_and_carry_the_caveats(study, log):
    client = viewer()
    response = client.get(f"/studies/{study.pk}/results/adoption/?log=none&system=none")
    picture = client.get(cast.page(response).select_one(".picture img")["src"])

    assert "7.50×" in cast.words(response)
    for caveat in ("model-labelled", "too small for depth", "Provisional", "No O*NET tasks"):
        assert caveat in cast.words(response)
        assert caveat.lower() in picture.content.decode().lower()
    assert "Use is that of all Accountants and Auditors" in cast.words(response)
    assert interim_looks(study).count() == 1
    assert "/chat-logs/" not in response.content.decode(), "a viewer cannot open them"
    with pytest.raises(Refusal, match="Choose from: model"):
        beside_chart(Results(study), Adoption(log), "other")


def test_a_lock_fixes_what_a_title_means_unless_it_meant_nothing(study, log):
    fix_wages(study=study)
    study.state = Study.State.LOCKED
    for title in ("registered nurses", "Wizards"):
        occupation = Occupation.objects.get(title__iexact=title)
        Meaning.objects.create(occupation=occupation, code="15-1252")

    rows = beside(Results(study), Adoption(log))
    assert [row.use.code for row in rows] == ["13-2011", "29-1141", "15-1252"]


def test_with_no_finished_log_the_page_says_what_to_do(study):
    log, client = mapped_log(chats_done=160), cast.administrator()

    assert "import chats" in cast.words(client.get(f"/studies/{study.pk}/results/adoption/"))
    assert "160 of 1,000 chats are mapped" in cast.words(client.get(f"/chat-logs/{log.pk}/"))
    refused = client.get(f"/chat-logs/{log.pk}/occupations.csv", follow=True)
    assert "so it has no figures" in cast.words(refused)


def test_a_log_is_seen_exported_and_deleted(log):
    client, address = cast.administrator(), f"/chat-logs/{log.pk}/"
    tasks = json.loads(cast.body(client.get(f"{address}onet-tasks.json")))
    groups = json.loads(cast.body(client.get(f"{address}major-groups.json")))

    assert [(row["onet_task_id"], row["chats"]) for row in tasks] == [(5, 75), (1, 30), (2, 20)]
    assert [row["representation"] for row in groups] == [3.75, 1, 0, 1]
    assert "Business 20.0% 75.0%" in cast.words(client.get(address))
    assert "Business: representation 3.75 (2.31 by chance)," in groups_chart(Adoption(log)).in_words
    assert "Add your first log" in cast.words(client.post(f"{address}delete/", follow=True))
    assert (ChatLog.objects.count(), TaskUse.objects.count()) == (0, 0)
    assert AuditEvent.objects.get(action="chats.deleted").details == {"name": "Chats"}
