"""Asking for an administrator's code, and setting the app up."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import refusals
from accounts.access import SignedInRequest, administrators_only
from accounts.attempts import TooManyAttempts, Visitor
from accounts.models import Person
from accounts.sign_in import entrance, second_step
from accounts.visitors import network_of, remember_browser, visitor_of
from blindgrade.errors import Refusal
from blindgrade.tables.problems import counted

_OFFERED = "offered_totp"


class CodeForm(forms.Form):
    code = forms.CharField(
        max_length=40,
        widget=forms.TextInput(
            attrs={"autocomplete": "one-time-code", "autocapitalize": "none", "spellcheck": "false"}
        ),
    )


def ask_for_code(request: HttpRequest) -> HttpResponse:
    waiting = entrance.waiting_in(request)
    if waiting is None:
        if request.user.is_authenticated:
            return redirect("home")
        messages.warning(request, "Sign in again: too much time has passed to give your code.")
        return redirect("sign-in")
    person = waiting.person
    if not person.has_totp:
        return _set_up(request, person, waiting.destination)
    form = CodeForm(request.POST if request.method == "POST" else None)
    form.fields["code"].widget.attrs["autofocus"] = True
    context = {"form": form, "email": person.email}
    if form.is_valid():
        try:
            _spend(request, person, form, visitor_of(request, person.email))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            page = render(request, "accounts/sign_in/code.html", context)
            return (
                refusals.too_many(page, refusal) if isinstance(refusal, TooManyAttempts) else page
            )
        entrance.enter_with_code(request, person)
        return remember_browser(redirect(waiting.destination), person)
    return render(request, "accounts/sign_in/code.html", context)


@administrators_only
def two_step(request: SignedInRequest) -> HttpResponse:
    person = request.user
    if not person.has_totp:
        return _set_up(request, person, "/")
    form = CodeForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals.shown_in(form):
            visitor = Visitor(person.email, network_of(request), browser="signed in")
            second_step.spend_code(person=person, code=form.cleaned_data["code"], visitor=visitor)
            if "remove" not in request.POST:
                return _show_codes(request, second_step.replace_recovery_codes(person=person), "/")
            second_step.remove_totp(person=person, actor=person)
            messages.success(request, "The app is removed, and your recovery codes no longer work.")
            if settings.SIGN_IN.requires_totp:
                return entrance.enter(request, Person.objects.get(pk=person.pk))
            return redirect("two-step")
    context = {"form": form, "codes_left": person.recovery_codes.count()}
    return render(request, "accounts/sign_in/two_step.html", context)


def _spend(request: HttpRequest, person: Person, form: CodeForm, visitor: Visitor) -> None:
    if second_step.spend_code(person=person, code=form.cleaned_data["code"], visitor=visitor):
        left = counted(person.recovery_codes.count(), "recovery code")
        advice = "To make more, or move to another phone, open Account and then Two-step sign-in."
        messages.warning(request, f"You have {left} left. {advice}")


def _set_up(request: HttpRequest, person: Person, destination: str) -> HttpResponse:
    from accounts.sign_in import authenticators  # noqa: PLC0415 (slow to import)

    # Kept, so that a slip or a reload does not undo the scan.
    owner, sealed = request.session.get(_OFFERED, (None, ""))
    if owner != person.pk:
        sealed = authenticators.new_sealed_secret()
        request.session[_OFFERED] = (person.pk, sealed)
    form = CodeForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals.shown_in(form):
            codes = second_step.enrol(person=person, sealed_secret=sealed, **form.cleaned_data)
            del request.session[_OFFERED]
            person.totp_secret = sealed
            entrance.enter_with_code(request, person)
            return remember_browser(_show_codes(request, codes, destination), person)
    secret = authenticators.unsealed(sealed) or ""
    context = {
        "form": form,
        "qr_code": authenticators.qr_code(secret=secret, account=person.email),
        "key": " ".join(secret[at : at + 4] for at in range(0, len(secret), 4)),
    }
    return render(request, "accounts/sign_in/set_up.html", context)


def _show_codes(request: HttpRequest, codes: list[str], destination: str) -> HttpResponse:
    context = {"codes": codes, "destination": destination}
    return render(request, "accounts/sign_in/recovery_codes.html", context)
