from typing import Any

from django import forms


class _SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    """Any number of files, as a list."""

    def __init__(self, *, folder: bool = False, **options: Any) -> None:
        widget = _SeveralFilesInput({"webkitdirectory": folder})
        super().__init__(widget=widget, required=False, allow_empty_file=True, **options)

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file) for file in data or ()]
