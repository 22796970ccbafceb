import os
from argparse import ArgumentParser
from typing import Any

from accounts.addresses import DEFAULT_PORT, public_url
from accounts.invitations import issue_link
from accounts.models import Invitation
from accounts.people import has_administrator
from blindgrade.errors import Refusal
from config.management.base import DataCommand, say
from config.operations.serving import serving

MOST_WEB_PROCESSES = 64
# A process uses one core at most. Two carry 500 graders: see docs/performance.md.
USUAL_WEB_PROCESSES = min(os.cpu_count() or 1, 2)


class Command(DataCommand):
    help = "Start the web server and a worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets others in")
        parser.add_argument("--port", type=int, default=DEFAULT_PORT)
        parser.add_argument(
            "--web-processes",
            metavar="N",
            type=int,
            default=USUAL_WEB_PROCESSES,
            help="up to one for each core",
        )
        parser.add_argument("--no-worker", action="store_true", help="start the web server alone")

    def handle(
        self, *, host: str, port: int, web_processes: int, no_worker: bool, **options: Any
    ) -> None:
        if not 1 <= web_processes <= MOST_WEB_PROCESSES:
            raise Refusal(f"The web server can have from 1 to {MOST_WEB_PROCESSES} processes.")
        with serving(
            host=host, port=port, web_processes=web_processes, with_worker=not no_worker
        ) as services:
            say(f"Blindgrade is running at {public_url()}. Press Ctrl-C to stop it.")
            if not has_administrator():
                link = issue_link(purpose=Invitation.Purpose.FIRST_ADMINISTRATOR)
                print(f"Create the administrator: {link}", flush=True)
            services.supervise()
