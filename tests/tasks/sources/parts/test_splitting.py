import io
import json
import zipfile
from collections import Counter

import pyarrow.parquet
import pytest
from django.core.management import call_command

from accounts.models import AuditEvent
from blindgrade.errors import Refusal
from tasks.models import Split
from tasks.sources.exporting import export_set, export_submission
from tasks.sources.importing import import_tasks
from tasks.sources.parts.splitting import draw_parts, drawn, move_tasks
from tasks.sources.parts.standing import PlacedTask, placed_tasks
from tests import cast
from tests.config.api.world import api_of
from tests.gdpval_layout import PARQUET, write_task_set

pytestmark = pytest.mark.django_db
MARK = "HUSH"


def public_in(task_set):
    return {
        one.task_id for one in placed_tasks(task_set.current_versions()) if one.part == "public"
    }


def test_a_draw_balances_occupations_and_gives_every_task_the_same_chance():
    sizes = {"many": 10, "some": 5, "one": 1, "other one": 1, "": 3}
    tasks = [
        PlacedTask(0, f"{title} {n}", title, "private", "default", None)
        for title, size in sizes.items()
        for n in range(size)
    ]
    chosen = Counter()
    for seed in range(600):
        public = drawn(tasks, count=6, seed=seed)
        counts = Counter(task.occupation for task in public)
        assert len(public) == 6
        assert all(abs(counts[title] - 0.3 * size) < 1 for title, size in sizes.items())
        chosen.update(public)
    assert all(chosen[task] / 600 == pytest.approx(0.3, abs=0.06) for task in tasks)
    assert drawn(tasks[::-1], count=6, seed=599) == public


@pytest.fixture
def task_set(tmp_path):
    return cast.import_set(tmp_path, [cast.task(f"t{n}") for n in range(10)], {})


def test_the_page_the_command_and_the_api_make_the_same_draw(task_set, capsys):
    page, api = f"/sets/{task_set.pk}/parts/", api_of()
    call_command("parts", "draw", "set", "--public", "30%", "--seed", "7")
    first = public_in(task_set)
    told = api(f"POST sets/{task_set.pk}/parts/draw/", {"count": 3, "seed": 8})
    assert told == {"is_split": True, "public": 3, "private": 7, "seed": 8, "warnings": []}
    assert public_in(task_set) != first
    shown = cast.administrator().post(page, {"public": "3", "seed": 7}, follow=True)
    assert "has 3 public and 7 private tasks" in cast.words(shown)

    call_command("parts", "list", "set")
    rows = cast.rows_of(capsys.readouterr().out)
    listed = api(f"GET sets/{task_set.pk}/parts/tasks/?part=public")["results"]
    assert {row["task_id"] for row in rows if row["part"] == "public"} == first
    assert {row["task_id"] for row in listed} == first
    assert AuditEvent.objects.filter(action="set.split").count() == 3


@pytest.mark.parametrize("size", ["0", "10", "1%", "150%", "0.3", "-1", "some"])
def test_a_size_that_leaves_a_part_empty_or_cannot_be_read_splits_nothing(task_set, size):
    with pytest.raises(Refusal, match=r"from 1 to 9|such as 44 or 20%"):
        call_command("parts", "draw", "set", f"--public={size}")
    assert not Split.objects.exists()


def test_a_later_task_is_private_and_a_new_draw_leaves_moved_and_exported_ones(task_set, tmp_path):
    draw_parts(task_set=task_set, count=2, seed=1, actor=None)
    exported = public_in(task_set)
    export_set(task_set=task_set, part="public")
    import_tasks(path=write_task_set(tmp_path / "more", [cast.task("later")]), set_name="set")
    assert public_in(task_set) == exported

    move_tasks(task_set=task_set, task_ids=["later"], part="private", actor=None)
    draw_parts(task_set=task_set, count=10, actor=None)
    assert public_in(task_set) == {f"t{n}" for n in range(10)}
    draw_parts(task_set=task_set, count=2, actor=None)
    assert public_in(task_set) == exported
    with pytest.raises(Refusal, match="from 2 to 10 public, and not 1"):
        draw_parts(task_set=task_set, count=1, actor=None)


