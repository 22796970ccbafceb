from pathlib import Path

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from accounts import refusals
from accounts.access import SignedInRequest, administrators_only
from blindgrade.errors import Refusal
from grading.models import Study
from grading.studies.opening import lock_study
from grading.studies.votes.excluding import exclude_voter, include_voter
from grading.studies.votes.forms import VotesForm, picker_for, posted_mapping
from grading.studies.votes.importing import import_judgments
from grading.studies.votes.layout import Layout, layout_of
from grading.studies.votes.tallies import tally_of, voters_in, votes_by_study
from grading.studies.wording import does_not_apply
from tasks.sources.views.receiving import go_to

VOTERS_A_PAGE = 50


@administrators_only
def upload(request: SignedInRequest) -> HttpResponse:
    """The page's script keeps the chosen file, and sends it again with each change of choices."""
    if request.method == "POST":
        form = VotesForm(request.POST, request.FILES)
    else:
        form = VotesForm(initial={"study_name": request.GET.get("study", "")})
    mapping, sheet = posted_mapping(request.POST), request.POST.get("sheet", "")
    is_valid, layout, report = form.is_valid(), None, None
    file = form.cleaned_data.get("file") if form.is_bound else None
    path = Path(file.temporary_file_path()) if file else None
    if path and (mapping or sheet):
        layout = layout_of(path, mapping=mapping, sheet=sheet)
        mapping, sheet = dict(layout.mapping), layout.sheet
    if is_valid and file and path:
        fields = {name: value for name, value in form.cleaned_data.items() if name != "file"}
        with refusals.shown_in(form):
            choices = {"mapping": mapping, "sheet": sheet, **fields}
            report = import_judgments(path=path, file_name=file.name, actor=request.user, **choices)
            if report.study and not fields["dry_run"]:
                messages.success(request, "\n".join(report.lines))
                for warning in report.warnings:
                    messages.warning(request, warning)
                return go_to(request, "study", report.study.pk)
            form = VotesForm(initial=fields | {"dry_run": False})
    if path and not layout:
        layout = layout_of(path, mapping={}, sheet="")
    context = {"form": form, "report": report, "picker": picker_for(layout or Layout())}
    return render(request, "studies/votes_upload.html", context)


# `routing` sends administrators to the views below, at the addresses that every study has.


@require_safe
def overview(request: SignedInRequest, study: Study) -> HttpResponse:
    return render(request, "studies/votes.html", {"study": study, "tally": tally_of(study)})


def graders(request: SignedInRequest, study: Study) -> HttpResponse:
    error = ""
    if request.method == "POST":
        try:
            messages.success(request, _exclude_or_include(request, study))
            return redirect(request.get_full_path())
        except Refusal as refusal:
            error = str(refusal)
    voters = voters_in(study)
    context = {
        "study": study,
        "page": Paginator(voters, VOTERS_A_PAGE).get_page(request.GET.get("page")),
        "has_people": not all(voter.is_automated for voter in voters),
        "error": error,
        "typed": {key: request.POST.get(key, "").replace("\0", "") for key in ("grader", "reason")},
    }
    return render(request, "studies/votes_graders.html", context)


def lock(request: SignedInRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        lock_study(study=study, actor=request.user)
        messages.success(request, "The study is locked, and its results are final.")
    elif study.state == Study.State.OPEN:
        context = {"study": study, "votes": votes_by_study([study])[study.pk]}
        return render(request, "studies/votes_lock.html", context)
    return redirect("study", study.pk)


def not_applicable(request: SignedInRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        messages.error(request, does_not_apply(study))
        return redirect("study", study.pk)
    context = {"study": study, "cause": does_not_apply(study)}
    return render(request, "studies/votes_not_applicable.html", context)


def _exclude_or_include(request: SignedInRequest, study: Study) -> str:
    name = request.POST.get("grader", "")
    if request.POST.get("action") == "include":
        return include_voter(study=study, name=name, actor=request.user)
    reason = request.POST.get("reason", "")
    return exclude_voter(study=study, name=name, reason=reason, actor=request.user)
