from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from accounts.invitations import invite_administrator
from config.management.base import DataCommand, say
from config.management.links import add_link_arguments, link_options, print_link


class Command(DataCommand):
    help = "Print a link at which an administrator, new or not, chooses a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", metavar="EMAIL")
        add_link_arguments(parser)

    def handle(self, *, email: str, **options: Any) -> None:
        print_link(invite_administrator(email=email, actor=None, **link_options(options)))
        if not settings.SIGN_IN.passwords:
            say(f"Passwords are off. Without the provider: blindgrade people sign-in-link {email}")
