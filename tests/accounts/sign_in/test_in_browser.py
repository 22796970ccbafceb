from django.test import Client
from playwright.sync_api import expect

from accounts.models import Role
from tests.accounts.sign_in.steps import App, invited
from tests.browser import accessibility_faults


def test_an_administrator_accepts_through_the_provider_and_sets_up_an_app(
    browse, provider, configure
):
    """`browse` fails the test if the content security policy stops anything."""
    configure(requires_totp=True)
    person = invited("admin", Role.ADMINISTRATOR)
    provider.add_user("a-1", person.email)
    page = browse(Client(), person.link)
    page.get_by_role("link", name="Sign in with Hospital ID").click()
    page.locator("input[name=sub]").fill("a-1")
    page.keyboard.press("Enter")

    app = App(page.locator("#key").inner_text())
    assert accessibility_faults(page) == []
    page.get_by_label("Code", exact=True).fill(app.code(0))
    page.get_by_role("button", name="Turn it on").click()
    page.get_by_role("link", name="I have saved them").click()
    expect(page.get_by_role("heading", name="Studies", exact=True)).to_be_visible()
