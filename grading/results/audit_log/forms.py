from typing import Any

from django import forms
from django.db.models import QuerySet

from accounts.models import AuditEvent
from grading.results.audit_log.entries import person_names, study_names
from grading.results.audit_log.selection import Kind, select_events


def _filter(label: str, unknown: str) -> forms.TypedChoiceField:
    return forms.TypedChoiceField(
        label=label,
        coerce=int,
        empty_value=None,
        required=False,
        error_messages={"invalid_choice": f"There is no such {unknown}. Choose one from the list."},
    )


class FilterForm(forms.Form):
    study = _filter("Study", "study")
    person = _filter("By or about", "person")
    kind = forms.ChoiceField(
        choices=[("", "Every kind"), *Kind.choices],
        required=False,
        error_messages={"invalid_choice": "There is no such kind. Choose one from the list."},
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, anything, names in [
            ("study", "Every study", study_names()),
            ("person", "Everyone", person_names()),
        ]:
            by_name = sorted(names.items(), key=lambda choice: choice[1].casefold())
            self.fields[name].choices = [("", anything), *by_name]  # type: ignore[attr-defined]

    def events(self) -> QuerySet[AuditEvent]:
        if not self.is_valid():
            return AuditEvent.objects.none()
        chosen = self.cleaned_data
        return select_events(
            study_id=chosen["study"], person_id=chosen["person"], kind=chosen["kind"]
        )
