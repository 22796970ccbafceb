from typing import Any

from django.shortcuts import get_object_or_404

from accounts.models import Person
from config.api.endpoints import Call, Routes
from config.api.fields import Flag, Id, List, Shape, Text, Whole
from config.api.paging import Page, Paging, page_of
from config.api.resources.people import Link, LinkOptions, described_links, link_options
from tasks.models import TaskSet
from tasks.sources.authoring import contributors
from tasks.sources.authoring.models import Contributor

route = Routes("Authors")
_AUTHORS = "sets/<int:task_set>/authors/"
_AUTHOR = f"{_AUTHORS}<int:person>/"


class Author(Shape):
    """Someone who writes or reviews tasks in one set."""

    person = Id(source="person_id")
    email = Text(source="person.email")
    may_write = Flag(help_text="False for someone who only reviews.")
    occupations = List(child=Text(), source="occupations.all")
    unfinished = Whole(help_text="Their tasks that are being written, or were returned.")
    in_review = Whole()
    approved = Whole(help_text="Those with an approved version, even if they are being revised.")


class AuthorsPart(Shape):
    may_write = Flag(default=True)
    occupations = List(
        child=Text(), max_length=contributors.MOST_OCCUPATIONS, default=list, help_text="By title."
    )


class AuthorInvitation(AuthorsPart, LinkOptions):
    email = Text()


@route(f"GET {_AUTHORS}", query=Paging, gives=page_of(Author))
def list_authors(call: Call, task_set: TaskSet) -> Page[Contributor]:
    """The authors of a set."""
    return call.page(contributors.contributors_of(task_set))


@route(f"POST {_AUTHORS}", takes=AuthorInvitation, gives=Link, status=201)
def invite_author(call: Call, task_set: TaskSet) -> dict[str, Any]:
    """Invite an author.

    A grader's role becomes `author`, and they can still grade, so `people/?role=grader` does not
    list all who grade. Inviting someone again replaces their part.
    """
    link = contributors.invite_contributor(
        task_set=task_set, email=call.body["email"], **_part(call) | link_options(call)
    )
    return described_links([link])[0]


@route(f"GET {_AUTHOR}", gives=Author)
def get_author(call: Call, task_set: TaskSet, person: Person) -> Contributor:
    """One author."""
    return get_object_or_404(contributors.contributors_of(task_set), person=person)


@route(f"PUT {_AUTHOR}", takes=AuthorsPart, gives=Author)
def set_author(call: Call, task_set: TaskSet, person: Person) -> Contributor:
    """Add a grader or an author to the set, or change their part. No link is made."""
    contributors.add_contributor(
        task_set=task_set, email=person.email, actor=call.actor, **_part(call)
    )
    return get_author(call, task_set, person)


@route(f"DELETE {_AUTHOR}")
def remove_author(call: Call, task_set: TaskSet, person: Person) -> None:
    """Take an author out of the set.

    Their drafts, tasks, reviews and conflicts stay. If it was their last set, their role is
    `grader` again.
    """
    get_author(call, task_set, person)
    contributors.remove_contributor(task_set=task_set, person=person, actor=call.actor)


def _part(call: Call) -> dict[str, Any]:
    return {"occupation_titles": call.body["occupations"], "may_write": call.body["may_write"]}
