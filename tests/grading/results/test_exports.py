import re

import pytest
from scipy import stats

from accounts.models import AuditEvent
from grading.studies.opening import lock_study, open_study
from tests import cast
from tests.cast import LAWYERS, NURSES, download, grade, next_pair, task, work_by
from tests.grading.results.judging import bring_votes, comparisons_of, judge

pytestmark = pytest.mark.django_db

PUBLIC_COLUMNS = [
    *("system", "baseline", "tasks", "grades", "wins", "ties", "losses"),
    *("win_rate", "win_rate_low", "win_rate_high"),
    *("win_or_tie_rate", "win_or_tie_rate_low", "win_or_tie_rate_high"),
]


def vote(client, outcomes):
    """Give the model these outcomes, by task, and hand the other pairs back."""
    while url := next_pair(client):
        outcome = outcomes.get(cast.assignment_at(url).comparison.version.task.external_id)
        expert = cast.side_of("expert", client, url)
        if outcome:
            other = {"A": "B", "B": "A"}[expert]
            grade(client, url, {"win": other, "tie": "tie", "loss": expert}[outcome])
        else:
            client.post(f"{url}hand-back/", {"reason": "not-my-field"})


def pick(row, *columns):
    return [row[column] for column in columns]


@pytest.fixture
def study(tmp_path):
    tasks = [task("a"), task("b"), task("c"), task("d", LAWYERS), task("missed", LAWYERS)]
    study = open_study(
        study=cast.draft_study(tmp_path, tasks, {"model": work_by("model", *"abcd")})
    )
    for task_id, model, expert in [("a", 1, 2), ("b", 1, 1), ("c", 2, 1), ("d", 2, 1)]:
        judge(comparisons_of(study, task_id)[0], "grader", {"model": model, "expert": expert})
    return study


def test_win_rates_match_the_verdicts_with_korn_graubard_intervals(study):
    (row,) = download(study, "win-rates")
    assert list(row)[:13] == PUBLIC_COLUMNS
    assert pick(row, *PUBLIC_COLUMNS[:7]) == ["model", "expert", "4", "4", "1", "1", "2"]
    size = 4 * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, 3)) ** 2
    for name, rate in [("win_rate", 0.25), ("win_or_tie_rate", 0.5)]:
        hits = rate * size
        low = stats.beta.ppf(0.025, hits, size - hits + 1)
        high = stats.beta.ppf(0.975, hits + 1, size - hits)
        found = [float(cell) for cell in pick(row, name, f"{name}_low", f"{name}_high")]
        assert found == pytest.approx([rate, low, high], abs=1e-6)
    assert pick(row, "graders", "missing_tasks", "excluded_comparisons") == ["1", "1", "0"]


def test_graders_who_lean_apart_widen_the_interval_and_the_page_says_so(tmp_path):
    votes = [f"{n},x,y,{vote}" for n in range(12) for vote in ("model_a,kind", "model_b,harsh")]
    study = bring_votes("votes", tmp_path, *votes, baseline_name="y")
    (row,) = download(study, "win-rates")
    assert row["interval_allows_for_graders"] == "true"
    assert float(row["win_rate_low"]) < 0.05 < 0.15 < float(row["tasks_only_win_rate_low"])
    shown = cast.words(cast.administrator().get(f"/studies/{study.pk}/results/"))
    assert "is wide because its 2 graders lean different ways" in shown


def test_each_task_weighs_the_same_however_many_grades_it_has(study):
    for name in ("second", "third"):
        judge(comparisons_of(study, "a")[0], name, {"model": 1, "expert": 2})
    (row,) = download(study, "win-rates")
    assert pick(row, "grades", "wins", "win_rate") == ["6", "3", "0.25"]


@pytest.mark.parametrize(
    ("by", "groups"), [("occupation", [LAWYERS, NURSES]), ("sector", ["Services", "Health"])]
)
def test_a_group_follows_the_public_columns_and_one_task_has_no_interval(study, by, groups):
    rows = {row[by]: row for row in download(study, "win-rates", by)}
    lawyers, nurses = (rows[group] for group in groups)
    assert list(lawyers)[:14] == [*PUBLIC_COLUMNS, by]
    assert pick(lawyers, "tasks", "win_rate_low", "win_rate_high", "missing_tasks") == [
        "1",
        "",
        "",
        "1",
    ]
    assert pick(nurses, "tasks", "win_rate", "missing_tasks") == ["3", "0.333333", "0"]