def test_making_an_exported_task_private_takes_a_confirmation(task_set):
    call_command("parts", "move", "set", "t1", "t2", "--to", "public")
    export_set(task_set=task_set, part="public")
    client, move = cast.administrator(), f"/sets/{task_set.pk}/parts/move/"
    form = {"task": ["t1"], "part": "private"}
    assert "cannot unpublish it" in cast.words(client.post(move, form))
    with pytest.raises(Refusal, match="--even-if-exported"):
        call_command("parts", "move", "set", "t1", "--to", "private")
    asked = {"task_ids": ["t1"], "part": "private"}
    assert "even_if_exported" in api_of().error(f"POST sets/{task_set.pk}/parts/move/", asked)[1]
    assert public_in(task_set) == {"t1", "t2"}

    client.post(move, form | {"even_if_exported": ""})
    assert public_in(task_set) == {"t2"}
    assert "made the task t1 of the set “set” private" in cast.words(client.get("/audit/"))


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_public_export_is_what_a_set_of_only_those_tasks_would_give(tmp_path):
    def marked(task_id, mark):
        rubric = json.dumps([{"score": 1, "criterion": f"{mark} item", "rubric_item_id": mark}])
        work = {"task_id": task_id, "deliverable_files": {f"{mark}.md": f"{mark} by a model"}}
        task = cast.task(
            task_id,
            occupation=f"{mark} workers",
            sector=mark,
            prompt=f"{mark} prompt of {task_id}",
            rubric_json=rubric,
            reference_files={f"{mark} brief.txt": f"{mark} brief"},
            deliverable_files={f"{mark}.md": f"{mark} by an expert"},
            **{f"{mark} column": mark, "note": f"{mark} note"},
        )
        return task, work | {f"{mark} run": mark}

    def set_of(name, *pairs):
        tasks, works = zip(*pairs, strict=True)
        return cast.import_set(tmp_path, tasks, {"model": works}, name=name)

    a, b = marked("a", "open"), marked("b", "open")
    whole, alone = set_of("set", a, marked(f"{MARK}-1", MARK), b), set_of("alone", a, b)
    with pytest.raises(Refusal, match="has no public and private parts"):
        export_set(task_set=whole, part="public")
    move_tasks(task_set=whole, task_ids=["a", "b"], part="public", actor=None)

    api, client = api_of(), cast.administrator()
    system = api("GET systems/?name=model")["results"][0]["id"]
    call_command("export-set", "set", "--part", "public", "--out", tmp_path / "set.zip")
    call_command(
        "export-set", "set", "--part=public", "--system=model", "--out", tmp_path / "m.zip"
    )
    sets = [
        (tmp_path / "set.zip").read_bytes(),
        api(f"GET sets/{whole.pk}/export.zip?part=public"),
        cast.body(client.get(f"/sets/{whole.pk}/set.zip?part=public")),
    ]
    submissions = [
        (tmp_path / "m.zip").read_bytes(),
        api(f"GET sets/{whole.pk}/submission.zip?part=public&system={system}"),
        cast.body(client.get(f"/sets/{whole.pk}/submissions/{system}.zip?part=public")),
    ]
    for expected, made in [
        (export_set(task_set=alone), sets),
        (export_submission(task_set=alone, system_name="model"), submissions),
    ]:
        for content in made:
            members = members_of(content)
            assert members == members_of(b"".join(expected.zip_chunks()))
            table = pyarrow.parquet.read_table(io.BytesIO(members[PARQUET]))
            assert MARK.encode() not in content + str(table.to_pydict()).encode()

    everything = export_set(task_set=whole)
    assert MARK.encode() in b"".join(everything.zip_chunks())
    assert everything.warnings[0].startswith("It holds 1 private task, so do not publish it")
    assert [row["task_id"] for row in export_set(task_set=whole, part="private").rows] == ["HUSH-1"]
