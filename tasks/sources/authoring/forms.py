from collections.abc import Iterable
from typing import Any, cast

from django import forms

from accounts.forms import EmailForm, LinkForm
from tasks.occupations import gdpval
from tasks.sources.authoring.contributors import MOST_OCCUPATIONS
from tasks.sources.authoring.limits import CHARACTERS


class PartForm(forms.Form):
    """What an author does in a set."""

    occupations = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=f"Up to {MOST_OCCUPATIONS}. They review as an expert in these. Someone with "
        "none reviews only as a generalist.",
    )
    others = forms.CharField(
        label="Other occupations, one on each line",
        required=False,
        max_length=MOST_OCCUPATIONS * (CHARACTERS["occupation"] + 2),
        widget=forms.Textarea({"rows": 2}),
    )
    only_reviews = forms.BooleanField(label="They only review, and write no tasks", required=False)

    def __init__(self, *args: Any, in_use: Iterable[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        built_in = sorted(one.title for one in gdpval.OCCUPATIONS.values())
        titles = dict.fromkeys([*sorted(in_use), *built_in])
        field = cast(forms.ChoiceField, self.fields["occupations"])
        field.choices = [(title, title) for title in titles]

    def part(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        return {
            "occupation_titles": [*chosen["occupations"], *chosen["others"].splitlines()],
            "may_write": not chosen["only_reviews"],
        }


class InviteForm(PartForm, LinkForm, EmailForm):
    field_order = ["email", "occupations", "others", "only_reviews"]
