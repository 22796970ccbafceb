from typing import Any

from django import forms

from tasks.sources.catalogue import Overview, Part, Search

_PARTS = [
    (Part.REFERENCES, "reference files"),
    (Part.RUBRIC, "a rubric"),
    (Part.OCCUPATION, "an occupation"),
    (Part.EARLIER_VERSIONS, "earlier versions"),
]


def _part(value: str) -> Part | int:
    return int(value) if value.isdecimal() else Part(value)


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Words",
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": "In the id or the prompt"}),
    )
    sector = forms.ChoiceField(required=False)
    occupation = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)
    has = forms.TypedChoiceField(required=False, coerce=_part, empty_value=None)
    lacks = forms.TypedChoiceField(required=False, coerce=_part, empty_value=None)

    def __init__(self, data: Any, *, overview: Overview) -> None:
        super().__init__(data)
        work = [(row.system.pk, f"work by {row.system}") for row in overview.systems]
        choices: dict[str, list[tuple[Any, str]]] = {
            "sector": [(sector, f"{sector} ({count:,})") for sector, count in overview.sectors],
            "occupation": [(one.pk, f"{one} ({count:,})") for one, count in overview.occupations],
            "has": [*work, *_PARTS],
            "lacks": [*work, *_PARTS],
        }
        for name, own in choices.items():
            field = self.fields[name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = [("", "–" if name in ("has", "lacks") else "Any"), *own]
            field.error_messages["invalid_choice"] = "This set has no such choice."

    def search(self) -> Search:
        fields = self.cleaned_data
        return Search(
            words=fields["q"],
            sector=fields["sector"],
            occupation_id=fields["occupation"],
            has=fields["has"],
            lacks=fields["lacks"],
        )
