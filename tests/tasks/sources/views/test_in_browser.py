from playwright.sync_api import expect

from tasks.models import TaskVersion
from tests import cast
from tests.browser import accessibility_faults


def test_a_folder_is_uploaded_checked_mapped_and_confirmed(browse, tmp_path):
    (tmp_path / "ward" / "notes").mkdir(parents=True)
    (tmp_path / "ward" / "notes" / "Rota é.txt").write_text("Monday.")
    (tmp_path / "ward" / "list.csv").write_text("Ref,Ask,Papers\n007,Plan it.,notes/Rota é.txt\n")
    page = browse(cast.administrator(), "/sets/import/")
    page.get_by_label("Name of the set").fill(" ")
    page.get_by_label("Or a folder").set_input_files(tmp_path / "ward")
    page.get_by_role("button", name="Upload and check").click()
    expect(page.get_by_text("This field is required.")).to_be_visible()

    page.get_by_label("Name of the set").fill("Ward")  # the folder is still chosen
    page.get_by_role("button", name="Upload and check").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    cast.run_jobs()

    for heading, column in {"Ref": "task_id", "Ask": "prompt", "Papers": "reference_files"}.items():
        page.get_by_label(heading, exact=True).select_option(column)
    faults = accessibility_faults(page)
    for button, outcome in [("Check again", "Would add 1 task"), ("Confirm", "Added 1 task")]:
        page.get_by_role("button", name=button).click()
        expect(page.get_by_text("Waiting for a worker")).to_be_visible()
        cast.run_jobs()
        expect(page.get_by_text(outcome)).to_be_visible()

    page.get_by_role("link", name="Open the set").click()
    expect(page.get_by_role("link", name="007")).to_be_visible()
    assert faults + accessibility_faults(page) == []
    assert TaskVersion.objects.get().reference_files.get().name == "Rota é.txt"
