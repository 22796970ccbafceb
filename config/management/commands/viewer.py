from argparse import ArgumentParser
from typing import Any

from accounts.invitations import invite_viewer
from config.management.base import DataCommand
from config.management.links import add_link_arguments, link_options, print_link


class Command(DataCommand):
    help = "Add a viewer, who reads results and changes nothing, and print their link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", metavar="EMAIL")
        add_link_arguments(parser)

    def handle(self, *, email: str, **options: Any) -> None:
        print_link(invite_viewer(email=email, actor=None, **link_options(options)))
