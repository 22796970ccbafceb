"""The demo's author, with a draft that is ready to hand in, and a reviewer for every stage."""

from django.core.files.base import ContentFile

from accounts.invitations import issue_link
from accounts.models import Invitation, Person
from config.operations.demo.samples.work import discharge_handout
from tasks.models import TaskSet
from tasks.sources.authoring.attaching import attach
from tasks.sources.authoring.contributors import add_contributor
from tasks.sources.authoring.controls import NAMES
from tasks.sources.authoring.drafting import start_draft
from tasks.sources.authoring.models import DraftFile
from tasks.sources.authoring.pasting import add_pasted
from tasks.sources.authoring.saving import save_changes
from tasks.sources.reviewing.procedures import set_rules

SET_NAME = "Tasks being written"
EMAIL, REVIEWERS_EMAIL = "author@demo.invalid", "reviewer@demo.invalid"


def authoring_links() -> dict[str, str]:
    author = Person.objects.filter(email=EMAIL).first() or _author_with_a_draft()
    people = {"Author": author, "Reviewer": Person.objects.filter(email=REVIEWERS_EMAIL).first()}
    return {
        role: issue_link(purpose=Invitation.Purpose.DEMO, person=person)
        for role, person in people.items()
        if person
    }


def _author_with_a_draft() -> Person:
    """Its files are those of a sample task, so they are prepared already."""
    task = discharge_handout.build()
    task_set, _ = TaskSet.objects.get_or_create(name=SET_NAME, defaults={"synthetic": True})
    author = add_contributor(
        task_set=task_set, email=EMAIL, occupation_titles=[task.occupation]
    ).person
    add_contributor(
        task_set=task_set,
        email=REVIEWERS_EMAIL,
        occupation_titles=[task.occupation],
        may_write=False,
    )
    set_rules(set_id=task_set.pk, actor=None, allows_several_stages=True)
    draft = start_draft(task_set=task_set, author=author)
    written = {
        "title": "A handout for going home",
        "prompt": task.prompt,
        # So that the check has something to flag.
        "deliverable_text": f"The handout is attached. Send any questions to {EMAIL}.",
        "pasted": "\n".join(f"{points:+} {words}" for words, points in task.rubric.items()),
        "hours": "2",
        "difficulty": "3",
    }
    changes = {NAMES[field]: value for field, value in written.items()}
    save_changes(draft=draft, changes=changes, seen={}, then=add_pasted)
    kinds = DraftFile.Kind
    files = {kinds.REFERENCE: task.references, kinds.DELIVERABLE: task.baseline.files}
    attach(
        draft=draft,
        files={
            kind: [ContentFile(content, name=name) for name, content in some.items()]
            for kind, some in files.items()
        },
    )
    return author
