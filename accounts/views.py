"""Signing in, and one's own password."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts import invitations, passwords, refusals
from accounts.access import SignedInRequest, anyone_signed_in
from accounts.addresses import public_url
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
from accounts.sign_in.entrance import enter
from accounts.sign_in.rescue import use_sign_in_link
from accounts.visitors import network_of, visitor_of


class _SignInView(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm
    extra_context = {"has_administrator": has_administrator, "address": public_url}

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return enter(self.request, form.get_user(), self.get_success_url())

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        limit = form.limit if isinstance(form, SignInForm) else None
        return refusals.too_many(response, limit) if limit else response


sign_in = _SignInView.as_view()


def home(request: HttpRequest) -> HttpResponse:
    if not isinstance(request.user, Person):
        return redirect("sign-in")
    homes: dict[str, str] = {Role.GRADER: "grade", Role.AUTHOR: "write"}
    return redirect(homes.get(request.user.role, "studies"))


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
    posted = request.POST if request.method == "POST" else None
    form: Form | None = None
    if found.person and found.purpose == Invitation.Purpose.DEMO:
        if posted is not None or not replaces_sign_in:
            return enter(request, found.person)
    elif found.person and found.purpose == Invitation.Purpose.SIGN_IN:
        if posted is not None:
            with refusals.shown_as_message(request):
                return enter(request, use_sign_in_link(invitation=found, person=found.person))
    elif settings.SIGN_IN.passwords:
        form = (PasswordForm if found.person else FirstAdministratorForm)(posted)
    elif not found.person:
        form = EmailForm(posted)
    if form and form.is_valid():
        with refusals.shown_in(form):
            chosen = form.cleaned_data
            if "password" not in chosen:
                return redirect(invitations.invite_first_administrator(invitation=found, **chosen))
            return enter(request, invitations.accept_invitation(invitation=found, **chosen))
    is_invitation = found.purpose == Invitation.Purpose.SET_PASSWORD
    context = {
        "form": form,
        "email": found.person.email if found.person else "",
        "role": found.person.role if found.person else Role.ADMINISTRATOR,
        "has_password": bool(found.person and found.person.can_use_password),
        "is_connected": bool(found.person and found.person.is_connected),
        "is_own": is_own,
        "is_invitation": is_invitation,
        # At the public address, since the provider comes back there for the session's cookie.
        "provider_url": public_url() + reverse("invitation-provider", args=[token]),
        "is_returning": bool(found.person and found.person.last_login),
        "replaces_sign_in": replaces_sign_in,
    }
    return render(request, "accounts/invitation.html", context)


def forgot_password(request: HttpRequest) -> HttpResponse:
    if not settings.SIGN_IN.passwords:
        return redirect("sign-in")
    can_mail = bool(settings.EMAIL_HOST)
    form = EmailForm(request.POST if request.method == "POST" and can_mail else None)
    context = {"form": form, "can_mail": can_mail}
    if form.is_valid():
        try:
            passwords.mail_password_link(visitor=visitor_of(request, form.cleaned_data["email"]))
        except TooManyAttempts as limit:
            form.add_error(None, str(limit))
            return refusals.too_many(render(request, "accounts/forgot.html", context), limit)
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
    context = {"form": form, "has_password": request.user.can_use_password}
    context |= {"has_totp": request.user.has_totp, "is_connected": request.user.is_connected}
    context |= {"address": public_url()}
    return render(request, "accounts/change_password.html", context)
