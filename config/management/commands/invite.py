import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from accounts.occupations import occupation_key
from blindgrade.errors import Refusal
from config.management.base import DataCommand, say, study_named
from config.management.links import add_link_arguments, link_options, print_link, print_links
from grading.models import Study
from grading.studies.inviting import invite_grader, occupations_to_grade
from grading.studies.roster.inviting_many import invite_many
from grading.studies.roster.lists import MOST_BYTES


class Command(DataCommand):
    help = "Invite a grader to a study and print their link, or invite a list and print a CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        who = parser.add_mutually_exclusive_group(required=True)
        who.add_argument("email", metavar="EMAIL", nargs="?")
        who.add_argument("--file", help="a table or a list of addresses; - is standard input")
        parser.add_argument("--study", required=True)
        field = parser.add_mutually_exclusive_group()
        field.add_argument(
            "--occupation",
            metavar="TITLE",
            nargs="+",
            action="extend",
            help="one or more; with --file, for those whom it gives none",
        )
        field.add_argument("--any-occupation", action="store_true")
        parser.add_argument("--years", metavar="N", type=int, help="of experience")
        add_link_arguments(parser)

    def handle(self, **options: Any) -> None:
        study = study_named(options["study"])
        chosen = link_options(options) | {
            "occupation_titles": options["occupation"] or [],
            "any_occupation": options["any_occupation"],
        }
        if options["file"] is None:
            _invite_one(study, options["email"], options["years"], chosen)
        elif options["years"] is None:
            _invite_list(study, options["file"], chosen)
        else:
            raise Refusal("--years is for one person. Give the file a column named years.")


def _invite_one(study: Study, email: str, years: int | None, chosen: dict[str, Any]) -> None:
    if not chosen["occupation_titles"] and not chosen["any_occupation"]:
        raise Refusal("One of the arguments --occupation and --any-occupation is required.")
    print_link(invite_grader(study=study, email=email, years=years, **chosen))
    to_grade = {occupation.key for occupation in occupations_to_grade(study)}
    for title in chosen["occupation_titles"]:
        if occupation_key(title) not in to_grade:
            say(f"Warning: the study has no comparison for the occupation “{title}”.")


def _invite_list(study: Study, path: str, chosen: dict[str, Any]) -> None:
    try:
        with sys.stdin.buffer if path == "-" else Path(path).open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from error
    try:
        invited = invite_many(study=study, file=content, **chosen)
    except Refusal as refusal:
        raise Refusal(f"{refusal}\nNobody was invited.") from None
    print_links(invited.links)
    for note in invited.notes:
        say(note)
