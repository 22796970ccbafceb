import pytest

from tasks.occupations.tying import set_ties
from tests import cast
from tests.cast import LAWYERS, task
from tests.config.api.world import api_of
from tests.tasks.occupations.published import FILES, bring, statements
from tests.tasks.occupations.published import TASKS as ONET_TASKS

pytestmark = pytest.mark.django_db

TASKS = [
    task("a", expert_hours=2),
    task("b", expert_hours=None),
    task("c", LAWYERS, expert_hours=1.5),
    task("d", "Cardiologists", expert_hours=4),
    task("e", "Solicitor", expert_hours=3),
    task("f", "", expert_hours=1),
]


@pytest.fixture
def task_set(tmp_path):
    return cast.import_set(tmp_path, TASKS, {})


def table(task_set, name, *columns):
    response = cast.administrator().get(f"/sets/{task_set.pk}/coverage.csv", {"table": name})
    return [tuple(row[one] for one in columns) for row in cast.rows_of(response.content.decode())]


def page(task_set, **query):
    return cast.words(cast.administrator().get(f"/sets/{task_set.pk}/coverage/", query))


def test_with_no_import_it_has_gdpvals_wages_and_says_what_to_import(task_set):
    assert table(task_set, "tasks", "task_id", "value", "why_unknown") == [
        ("a", "90.0", ""),
        ("b", "", "no hours"),
        ("c", "109.005", ""),
        ("d", "", "occupation not matched"),
        ("e", "", "occupation not matched"),
        ("f", "", "no occupation"),
    ]
    shown = page(task_set)
    assert "sectors 2 of 9 GDPval’s occupations 2 of 44" in shown
    assert "Value of the work $199 known for 2 of 6 tasks" in shown
    assert "Health Care and Social Assistance 2 1 of 5 $323.05 billion 55% $90 for 1 of 2" in shown
    assert "All 44 Covered 2 Gaps 42" in page(task_set, table="occupations")
    assert "needs Task Statements.txt and Occupation Data.txt" in page(task_set, table="onet-tasks")
    assert "Tasks to DWAs.txt" in page(task_set, table="activities")
    assert "unknown for: 2 tasks: occupation not matched" in page(task_set, table="tasks")


def test_ties_cover_onet_tasks_and_activities_and_a_task_counts_once_in_each(task_set, tmp_path):
    bring(tmp_path)
    for task_id, numbers in {"a": [1, 3], "b": [1], "c": [5]}.items():
        set_ties(task=task_set.tasks.get(external_id=task_id), numbers=numbers, actor=None)

    assert table(task_set, "onet-tasks", "number", "tasks") == [
        *[("5", "1"), ("3", "1"), ("1", "2"), ("2", "0"), ("6", "0")]
    ]
    assert [row for row in table(task_set, "activities", "title", "tasks") if row[1] != "0"] == [
        *[("Documenting", "2"), ("Keep records.", "2"), ("Keep charts.", "2"), ("Keep deeds.", "1")]
    ]
    columns = "occupation", "tasks", "value", "onet_tasks_covered", "onet_tasks"
    assert [row for row in table(task_set, "occupations", *columns) if row[4] != "0"] == [
        ("Registered Nurses", "2", "100.0", "1", "2"),
        ("Buyers and Purchasing Agents", "0", "", "1", "2"),
        ("Lawyers", "1", "150.0", "1", "1"),
        ("Cardiologists", "1", "", "0", "1"),
    ]
    assert table(task_set, "tasks", "why_unknown")[3] == (
        "median wage above the highest that BLS publishes",
    )
    gaps = page(task_set, table="onet-tasks", occupation="29-1141", show="gaps")
    assert ("Teach families" in gaps, "Record patients" in gaps) == (True, False)
    shown = page(task_set, table="activities")
    assert "Teaching 4.A.4.b.3 Yes none" in shown
    assert "3 of 6 tasks are tied to no O*NET task, so a gap here may not be a real one" in shown
    assert "O*NET tasks of its occupations 2 of 4 and 1 other" in shown


def test_a_specialty_counts_in_the_row_of_its_occupation(tmp_path):
    task_set = cast.import_set(tmp_path, [task("a", "Critical Care Nurses")], {})
    tasks = statements(*ONET_TASKS, "29-1141.03|7|Watch monitors.|Core")
    bring(tmp_path, FILES | {"Task Statements.txt": tasks})
    assert "its occupations Unknown no task is tied to one yet" in page(task_set)
    set_ties(task=task_set.tasks.get(), numbers=[7], actor=None)
    shown = page(task_set, table="occupations", show="covered")
    assert "occupations 1 of 44 O*NET tasks of its occupations 1 of 3" in shown
    assert "Covered 1 Gaps 43" in shown
    assert "Registered Nurses 29-1141 With 1 task of Critical Care Nurses 1 1 of 3" in shown


def test_the_next_page_keeps_the_table_and_its_filter(task_set, monkeypatch):
    monkeypatch.setattr("tasks.occupations.views.coverage._PAGE", 40)
    shown = cast.administrator().get(f"/sets/{task_set.pk}/coverage/?table=occupations&show=gaps")
    assert cast.page(shown).select_one("#next")["href"] == (
        "?table=occupations&show=gaps&page=2#tables"
    )


def test_an_administrator_says_what_a_title_means_and_takes_it_back(task_set):
    occupation = task_set.current_versions().get(task__external_id="e").occupation_id

    def say(means):
        form, address = {"occupation": occupation, "means": means}, "/sets/{}/coverage/meaning/"
        return cast.words(cast.administrator().post(address.format(task_set.pk), form, follow=True))

    assert "Did you mean “Lawyers”?" in say("Lawyer")
    assert "“Solicitor” now means Lawyers (23-1011)." in say("lawyers")
    assert ("Lawyers", "2", "327.015") in table(
        task_set, "occupations", "occupation", "tasks", "value"
    )
    assert "Solicitor 1 task not matched" in say("")


def test_the_api_reads_and_ties_the_same(task_set, tmp_path):
    bring(tmp_path)
    api, first = api_of(), task_set.tasks.get(external_id="a").pk
    (found,) = api("GET onet-tasks/search/?words=vital")["onet_tasks"]
    assert api(f"PUT tasks/{first}/onet-tasks/", {"numbers": [1]}) == {"onet_tasks": [found]}
    assert api(f"GET sets/{task_set.pk}/coverage.json?table=tasks")[0] == {
        "task_id": "a",
        "occupation": cast.NURSES,
        "soc_code": "29-1141",
        "expert_hours": 2,
        "median_hourly": 50,
        "value": 100,
        "why_unknown": "",
        "onet_tasks": "1",
    }
    api("PUT occupations/meaning/", {"title": "solicitor", "means": "23-1011.00"})
    assert api("GET occupations/?title=Solicitor")["results"][0]["total_wages"] == 100_000_000
    start = api("GET occupations/?limit=40")
    codes = [one["code"] for one in start["results"] + api(f"GET {start['next']}")["results"]]
    assert (len(codes), codes) == (49, sorted(set(codes)))
    assert api("GET occupations/files/")["lacking"] == []
