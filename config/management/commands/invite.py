from argparse import ArgumentParser
from typing import Any

from config.management.base import DataCommand, study_named
from config.management.links import print_link
from grading.studies.inviting import invite_grader


class Command(DataCommand):
    help = "Invite a grader to a study, and print their link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", metavar="EMAIL")
        parser.add_argument("--study", required=True)
        field = parser.add_mutually_exclusive_group(required=True)
        field.add_argument(
            "--occupation", metavar="TITLE", nargs="+", action="extend", help="one or more"
        )
        field.add_argument("--any-occupation", action="store_true")

    def handle(self, **options: Any) -> None:
        link = invite_grader(
            study=study_named(options["study"]),
            email=options["email"],
            occupation_titles=options["occupation"] or (),
            any_occupation=options["any_occupation"],
        )
        print_link(link)
