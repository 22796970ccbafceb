"""Sending a blob to a browser with no hash, date or storage address that could identify it."""

import re

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from tasks import storage
from tasks.models import Blob

# A part may be a cleaned web page, which our own pages frame. It carries all that it shows.
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline' data:; img-src data:; font-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'; sandbox"
)

_ONE_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")


def stream_blob(
    request: HttpRequest, blob: Blob, *, media_type: str, download_as: str = ""
) -> HttpResponseBase:
    wanted = _requested_range(request.headers.get("Range", ""), blob.size)
    if wanted is not None and not wanted:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{blob.size}"})
    span = wanted or range(blob.size)
    response = StreamingHttpResponse(
        storage.begun(storage.stream(blob, start=span.start, length=len(span))),
        content_type=media_type,
        headers={
            "Accept-Ranges": "bytes",
            "Content-Length": str(len(span)),
            "Cache-Control": "private, max-age=86400",
            "Content-Security-Policy": CONTENT_SECURITY_POLICY,
            "X-Frame-Options": "SAMEORIGIN",
        },
    )
    if wanted:
        response.status_code = 206
        response["Content-Range"] = f"bytes {span.start}-{span.stop - 1}/{blob.size}"
    if download_as:
        # Joiners stay, since some scripts spell with them. No mark may reorder the name's ending.
        printable = "".join(
            c if c.isprintable() or c in "\u200c\u200d" else " " for c in download_as
        )
        response["Content-Disposition"] = content_disposition_header(True, printable) or ""
    return response


def _requested_range(header: str, size: int) -> range | None:
    """None means the whole file; an empty range lies outside it."""
    match = _ONE_RANGE.fullmatch(header.strip())
    if not match or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)
