"""What people do to get in."""

import time
from urllib.parse import urlsplit

import pyotp
from django.contrib.auth import SESSION_KEY
from django.test import Client

from accounts.invitations import send_link
from accounts.models import Role
from accounts.people import person_for
from tests import cast

PASSWORD = "a long passphrase"


def link_for(person):
    return urlsplit(send_link(person=person, actor=None).url).path


def invited(name="nurse", role=Role.GRADER):
    person = person_for(email=f"{name}@example.org", role=role)
    person.link = link_for(person)
    return person


def with_password(name="admin", role=Role.ADMINISTRATOR):
    person = person_for(email=f"{name}@example.org", role=role)
    person.set_password(PASSWORD)
    person.save()
    return person


def by_password(person, client=None, **fields):
    client = client or Client()
    form = {"username": person.email, "password": PASSWORD} | fields
    client.last = client.post("/sign-in/", form)
    return client


def by_provider(provider, subject, start="/sign-in/oidc/", client=None):
    client = client or Client()
    client.callback = provider.approve(client.get(start).url, sub=subject)
    client.last = client.get(client.callback)
    return client


def who(client):
    """The id of whoever is signed in, once the app has had a look at the session."""
    client.get("/")
    found = client.session.get(SESSION_KEY)
    return found and int(found)


def told(client):
    return cast.words(client.get("/sign-in/"))


class App:
    """An authenticator app, given the key on a page."""

    def __init__(self, key):
        self.totp = pyotp.TOTP(key.replace(" ", ""))

    def code(self, steps_on=1):
        return self.totp.at(int(time.time()) + 30 * steps_on)


def set_up_app(client, path="/two-step/"):
    app = App(cast.page(client.get(path)).select_one("#key").text)
    shown = client.post(path, {"code": app.code(0)})
    app.recovery_codes = cast.page(shown).select_one("#codes").text.split()
    return app
