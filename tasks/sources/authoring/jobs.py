from tasks.jobs.attempts import Attempt
from tasks.sources.authoring.flags import search
from tasks.sources.authoring.models import DraftScan


def scan_draft(attempt: Attempt) -> None:
    """It finds no scan if the draft was discarded, or a newer search took its place."""
    own = DraftScan.objects.filter(job=attempt.job_id)
    scan = own.select_related("draft__author").first()
    findings = search(scan.draft) if scan else {}
    with attempt.finishing():
        own.update(findings=findings)
