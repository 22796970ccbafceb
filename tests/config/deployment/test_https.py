import sys
from pathlib import Path

import pytest

from blindgrade.errors import Refusal
from config.environment import public_address
from tests.installation import Installation

MANAGE = Path(__file__).parents[3] / "manage.py"


def test_djangos_deployment_check_passes_behind_https(tmp_path):
    site = Installation(tmp_path, BLINDGRADE_URL="https://grading.example.org")
    done = site.run(MANAGE, "check", "--deploy", "--fail-level=DEBUG", program=sys.executable)
    assert done.stdout == "System check identified no issues (2 silenced).\n"


@pytest.mark.parametrize(
    ("said", "is_redirected"),
    [(None, False), ("https", False), ("https, http", False), ("http", True), ("HTTP,http", True)],
)
def test_only_a_request_that_the_proxy_calls_plain_is_redirected(
    db, client, settings, said, is_redirected
):
    settings.SECURE_SSL_REDIRECT, settings.SECURE_HSTS_SECONDS = True, 60
    settings.SECURE_SSL_HOST = "grading.example.org"
    got = client.get("/sign-in/", headers={"X-Forwarded-Proto": said} if said else {})
    expected = ("https://grading.example.org/sign-in/", None)
    expected = expected if is_redirected else (None, "max-age=60")
    assert (got.get("Location"), got.get("Strict-Transport-Security")) == expected


def test_with_no_https_address_the_header_is_not_believed(db, client):
    got = client.get("/sign-in/", headers={"X-Forwarded-Proto": "https"})
    assert (got.status_code, got.wsgi_request.is_secure()) == (200, False)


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
