"""The grading page with every option on."""

from playwright.sync_api import expect

from grading.models import Guess, Judgment
from tests import cast
from tests.grading.workspace.frame.desks import EVERY_OPTION, open_pair, pane, text_study

FOCUS_SHOWS = """() => {
    const control = document.activeElement;
    const { left, top, right, bottom } = control.getBoundingClientRect();
    const isOutlined = (each) => getComputedStyle(each).outlineStyle !== "none";
    const isInView = right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
    return isInView && [control, control.parentElement].some(isOutlined);
}"""


def tab_to(page, control):
    for _ in range(60):
        if control.evaluate("control => control === document.activeElement"):
            return
        page.keyboard.press("Tab")
        assert page.evaluate(FOCUS_SHOWS), page.evaluate("document.activeElement.outerHTML")
    raise AssertionError(f"Tab never reaches {control}")


def keys(page, *names):
    for name in names:
        page.keyboard.press(name)


def test_the_page_loads_under_150_kb_of_script(browse, tmp_path):
    page = open_pair(browse, text_study(tmp_path, sides=3, **EVERY_OPTION))
    sizes = dict(
        page.evaluate(
            """performance.getEntriesByType("resource")
            .filter(({ name }) => name.endsWith(".js"))
            .map(({ name, decodedBodySize }) => [name.split("/static/")[1], decodedBodySize])"""
        )
    )
    assert {"js/desk/stage.js", "js/ranking.js", "js/rubric.js", "js/notes.js"} <= sizes.keys()
    assert all(sizes.values())
    assert sum(sizes.values()) < 150_000, sizes


def test_a_pair_is_graded_with_the_keyboard_alone(browse, tmp_path):
    study = text_study(tmp_path, references={"Rota.txt": "Nights: 4"}, **EVERY_OPTION)
    page = browse(cast.grader(study), "/grade/")
    tab_to(page, page.get_by_role("button", name="Grade the next pair"))
    with page.expect_navigation():
        keys(page, "Enter")

    tab_to(page, page.get_by_role("link", name="Open its reference file"))
    keys(page, "Enter")
    expect(page.get_by_text("Nights: 4")).to_be_visible()
    keys(page, "2", "f", "n", "ArrowDown", "Enter")
    page.keyboard.type("This line is wrong.")
    keys(page, "Escape")
    expect(pane(page, "B").locator(".text-answer")).to_be_focused()

    keys(page, "s", "u", "1", "2", "3", "1", "v", "Space", "c")
    page.keyboard.type("A names the ward.")
    keys(page, "Escape", "q")
    for question in page.locator(".question:visible").all():
        tab_to(page, question.locator("input").first)
        keys(page, "Space")
    tab_to(page, page.get_by_role("button", name="Submit"))
    with page.expect_navigation():
        keys(page, "Enter")

    judgment = Judgment.objects.get()
    a, b = judgment.display_order
    assert (judgment.ranks[a] < judgment.ranks[b], judgment.critique) == (True, "A names the ward.")
    assert [(note["position"], note["text"]) for note in judgment.notes] == [
        (b, "This line is wrong.")
    ]
    assert [judgment.rubric_marks[side] for side in (a, b)] == [
        ["met", "cannot-judge"],
        ["not-met", "met"],
    ]
    assert judgment.reasons[b] == ["Accuracy"]

    expect(page.locator("#guess-question")).to_be_focused()
    keys(page, "Tab", "Space")
    tab_to(page, page.get_by_role("button", name="Record my guess"))
    with page.expect_navigation():
        keys(page, "Enter")
    assert Guess.objects.get().position == a
