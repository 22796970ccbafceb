from argparse import ArgumentParser
from typing import Any

from accounts.occupations import occupation_key
from config.management.base import DataCommand, say, study_named
from config.management.links import print_link
from grading.studies.inviting import invite_grader, occupations_to_grade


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
        study, titles = study_named(options["study"]), options["occupation"] or []
        link = invite_grader(
            study=study,
            email=options["email"],
            occupation_titles=titles,
            any_occupation=options["any_occupation"],
        )
        print_link(link)
        to_grade = {occupation.key for occupation in occupations_to_grade(study)}
        for title in titles:
            if occupation_key(title) not in to_grade:
                say(f"Warning: the study has no comparison for the occupation “{title}”.")
