"""Signing in, and one's own password."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import invitations, passwords, refusals
from accounts.access import SignedInRequest, anyone_signed_in
from accounts.attempts import TooManyAttempts, Visitor
from accounts.forms import (
    ChangePasswordForm,
    EmailForm,
    FirstAdministratorForm,
    PasswordForm,
    SignInForm,
)
from accounts.models import Invitation, Person, Role
from accounts.people import has_administrator
from accounts.people_views import new_link as new_link  # released under this module
from accounts.people_views import people as people
from accounts.visitors import network_of, remember_browser, visitor_of


class _SignInView(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm
    extra_context = {"has_administrator": has_administrator}

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return remember_browser(super().form_valid(form), form.get_user())

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        limit = form.limit if isinstance(form, SignInForm) else None
        return _too_many(response, limit) if limit else response


sign_in = _SignInView.as_view()


def home(request: HttpRequest) -> HttpResponse:
    if not isinstance(request.user, Person):
        return redirect("sign-in")
    return redirect("grade" if request.user.role == Role.GRADER else "studies")


def invitation(request: HttpRequest, token: str) -> HttpResponse:
    found = invitations.find_invitation(token)
    if found is None:
        cause = "This link is not known. Check that you copied all of it."
        return render(request, "accounts/unusable_link.html", {"cause": cause}, status=404)
    is_own = request.user == found.person
    if cause := invitations.why_unusable(found):
        if is_own:
            if not found.used_at:
                messages.warning(request, cause)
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
                person = invitations.accept_invitation(invitation=found, **form.cleaned_data)
                login(request, person)
                return remember_browser(redirect("home"), person)
    context = {
        "form": form,
        "email": found.person.email if found.person else "",
        "role": found.person.role if found.person else Role.ADMINISTRATOR,
        "has_password": bool(found.person and found.person.has_usable_password()),
        "is_returning": bool(found.person and found.person.last_login),
        "replaces_sign_in": replaces_sign_in,
    }
    return render(request, "accounts/invitation.html", context)


def forgot_password(request: HttpRequest) -> HttpResponse:
    can_mail = bool(settings.EMAIL_HOST)
    form = EmailForm(request.POST if request.method == "POST" and can_mail else None)
    context = {"form": form, "can_mail": can_mail}
    if form.is_valid():
        try:
            passwords.mail_password_link(visitor=visitor_of(request, form.cleaned_data["email"]))
        except TooManyAttempts as limit:
            form.add_error(None, str(limit))
            return _too_many(render(request, "accounts/forgot.html", context), limit)
        return render(request, "accounts/forgot.html", {"asked_for": form.cleaned_data["email"]})
    return render(request, "accounts/forgot.html", context)


@anyone_signed_in
def change_password(request: SignedInRequest) -> HttpResponse:
    form = ChangePasswordForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        visitor = Visitor(request.user.email, network_of(request), browser="signed in")
        with refusals.shown_in(form):
            request.user = passwords.change_password(visitor=visitor, **form.cleaned_data)
            update_session_auth_hash(request, request.user)
            messages.success(request, "Your password is changed. Other browsers are signed out.")
            return redirect("home")
    context = {"form": form, "has_password": request.user.has_usable_password()}
    return render(request, "accounts/change_password.html", context)


def _too_many(response: HttpResponse, limit: TooManyAttempts) -> HttpResponse:
    response.status_code = 429
    response.headers["Retry-After"] = str(limit.seconds)
    return response
