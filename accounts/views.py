from django.contrib.auth import login
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts import invitations, refusals
from accounts.access import SignedInRequest, administrators_only
from accounts.forms import EmailForm, FirstAdministratorForm, PasswordForm, SignInForm
from accounts.models import Invitation, Person
from accounts.people import has_administrator

sign_in = LoginView.as_view(
    template_name="accounts/sign_in.html",
    form_class=SignInForm,
    extra_context={"has_administrator": has_administrator},
)


def home(request: HttpRequest) -> HttpResponse:
    if not isinstance(request.user, Person):
        return redirect("sign-in")
    return redirect("studies" if request.user.is_administrator else "grade")


def invitation(request: HttpRequest, token: str) -> HttpResponse:
    found = invitations.find_invitation(token)
    if found is None:
        cause = "This link is not known. Check that you copied all of it."
        return render(request, "accounts/unusable_link.html", {"cause": cause}, status=404)
    is_own = request.user == found.person
    if cause := invitations.why_unusable(found):
        if is_own:
            return redirect("home")
        return render(request, "accounts/unusable_link.html", {"cause": cause}, status=410)

    replaces_sign_in = request.user.is_authenticated and not is_own
    form = None
    if found.purpose == Invitation.Purpose.DEMO:
        if request.method == "POST" or not replaces_sign_in:
            login(request, found.person)
            return redirect("home")
    else:
        form_class = PasswordForm if found.person else FirstAdministratorForm
        form = form_class(request.POST if request.method == "POST" else None)
        if form.is_valid():
            with refusals.shown_in(form):
                login(request, invitations.accept_invitation(invitation=found, **form.cleaned_data))
                return redirect("home")
    context = {
        "form": form,
        "email": found.person.email if found.person else "",
        "administers": not found.person or found.person.is_administrator,
        "has_password": bool(found.person and found.person.has_usable_password()),
        "replaces_sign_in": replaces_sign_in,
    }
    return render(request, "accounts/invitation.html", context)


@administrators_only
def people(request: SignedInRequest) -> HttpResponse:
    form = EmailForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals.shown_in(form):
            link = invitations.invite_administrator(actor=request.user, **form.cleaned_data)
            return _people_page(request, EmailForm(), link)
    return _people_page(request, form)


@administrators_only
@require_POST
def new_link(request: SignedInRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    link = invitations.send_link(person=person, actor=request.user)
    return _people_page(request, EmailForm(), link)


def _people_page(
    request: SignedInRequest, form: EmailForm, link: invitations.SentLink | None = None
) -> HttpResponse:
    context = {"people": Person.objects.order_by("role", "email"), "form": form, "link": link}
    return render(request, "accounts/people.html", context)
