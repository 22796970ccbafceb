"""No token is made here, so one that is stolen cannot outlive its revocation."""

from accounts import tokens
from accounts.models import ApiToken
from config.api.endpoints import Call, Routes
from config.api.fields import Choice, Id, Moment, Shape, Text
from config.api.paging import Page, Paging, page_of

route = Routes("Tokens")


class Token(Shape):
    id = Id()
    name = Text()
    person = Id(source="person_id")
    email = Text(source="person.email", help_text="Its owner's.")
    scope = Choice(ApiToken.Scope)
    state = Choice(ApiToken.State)
    created_at = Moment()
    expires_at = Moment(allow_null=True)
    last_used_at = Moment(allow_null=True)


@route("GET me/", gives=Token)
def get_own_token(call: Call) -> ApiToken:
    """The token that makes this request."""
    return call.token


@route("GET tokens/", query=Paging, gives=page_of(Token))
def list_tokens(call: Call) -> Page[ApiToken]:
    """Every administrator's tokens, without their secrets."""
    return call.page(ApiToken.objects.select_related("person"))


@route("POST tokens/<int:token>/revoke/", gives=Token)
def revoke_token(call: Call, token: ApiToken) -> ApiToken:
    """End a token for good."""
    tokens.revoke_token(token=token, actor=call.actor)
    return token
