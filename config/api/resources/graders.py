from collections.abc import Sequence
from typing import Any

from django.db.models import Count, QuerySet

from accounts.people import MOST_YEARS
from accounts.states import State
from config.api.endpoints import Call, Routes
from config.api.fields import Choice, File, Flag, Id, List, LongText, Shape, Text, Whole
from config.api.paging import Page, Paging, page_of
from config.api.resources.people import (
    Email,
    Link,
    LinkOptions,
    accounts_by_id,
    described_links,
    link_options,
)
from grading.models import Enrollment, Study
from grading.results.unblinding import standing_in
from grading.studies import inviting
from grading.studies.controls import conflicts, excluding, quotas
from grading.studies.controls.access import person_of
from grading.studies.roster import inviting_many
from grading.studies.roster.lists import MOST_BYTES

route = Routes("Graders")
_GRADERS = "studies/<int:study>/graders/"
_GRADER = f"{_GRADERS}<int:grader>/"


class Grader(Shape):
    """A person, or an imported voter, in one study."""

    id = Id(source="grader_id")
    pseudonym = Text(help_text="What exports call them.")
    person = Id(source="account.person.id", allow_null=True)
    email = Email(source="account.person")
    state = Choice(State, source="account.state", allow_null=True)
    occupations = List(child=Text())
    any_occupation = Flag()
    quota = Whole(allow_null=True, help_text="In place of the study's.")
    exclusion_reason = Text(help_text="Empty unless their judgments are left out.")
    judgments = Whole()


class GraderFilters(Paging):
    email = Text(required=False)


class Occupations(Shape):
    """Give one of the two."""

    occupations = List(child=Text(), max_length=1000, default=list, help_text="By title.")
    any_occupation = Flag(default=False)


class Invitation(Occupations, LinkOptions):
    email = Text()
    years_of_experience = Whole(min_value=0, max_value=MOST_YEARS, required=False)


class TypedList(Occupations, LinkOptions):
    """The occupations are for those whom the list gives none."""

    text = LongText(help_text="Addresses, or a table, as the Graders tab takes them.")


class UploadedList(Occupations, LinkOptions):
    """The occupations are for those whom the list gives none."""

    file = File()


class GraderLink(Link):
    grader = Id()


class Links(Shape):
    links = Link(many=True)
    notes = List(child=Text())


class GraderQuota(Shape):
    quota = Whole(min_value=0, max_value=quotas.LARGEST_QUOTA, allow_null=True)


class Exclusion(Shape):
    reason = Text(max_length=excluding.LONGEST_REASON, help_text="Kept in the audit log.")


class WhichTask(Shape):
    task_id = Text()


class Conflict(WhichTask):
    can_be_lifted = Flag()


class Conflicts(Shape):
    conflicts = Conflict(many=True)


@route(f"GET {_GRADERS}", query=GraderFilters, gives=page_of(Grader), imported_too=True)
def list_graders(call: Call, study: Study) -> Page[Any]:
    """The roster."""
    rows = _whole(study).filter(**call.filters(email="grader__person__email__iexact"))
    return call.page(rows, "grader_id").described(lambda found: _described(study, found))


@route(f"POST {_GRADERS}", takes=Invitation, gives=GraderLink, status=201)
def invite_grader(call: Call, study: Study) -> dict[str, Any]:
    """Invite a grader.

    Inviting someone again replaces their occupations in this study.
    """
    link = inviting.invite_grader(
        study=study,
        email=call.body["email"],
        years=call.body.get("years_of_experience"),
        **_occupations(call) | link_options(call),
    )
    (described,) = described_links([link])
    enrollment = study.enrollments.get(grader__person=described["person"])
    return described | {"grader": enrollment.grader_id}


@route(f"POST {_GRADERS}invite-many/", takes=TypedList, form=UploadedList, gives=Links, status=201)
def invite_graders(call: Call, study: Study) -> dict[str, Any]:
    """Invite everyone on a list, or nobody."""
    file = call.body.get("file")
    invited = inviting_many.invite_many(
        study=study,
        text=call.body.get("text", ""),
        file=None if file is None else file.read(MOST_BYTES + 1),
        **_occupations(call) | link_options(call),
    )
    return {"links": described_links(invited.links), "notes": invited.notes}


