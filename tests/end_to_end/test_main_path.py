"""From upload to CSV in Chromium, against the real server, worker and LibreOffice."""

import re

import openpyxl
from playwright.sync_api import expect

from tests import cast, marked_files
from tests.end_to_end.steps import accept, submit, take_next_pair
from tests.gdpval_layout import write_submission, write_task_set, zipped

OUTCOMES = {"docx": "win", "pptx": "tie", "pdf": "loss", "xlsx": "win"}


def files_by(maker, kind, folder):
    """A file of the task's kind, and a note from which the test can tell the sides apart."""
    path = folder / f"Zq{maker}.{kind}"
    getattr(marked_files, f"marked_{kind}")(path, text=f"{maker} text", marker=f"Zq{maker}")
    return {path.name: path, "note.md": f"Signed by the {maker}"}


def write_uploads(folder):
    rota = openpyxl.Workbook()
    rota.active.append(["Nights", 4, "=B1*1234"])
    rota.create_sheet("Leave").append(["Nobody is on leave"])
    rota.save(folder / "rota.xlsx")
    tasks = [
        cast.task(
            kind,
            prompt=f"Make a {kind} file.",
            reference_files={"Ward rota.xlsx": folder / "rota.xlsx"},
            deliverable_files=files_by("expert", kind, folder),
        )
        for kind in OUTCOMES
    ]
    work = [{"task_id": k, "deliverable_files": files_by("model", k, folder)} for k in OUTCOMES]
    tasks += [cast.task("broken"), cast.task("law", cast.LAWYERS)]
    work += [{"task_id": "broken", "deliverable_files": {"Empty.pdf": b""}}]
    work += cast.work_by("model", "law", "outside")
    return zipped(write_task_set(folder / "tasks", tasks)), zipped(
        write_submission(folder / "run", work)
    )


def upload(page, path, *, outcome):
    page.get_by_label("A zip").set_input_files(path)
    page.get_by_role("button", name="Upload and check").click()
    page.get_by_role("button", name="Confirm the import").click()
    expect(page.get_by_text(outcome)).to_be_visible()
    page.get_by_role("link", name="Open the set").click()


def set_up_study(page, tasks, run):
    page.get_by_role("link", name="Import a task set").click()
    page.get_by_label("Name of the set").fill("Ward tasks")
    upload(page, tasks, outcome="Added 6 tasks")

    page.get_by_role("link", name="Import deliverables").click()
    page.get_by_label("System").fill("Zqmodel")
    upload(page, run, outcome="Skipped 1 row")

    page.get_by_role("link", name="Create a study").click()
    page.get_by_label("Name", exact=True).fill("Pilot")
    page.get_by_role("button", name="Create the draft").click()
    expect(page.locator("#files:not([hx-get])")).to_contain_text("5 of 6 comparisons are prepared")
    expect(page.locator(".held")).to_contain_text("Empty.pdf")
    page.get_by_role("button", name="Exclude").click()
    page.get_by_role("button", name="Open the study").click()

    page.get_by_role("link", name="Invite graders").click()
    page.get_by_label("E-mail address").fill("nurse@example.org")
    page.get_by_label(cast.NURSES).check()
    page.get_by_role("button", name="Invite").click()
    expect(page.get_by_text("others cannot open it")).to_be_visible()
    return page.get_by_label("Link for nurse@example.org").input_value()


def look_at_side(page, label, kind):
    """Look at a side as a grader would, and return who signed it."""
    pane = page.get_by_role("region", name=label, exact=True)
    if kind == "xlsx":
        expect(pane).to_contain_text(" text")
    else:
        pane.locator("img").first.scroll_into_view_if_needed()
        pane.locator("img").first.evaluate("image => image.decode()")
    with page.expect_download() as download:
        pane.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == f"{label}-1.{kind}"
    assert b"Zqmodel" not in marked_files.everything_in(download.value.path().read_bytes())
    pane.get_by_role("link", name=f"{label}-2.md").click()
    return pane.get_by_text("Signed by the").inner_text().split()[-1]


def grade_pair(page):
    take_next_pair(page)
    kind = page.locator(".request").inner_text().split()[2]
    page.get_by_role("link", name="Ward rota.xlsx").click()
    references = page.get_by_role("region", name="Reference files")
    expect(references).to_contain_text("4936")
    references.get_by_role("link", name="Leave").click()
    expect(references).to_contain_text("Nobody is on leave")
    page.get_by_role("button", name="Side by side").click()
    side_of = {look_at_side(page, label, kind): label for label in "AB"}
    verdict = {"win": side_of["model"], "tie": "tie", "loss": side_of["expert"]}[OUTCOMES[kind]]
    submit(page, verdict, f"On the {kind} file.")


def download_table(page, name):
    with page.expect_download() as download:
        page.locator("#downloads").get_by_role("link", name=name, exact=True).click()
    return cast.rows_of(download.value.path().read_text(encoding="utf-8"))


def test_an_administrator_and_a_grader_get_from_upload_to_csv(installation, new_page, tmp_path):
    uploads = write_uploads(tmp_path)
    with installation.serving() as server:
        administrator, grader = new_page(), new_page()
        administrator.goto(server.wait_for(r"Create the administrator: (\S+)\n")[1])
        administrator.get_by_label("E-mail address").fill("administrator@example.org")
        administrator.get_by_label("Choose a password").fill("another odd password")
        administrator.get_by_role("button", name="Continue").click()

        accept(grader, set_up_study(administrator, *uploads))
        for _ in OUTCOMES:
            grade_pair(grader)
        expect(grader.get_by_text("Nothing is left to grade")).to_be_visible()

        administrator.get_by_role("link", name="Results").click()
        headline = administrator.get_by_role("row", name="Zqmodel").first
        expect(headline).to_contain_text(re.compile(r"50\.0%.*75\.0%", re.DOTALL))
        administrator.get_by_role("link", name="Downloads").click()
        (rates,) = download_table(administrator, "Win rates")
        judgments = download_table(administrator, "Judgments and critiques")
        assert server.interrupt() == 0

    expected = {"system": "Zqmodel", "wins": "2", "ties": "1", "losses": "1", "win_rate": "0.5"}
    assert rates.items() >= (expected | {"excluded_comparisons": "1"}).items()
    assert {row["task_id"]: (row["outcome"], row["critique"]) for row in judgments} == {
        kind: (outcome, f"On the {kind} file.") for kind, outcome in OUTCOMES.items()
    }
    assert "Traceback" not in server.output()
