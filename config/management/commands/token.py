import sys
from argparse import ArgumentParser
from datetime import datetime
from typing import Any

from accounts.models import ApiToken, Person, Role
from accounts.people import person_with
from accounts.tokens import create_token, revoke_token
from blindgrade.errors import Refusal
from blindgrade.tables import write_csv
from config.management.base import DataCommand, say

_COLUMNS = ["id", "name", "owner", "scope", "state", "ending", "expires", "last_used"]


class Command(DataCommand):
    help = "Make, list and revoke tokens for the API."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
        create = actions.add_parser("create", help="make a token and print it, this once")
        create.add_argument("name", metavar="NAME", help="what it is for")
        create.add_argument("--owner", metavar="EMAIL", help="default: the only administrator")
        create.add_argument("--full", action="store_true", help="without it, the token only reads")
        create.add_argument("--days", metavar="N", type=int, help="until it expires")
        actions.add_parser("list", help="write every token and its last use as CSV")
        revoke = actions.add_parser("revoke", help="end a token")
        revoke.add_argument("id", metavar="ID", type=int, help="from `token list`")

    def handle(self, *, action: str, **options: Any) -> None:
        {"create": _create, "list": _list, "revoke": _revoke}[action](options)


def _create(options: dict[str, Any]) -> None:
    token, secret = create_token(
        person=person_with(options["owner"]) if options["owner"] else _only_administrator(),
        name=options["name"],
        scope=ApiToken.Scope.FULL if options["full"] else ApiToken.Scope.READ_ONLY,
        days=options["days"],
        actor=None,
    )
    print(secret, flush=True)
    say(f"Token {token.pk} ({token.scope}) acts as {token.person.email}. It is shown only now.")


def _only_administrator() -> Person:
    people = Person.objects.filter(role=Role.ADMINISTRATOR, is_active=True).order_by("email")
    if not people:
        raise Refusal("A token needs an owner. Add one with `blindgrade administrator EMAIL`.")
    if len(people) > 1:
        raise Refusal(f"Give --owner, as one of: {', '.join(one.email for one in people)}.")
    return people[0]


def _list(options: dict[str, Any]) -> None:
    rows: list[list[Any]] = [
        [
            *(token.pk, token.name, token.person.name, token.scope, token.state, token.ending),
            *map(_time, (token.expires_at, token.last_used_at)),
        ]
        for token in ApiToken.objects.select_related("person").order_by("pk")
    ]
    sys.stdout.buffer.write("".join(write_csv(_COLUMNS, rows)).encode())
    sys.stdout.buffer.flush()


def _time(moment: datetime | None) -> str:
    return moment.isoformat(timespec="seconds") if moment else ""


def _revoke(options: dict[str, Any]) -> None:
    token = ApiToken.objects.filter(pk=options["id"]).first()
    if token is None:
        raise Refusal(f"There is no token {options['id']}. `blindgrade token list` shows them.")
    revoke_token(token=token, actor=None)
    say(f"The token “{token.name}” no longer works.")