@route(f"POST {_GRADERS}resend-links/", takes=LinkOptions, gives=Links, status=201)
def resend_links(call: Call, study: Study) -> dict[str, Any]:
    """Make new links for those who have not used theirs."""
    links = inviting_many.resend_to_waiting(study=study, **link_options(call))
    return {"links": described_links(links), "notes": []}


@route(f"GET {_GRADER}", gives=Grader, imported_too=True)
def get_grader(call: Call, study: Study, grader: Enrollment) -> dict[str, Any]:
    """One grader.

    Their links and account are under `people/`.
    """
    return _described(study, list(_whole(study).filter(pk=grader.pk)))[0]


@route(f"PUT {_GRADER}occupations/", takes=Occupations, gives=Grader)
def set_occupations(call: Call, study: Study, grader: Enrollment) -> dict[str, Any]:
    """Choose what they are given from now on."""
    person = person_of(grader)
    inviting.set_occupations(study=study, person=person, actor=call.actor, **_occupations(call))
    return get_grader(call, study, grader)


@route(f"PUT {_GRADER}quota/", takes=GraderQuota, gives=Grader)
def set_grader_quota(call: Call, study: Study, grader: Enrollment) -> dict[str, Any]:
    """Set the most judgments that they give.

    Null goes back to the study's, and 0 gives them nothing more.
    """
    quotas.set_grader_quota(enrollment=grader, quota=call.body["quota"], actor=call.actor)
    return get_grader(call, study, grader)


@route(f"POST {_GRADER}exclude/", takes=Exclusion, gives=Grader, imported_too=True)
def exclude_grader(call: Call, study: Study, grader: Enrollment) -> dict[str, Any]:
    """Leave their judgments out of the results, and give them no more."""
    excluding.exclude_grader(enrollment=grader, reason=call.body["reason"], actor=call.actor)
    return get_grader(call, study, grader)


@route(f"POST {_GRADER}include/", gives=Grader, imported_too=True)
def include_grader(call: Call, study: Study, grader: Enrollment) -> dict[str, Any]:
    """Undo their exclusion."""
    excluding.include_grader(enrollment=grader, actor=call.actor)
    return get_grader(call, study, grader)


@route(f"GET {_GRADER}conflicts/", gives=Conflicts)
def get_conflicts(call: Call, study: Study, grader: Enrollment) -> dict[str, Any]:
    """The tasks of the study's set that they must not grade."""
    return {"conflicts": conflicts.conflicts_in(study, person_of(grader))}


@route(f"POST {_GRADER}conflicts/", takes=WhichTask, gives=Conflicts)
def declare_conflict(call: Call, study: Study, grader: Enrollment) -> dict[str, Any]:
    """Keep them from a task.

    A comparison in hand on it is taken back. Judgments that they gave on it stand.
    """
    task = conflicts.task_named(study, call.body["task_id"])
    conflicts.declare_conflict(study=study, person=person_of(grader), task=task, actor=call.actor)
    return get_conflicts(call, study, grader)


@route(f"POST {_GRADER}conflicts/lift/", takes=WhichTask, gives=Conflicts)
def lift_conflict(call: Call, study: Study, grader: Enrollment) -> dict[str, Any]:
    """Undo a conflict that an administrator declared."""
    task = conflicts.task_named(study, call.body["task_id"])
    conflicts.lift_conflict(study=study, person=person_of(grader), task=task, actor=call.actor)
    return get_conflicts(call, study, grader)


def _occupations(call: Call) -> dict[str, Any]:
    titles, any_occupation = call.body["occupations"], call.body["any_occupation"]
    return {"occupation_titles": titles, "any_occupation": any_occupation}


def _whole(study: Study) -> QuerySet[Enrollment]:
    return study.enrollments.select_related("grader__person").prefetch_related("occupations")


def _described(study: Study, enrollments: Sequence[Enrollment]) -> list[dict[str, Any]]:
    graders = [enrollment.grader for enrollment in enrollments]
    accounts = accounts_by_id([grader.person for grader in graders if grader.person])
    given = standing_in(study).filter(grader__in=graders)
    counts = dict(given.values_list("grader").annotate(Count("pk")))
    return [
        vars(one)
        | {
            "pseudonym": one.grader.pseudonym,
            "account": accounts.get(one.grader.person_id or 0),
            "occupations": [occupation.title for occupation in one.occupations.all()],
            "judgments": counts.get(one.grader_id, 0),
        }
        for one in enrollments
    ]
