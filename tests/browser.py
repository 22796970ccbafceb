from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from scripts.programs import system_chromium

# Other tests keep every core busy.
expect.set_options(timeout=90_000)


@contextmanager
def chromium():
    """The system's Chromium, or else the one that Playwright installs."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=system_chromium())
        try:
            yield browser
        finally:
            browser.close()
