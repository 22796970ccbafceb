import pytest

from tests.browser import chromium
from tests.installation import Installation


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path)


@pytest.fixture
def new_page():
    """Makes pages that share no cookies. A script error or a blocked resource fails the test."""
    problems = []

    def watch(message):
        if "Content Security Policy" in message.text:
            problems.append(message.text)

    with chromium() as browser:

        def make():
            page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
            page.set_default_timeout(60_000)
            page.on("pageerror", lambda error: problems.append(error))
            page.on("console", watch)
            page.on("dialog", lambda dialog: dialog.accept())
            return page

        yield make
    assert problems == []
