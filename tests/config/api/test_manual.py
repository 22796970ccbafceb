"""The script in docs/api.md, as it stands there, against a real server and worker."""

import json
import re
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import cast
from tests.config.api.world import api_of
from tests.gdpval_layout import write_submission, zipped
from tests.installation import COMMANDS_IN_TURN, Installation
from tests.previewing import png

MANUAL = Path(__file__).parents[3] / "docs" / "api.md"
WHAT_THE_START_IMPORTS = """
import config.wsgi, config.urls
print([name for name in sys.modules if name.startswith(("rest_framework", "drf_spectacular."))])
"""


def test_the_script_uploads_a_run_waits_for_its_previews_and_saves_the_csv(tmp_path):
    (script,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    (tmp_path / "upload_run.py").write_text(script)
    for name in ("expert", "old"):
        (tmp_path / f"{name}.csv").write_text(f"task_id,prompt,deliverable_text\na,Draw.,{name}\n")
    work = [{"task_id": "a", "deliverable_files": {"chart.png": png()}}]
    run = zipped(write_submission(tmp_path / "run", work, table="run.csv"))
    installation = Installation(tmp_path).migrated()
    commands = [
        ["import", "tasks", "expert.csv", "--set", "Set"],
        ["import", "deliverables", "old.csv", "--set", "Set", "--system", "old"],
        ["study", "create", "Pilot", "--set", "Set"],
        ["study", "open", "Pilot"],
        ["administrator", "administrator@example.org"],
        ["token", "create", "nightly runs", "--full"],
    ]
    setting_up = COMMANDS_IN_TURN + WHAT_THE_START_IMPORTS
    printed = installation.run("-c", setting_up, json.dumps(commands), program=sys.executable)
    *_, token, imported = printed.stdout.splitlines()
    assert imported == "[]", "commands and the start of the server must not pay for the API"

    with installation.serving() as server:
        installation.environment |= {"BLINDGRADE_URL": server.url, "BLINDGRADE_TOKEN": token}
        done = installation.run("upload_run.py", "Pilot", "new", run, program=sys.executable)

    assert done.stdout == "2 of 2 comparisons are ready to grade.\n"
    rows = cast.rows_of((tmp_path / "win-rates.csv").read_text())
    assert [(row["system"], row["grades"]) for row in rows] == [("new", "0"), ("old", "0")]


@pytest.mark.exhaustive
def test_a_request_can_be_tried_on_the_reference_page_with_nothing_from_elsewhere(
    browse, live_server
):
    api = api_of()
    page = browse(cast.signed_in(api.person), "/tokens/")
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    page.get_by_role("link", name="API reference").click()
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill(api.secret)
    page.locator(".modal-ux button.authorize").click()
    page.locator(".modal-ux .btn-done").click()
    page.locator(".opblock-tag", has_text="Tokens").click()
    page.get_by_text("The token that makes this request").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table")).to_contain_text(api.person.email)
    assert [url for url in asked if not url.startswith((live_server.url, "data:"))] == []
