from django import forms

from accounts.names import NAME_LENGTH


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Zip file",
        help_text="A table (parquet, JSONL or CSV) with the files that it names. "
        "A table that names no files needs no zip.",
        error_messages={"empty": "That file is empty."},
    )


class TaskSetForm(UploadForm):
    set_name = forms.CharField(
        label="Name of the set",
        max_length=NAME_LENGTH,
        help_text="Use the name of an existing set to add to it.",
    )

    field_order = ["set_name", "file"]


class SubmissionForm(UploadForm):
    system_name = forms.CharField(
        label="System",
        max_length=NAME_LENGTH,
        help_text="The model that made this work. Graders never see it.",
    )
    sample = forms.IntegerField(
        initial=1,
        min_value=1,
        max_value=1000,
        help_text="2, 3 and so on for further runs of the same model.",
    )
    replace = forms.BooleanField(
        label="Replace this sample’s deliverables where they differ",
        required=False,
        help_text="Studies that have opened keep the earlier ones.",
    )

    field_order = ["system_name", "file", "sample", "replace"]
