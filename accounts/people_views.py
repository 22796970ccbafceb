"""The People page, and what is done to one account. A person's own page is in the roster."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts import admission, invitations, refusals
from accounts.access import SignedInRequest, administrators_only
from accounts.forms import ColleagueForm, ExperienceForm, ResetForm
from accounts.models import Person, Role
from accounts.people import set_experience
from accounts.states import accounts_of, matches, state_counts


@administrators_only
def people(request: SignedInRequest) -> HttpResponse:
    form = ColleagueForm(request.POST if request.method == "POST" else None)
    link = None
    if form.is_valid():
        is_viewer = form.cleaned_data["role"] == Role.VIEWER
        invite = invitations.invite_viewer if is_viewer else invitations.invite_administrator
        with refusals.shown_in(form):
            email = form.cleaned_data["email"]
            link = invite(email=email, actor=request.user, **form.link_options())
            form = ColleagueForm()
    search, state = request.GET.get("q", ""), request.GET.get("state", "")
    found = [
        account
        for account in accounts_of(Person.objects.all())
        if matches(search, account.person.name, account.person.role)
    ]
    # The few who are not experts come first, where they can be found.
    found.sort(key=lambda account: account.person.is_expert)
    context = {
        "accounts": [account for account in found if state in ("", account.state)],
        "filters": {"q": search, "state": state, "all": len(found), "counts": state_counts(found)},
        "form": form,
        "link": link,
    }
    return render(request, "accounts/people.html", context)


@administrators_only
@require_POST
def new_link(request: SignedInRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    form = ResetForm(request.POST)
    with refusals.shown_as_message(request):
        refusals.require_valid(form)
        link = admission.reset_password(
            person=person,
            actor=request.user,
            end_password=form.cleaned_data["end_password"],
            **form.link_options(),
        )
        context = {"person": person, "link": link, "ended": form.cleaned_data["end_password"]}
        return render(request, "accounts/new_link.html", context)
    return redirect("person", person_id)


@administrators_only
@require_POST
def experience(request: SignedInRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    form = ExperienceForm(request.POST)
    with refusals.shown_as_message(request):
        refusals.require_valid(form)
        set_experience(person=person, years=form.cleaned_data["years"], actor=request.user)
        messages.success(request, "The years of experience are saved.")
    return redirect("person", person_id)


@administrators_only
@require_POST
def revoke(request: SignedInRequest, person_id: int) -> HttpResponse:
    return act_on(request, person_id, admission.revoke_links, "Their links no longer work.")


@administrators_only
@require_POST
def reactivate(request: SignedInRequest, person_id: int) -> HttpResponse:
    done = "They are reactivated. If they have no password, make them a new link."
    return act_on(request, person_id, admission.reactivate, done)


@administrators_only
@require_POST
def unlock(request: SignedInRequest, person_id: int) -> HttpResponse:
    return act_on(request, person_id, admission.unlock, "They can try to sign in again now.")


def act_on(
    request: SignedInRequest, person_id: int, action: Callable[..., None], done: str
) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    with refusals.shown_as_message(request):
        action(person=person, actor=request.user)
        messages.success(request, done)
    return redirect("person", person_id)
