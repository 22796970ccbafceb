"""What a grader types survives the ordinary accidents of an hour at a browser."""

from playwright.sync_api import expect

from tests.end_to_end import steps


def test_a_draft_survives_a_reload_a_lost_connection_and_a_lost_sign_in(installation, new_page):
    steps.create_text_study(installation, "a")
    with installation.serving():
        installation.run("study", "open", "study")
        page = new_page()
        steps.accept(page, steps.invite(installation))
        steps.take_next_pair(page)
        critique, status = page.get_by_label("Your critique"), page.locator(".draft-status")

        def on_the_server():
            return installation.query("SELECT draft_critique FROM grading_assignment")[0][0]

        page.get_by_label("B is better").check()
        critique.fill("One.")
        expect(status).to_have_text("Draft saved")
        page.reload()
        expect(critique).to_have_value("One.")
        expect(page.get_by_label("B is better")).to_be_checked()

        page.route("**/draft/", lambda route: route.abort())
        page.get_by_role("button", name="Submit").click()
        expect(status).to_contain_text("Not saved: no connection")
        page.unroute("**/draft/")
        expect(status).to_have_text("Saved, but not submitted. Press Submit again.")

        page.route("**/draft/", lambda route: route.abort())
        critique.fill("One. Two.")
        expect(status).to_contain_text("Not saved: no connection")
        page.reload()
        expect(critique).to_have_value("One. Two.")
        assert on_the_server() == "One."
        page.unroute("**/draft/")
        expect(status).to_have_text("Draft saved")
        assert on_the_server() == "One. Two."

        # Text typed offline, and overtaken by a newer draft from another computer.
        page.route("**/draft/", lambda route: route.abort())
        critique.fill("Typed on the train.")
        expect(status).to_contain_text("Not saved: no connection")
        pair = page.url
        page.goto("about:blank")
        page.unroute("**/draft/")
        installation.query("UPDATE grading_assignment SET draft_revision = 99")
        page.goto(pair)
        expect(page.locator("#other-texts")).to_contain_text("Typed on the train.")
        expect(critique).to_have_value("One. Two.")

        installation.query("DELETE FROM django_session")
        critique.fill("One. Two. Three.")
        with page.context.expect_page() as opened:
            status.get_by_role("link", name="Sign in again").click()
        opened.value.get_by_label("E-mail address").fill("nurse@example.org")
        opened.value.get_by_label("Password").fill("a long and odd password")
        opened.value.get_by_role("button", name="Sign in").click()
        expect(opened.value.get_by_text("You have a pair in hand")).to_be_visible()
        page.get_by_role("button", name="Submit").click()

        expect(page.get_by_text("Your verdict is recorded")).to_be_visible()
        assert page.evaluate("localStorage.length") == 0
    assert installation.query("SELECT critique FROM grading_judgment") == [("One. Two. Three.",)]
