import json

import pytest
from django.core.management import call_command

from blindgrade.errors import Refusal
from blindgrade.stats import Interval
from grading.results.exports import TABLES, export_table
from grading.results.exports.catalogue import Shows
from grading.results.parts.gaps import PartGap
from grading.results.parts.privacy import ABOUT_TASKS
from grading.studies.opening import lock_study
from tasks.sources.exporting import export_set
from tasks.sources.parts.splitting import draw_parts, move_tasks
from tasks.sources.parts.standing import placed_tasks
from tests import cast
from tests.config.api.world import api_of
from tests.grading.results.judging import comparisons_of, export, judge, study_of, typed, viewer
from tests.grading.results.publishing import report_on, without_painting

pytestmark = pytest.mark.django_db
MARK = "HUSH"


def move(study, part, *task_ids):
    arguments = {"task_ids": task_ids, "part": part, "even_if_exported": True, "actor": None}
    move_tasks(task_set=study.task_set, **arguments)


def test_a_system_that_wins_only_in_public_stands_out_and_the_lock_fixes_that(tmp_path):
    study = study_of(tmp_path, [cast.task(f"t{n}") for n in range(20)], {"even": 1, "tuned": 1})
    draw_parts(task_set=study.task_set, count=10, seed=1, actor=None)
    tasks = sorted(placed_tasks(study.task_set.current_versions()), key=lambda one: one.part)
    for number, task in enumerate(tasks):
        wins = {"even": number % 2, "tuned": task.part == "public"}
        for meeting, system in zip(comparisons_of(study, task.task_id), wins, strict=True):
            judge(meeting, f"g{number % 5}", {system: 2 - wins[system], "expert": 1 + wins[system]})

    columns = ("system", "public_win_rate", "private_win_rate", "win_rate_gap", "stands_out")
    assert typed(study, "parts", *columns) == [
        ("even", 0.5, 0.5, 0, False),
        ("tuned", 1, 0, 1, True),
    ]
    assert export(study, "win-rates", "part", "tasks", by="part")[:2] == [
        ("public", "10"),
        ("private", "10"),
    ]
    shown = cast.words(viewer().get(f"/studies/{study.pk}/results/parts/"))
    assert "Chance can explain this gap" in shown
    assert "That fits overfitting, but does not prove it" in shown
    assert "The public part has not been exported from here" in shown

    (warning,) = export_set(task_set=study.task_set, part="public").warnings
    assert warning.startswith("The study “study” is open on these tasks.")
    move(study, "private", tasks[-1].task_id)
    counts = ("public_tasks", "private_tasks", "exported_private_tasks")
    assert typed(study, "parts", *counts) == [(9, 10, 1)] * 2

    study = lock_study(study=study)
    before = export(study, "parts"), export(study, "win-rates", by="part")
    move(study, "public", tasks[0].task_id)
    assert (export(study, "parts"), export(study, "win-rates", by="part")) == before


@pytest.mark.parametrize(
    ("bounds", "stands_out", "not_drawn", "words"),
    [
        ((0.2, 0.01, 0.4), False, 0, "Among this many systems"),
        ((0.3, 0.1, 0.5), True, 1, "may be easier"),
        ((0.3, 0.1, 0.5), True, 0, "too few graders"),
        ((-0.3, -0.5, -0.1), True, 0, "no sign of overfitting"),
        ((0.3, None, None), False, 0, "Too few tasks"),
    ],
)
def test_chance_and_difficulty_are_not_called_overfitting(bounds, stands_out, not_drawn, words):
    gap = Interval(*bounds)
    assert words in PartGap("x", None, None, gap, gap, stands_out, not_drawn, 0).reading


@pytest.fixture
def study(tmp_path):
    """With a marker in all that is known or said of one task."""
    tasks = [
        cast.task(
            name, prompt=name, rubric_json=json.dumps([{"score": 1, "criterion": f"{name}!"}])
        )
        for name in ("open", MARK)
    ]
    study = study_of(tmp_path, tasks, {"x": 1}, rubric="scored")
    study.judgments = {
        name: judge(
            comparisons_of(study, name)[0],
            "grader",
            {"x": 1, "expert": 2},
            critique=f"On {name}.",
            rubric_marks={"x": ["met"], "expert": ["not-met"]},
        )
        for name in ("open", MARK)
    }
    return study


def tables_of(study, **options):
    return {
        name: "".join(export_table(study=study, table=name, actor=None, **options))
        for name, table in TABLES.items()
        if table.shows != Shows.PEOPLE and (name in ABOUT_TASKS or not options)
    }


def test_what_is_said_to_be_fit_to_publish_holds_nothing_of_a_private_task(
    study, monkeypatch, capsysbinary
):
    without_painting(monkeypatch)
    move(study, "public", "open")
    whole, public = tables_of(study), tables_of(study, part="public")
    about_tasks = {name for name, text in whole.items() if "task_id" in text.split("\n")[0]}
    assert about_tasks == set(public)
    assert MARK in whole["judgments"]
    assert "On open." in public["judgments"]
    assert MARK not in str([whole | public, report_on(study)])

    results = f"studies/{study.pk}/results/"
    assert "has private tasks" in cast.words(viewer().get(f"/{results}downloads/"))
    from_page = cast.body(viewer().get(f"/{results}judgments.csv?part=public"))
    assert from_page == api_of()(f"GET {results}judgments.csv?part=public")
    assert from_page.decode("utf-8-sig") == public["judgments"]
    call_command("export", "study", "arena")
    assert b"can give private tasks away" in capsysbinary.readouterr().err
    for table in ("win-rates", "workbook"):
        with pytest.raises(Refusal, match="kept to one part"):
            call_command("export", "study", table, "--part", "public")


def test_a_viewer_does_not_read_a_private_rubric(study):
    move(study, "public", "open")
    results = f"/studies/{study.pk}/results/"
    pages = [f"{results}critiques/{one.pk}/" for one in study.judgments.values()]
    for paths in (pages, [f"{results}rubric-marks.csv"]):
        seen = b"".join(cast.body(viewer().get(path)) for path in paths).decode()
        assert "open!" in seen
        assert f"{MARK}!" not in seen
    assert f"{MARK}!" in cast.body(cast.administrator().get(f"{results}rubric-marks.csv")).decode()


def test_a_study_locked_before_the_split_exports_as_before_but_can_leave_tasks_out(study):
    study = lock_study(study=study)
    before = tables_of(study), export(study, "win-rates", by="part")
    move(study, "public", "open")
    assert (tables_of(study), export(study, "win-rates", by="part")) == before
    assert "not split when" in cast.words(viewer().get(f"/studies/{study.pk}/results/parts/"))
    assert MARK not in str(tables_of(study, part="public"))
