from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from scripts.programs import system_chromium


@contextmanager
def chromium():
    """The system's Chromium, or else the one that Playwright installs."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=system_chromium())
        try:
            yield browser
        finally:
            browser.close()
