"""Grading pages for the browser tests of the page's frame."""

import io
import json

import openpyxl
from reportlab.pdfgen.canvas import Canvas

from tests import cast

EVERY_OPTION = {
    "instructions": "Judge it as a colleague would.",
    "rubric": "scored",
    "ask_confidence": True,
    "loss_reasons": ["Accuracy", "Formatting"],
    "ask_severity": True,
    "ask_specification": True,
    "ask_guess": True,
}
RUBRIC = json.dumps(
    [{"score": 2, "criterion": "Names the ward."}, {"score": -1, "criterion": "Invents a dose."}]
)


def lines(count):
    return "\n\n".join(f"Line {number} of a long piece of work." for number in range(count))


def text_study(folder, *, sides=2, references=None, **options):
    """Each side is a text of a different length."""
    task = cast.task(
        "a", deliverable_files={}, reference_files=references or {}, rubric_json=RUBRIC
    )
    work = {
        f"m{number}": [{"task_id": "a", "deliverable_text": lines(60 + 40 * number)}]
        for number in range(sides)
    }
    design = "ranking" if sides > 2 else "baseline"
    return cast.running_study(folder, [task], work, baseline="m0", design=design, **options)


def file_study(folder, files, **options):
    """Both sides have the same files, which are prepared only once."""
    task = cast.task("a", deliverable_files=files, rubric_json=RUBRIC)
    work = {"model": [{"task_id": "a", "deliverable_files": files}]}
    return cast.running_study(folder, [task], work, **options)


def open_pair(browse, study, name="grader", **options):
    client = cast.grader(study, name)
    return browse(client, cast.next_pair(client), **options)


def pane(page, label):
    return page.locator(f'.pane[data-label="{label}"]')


def on_stage(page):
    return page.locator(".pane:visible").evaluate_all("all => all.map(p => p.dataset.label)")


def sizes(page):
    boxes = [each.bounding_box() for each in page.locator(".pane:visible").all()]
    return {(round(box["width"]), round(box["height"])) for box in boxes}


def overflow(page):
    """How far the page itself can scroll, across and down."""
    return page.locator("html").evaluate(
        "p => [p.scrollWidth - innerWidth, p.scrollHeight - innerHeight]"
    )


def settle(page):
    """Scroll events come with the next frame, and any echo of them with the one after."""
    page.evaluate(
        "async () => { for (let n = 0; n < 4; n++) await new Promise(requestAnimationFrame) }"
    )


def pdf(pages):
    drawn = io.BytesIO()
    canvas = Canvas(drawn, pagesize=(200, 280))
    for number in range(pages):
        canvas.drawString(20, 240, f"Page {number + 1}")
        canvas.showPage()
    canvas.save()
    return drawn.getvalue()


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Nights"])
    leave = book.create_sheet("Leave")
    for number in range(80):
        leave.append([f"Week {number}"])
    book.save(saved)
    return saved.getvalue()
