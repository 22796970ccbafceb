import sys
from pathlib import Path

import pytest
from django.test import Client

from blindgrade.errors import Refusal
from config.environment import origin_of, public_address
from tests.installation import Installation

MANAGE = Path(__file__).parents[3] / "manage.py"


def test_djangos_deployment_check_passes_behind_https(tmp_path):
    site = Installation(tmp_path, BLINDGRADE_URL="https://grading.example.org")
    done = site.run(MANAGE, "check", "--deploy", "--fail-level=DEBUG", program=sys.executable)
    assert done.stdout == "System check identified no issues (3 silenced).\n"


@pytest.mark.parametrize("said", ["", "https", "http"])
def test_whatever_a_proxy_says_a_script_can_post_and_https_is_insisted_on(db, settings, said):
    settings.SECURE_HSTS_SECONDS = 60
    script = Client(enforce_csrf_checks=True, headers={"X-Forwarded-Proto": said})
    token = script.get("/sign-in/").cookies[settings.CSRF_COOKIE_NAME].value
    got = script.post("/sign-in/", {"csrfmiddlewaretoken": token})
    assert (got.status_code, got["Strict-Transport-Security"]) == (200, "max-age=60")


def test_with_no_https_address_browsers_are_not_bound_to_it(db, client):
    assert "Strict-Transport-Security" not in client.get("/sign-in/")


@pytest.mark.parametrize(
    "url",
    [
        "a.org",
        "https:",
        "ftp://a.org",
        "https://a.org/b",
        "https://a.org:b",
        "http://[",
        "https://a?",
    ],
)
def test_an_address_that_no_link_could_be_made_of_is_refused(url):
    with pytest.raises(Refusal, match="Give a scheme and a host"):
        public_address(url)


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("https://Grading.Example.org:443", "https://grading.example.org"),
        ("https://prüfung.example:8443", "https://xn--prfung-4ya.example:8443"),
        ("http://[::1]:80", "http://[::1]"),
    ],
)
def test_forms_are_trusted_from_the_address_as_a_browser_spells_it(url, origin):
    assert origin_of(public_address(url)) == origin
