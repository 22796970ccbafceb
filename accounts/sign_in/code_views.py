"""Asking for an administrator's code, and setting the app up."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts import passwords, refusals
from accounts.access import SignedInRequest, administrators_only
from accounts.attempts import TooManyAttempts, Visitor
from accounts.forms import CurrentPasswordForm
from accounts.models import Person
from accounts.sessions import WAITING
from accounts.sign_in import entrance, second_step
from accounts.visitors import network_of, remember_browser, visitor_with_code
from blindgrade.errors import Refusal

_OFFERED = "offered_totp"


class _Emptied(forms.TextInput):
    """A code that was refused is of no more use, and may be most of a recovery code."""

    def format_value(self, value: object) -> None:
        return None


class CodeForm(forms.Form):
    code = forms.CharField(
        max_length=40,
        widget=_Emptied(
            attrs={"autocomplete": "one-time-code", "autocapitalize": "none", "spellcheck": "false"}
        ),
    )


def ask_for_code(request: HttpRequest) -> HttpResponse:
    waiting = entrance.waiting_in(request)
    if waiting is None:
        if request.user.is_authenticated:
            return redirect("home")
        if WAITING in request.session:  # a message would store a session for any stranger
            messages.warning(request, "Sign in again: too much time has passed to give your code.")
        return redirect("sign-in")
    person = waiting.person
    if not person.has_totp:
        return _set_up(request, person, waiting.destination)
    form = CodeForm(request.POST if request.method == "POST" else None)
    form.fields["code"].widget.attrs["autofocus"] = True
    context = {"form": form, "email": person.email}
    if form.is_valid():
        code, visitor = form.cleaned_data["code"], visitor_with_code(request, person)
        try:
            is_recovery = second_step.spend_code(
                person=person, code=code, visitor=visitor, actor=None
            )
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            page = render(request, "accounts/sign_in/code.html", context)
            return (
                refusals.too_many(page, refusal) if isinstance(refusal, TooManyAttempts) else page
            )
        entrance.enter_with_code(request, person)
        if is_recovery:  # it may have been their last, and the phone is likely lost
            entrance.allow_set_up(request, person)
        return remember_browser(
            redirect("two-step" if is_recovery else waiting.destination), person
        )
    return render(request, "accounts/sign_in/code.html", context)


@administrators_only
def two_step(request: SignedInRequest) -> HttpResponse:
    person, may_set_up = request.user, entrance.may_set_up(request, request.user)
    if may_set_up and (not person.has_totp or "move" in request.GET):
        return _set_up(request, person, reverse("change-password"))
    visitor = Visitor(person.email, network_of(request), browser="signed in")
    if not person.has_totp:
        return _ask_for_password(request, visitor)
    if "move" in request.GET:
        messages.warning(
            request, "Too much time has passed, so your app is unchanged. Start again."
        )
        return redirect("two-step")
    form = CodeForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals.shown_in(form):
            if "remove" in request.POST and settings.SIGN_IN.requires_totp:
                raise Refusal("Every administrator here must have an app. Move to another phone.")
            second_step.spend_code(
                person=person, visitor=visitor, actor=person, **form.cleaned_data
            )
            return _change(request, person)
    context = {"form": form, "codes_left": person.recovery_codes.count(), "may_move": may_set_up}
    return render(request, "accounts/sign_in/two_step.html", context)


def _ask_for_password(request: SignedInRequest, visitor: Visitor) -> HttpResponse:
    form = CurrentPasswordForm(request.POST if "current" in request.POST else None)
    if form.is_valid():
        with refusals.shown_in(form):
            passwords.require_own_password(visitor=visitor, password=form.cleaned_data["current"])
            entrance.allow_set_up(request, request.user)
            return redirect("two-step")
    context = {"form": form, "has_password": request.user.can_use_password}
    return render(request, "accounts/sign_in/confirm.html", context)


def _change(request: HttpRequest, person: Person) -> HttpResponse:
    """What the pressed button asks for, once the code is spent."""
    if "move" in request.POST:
        entrance.allow_set_up(request, person)
        return redirect(_moving())
    if "remove" in request.POST:
        second_step.remove_totp(person=person, actor=person)
        request.session.cycle_key()  # stores this session again, since all were ended
        messages.success(request, "The app is removed, and your recovery codes no longer work.")
        return redirect("change-password")
    codes = second_step.replace_recovery_codes(person=person)
    return _show_codes(request, codes, reverse("change-password"), are_new=True)


def _moving() -> str:
    return reverse("two-step", query={"move": "1"})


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
            are_new, person.totp_secret = person.has_totp, sealed
            entrance.enter_with_code(request, person)
            shown = _show_codes(request, codes, destination, are_new=are_new)
            return remember_browser(shown, person)
    secret = authenticators.unsealed(sealed) or ""
    context = {
        "form": form,
        "is_moving": person.has_totp,
        "qr_code": authenticators.qr_code(secret=secret, account=person.email),
        "key": " ".join(secret[at : at + 4] for at in range(0, len(secret), 4)),
    }
    return render(request, "accounts/sign_in/set_up.html", context)


def _show_codes(
    request: HttpRequest, codes: list[str], destination: str, *, are_new: bool
) -> HttpResponse:
    context = {"codes": codes, "destination": destination, "are_new": are_new}
    return render(request, "accounts/sign_in/recovery_codes.html", context)
