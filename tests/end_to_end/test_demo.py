import socket
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.end_to_end import steps
from tests.installation import Installation, eventually


def test_the_demo_shows_results_leaves_pairs_to_grade_and_stops_cleanly(tmp_path, new_page):
    # The demo must not touch a real installation, whatever the environment says.
    installation = Installation(tmp_path, DATABASE_URL=f"sqlite:///{tmp_path}/real.sqlite3")
    with installation.start("demo", "--port", 0) as demo:
        links = demo.wait_for(r"Administrator: +(\S+)\n +Grader: +(\S+)\n")
        page = new_page()

        page.goto(links[1])
        page.get_by_role("row", name="automated judges").get_by_text("Results").click()
        page.get_by_role("link", name="Trust").click()
        expect(page.get_by_role("columnheader", name="Corrected")).to_have_count(2)
        wide = page.viewport_size
        page.set_viewport_size({"width": 420, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 420
        page.set_viewport_size(wide)

        page.get_by_role("link", name="Studies", exact=True).click()
        page.get_by_role("row", name="Sample study").get_by_text("Results").click()
        expect(page.locator(".banner")).to_contain_text("synthetic")
        expect(page.locator(".picture img")).not_to_have_js_property("naturalWidth", 0)

        page.get_by_role("link", name="Blinding").click()
        eventually(lambda: page.reload() and not page.get_by_text("not scanned yet").count())
        expect(page.locator(".tells mark")).to_have_text(["As an AI language model"])
        page.get_by_role("button", name="Accept").click()
        expect(page.get_by_text("Every flagged deliverable is decided")).to_be_visible()

        page.goto(links[2])
        expect(page.get_by_text("You are signed in as")).to_be_visible()
        page.get_by_role("button", name="Switch account").click()
        expect(page.get_by_text("12 pairs are open to you")).to_be_visible()
        steps.take_next_pair(page)
        expect(page.locator(".banner")).to_contain_text("synthetic")
        page.get_by_label("A is better").check()
        page.get_by_label("Your critique").fill("Clearer.")
        page.get_by_role("tab", name="Questions").click()
        page.get_by_role("checkbox", name="Formatting").check()
        page.get_by_label("Fairly sure").check()
        page.get_by_role("button", name="Submit").click()
        page.get_by_label("I can’t tell").check()
        page.get_by_role("button", name="Record my guess").click()
        expect(page.get_by_text("Your verdict and your guess are recorded")).to_be_visible()

        assert demo.interrupt() == 0

    assert "Traceback" not in demo.output()
    assert [path.name for path in installation.home.iterdir()] == ["demo"]
    assert not (tmp_path / "real.sqlite3").exists()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(links[1]).port))
