from tests.cast import page


def poll_url(response):
    """Where the page, or the answer to a poll, asks next. None once it has stopped asking."""
    return page(response).select_one("#poller").get("hx-get")


def poll(client, response):
    return client.get(poll_url(response), headers={"HX-Request": "true"})


def swapped(response):
    return [part["id"] for part in page(response).select("[hx-swap-oob]")]
