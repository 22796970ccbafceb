"""Pages that poll. Only the parts that changed are sent, so that a button is not swapped away from
under a click, nor a text from under a selection."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.template.loader import render_to_string

from accounts.access import SignedInRequest


def render_live(
    request: SignedInRequest,
    page: str,
    context: dict[str, Any],
    *,
    parts: Sequence[str],
    is_changing: bool,
    folder: str = "generating/parts",
    poll: str = "generating/poll.html",
    poll_at: str = "",
    shown: int = 0,
    keep: Mapping[str, int] | None = None,
) -> HttpResponse:
    """Each part is a template in `folder`, and holds no CSRF token, which would differ
    each time. `shown` is how far a growing list has come, and comes back with the next poll.
    `keep` pins choices that were left to a default, which may change meanwhile."""
    here = _changed(request.GET, {"seen": None, "shown": None, **(keep or {})})
    context = {**context, "here": here}  # the page's own query, for its links to build on
    html = {name: render_to_string(f"{folder}/{name}.html", context, request) for name in parts}
    digests = {name: sha256(part.encode()).hexdigest()[:8] for name, part in html.items()}
    query = _changed(here, {"shown": shown, "seen": ".".join(digests.values())}).urlencode()
    is_paused = request.GET.get("live") == "off"
    live = {
        "url": f"{poll_at or request.path}?{query}",
        "is_changing": is_changing,
        "is_paused": is_paused,
    }
    if not request.htmx:
        return render(request, page, {**context, "parts": html, "live": live})
    seen = dict(zip(parts, request.GET.get("seen", "").split("."), strict=False))
    changed = {name: html[name] for name in parts if digests[name] != seen.get(name)}
    return render(request, poll, {**context, "changed": changed, "live": live})


def _changed(query: QueryDict, changes: Mapping[str, object]) -> QueryDict:
    changed = query.copy()
    for name, value in changes.items():
        changed.pop(name, None)
        if value is not None:
            changed[name] = str(value)
    return changed
