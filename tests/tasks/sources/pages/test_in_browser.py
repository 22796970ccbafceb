from playwright.sync_api import expect

from tasks.sources.generating.controls import generate
from tasks.sources.generating.systems import ask_for_connection_test
from tests import cast
from tests.browser import accessibility_faults
from tests.generation import model_system, task_set_of


def test_a_test_and_a_run_come_in_by_themselves_on_pages_that_pass_axe(browse, server, tmp_path):
    system = model_system(server)
    ask_for_connection_test(system)
    page = browse(cast.administrator(), f"/systems/{system.pk}/")
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    cast.run_jobs()
    expect(page.get_by_text("It answers.")).to_be_visible()
    faults = accessibility_faults(page)

    generation = generate(task_set=task_set_of(tmp_path, "memo"), system=system)
    page.emulate_media(color_scheme="dark")
    page.goto(f"/systems/batches/{generation.pk}/")
    faults += accessibility_faults(page)

    page.get_by_role("link", name="memo").click()
    expect(page.get_by_text("Nothing has been sent")).to_be_visible()
    cast.run_jobs()
    expect(page.locator("#steps > [data-kind=turn]")).to_contain_text("The work.")
    expect(page.get_by_text("Stop updating")).to_be_hidden()
    assert faults + accessibility_faults(page) == []
