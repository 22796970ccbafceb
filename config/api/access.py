"""Who may call the API, and how often. A session counts for nothing here."""

from django.conf import settings
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.views import APIView

from accounts.models import ApiToken, Person
from accounts.token_use import count_use
from accounts.tokens import token_with
from blindgrade.errors import Refusal


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Person, ApiToken]:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise exceptions.NotAuthenticated("Send the header “Authorization: Bearer TOKEN”.")
        try:
            token = token_with(secret.strip())
        except Refusal as refusal:
            raise exceptions.AuthenticationFailed(str(refusal)) from None
        # Counted here, and not in a throttle class, so that forbidden requests count too.
        if seconds := count_use(token):
            limit = f"A token can make {settings.BLINDGRADE_API_RATE:,} requests a minute."
            raise exceptions.Throttled(seconds, limit)
        return token.person, token


class WithinScope(BasePermission):
    message = "This token is read-only."

    def has_permission(self, request: Request, view: APIView) -> bool:
        if request.method not in view.allowed_methods:
            return True  # and so it is answered with 405
        token = request.auth
        return isinstance(token, ApiToken) and (
            token.scope == ApiToken.Scope.FULL or request.method in SAFE_METHODS
        )
