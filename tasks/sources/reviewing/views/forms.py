from decimal import Decimal
from typing import Any

from django import forms
from django.http import QueryDict

from accounts.names import NAME_LENGTH
from tasks.sources.models import System
from tasks.sources.reviewing import procedures
from tasks.sources.reviewing.models import Procedure, Stage
from tasks.sources.reviewing.stages import nameable


class StageForm(forms.Form):
    name = forms.CharField(max_length=NAME_LENGTH, help_text="Authors see it on each comment.")
    needs_expert = forms.BooleanField(
        label="The reviewer must be an expert in the task’s occupation", required=False
    )
    reviewers = forms.TypedMultipleChoiceField(
        label="Who may review in it",
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick nobody to let everyone in the set review.",
    )

    def __init__(self, data: QueryDict | None, *, stage: Stage) -> None:
        named = [person.pk for person in stage.named]
        initial = {"name": stage.name, "needs_expert": stage.needs_expert, "reviewers": named}
        super().__init__(data, initial=initial)
        field: Any = self.fields["reviewers"]
        field.choices = [(person.pk, person.name) for person in nameable(stage)]
        if not field.choices:
            del self.fields["reviewers"]


class RulesForm(forms.Form):
    hold_hours = forms.IntegerField(
        label="Hours until a hold lapses",
        min_value=1,
        max_value=procedures.MOST_HOLD_HOURS,
        help_text="Counted from the reviewer’s last change. Others can then take the task.",
    )
    target = forms.IntegerField(
        label="Approved tasks wanted for each occupation",
        min_value=0,
        max_value=procedures.HIGHEST_TARGET,
        help_text="On the board, an occupation can have a target of its own.",
    )
    allows_several_stages = forms.BooleanField(
        label="One person may pass several stages of a task",
        required=False,
        help_text="For a small team. Nobody ever reviews their own task.",
    )


class ScreeningForm(forms.Form):
    system = forms.ModelChoiceField(
        System.objects.filter(kind=System.Kind.MODEL), required=False, empty_label="No screening"
    )
    cost_cap = forms.DecimalField(label="Cap in dollars", required=False)
    token_cap = forms.IntegerField(
        label="Cap in tokens",
        required=False,
        help_text="Each cap is on all the screening that this set has had. Empty is no cap.",
    )

    def __init__(self, data: QueryDict | None, *, procedure: Procedure) -> None:
        batch = procedure.batch
        cost = batch.cost_cap if batch else None
        initial = {
            "system": procedure.screener_id,
            "cost_cap": f"{cost.normalize():f}" if isinstance(cost, Decimal) else None,
            "token_cap": batch.token_cap if batch else None,
        }
        super().__init__(data, initial=initial)


class TargetForm(forms.Form):
    occupation = forms.CharField(
        max_length=procedures.LONGEST_TITLE, widget=forms.TextInput({"list": "occupations"})
    )
    tasks = forms.IntegerField(
        label="Target", required=False, min_value=0, max_value=procedures.HIGHEST_TARGET
    )
