from dataclasses import replace

import pytest

from accounts.sign_in import oidc
from accounts.sign_in.options import Provider
from tests.accounts.sign_in.provider import CLIENT, ProviderServer


@pytest.fixture(scope="session")
def provider_server():
    provider = ProviderServer()
    yield provider
    provider.shutdown()
    provider.server_close()


@pytest.fixture
def configure(settings):
    def change(**options):
        settings.SIGN_IN = replace(settings.SIGN_IN, **options)

    return change


@pytest.fixture
def provider(provider_server, settings, configure, request):
    in_browser = "browse" in request.fixturenames
    site = request.getfixturevalue("live_server").url if in_browser else "http://localhost"
    settings.BLINDGRADE_URL = site
    provider_server.reset()
    oidc._discoveries.clear()
    oidc._silent_at.clear()
    provider_server.callback = f"{site}/sign-in/oidc/callback/"
    configure(provider=Provider(provider_server.issuer, *CLIENT, name="Hospital ID"))
    return provider_server
