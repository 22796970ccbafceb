"""Authors and their drafts for tests, made through the product's own functions."""

from django.core.files.base import ContentFile

from tasks.models import TaskSet
from tasks.sources.authoring.attaching import attach
from tasks.sources.authoring.contributors import add_contributor
from tasks.sources.authoring.controls import values_of
from tasks.sources.authoring.drafting import start_draft
from tasks.sources.authoring.publishing import publish
from tasks.sources.authoring.revisions import freeze
from tasks.sources.authoring.saving import save_changes
from tests import cast

COMPLETE = {
    "critique": "Write the handover for ward 4.",
    "occupation": cast.NURSES,
    "sector": "Health Care and Social Assistance",
    "note-deliverable": "Bed 2 is due an antibiotic at six.",
    "note-item-a": "Names the antibiotic",
    "score-a": "2",
    "place-a": "1",
    "note-item-b": "Names a patient",
    "score-b": "-5",
    "place-b": "2",
    "hours": "2.5",
    "difficulty": "3",
}


def author(task_set=None, name="author", **part):
    task_set = task_set or TaskSet.objects.get_or_create(name="Written")[0]
    part = {"occupation_titles": [cast.NURSES]} | part
    client = cast.signed_in(
        add_contributor(task_set=task_set, email=f"{name}@example.org", **part).person
    )
    client.task_set = task_set
    return client


def files(contents):
    return [ContentFile(content, name=name) for name, content in contents.items()]


def typed(draft, changes):
    """As from a page that is up to date."""
    draft.refresh_from_db()
    return save_changes(draft=draft, changes=changes, seen=values_of(draft))


def complete_draft(client, changes=None, *, references=None, work=None):
    draft = start_draft(task_set=client.task_set, author=client.person)
    attach(
        draft=draft, files={"reference": files(references or {}), "deliverable": files(work or {})}
    )
    return typed(draft, COMPLETE | (changes or {}))


def approve(draft):
    """With no reviewers, for tests of what an approval does."""
    version = publish(revision=freeze(draft=draft), actor=None)
    draft.refresh_from_db()
    return version