def test_pairs_handed_back_and_tasks_without_a_baseline_are_counted(tmp_path):
    study = cast.running_study(tmp_path, [task("a"), task("b"), task("c", deliverable_files={})])
    vote(cast.grader(study), {"a": "win"})
    (row,) = download(study, "win-rates")
    counted = pick(row, "grades", "handed_back", "missing_tasks", "baseline_missing_tasks")
    assert counted == ["1", "1", "0", "1"]


def test_a_system_with_no_grades_has_no_rate(tmp_path):
    (row,) = download(open_study(study=cast.draft_study(tmp_path, [task("a")])), "win-rates")
    assert pick(row, "grades", "win_rate", "win_or_tie_rate") == ["0", "", ""]


def test_first_exposure_rates_leave_out_repeats(tmp_path):
    both = {system: work_by(system, "a", "b") for system in ("one", "two")}
    study = cast.running_study(tmp_path, [task("a"), task("b")], both)
    client = cast.grader(study)
    while url := next_pair(client):
        repeat = cast.assignment_at(url).exposure > 1
        grade(client, url, cast.side_of("expert", client, url) if repeat else "tie")
    rows = download(study, "win-rates")
    assert sum(int(row["first_exposure_grades"]) for row in rows) == 2
    assert sum(int(row["losses"]) for row in rows) == 2
    assert {float(row["first_exposure_win_or_tie_rate"] or 1) for row in rows} == {1}


def test_results_are_provisional_until_the_study_is_locked(study):
    url = f"/studies/{study.pk}/results/"
    assert download(study, "win-rates")[0]["provisional"].lower() == "true"
    assert "Provisional" in cast.words(cast.administrator().get(url))
    lock_study(study=study)
    assert download(study, "win-rates")[0]["provisional"].lower() == "false"
    assert "Provisional" not in cast.words(cast.administrator().get(url))


def test_the_page_charts_the_same_figures_and_says_what_limits_them(study):
    response = cast.administrator().get(f"/studies/{study.pk}/results/")
    chart = cast.administrator().get(cast.page(response).select_one(".picture img")["src"])
    assert re.search(r"wins 25.0% \(.*\), wins or ties 50.0% ", chart.content.decode())
    assert "holds for that grader only. This applies to: model." in cast.words(response)
    by_occupation = cast.administrator().get(f"/studies/{study.pk}/results/breakdowns/")
    assert "one task only" in cast.words(by_occupation)
    assert AuditEvent.objects.filter(action="results.viewed").count() == 1


def test_each_judgment_has_a_row_that_excel_reads_as_text(tmp_path):
    study = cast.running_study(tmp_path, [task("=task")], {"@model": work_by("model", "=task")})
    client = cast.grader(study)
    url = next_pair(client)
    side = cast.side_of("model", client, url)
    grade(client, url, side, '=HYPERLINK("x"), naïve\nsecond line')

    response = cast.administrator().get(f"/studies/{study.pk}/results/judgments.csv")
    content = cast.body(response)

    assert response["Content-Disposition"] == 'attachment; filename="study-judgments.csv"'
    assert content.startswith(b"\xef\xbb\xbfjudgment_id,")
    assert b"example.org" not in content
    (row,) = cast.rows_of(content.decode())
    assert row["critique"] == '\'=HYPERLINK("x"), naïve\nsecond line'
    assert pick(row, "task_id", "system", "verdict", "outcome") == [
        "'=task",
        "'@model",
        side,
        "win",
    ]
    assert row[f"shown_as_{side.lower()}"] == "'@model"
    assert {row["shown_as_a"], row["shown_as_b"]} == {"'@model", "expert"}


@pytest.mark.parametrize(
    ("address", "cause"),
    [("moods.csv", "There is no table"), ("win-rates.csv?by=mood", "cannot be grouped by")],
)
def test_an_unknown_table_is_refused_with_the_choices(study, address, cause):
    response = cast.administrator().get(f"/studies/{study.pk}/results/{address}", follow=True)
    assert cause in cast.words(response)
