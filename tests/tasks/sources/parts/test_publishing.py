import io

import pytest
from django.core.management import call_command
from PIL import Image, PngImagePlugin

from blindgrade.errors import Refusal
from config.operations.deleting.deleting import delete
from tasks.models import PublicExport, TaskSet
from tasks.sources.exporting import export_set, export_submission
from tasks.sources.importing import import_tasks
from tasks.sources.parts.splitting import draw_parts, move_tasks
from tasks.sources.parts.standing import placed_tasks
from tests import cast, writing
from tests.config.api.world import api_of
from tests.gdpval_layout import write_task_set

pytestmark = pytest.mark.django_db


def split(tmp_path, tasks, public, works=None):
    task_set = cast.import_set(tmp_path, tasks, works or {})
    move_tasks(task_set=task_set, task_ids=public, part="public", actor=None)
    return task_set


def exported_in(task_set):
    return {one.task_id for one in placed_tasks(task_set.current_versions()) if one.exported_at}


def test_what_a_private_task_shares_is_named_before_any_download(tmp_path):
    tasks = [
        cast.task("a", prompt="Same.", reference_files={"1.txt": "Brief.", "2.txt": "Answer."}),
        cast.task("b", prompt="Same.", reference_files={"brief.txt": "Brief."}),
        cast.task("c", deliverable_files={"answer.txt": "Answer."}),
    ]
    work = {"task_id": "a", "deliverable_files": {"mine.txt": "Mine."}}
    task_set = split(tmp_path, tasks, ["a"], {"model": [work]})
    warnings = tuple(
        f"It holds {what} of the private “{name}”, since a public task has the same."
        for what, name in [
            ("the prompt", "b"),
            ("a reference file", "b"),
            ("a file of the expert’s deliverable", "c"),
        ]
    )
    assert warnings[2] in cast.words(cast.administrator().get(f"/sets/{task_set.pk}/parts/"))
    assert export_set(task_set=task_set, part="public").warnings == warnings
    submission = export_submission(task_set=task_set, system_name="model", part="public")
    assert submission.warnings == warnings[:1]


def test_only_an_export_that_is_sent_counts_and_one_can_be_taken_back(tmp_path, capsys):
    task_set = split(tmp_path, [cast.task(name) for name in "abc"], ["a"])
    client, api, address = cast.administrator(), api_of(), f"sets/{task_set.pk}"
    assert client.head(f"/{address}/set.zip?part=public").status_code == 200
    assert api.send("HEAD", f"{address}/export.zip?part=public").status_code == 200
    (tmp_path / "file").touch()
    with pytest.raises(Refusal, match="cannot be written"):
        call_command("export-set", "set", "--part=public", "--out", tmp_path / "file/set.zip")
    assert exported_in(task_set) == set()

    export_set(task_set=task_set, part="public")
    move_tasks(task_set=task_set, task_ids=["b"], part="public", actor=None)
    export_set(task_set=task_set, part="public")
    call_command("parts", "exports", "set")
    first, second = cast.rows_of(capsys.readouterr().out)
    assert [first["tasks"], second["tasks"]] == ["1", "2"]

    client.post(f"/{address}/parts/take-back/", {"export": second["id"]})
    assert exported_in(task_set) == {"a"}
    call_command("parts", "take-back", "set", first["id"])
    assert (exported_in(task_set), PublicExport.objects.count()) == (set(), 0)
    with pytest.raises(Refusal, match="No export"):
        call_command("parts", "take-back", "set", first["id"])
    assert "was never published" in cast.words(client.get("/audit/"))


def test_what_is_private_or_published_holds_for_a_copy_and_outlives_the_set(tmp_path):
    def bring(name, tasks):
        import_tasks(path=write_task_set(tmp_path / name, tasks), set_name=name)
        return TaskSet.objects.get(name=name)

    original = split(tmp_path, [cast.task(name) for name in "abcd"], ["a"])
    edited = [cast.task(name, prompt=f"Edited {name}.") for name in "abcd"]
    import_tasks(path=write_task_set(tmp_path / "edited", edited), set_name="set")
    copy = bring("copy", edited)
    assert export_set(task_set=copy).warnings == (
        "It holds 3 tasks that the set “set” keeps private: “b”, “c” and “d”.",
    )
    move_tasks(task_set=copy, task_ids=["b"], part="public", actor=None)
    assert "1 task that the set “set” keeps" in export_set(task_set=copy, part="public").warnings[0]
    assert exported_in(original) == {"b"}

    export_set(task_set=original, part="public")
    for task_set in (original, copy):
        delete(subject=task_set, typed_name=task_set.name, actor=None)
    again = bring("again", edited)
    draw_parts(task_set=again, count=2, actor=None)
    placed = placed_tasks(again.current_versions())
    assert {one.task_id for one in placed if one.part == "public"} == {"a", "b"}
    assert exported_in(again) == {"a", "b"}


def test_a_task_written_here_is_published_with_the_files_that_its_reviewers_saw(tmp_path):
    details, picture = PngImagePlugin.PngInfo(), io.BytesIO()
    details.add_text("Author", "Signature")
    Image.new("RGB", (4, 4)).save(picture, "PNG", pnginfo=details)
    author, content = writing.author(), picture.getvalue()
    files = {"references": {"Ward.png": content}, "work": {"Signature's plan.png": content}}
    writing.approve(draft := writing.complete_draft(author, **files))
    task_set, task_id = author.task_set, draft.external_id
    move_tasks(task_set=task_set, task_ids=[task_id], part="public", actor=None)
    assert "has no scrubbed copy" in export_set(task_set=task_set, part="public").warnings[0]

    cast.run_jobs()
    public = export_set(task_set=task_set, part="public")
    assert [path.split("/")[-1] for path in public.files] == ["Ward.png", "deliverable-1.png"]
    assert public.warnings == ()
    for export in (
        export_submission(task_set=task_set, system_name="expert", part="public"),
        public,
    ):
        zipped = b"".join(export.zip_chunks())
        assert b"Signature" not in zipped
    assert b"Signature" in b"".join(export_set(task_set=task_set).zip_chunks())

    (tmp_path / "public.zip").write_bytes(zipped)
    copy = import_tasks(path=tmp_path / "public.zip", set_name="Copy").task_set
    assert copy.tasks.get().identity == draft.task.identity
