import re

import pytest
from django.urls import URLResolver, get_resolver

from tests import cast

pytestmark = pytest.mark.django_db

PUBLIC = ("", "sign-in/", "sign-in/forgot/", "sign-out/", "invite/<slug:token>/")
FOR_EVERY_ROLE = ("password/",)


def routes(patterns=None, prefix=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(entry.pattern)
        yield from routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


@pytest.mark.parametrize("route", [one for one in routes() if one not in PUBLIC + FOR_EVERY_ROLE])
def test_every_page_is_closed_to_strangers_and_to_the_other_role(client, route):
    url = "/" + re.sub(r"<[^>]+>", "1", route)
    other_role = (
        cast.administrator()
        if route.startswith("grade/")
        else cast.signed_in(cast.person_for(email="grader@example.org", role=cast.Role.GRADER))
    )
    for method in ("get", "post"):
        assert getattr(client, method)(url).url == f"/sign-in/?next={url}"
        assert getattr(other_role, method)(url).status_code == 403
