from django import forms

from accounts.names import NAME_LENGTH
from blindgrade.tables import ACCEPT, FORMATS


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
