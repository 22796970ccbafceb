from dataclasses import fields
from typing import Any

from django import forms

from accounts.forms import EmailForm
from accounts.models import Occupation
from accounts.names import NAME_LENGTH
from grading.studies.drafting import MOST_GRADERS, Options
from tasks.sources.models import System


class StudyForm(forms.Form):
    name = forms.CharField(max_length=NAME_LENGTH, help_text="Graders never see it.")
    baseline = forms.ChoiceField(help_text="Every system is compared with this one.")
    systems = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        help_text="The baseline always takes part, and is never compared with itself.",
        error_messages={"required": "Choose at least one system."},
    )
    graders_per_comparison = forms.IntegerField(
        min_value=1, max_value=MOST_GRADERS, help_text="GDPval used 3."
    )
    instructions = forms.CharField(
        label="Instructions for graders",
        required=False,
        max_length=20_000,
        widget=forms.Textarea(attrs={"rows": 4}),
        help_text="Optional, in Markdown. Do not name the systems.",
    )
    allow_downloads = forms.BooleanField(
        label="Graders may download scrubbed copies of the deliverables", required=False
    )
    hold_flagged = forms.BooleanField(
        label="Hold a flagged deliverable until I accept it",
        required=False,
        help_text="The Blinding page flags work whose own words give its maker away. "
        "Without this, graders get flagged and unscanned work too.",
    )
    strict = forms.BooleanField(
        label="Never show a grader the same task twice",
        required=False,
        help_text="The baseline’s work recurs, so a second look can give it away. "
        "This needs more graders.",
    )
    show_closing_text = forms.BooleanField(
        label="Show a deliverable’s text beside its files",
        required=False,
        help_text="Models end with a chat message and experts do not, so this can give them away.",
    )

    def __init__(self, *args: Any, systems: list[System], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("baseline", "systems"):
            field = self.fields[name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = [(system.name, system.name) for system in systems]

    def settings(self) -> dict[str, Any]:
        """The arguments that creating and revising a study share."""
        chosen = self.cleaned_data
        return {
            "name": chosen["name"],
            "system_names": chosen["systems"],
            "baseline_name": chosen["baseline"],
            "options": Options(
                **{one.name: chosen[one.name] for one in fields(Options) if one.name in chosen}
            ),
        }


class InviteForm(EmailForm):
    occupation_titles = forms.MultipleChoiceField(
        label="Occupations", required=False, widget=forms.CheckboxSelectMultiple
    )
    any_occupation = forms.BooleanField(label="Any occupation", required=False)

    def __init__(self, *args: Any, occupations: list[Occupation], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field = self.fields["occupation_titles"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [(occupation.title, occupation.title) for occupation in occupations]
