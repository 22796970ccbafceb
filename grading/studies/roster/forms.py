from collections.abc import Sequence
from typing import Any

from django import forms

from accounts.forms import LinkForm
from accounts.models import Occupation
from blindgrade.limits import LONGEST_TEXT
from blindgrade.tables import ACCEPT, FORMATS
from grading.studies.roster.lists import MOST_BYTES

_EXAMPLE = "one@example.org, two@example.org\nthree@example.org, Lawyers, 12"


class OccupationsForm(forms.Form):
    occupation_titles = forms.MultipleChoiceField(
        label="Occupations", required=False, widget=forms.CheckboxSelectMultiple
    )
    any_occupation = forms.BooleanField(label="Any occupation", required=False)

    def __init__(self, *args: Any, occupations: Sequence[Occupation], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field = self.fields["occupation_titles"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [(occupation.title, occupation.title) for occupation in occupations]
        if not occupations:
            del self.fields["occupation_titles"]
            self.fields["any_occupation"].initial = True

    def choice(self) -> dict[str, Any]:
        return {
            "occupation_titles": self.cleaned_data.get("occupation_titles", []),
            "any_occupation": self.cleaned_data["any_occupation"],
        }


class InviteManyForm(OccupationsForm, LinkForm):
    email = forms.CharField(
        label="E-mail addresses",
        required=False,
        max_length=LONGEST_TEXT,
        strip=False,  # so that line numbers are the ones on the screen
        widget=forms.Textarea(
            attrs={"rows": 5, "spellcheck": "false", "wrap": "off", "placeholder": _EXAMPLE}
        ),
        help_text="Type one, or paste many from a mail or a spreadsheet. A line may add the "
        "person’s occupations and years of experience.",
    )
    file = forms.FileField(
        label="Or a file",
        required=False,
        widget=forms.FileInput(attrs={"accept": ACCEPT}),
        help_text=f"{FORMATS}, with the columns email and, if you like, occupations and years.",
    )
    field_order = ["email", "file", "occupation_titles", "any_occupation"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if field := self.fields.get("occupation_titles"):
            field.help_text = "For everyone whom the list gives none."

    def listed(self) -> dict[str, Any]:
        file = self.cleaned_data["file"]
        return {"text": self.cleaned_data["email"], "file": file and file.read(MOST_BYTES + 1)}
