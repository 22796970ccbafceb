"""The occupations that are built in, and importing the rest."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts import refusals
from accounts.access import SignedInRequest, administrators_only
from blindgrade.errors import Refusal
from tasks.occupations import gdpval
from tasks.occupations.facts import Directory
from tasks.occupations.importing import Report, import_occupations
from tasks.occupations.sources import imported_files, releases


@administrators_only
def occupations_page(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        with refusals.shown_as_message(request):
            report = _import(request.FILES.getlist("files"), request)
            messages.success(request, "\n".join(report.lines))
            for warning in report.warnings:
                messages.warning(request, warning)
        return redirect("occupations")
    built_in = list(filter(None, map(Directory().facts_of, gdpval.OCCUPATIONS)))
    context = {
        "files": imported_files(),
        "releases": releases(),
        "built_in": built_in,
        "total_wages": sum(one.total_wages or 0 for one in built_in),
    }
    return render(request, "occupations/published.html", context)


def _import(uploads: Sequence[UploadedFile], request: SignedInRequest) -> Report:
    if not uploads:
        raise Refusal("Choose one or more files to import.")
    with tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        paths = []
        for number, upload in enumerate(uploads):
            # Django has cut the name down to its last part. Two uploads may share one.
            path = Path(folder, str(number), (upload.name or "file")[-60:])
            path.parent.mkdir()
            with path.open("wb") as copy:
                shutil.copyfileobj(upload, copy)
            paths.append(path)
        return import_occupations(paths=paths, actor=request.user)
