"""One judge's work on one comparison: what it was shown, what was left out, and what it said."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from accounts import audit
from accounts.access import SignedInRequest, administrators_only
from grading.autograder.case import LABELS
from grading.autograder.models import Assessment
from grading.workspace.answers import ranks_in_words
from tasks.inference.models import Call
from tasks.inference.spend import spend_of
from tasks.sources.pages.steps import steps_of


@administrators_only
@require_safe
def assessment_page(request: SignedInRequest, study_id: int, assessment_id: int) -> HttpResponse:
    rows = Assessment.objects.select_related("job", "judge__study", "comparison__version__task")
    assessment = get_object_or_404(rows, pk=assessment_id, judge__study=study_id)
    audit.record_look(
        "autograding.transcript-viewed",
        actor=request.user,
        study=study_id,
        assessment=assessment_id,
    )
    conversation = assessment.item.conversations.get()
    sides = zip(LABELS, assessment.lengths, assessment.addresses_judge, strict=False)
    context = {
        "study": assessment.judge.study,
        "assessment": assessment,
        "task_id": assessment.comparison.version.task.external_id,
        # Both in the first order's labels, which are the ones on this page.
        "verdicts": [
            ranks_in_words(order["ranks"], assessment.orders[0]["display_order"])
            for order in assessment.orders
        ],
        "sides": [{"label": label, **length, "passages": said} for label, length, said in sides],
        "spend": spend_of(Call.objects.filter(conversation=conversation)),
        "steps": steps_of(conversation.pk, range(conversation.events.count()), whole=True),
    }
    return render(request, "autograder/assessment.html", context)
