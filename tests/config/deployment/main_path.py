"""From an import to a report, with a model's sandbox, the converters and a browser on the way."""

from tests import cast, marked_files
from tests.browser import chromium
from tests.end_to_end import steps
from tests.gdpval_layout import write_task_set
from tests.model_server import ModelServer, by_turn, say, shell

MAKE_A_DECK = """python -c "
import pptx
deck = pptx.Presentation()
slide = deck.slides.add_slide(deck.slide_layouts[5])
slide.shapes.title.text = open('reference_files/a.txt').read()
deck.save('deck.pptx')
" && soffice --convert-to pdf --outdir deliverable_files deck.pptx"""


def open_a_study(site, *task_ids):
    """The model's work is a PDF, and the expert's a Word document."""
    work = site.folder / "work.docx"
    marked_files.marked_docx(work, text="The expert's plan", marker="marker")
    files = {"reference_files": {"a.txt": "Beds"}, "deliverable_files": {"work.docx": work}}
    tasks = write_task_set(site.folder / "set", [cast.task(one, **files) for one in task_ids])
    site.run("import", "tasks", tasks, "--set", "set")
    with ModelServer(by_turn(shell(MAKE_A_DECK), say("Done."))) as model:
        where = ("--model", "openai-chat:scripted", "--base-url", model.base_url())
        site.run("system", "add", "model", *where)
        site.run("generate", "--set", "set", "--system", "model")
    site.run("study", "create", "study", "--set", "set", "--graders", 1)
    site.run("study", "open", "study")


def new_page(browser):
    """With a list of the requests that failed. A test's certificate is signed by nobody."""
    page = browser.new_context(ignore_https_errors=True).new_page()
    page.set_default_timeout(90_000)
    page.failures = []
    page.on("response", lambda got: got.status >= 400 and page.failures.append(got.url))
    return page


def find_the_model(page):
    """Its side in the next pair, once both previews show."""
    steps.take_next_pair(page)
    page.wait_for_function(
        "() => [...document.querySelectorAll('.sides .pane')]"
        ".filter(pane => pane.querySelector('img')?.naturalWidth).length == 2"
    )
    downloads = {side: page.request.get(f"{page.url}{side}/1/download/") for side in "AB"}
    (side,) = (side for side, got in downloads.items() if got.body().startswith(b"%PDF"))
    return side


def prefer_the_model(page):
    steps.submit(page, find_the_model(page), "Clearer.")


def read_the_results(site, url):
    """The win rates, once an administrator has seen the pages that are made of them."""
    with chromium() as browser:
        page = new_page(browser)
        steps.accept(page, site.run("administrator", "admin@example.org").stdout.strip())
        page.wait_for_url(lambda address: "/invite/" not in address)
        for path in ("/studies/1/results/", "/api/docs/"):
            page.goto(url + path, wait_until="networkidle")
        report = page.request.get(f"{url}/studies/1/results/report.html").text()
    assert page.failures == []
    assert "<svg" in report or "image/svg" in report
    (row,) = cast.rows_of(site.run("export", "study", "win-rates").stdout)
    return row
