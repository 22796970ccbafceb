from grading.studies.blinding.withholding import withhold_in_open_studies
from tasks.jobs.attempts import Attempt
from tasks.sources.models import Scan
from tasks.sources.tells.scanning import save_findings, scan_deliverable


def scan_packet(attempt: Attempt) -> None:
    scan = Scan.objects.select_related("packet").get(job_id=attempt.job_id)
    findings = scan_deliverable(scan.packet)
    with attempt.finishing():
        save_findings(scan=scan, findings=findings)
        withhold_in_open_studies(packet_ids=[scan.packet_id])
