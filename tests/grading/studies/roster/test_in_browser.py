from urllib.parse import urlsplit

from django.test import Client
from playwright.sync_api import expect

from tests import cast
from tests.browser import accessibility_faults


def test_an_administrator_invites_a_list_and_looks_after_one_person(browse, tmp_path, settings):
    study = cast.draft_study(tmp_path, [cast.task("a")])
    permissions = ["clipboard-read", "clipboard-write"]
    page = browse(cast.administrator(), f"/studies/{study.pk}/graders/", permissions=permissions)

    def press(name, role="button"):
        with page.expect_navigation():
            page.get_by_role(role, name=name).first.click()
        assert accessibility_faults(page) == []

    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    typed = page.get_by_label("E-mail addresses")
    typed.fill("\nOne <a@example.org>; b@example")
    page.reload()
    page.get_by_label(cast.NURSES).check()
    press("Invite")
    expect(page.get_by_role("alert")).to_contain_text("Line 2: “b@example” is not")
    expect(typed).to_have_value("\nOne <a@example.org>; b@example")
    typed.fill(typed.input_value() + ".org")
    press("Invite")

    expect(typed).to_have_value("")
    page.get_by_role("button", name="Copy all").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()").split()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    rows = cast.rows_of(download.value.path().read_text())
    assert [cell for row in rows for cell in (row["email"], row["link"])] == copied
    assert copied[::2] == ["a@example.org", "b@example.org"]

    page.emulate_media(color_scheme="dark")
    press("Send new links", "link")
    press("People", "link")
    press("a@example.org", "link")
    press("Occupations", "link")
    page.go_back()
    press("Make a new link")
    page.go_back()
    press("Erase", "link")
    press("Erase for good")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Erased person")

    page = browse(Client(), "/sign-in/")
    assert accessibility_faults(page) == []
    settings.EMAIL_HOST = "127.0.0.1"  # an address with no account is sent nothing
    press("forgotten my password", "link")
    page.get_by_label("E-mail address").fill("nobody@example.org")
    press("Send me a link")
    for link in (copied[1], copied[3]):  # the erased person's, and one that works
        page.goto(urlsplit(link).path)
        assert accessibility_faults(page) == []
    page.get_by_label("Choose a password").fill("a long and odd password")
    page.get_by_role("button", name="Continue").click()
    press("Change password", "link")
