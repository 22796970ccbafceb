"""The page of API tokens."""

from django import forms
from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts import refusals
from accounts.access import SignedInRequest, administrators_only
from accounts.addresses import public_url
from accounts.models import ApiToken
from accounts.names import NAME_LENGTH
from accounts.tokens import MOST_DAYS, create_token, revoke_token


class TokenForm(forms.Form):
    name = forms.CharField(max_length=NAME_LENGTH, help_text="What it is for.")
    scope = forms.ChoiceField(
        label="Access",
        choices=ApiToken.Scope.choices,
        help_text="Both kinds can read who made what. A full one can also edit and spend money.",
    )
    days = forms.IntegerField(
        label="Days until it expires",
        min_value=1,
        max_value=MOST_DAYS,
        required=False,
        help_text="Empty: it works until it is revoked.",
    )


@administrators_only
def tokens(request: SignedInRequest) -> HttpResponse:
    form = TokenForm(request.POST if request.method == "POST" else None)
    made, secret = None, ""
    if form.is_valid():
        with refusals.shown_in(form):
            person = request.user
            made, secret = create_token(person=person, actor=person, **form.cleaned_data)
            form = TokenForm()
    rows = ApiToken.objects.select_related("person")
    context = {
        "tokens": rows.order_by(F("revoked_at").desc(nulls_first=True), "-pk"),
        "form": form,
        "made": made,
        "secret": secret,
        "address": public_url(),
    }
    return render(request, "accounts/tokens.html", context)


@administrators_only
@require_POST
def revoke(request: SignedInRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=token_id)
    revoke_token(token=token, actor=request.user)
    messages.success(request, f"The token “{token.name}” no longer works.")
    return redirect("tokens")
