from argparse import ArgumentParser
from typing import Any

from accounts.addresses import DEFAULT_PORT, public_url
from accounts.invitations import issue_link
from accounts.models import Invitation
from accounts.people import has_administrator
from config.management.base import DataCommand, say
from config.operations.serving import serving


class Command(DataCommand):
    help = "Start the web server and a worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets others in")
        parser.add_argument("--port", type=int, default=DEFAULT_PORT)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        with serving(host=host, port=port) as services:
            say(f"Blindgrade is running at {public_url()}. Press Ctrl-C to stop it.")
            if not has_administrator():
                link = issue_link(purpose=Invitation.Purpose.FIRST_ADMINISTRATOR)
                print(f"Create the administrator: {link}", flush=True)
            services.supervise()
