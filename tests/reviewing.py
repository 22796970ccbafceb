"""A set with an author and reviewers, and tasks on their way through its stages."""

from django.core.files.base import ContentFile

from tasks.sources.authoring.attaching import attach
from tasks.sources.authoring.contributors import add_contributor
from tasks.sources.authoring.drafting import start_draft
from tasks.sources.authoring.models import Draft
from tasks.sources.catalogue import create_task_set
from tasks.sources.reviewing.cases import case_of
from tasks.sources.reviewing.deciding import send_review
from tasks.sources.reviewing.handing_in import hand_in
from tasks.sources.reviewing.holds import take
from tasks.sources.reviewing.queues import queue_of
from tasks.sources.reviewing.stages import stages_of
from tests.cast import NURSES

RATINGS = {"quality": "4", "difficulty": "3", "representativeness": "5"}
PROMPT = "Write a discharge plan for a patient who goes home on Friday."
GENERALIST, EXPERT, FINAL = "Generalist", "Occupation expert", "Final review"


def rubric(*items):
    return {
        f"k{place}": {"place": str(place), "score": str(score), "criterion": criterion}
        for place, (score, criterion) in enumerate(items, 1)
    }


def answers(decision="approved", **values):
    return {**RATINGS, "decision": decision, "comment": f"It is {decision}."} | values


class Team:
    """The author and the expert are nurses. The generalist and the final reviewer are not."""

    def __init__(self, name="Written"):
        self.task_set = create_task_set(name=name, actor=None)
        self.id = self.task_set.pk
        self.author = self.add("author", NURSES)
        self.generalist = self.add("generalist")
        self.expert = self.add("expert", NURSES)
        self.final = self.add("final")

    def add(self, name, *occupations):
        email = f"{name}@example.org"
        return add_contributor(
            task_set=self.task_set, email=email, occupation_titles=occupations
        ).person

    def stage(self, name):
        return next(stage for stage in stages_of(self.id) if stage.name == name)

    def draft(self, **fields):
        usual = {
            "title": "A discharge plan",
            "prompt": PROMPT,
            "deliverable_text": "Take the tablets with food.",
            "hours": "3",
            "difficulty": "3",
            "rubric": rubric((2, "Lists each medicine"), (-3, "Gives a wrong dose")),
        }
        return edit(start_draft(task_set=self.task_set, author=self.author), **usual | fields)

    def handed_in(self, **fields):
        return hand_in_again(self.draft(**fields))

    def approved(self, **fields):
        draft = self.handed_in(**fields)
        for person in (self.generalist, self.expert, self.final):
            review(draft, person)
        return draft


def edit(draft, *, references=None, work=None, **fields):
    Draft.objects.filter(pk=draft.pk).update(**fields)
    draft.refresh_from_db()
    for kind, files in (("reference", references), ("deliverable", work)):
        if files:
            given = [ContentFile(content, name=name) for name, content in files.items()]
            attach(draft=draft, files={kind: given})
    return draft


def hand_in_again(draft, *, reply="", **fields):
    hand_in(draft=edit(draft, **fields), reply=reply)
    draft.refresh_from_db()
    return draft


def review(draft, person, decision="approved", **values):
    sent = send_review(hold=take(draft=draft, person=person), values=answers(decision, **values))
    draft.refresh_from_db()
    return sent


def case(draft):
    return case_of(set_id=draft.task_set_id, draft_id=draft.pk)


def where(draft):
    """Its stage while it is in review, and else its state."""
    draft.refresh_from_db()
    return found.stage.name if (found := case(draft)) else draft.state


def offered(person):
    return [offer.draft_id for offer in queue_of(person)]
