"""Going to the provider and coming back.

Both ways out are plain links: browsers apply `form-action 'self'` to a form's redirects too.
"""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from accounts import invitations
from accounts.access import SignedInRequest, administrators_only
from accounts.models import Invitation
from accounts.people_views import act_on
from accounts.sign_in import entrance, identities
from accounts.sign_in.options import Provider
from blindgrade.errors import Refusal


@require_safe
def begin(request: HttpRequest) -> HttpResponse:
    wanted = request.GET.get("next", "")
    is_here = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    errand = {"destination": wanted if is_here else ""}
    back = reverse("sign-in", query={"next": wanted} if is_here else {})
    return _leave(request, errand, back=reverse("change-password") if request.user.pk else back)


@require_safe
def begin_with_invitation(request: HttpRequest, token: str) -> HttpResponse:
    link, back = invitations.find_invitation(token), reverse("invitation", args=[token])
    _provider()
    if (
        not link
        or link.purpose != Invitation.Purpose.SET_PASSWORD
        or invitations.why_unusable(link)
    ):
        return redirect(back)
    return _leave(request, {"invitation": link.pk}, back=back)


@require_safe
def callback(request: HttpRequest) -> HttpResponse:
    """Always redirects, so that the provider's code does not stay in the address bar."""
    provider = _provider()
    from accounts.sign_in import oidc  # noqa: PLC0415 (slow to import)

    signed_in = request.user.pk
    try:
        identity, errand = oidc.finish(request, provider)
        if "invitation" in errand:
            person = identities.accept_invitation_as(
                identity, invitation_id=errand["invitation"], signed_in=signed_in
            )
        else:
            person = identities.person_known_as(identity, signed_in=signed_in)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("change-password" if signed_in else "sign-in")
    destination = errand.get("destination") or "/"
    if signed_in == person.pk:
        request.session.cycle_key()  # stores it again, if a change of account ended their sessions
        messages.success(request, f"You can sign in with {provider.name} from now on.")
        return redirect(destination)
    return entrance.enter(request, person, destination)


@administrators_only
@require_POST
def disconnect(request: SignedInRequest, person_id: int) -> HttpResponse:
    done = "They are disconnected and signed out. If they have no password, make them a new link."
    return act_on(request, person_id, identities.disconnect, done)


def _leave(request: HttpRequest, errand: dict[str, Any], *, back: str) -> HttpResponse:
    provider = _provider()
    from accounts.sign_in import oidc  # noqa: PLC0415 (slow to import)

    try:
        return HttpResponseRedirect(oidc.begin(request, provider, errand=errand))
    except Refusal as refusal:
        instead = " If it lasts, tell an administrator."
        if settings.SIGN_IN.passwords:
            instead = " Or use your password, or ask an administrator for a link to choose one."
            if "invitation" in errand:
                instead = " You can choose a password instead."
        messages.error(request, f"{refusal}{instead}")
        return HttpResponseRedirect(back)


def _provider() -> Provider:
    provider: Provider | None = settings.SIGN_IN.provider
    if provider is None:
        raise Http404
    return provider
