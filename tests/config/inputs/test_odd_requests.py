"""No value of any parameter or field that a page reads makes it fail."""

import re
from itertools import product
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from django.http import QueryDict
from django.urls import resolve
from django.utils.datastructures import MultiValueDict

from tests.config.api.world import rolled_back
from tests.config.inputs.awkward import CONTROLS, CORE, addresses
from tests.config.inputs.test_text import text_of

ODD = {
    "text": [f"{CORE}{CONTROLS}\0\r\n"],
    "large": ["9" * 20],
    "numbers": ["9" * 5000, "-1", "nan", "²"],
}

pytestmark = pytest.mark.exhaustive


@pytest.fixture
def asked(monkeypatch):
    """The names that views look for, so that a new parameter is tried with no change here."""
    names = set()

    def watch(method):
        def watched(self, name, *more, **options):
            names.add(name)
            return getattr(MultiValueDict, method)(self, name, *more, **options)

        monkeypatch.setattr(QueryDict, method, watched)

    watch("__getitem__")
    watch("getlist")
    return names


def send(client, method, address, values):
    """Rolled back, so that each request meets the same world."""
    cookies = {name: morsel.value for name, morsel in client.cookies.items()}
    try:
        with rolled_back():
            response = getattr(client, method)(address, values)
            text_of(response)
            if response.status_code == 302 and method == "post":
                text_of(client.get(response.url))  # which shows the refusal
            return response
    finally:
        client.cookies.clear()
        client.cookies.load(cookies)


def forms_in(response, address):
    """Each as a browser would send it once its required fields are filled in."""
    if not response.get("Content-Type", "").startswith("text/html") or response.streaming:
        return
    for form in BeautifulSoup(response.content, "html.parser").select("form[method=post]"):
        values = {}
        for control in form.select("[name]"):
            if control.get("type") == "file":
                continue
            chosen = control.select_one("option[selected], option[value]") or control
            value = control.text if control.name == "textarea" else chosen.get("value", "")
            values.setdefault(control["name"], value.strip() or "1" * control.has_attr("required"))
        yield urlsplit(form.get("action", "")).path or address, values


@pytest.mark.parametrize("odd_values", ODD.values(), ids=ODD)
def test_no_value_of_any_parameter_or_field_fails(world, asked, odd_values):
    faults, seen = {}, set()

    def vary(client, method, address, values):
        asked.clear()
        response = send(client, method, address, values)
        for name in sorted((asked | values.keys()) - {"csrfmiddlewaretoken"}):
            kind = (method, *(re.sub(r"\d+", "N", one) for one in (resolve(address).route, name)))
            for odd in () if kind in seen else odd_values:
                try:
                    send(client, method, address, values | {name: odd})
                except Exception as error:
                    faults.setdefault(kind, f"{method} {address} {name}={odd[:21]!r}: {error!r}")
            seen.add(kind)
        return response

    for _, address, client in addresses(world):
        if address.startswith("/sign-out/") or address.endswith(".png"):
            continue
        for action, values in forms_in(vary(client, "get", address, {}), address):
            if action != "/sign-out/":
                vary(client, "post", action, values)

    assert not faults, "\n".join(faults.values())
    assert len(seen) > 300


def test_no_part_of_an_address_fails(world):
    faults = []
    for route, (address, client) in {r: rest for r, *rest in [*addresses(world)][::-1]}.items():
        parts = address.split("/")
        for at in (at for at, part in enumerate(route.split("/")) if "<" in part):
            for odd, method in product((str(2**64), "a%00%0A%1B%3Cx-y"), ("get", "post")):
                changed = re.sub(r"^[^.]+", odd, parts[at])
                asked = "/".join([*parts[:at], changed, *parts[at + 1 :]])
                try:
                    send(client, method, asked, {})
                except Exception as error:
                    faults.append(f"{method} {asked}: {error!r}")
    assert not faults, "\n".join(faults)
