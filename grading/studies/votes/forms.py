from collections.abc import Mapping
from typing import Any

from django import forms

from accounts.names import NAME_LENGTH
from blindgrade.tables import ACCEPT, FORMATS
from grading.studies.votes.layout import Layout
from grading.studies.votes.reading import HEADINGS

_PREFIX = "column:"
_MOST_OFFERED = 200
_OWN_NAME = {name: names[0] for names in HEADINGS.values() for name in names}


class VotesForm(forms.Form):
    file = forms.FileField(
        label="File of votes",
        help_text=f"{FORMATS}.",
        widget=forms.FileInput(attrs={"accept": ACCEPT}),
        error_messages={"empty": "That file is empty."},
    )
    study_name = forms.CharField(
        label="Study",
        max_length=NAME_LENGTH,
        help_text="A new name makes a study. An existing one adds to it.",
    )
    baseline_name = forms.CharField(
        label="Baseline",
        max_length=NAME_LENGTH,
        required=False,
        help_text="The system that win rates are against. Only a new study needs it.",
    )
    automated = forms.BooleanField(
        label="A model cast these votes",
        required=False,
        help_text="They are kept apart from people’s.",
    )
    keep_repeats = forms.BooleanField(
        label="Keep repeats",
        required=False,
        help_text="Add a vote even if another file brought the same one.",
    )
    dry_run = forms.BooleanField(label="Only check the file, and store nothing", required=False)


def posted_mapping(posted: Mapping[str, Any]) -> dict[str, str]:
    return {name.removeprefix(_PREFIX): posted[name] for name in posted if name.startswith(_PREFIX)}


def picker_for(layout: Layout) -> dict[str, Any]:
    """What the page needs to offer the sheets, and a column for each heading."""
    rows = []
    for heading in layout.headings[:_MOST_OFFERED]:
        # A second name is listed only where it is in use, as `judge` beside `grader` may be.
        columns = [name for name, own in _OWN_NAME.items() if name in (own, heading.column)]
        rows.append({"heading": heading, "name": _PREFIX + heading.text, "columns": columns})
    return {"rows": rows, "sheets": layout.sheets, "sheet": layout.sheet}
