"""A grader's forms, filled in and sent as a browser with no scripts would send them."""

import json

from tests import cast

EVERY_OPTION = {
    "rubric": "scored",
    "ask_confidence": True,
    "ask_severity": True,
    "ask_specification": True,
    "ask_guess": True,
    "loss_reasons": ("Accuracy", "Formatting"),
}


def task_with_rubric(task_id="a", items=2, **columns):
    rubric = [
        {"score": 1, "criterion": f"Point {n} is made.", "rubric_item_id": f"item-{n}"}
        for n in range(items)
    ]
    return cast.task(task_id, rubric_json=json.dumps(rubric), **columns)


def fields_in(form, soup):
    controls = form.select("input, textarea, select") + soup.select(f"[form='{form.get('id')}']")
    fields = {}
    for control in controls:
        name = control.get("name")
        if not name or control.name == "button" or control.find_parent("template"):
            continue
        if control.name == "textarea":
            fields[name] = control.text.removeprefix("\n")
        elif control.name == "select":
            fields[name] = (control.select_one("[selected]") or control.option)["value"]
        elif control.get("type") not in ("radio", "checkbox") or control.has_attr("checked"):
            fields[name] = control.get("value", "")
    return fields


def form_at(client, url):
    """The verdict form's fields, as the page has them now."""
    soup = cast.page(client.get(url))
    return fields_in(soup.select_one("form#verdict"), soup)


def every_mark(client, url, mark="met"):
    return {one["name"]: mark for one in cast.page(client.get(url)).select("[name^=rubric-]")}


def set_aside_at(client, url):
    return [one.text for one in cast.page(client.get(url)).select(".other-text .typed")]
