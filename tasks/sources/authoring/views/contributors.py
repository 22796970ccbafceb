"""An administrator's pages on the authors of a set."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts import refusals
from accounts.access import SignedInRequest, administrators_only
from accounts.models import Person
from accounts.states import accounts_of
from tasks.models import TaskSet
from tasks.sources.authoring import contributors
from tasks.sources.authoring.forms import InviteForm, PartForm
from tasks.sources.authoring.models import Contributor


@administrators_only
def authors_page(request: SignedInRequest, set_id: int) -> HttpResponse:
    task_set = get_object_or_404(TaskSet.listed(), pk=set_id)
    posted = request.POST if request.method == "POST" else None
    form, link = InviteForm(posted, in_use=_titles_in(task_set)), None
    if form.is_valid():
        with refusals.shown_in(form):
            link = contributors.invite_contributor(
                task_set=task_set,
                email=form.cleaned_data["email"],
                actor=request.user,
                **form.part() | form.link_options(),
            )
            form = InviteForm(in_use=_titles_in(task_set))
    rows = contributors.contributors_of(task_set)
    accounts = accounts_of(Person.objects.filter(pk__in=rows.values("person")))
    account_of = {account.person.pk: account for account in accounts}
    context = {
        "task_set": task_set,
        "authors": [(row, account_of[row.person_id]) for row in rows],
        "form": form,
        "link": link,
    }
    return render(request, "authoring/authors.html", context)


@administrators_only
def author_page(request: SignedInRequest, set_id: int, author_id: int) -> HttpResponse:
    row = get_object_or_404(Contributor, task_set=set_id, person=author_id)
    task_set, person = row.task_set, row.person
    form = PartForm(
        request.POST if request.method == "POST" else None,
        in_use=_titles_in(task_set),
        initial={
            "occupations": [one.title for one in row.occupations.all()],
            "only_reviews": not row.may_write,
        },
    )
    if form.is_valid():
        with refusals.shown_in(form):
            if "remove" in request.POST:
                contributors.remove_contributor(
                    task_set=task_set, person=person, actor=request.user
                )
                messages.success(request, f"{person.name} is no longer an author of this set.")
            else:
                contributors.add_contributor(
                    task_set=task_set, email=person.email, actor=request.user, **form.part()
                )
                messages.success(request, f"The changes for {person.name} are saved.")
            return redirect("set-authors", set_id)
    context = {"task_set": task_set, "person": person, "form": form}
    return render(request, "authoring/author.html", context)


def _titles_in(task_set: TaskSet) -> set[str]:
    rows = Contributor.objects.filter(task_set=task_set).exclude(occupations=None)
    return set(rows.values_list("occupations__title", flat=True))
