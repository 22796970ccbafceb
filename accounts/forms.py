from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm, UsernameField
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest

from accounts.attempts import TooManyAttempts
from accounts.invitations import LIFETIME, MOST_DAYS, lifetime_of
from accounts.models import Role
from accounts.passwords import person_with_password
from accounts.people import MOST_YEARS
from accounts.visitors import visitor_of
from blindgrade.errors import Refusal
from blindgrade.limits import LONGEST_LINE


class SignInForm(AuthenticationForm):
    error_messages = {
        "invalid_login": "That e-mail address and password do not match.",
        "inactive": "This account has been deactivated. Ask the person who invited you if that "
        "is a mistake.",
    }
    limit: TooManyAttempts | None = None
    username = UsernameField(max_length=254, widget=forms.TextInput({"autofocus": True}))
    password = forms.CharField(
        strip=False,
        max_length=LONGEST_LINE,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = "E-mail address"

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        email, password = self.cleaned_data["username"], self.cleaned_data["password"]
        visitor = visitor_of(self.request or HttpRequest(), email)
        try:
            person = person_with_password(visitor=visitor, password=password)
        except TooManyAttempts as limit:
            self.limit = limit
            raise forms.ValidationError(str(limit)) from None
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        if person is None:
            raise self.get_invalid_login_error()
        self.confirm_login_allowed(person)
        self.user_cache = person
        return self.cleaned_data


class PasswordForm(forms.Form):
    password = forms.CharField(
        label="Choose a password",
        help_text="At least 8 characters.",
        strip=False,
        max_length=1000,
        validators=[validate_password],
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )


class CurrentPasswordForm(forms.Form):
    current = forms.CharField(
        label="Your current password",
        max_length=LONGEST_LINE,
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "current-password"}),
    )


class ChangePasswordForm(PasswordForm, CurrentPasswordForm):
    field_order = ["current", "password"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password"].label = "Choose a new password"


class EmailForm(forms.Form):
    email = forms.EmailField(label="E-mail address")


class FirstAdministratorForm(PasswordForm, EmailForm):
    field_order = ["email", "password"]


class LinkForm(forms.Form):
    days = forms.IntegerField(
        label="Days until a link expires",
        required=False,
        initial=LIFETIME.days,
        min_value=1,
        max_value=MOST_DAYS,
    )
    no_mail = forms.BooleanField(label="Send no e-mail: I will pass links on", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not settings.EMAIL_HOST:
            del self.fields["no_mail"]

    def link_options(self) -> dict[str, Any]:
        days = self.cleaned_data["days"] or LIFETIME.days
        return {"lifetime": lifetime_of(days), "mail": not self.cleaned_data.get("no_mail")}


class ColleagueForm(LinkForm, EmailForm):
    role = forms.ChoiceField(
        required=False,
        initial=Role.VIEWER,
        choices=[
            (Role.VIEWER, "Viewer: reads results, and changes nothing"),
            (Role.ADMINISTRATOR, "Administrator: runs studies and manages people"),
        ],
        widget=forms.RadioSelect,
        help_text="Both can see how the systems are doing, so neither grades.",
    )
    field_order = ["email", "role"]


class ResetForm(LinkForm):
    end_password = forms.BooleanField(
        label="End their password and sign them out now",
        required=False,
        help_text="Choose this if someone else may know it. Otherwise it works until they use "
        "the link.",
    )


class ExperienceForm(forms.Form):
    years = forms.IntegerField(
        label="Years of experience", required=False, min_value=0, max_value=MOST_YEARS
    )
