from itertools import groupby
from textwrap import shorten
from typing import Any

from django import forms

from grading.models import Study
from grading.studies.contents import contents_of
from grading.studies.practice.choosing import versions_to_choose_from
from grading.studies.practice.offering import LONGEST_FEEDBACK
from grading.workspace.verdicts import VERDICTS
from tasks.models import TaskVersion


class TaskForm(forms.Form):
    version = forms.TypedChoiceField(
        label="Task",
        coerce=lambda pk: TaskVersion.objects.get(pk=pk),
        error_messages={"invalid_choice": "That task can no longer be used. Choose another."},
    )

    def __init__(self, *args: Any, study: Study, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        planned = {entry.version.task.identity for entry in contents_of(study).entries}

        def group_of(version: TaskVersion) -> tuple[bool, str]:
            is_planned = version.task.identity in planned
            fate = "would leave the study" if is_planned else "not in the study"
            return is_planned, f"{version.task.task_set.name}: {fate}"

        self.versions = sorted(versions_to_choose_from(study), key=group_of)
        field = self.fields["version"]
        assert isinstance(field, forms.ChoiceField)
        groups = [
            (heading, [(version.pk, _described(version)) for version in versions])
            for (_, heading), versions in groupby(self.versions, key=group_of)
        ]
        field.choices = [("", "Choose…"), *groups]


class FeedbackForm(forms.Form):
    verdict = forms.ChoiceField(
        label="Your verdict", choices=list(VERDICTS.items()), widget=forms.RadioSelect
    )
    feedback = forms.CharField(
        max_length=LONGEST_FEEDBACK,
        widget=forms.Textarea(attrs={"rows": 5}),
        help_text="In Markdown. Say what a careful grader would notice in A and B, "
        "and nothing of who or what may have made them.",
    )


def _described(version: TaskVersion) -> str:
    about = f"{version.occupation or 'Any occupation'}, {version.task.external_id[:8]}"
    return f"{about}: {shorten(version.prompt[:500], 70, placeholder='…')}"
