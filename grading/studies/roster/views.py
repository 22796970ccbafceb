from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from accounts import refusals
from accounts.access import SignedInRequest, administrators_only
from accounts.forms import ExperienceForm, LinkForm, ResetForm
from accounts.invitations import SentLink, links_as_csv
from accounts.models import Person
from accounts.people import require_not_erased
from accounts.people_views import act_on
from accounts.states import account_of, accounts_of
from grading.models import Enrollment, Study
from grading.studies.inviting import occupations_to_grade, set_occupations
from grading.studies.roster import leaving
from grading.studies.roster.forms import OccupationsForm
from grading.studies.roster.inviting_many import WAITING, resend_to_waiting
from grading.studies.roster.members import memberships_of, people_in, pseudonym_of


@administrators_only
@require_safe
def person_page(request: SignedInRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    account, is_self = account_of(person), person == request.user
    link_form = ResetForm if person.has_usable_password() and not is_self else LinkForm
    context = {
        "person": person,
        "account": account,
        "is_self": is_self,
        "pseudonym": pseudonym_of(person),
        "memberships": memberships_of(account),
        "link_form": link_form(),
        "experience_form": ExperienceForm(initial={"years": person.years_of_experience}),
    }
    return render(request, "accounts/person.html", context)


@administrators_only
def occupations(request: SignedInRequest, person_id: int, study_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    enrollment = get_object_or_404(Enrollment, grader__person=person, study=study_id)
    study, own = enrollment.study, list(enrollment.occupations.all())
    form = OccupationsForm(
        request.POST if request.method == "POST" else None,
        occupations=sorted({*occupations_to_grade(study), *own}, key=lambda one: one.key),
        initial={
            "occupation_titles": [one.title for one in own],
            "any_occupation": enrollment.any_occupation,
        },
    )
    if form.is_valid():
        with refusals.shown_in(form):
            set_occupations(study=study, person=person, actor=request.user, **form.choice())
            messages.success(request, f"Their occupations in {study.name} are saved.")
            return redirect("person", person_id)
    context = {"person": person, "study": study, "form": form}
    return render(request, "accounts/occupations.html", context)


@administrators_only
@require_POST
def deactivate(request: SignedInRequest, person_id: int) -> HttpResponse:
    done = "They are deactivated and signed out, and their links no longer work."
    return act_on(request, person_id, leaving.deactivate, done)


@administrators_only
def erase(request: SignedInRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    with refusals.shown_as_message(request):
        require_not_erased(person)
        if request.method != "POST":
            context = {"person": person, "erasure": leaving.erasure_of(person)}
            return render(request, "accounts/erase.html", context)
        leaving.erase(person=person, actor=request.user)
        messages.success(request, "The person is erased.")
    return redirect("person", person_id)


@administrators_only
def resend(request: SignedInRequest, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    form = LinkForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals.shown_in(form):
            links = resend_to_waiting(study=study, actor=request.user, **form.link_options())
            context = {"study": study, "sent": shown_once(links)}
            return render(request, "accounts/resend.html", context)
    waiting = [one for one in accounts_of(people_in(study)) if one.state in WAITING]
    context = {"study": study, "form": form, "waiting": waiting}
    return render(request, "accounts/resend.html", context)


def shown_once(links: Sequence[SentLink]) -> dict[str, Any]:
    """For sent_links.html. Links are stored nowhere, so their file travels inside the page."""
    table = "\ufeff" + "".join(links_as_csv(links))
    return {
        "links": links,
        "mailed": sum(link.mailed for link in links),
        "failed": [link for link in links if link.failure],
        "csv_url": f"data:text/csv;charset=utf-8,{quote(table)}",
    }
