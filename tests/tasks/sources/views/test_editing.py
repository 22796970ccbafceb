from django.core.files.uploadedfile import SimpleUploadedFile

from tasks.models import TaskVersion
from tasks.sources.importing import task_metadata
from tasks.sources.models import Origin
from tests import cast
from tests.cast import words
from tests.tasks.sources.views.forms import fields_of


def save(admin, url, fields=None, **changes):
    return admin.post(url, (fields or fields_of(admin.get(url))) | changes, follow=True)


def latest():
    return TaskVersion.objects.latest("pk")


def test_a_set_a_task_and_a_deliverable_are_made_by_hand(admin):
    made = save(admin, "/sets/new/", name="Typed")
    assert "This set has no tasks yet." in words(made)
    assert "already a set named “Typed”" in words(save(admin, "/sets/new/", name="typed"))

    new_task = f"{made.request['PATH_INFO']}tasks/new/"
    notes = SimpleUploadedFile("Notes.txt", b"Notes.")
    task = save(admin, new_task, task_id="007", prompt="Write.", added=notes, expert_hours="1.125")
    assert (latest().expert_hours, latest().reference_files.get().name) == (1.125, "Notes.txt")
    assert "already has a task “007”" in words(
        save(admin, new_task, task_id="007", prompt="Other.")
    )

    new_work = f"{task.request['PATH_INFO']}deliverables/new/"
    assert "a text, a file or both" in words(save(admin, new_work, system_name="expert"))
    save(admin, new_work, system_name="expert", deliverable_text="Done.")
    again = save(admin, new_work, system_name="Expert", deliverable_text="Other.")
    assert "save this as sample 2" in words(again)
    assert Origin.objects.get().deliverable.text == "Done."


def test_an_untouched_form_changes_nothing(admin, memo):
    assert "Nothing changed." in words(save(admin, f"{memo}edit/"))
    assert task_metadata([int(memo.split("/")[-2])]).popitem()[1] == {
        "difficulty": 3,
        "deliverable_file_urls": ["https://example.org/work.md"],
    }


def test_an_edit_makes_a_version_and_leaves_the_earlier_one_with_its_work(admin, memo):
    form = admin.get(f"{memo}edit/")
    assert "A change makes version 2. Earlier judgments" in words(form)
    assert "The work of model stays with version 1, and a new study" in words(form)

    remove = cast.page(form).select_one("[name=remove]")["value"]
    added = SimpleUploadedFile("Rules.txt", b"Rules.")
    saved = save(admin, f"{memo}edit/", prompt="Write more.", remove=remove, added=added)

    assert "Saved as version 2." in words(saved)
    assert [file.name for file in latest().reference_files.all()] == ["Rules.txt"]
    assert latest().rubric_items.count() == 2
    earlier = words(admin.get(memo, {"version": 1}))
    assert all(part in earlier for part in ("on leave.", "Policy.html", "expert model"))


def test_an_error_is_shown_at_its_field_and_keeps_what_was_typed(admin, memo):
    typed = {"prompt": "An hour's\r\nwork.", "rubric_pretty": "No score.", "new_key": "Team"}
    answer = save(admin, f"{memo}edit/", **typed)

    assert "must start with its score" in cast.page(answer).find(id="id_rubric_pretty_error").text
    assert {name: fields_of(answer)[name].replace("\r\r", "\r") for name in typed} == typed
    assert latest().number == 1


def test_the_second_of_two_editors_is_told_before_overwriting(admin, memo):
    url = f"{memo}edit/"
    for theirs in ({"prompt": "Theirs."}, {"new_key": "Team", "new_value": "Blue"}):
        mine = fields_of(admin.get(url)) | {"prompt": "Mine."}
        save(admin, url, **theirs)

        told = save(admin, url, mine)

        assert "Somebody changed this task" in words(told)
        assert latest().prompt == "Theirs."
    assert "Team Blue" in words(save(admin, url, fields_of(told)))
    assert latest().prompt == "Mine."


def test_two_edits_are_merged_and_a_clash_shows_the_other_text(admin, memo):
    url = f"{memo}edit/"
    mine = fields_of(admin.get(url)) | {"prompt": "Mine.", "short_prompt": "Short."}
    save(admin, url, prompt="Theirs.", sector="Care", expert_hours="2")

    told = save(admin, url, mine)

    clashes = [one.get_text(" ", strip=True) for one in cast.page(told).select(".clash")]
    assert clashes == ["You both changed “Prompt”. Saving puts yours in place of this: Theirs."]
    save(admin, url, fields_of(told))
    now = latest()
    assert (now.prompt, now.short_prompt, now.sector, now.expert_hours) == (
        "Mine.",
        "Short.",
        "Care",
        2,
    )
    assert now.rubric_items.count() == 2


def test_an_edited_deliverable_is_a_revision_and_a_second_editor_is_told(admin, memo):
    origins = Origin.objects.filter(system__name="model").order_by("revision")
    url = f"{memo}deliverables/{origins.get().deliverable_id}/edit/"
    mine = fields_of(admin.get(url)) | {"deliverable_text": "Mine."}
    save(admin, url, added=SimpleUploadedFile("work.md", b"Theirs."))

    told = save(admin, url, mine)
    assert "Somebody changed the task or this deliverable" in words(told)
    assert "replaced" in words(save(admin, url, fields_of(told)))

    stored = [(one.deliverable.text, one.file_names) for one in origins]
    assert stored == [("", ["work.md"]), ("", ["work.md"]), ("Mine.", ["work.md"])]
