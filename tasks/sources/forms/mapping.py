from collections.abc import Iterator
from typing import Any

from django import forms

from tasks.sources.importing import Heading, ImportReport


class MappingForm(forms.Form):
    """A choice of column for each heading of the table."""

    def __init__(self, data: Any, *, report: ImportReport) -> None:
        super().__init__(data)
        self._headings = {f"column-{at}": one for at, one in enumerate(report.headings)}
        choices = [("", "Metadata"), *((column, column) for column in report.columns)]
        for name, heading in self._headings.items():
            self.fields[name] = forms.ChoiceField(
                label=heading.heading, choices=choices, initial=heading.column, required=False
            )

    def rows(self) -> Iterator[tuple[Heading, forms.BoundField]]:
        return ((heading, self[name]) for name, heading in self._headings.items())

    def clean(self) -> None:
        taken: dict[str, str] = {}
        for name, heading in self._headings.items():
            if column := self.cleaned_data.get(name):
                first = taken.setdefault(column, heading.heading)
                if first != heading.heading:
                    self.add_error(name, f"“{first}” is read as {column} too. Choose one of them.")

    def mapping(self) -> dict[str, str]:
        return {one.heading: self.cleaned_data[name] for name, one in self._headings.items()}
