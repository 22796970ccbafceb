"""The server's side of static/js/drafts.js, for any worksheet."""

from django.http import HttpResponse, JsonResponse
from django.shortcuts import redirect

from accounts.access import SignedInRequest
from blindgrade.errors import Refusal
from grading.models import Worksheet
from grading.workspace import drafts
from grading.workspace.drafts import Draft
from grading.workspace.views.unsent import too_large

OTHER_TEXT = (
    "Another tab or device changed this draft. Nothing is lost: "
    "check your answers and your critique, and submit again."
)
OUT_OF_DATE = "This page is out of date. Reload it to go on."


def posted_draft(request: SignedInRequest) -> Draft:
    return Draft.from_post({name: request.POST.getlist(name)[-1] for name in request.POST})


def answer_save(
    request: SignedInRequest, worksheet: Worksheet, *, url: str, closed: str
) -> HttpResponse:
    """`url` is the grading page's, and `closed` says why work on it should stop, if it should."""
    draft = posted_draft(request)
    try:
        if "set_aside" in request.POST:
            notes = drafts.texts_in(draft.answers)
            drafts.set_aside(assignment=worksheet, critique=draft.critique, notes=notes)
            return HttpResponse(status=204)
        if "dismiss" in request.POST:
            drafts.dismiss_text(assignment=worksheet, text=request.POST.get("dismiss", ""))
        saved = drafts.save_draft(assignment=worksheet, draft=draft)
    except Refusal as refusal:
        if request.htmx:
            return JsonResponse({"error": str(refusal)}, status=413)
        return too_large(request, refusal)
    if not request.htmx:
        return redirect(f"{url}#verdict")
    state = _state(saved, draft, closed, expected=(draft.revision or 0) + 1)
    return JsonResponse(state | {"displaced": _has_displaced(worksheet, saved)})


def answer_activity(request: SignedInRequest, worksheet: Worksheet, *, closed: str) -> HttpResponse:
    drafts.note_activity(assignment=worksheet)
    page = posted_draft(request)
    return JsonResponse(_state(worksheet, page, closed, expected=page.revision))


def save_to_submit(request: SignedInRequest, worksheet: Worksheet) -> bool:
    """Save the posted form apart from submitting it, so that a refusal cannot roll it back.

    False if the draft holds work that the page has not shown, which the grader must see first.
    """
    draft = posted_draft(request)
    saved = drafts.save_draft(assignment=worksheet, draft=draft)
    if "other_text" in request.POST:
        return False
    if draft.revision is None:
        return True
    return Draft.saved_in(saved).values == draft.values and not _has_displaced(worksheet, saved)


def _has_displaced(before: Worksheet, after: Worksheet) -> bool:
    return bool(after.displaced_critiques != before.displaced_critiques)


def _state(
    worksheet: Worksheet, page: Draft, closed: str, *, expected: int | None
) -> dict[str, object]:
    """The values go only to a page that is behind."""
    state: dict[str, object] = {"revision": worksheet.draft_revision, "closed": closed}
    if page.revision is None:
        return state
    if page.corrects != getattr(worksheet, "correcting", 0):
        return state | {"closed": closed or OUT_OF_DATE}
    if worksheet.draft_revision != expected:
        return state | {"values": Draft.saved_in(worksheet).values}
    return state
