"""Adding a system to an open study."""

from typing import Any

from blindgrade.errors import Refusal
from config.management import study_report
from config.management.base import say
from config.management.study_actions import AddAction
from config.management.study_actions.waiting import finish_preparing, is_confirmed
from grading.models import Study
from grading.studies.adding import add_system, preview_addition
from grading.studies.opening import prepare_study


def add_actions(add: AddAction) -> None:
    parser = add("add-system", "add a system to an open study", _add_system)
    parser.add_argument("system", metavar="SYSTEM")
    parser.add_argument("--dry-run", action="store_true", help="only say what it would add")
    parser.add_argument("--yes", action="store_true", help="do not ask, even at a terminal")


def _add_system(study: Study, options: dict[str, Any]) -> None:
    name = options["system"]
    addition = preview_addition(study=study, system_name=name)
    if addition is None:
        say(f"“{name}” is already in the study “{study}”.")
    else:
        say(study_report.describe_addition(addition))
    if options["dry_run"]:
        say("Nothing was changed.")
        return
    if addition:
        if not options["yes"] and not is_confirmed(f"Add “{addition.system}”?"):
            raise Refusal("Nothing was added.")
        add_system(study=study, system_name=name, expected=addition.comparisons)
        say(f"“{addition.system}” is added to the study “{study}”.")
    # On a repeat too, so that running it again finishes a run that was interrupted.
    prepare_study(study=study)
    finish_preparing(study)
