"""Reading a form that may carry a whole folder.

Django's own parser drops the folders from file names, and holds every file open.
"""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import IO, Any, Self

from django.conf import settings
from django.contrib import messages
from django.core.files import File
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.datastructures import MultiValueDict
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django_htmx.http import HttpResponseClientRedirect
from multipart import (  # type: ignore[import-untyped]
    MultipartError,
    MultipartSegment,
    PushMultipartParser,
)

from accounts.access import SignedInRequest, View, administrators_only
from blindgrade.errors import Refusal
from tasks import storage
from tasks.sources.uploads import check_limits

_MOST_FIELDS = 100


class Received(File):  # type: ignore[type-arg]
    """A file in a scratch folder, under the name that the browser gave. It opens when asked."""

    def __init__(self, name: str, path: Path) -> None:
        super().__init__(None, name)
        self._path, self.size = path, path.stat().st_size

    def open(self, *_: Any, **__: Any) -> Self:
        self.file = self._path.open("rb")
        return self

    def close(self) -> None:
        if self.file:
            self.file.close()


def go_to(request: SignedInRequest, route: str, *ids: int) -> HttpResponse:
    """The script that sent the files would follow a redirect unseen, and use up its messages."""
    url = reverse(route, args=ids)
    return HttpResponseClientRedirect(url) if request.htmx else redirect(url)


def takes_folders(
    view: View,
    *,
    guard: Callable[[View], View] = administrators_only,
    limits: Callable[..., None] | None = None,
) -> View:
    """The role and the size are checked before a byte is read. `limits` is a `check_limits`."""

    @wraps(view)
    def receive(request: SignedInRequest, **route: int) -> HttpResponseBase:
        if request.method != "POST":
            return checked(request, **route)
        storage.remove_abandoned_scratch()  # no worker does it for a server with its own disk
        with storage.scratch_folder() as scratch:
            request.upload_handlers = [_FolderHandler(Path(scratch), limits or check_limits)]
            try:
                _ = request.POST
            except Refusal as refusal:
                messages.error(request, str(refusal))
                return redirect(request.get_full_path())
            return checked(request, **route)

    # The middleware's check would read the form before the handler is set, so it is made here.
    checked: Callable[..., HttpResponseBase] = csrf_protect(view)
    return csrf_exempt(guard(receive))


class _FolderHandler(FileUploadHandler):
    def __init__(self, folder: Path, limits: Callable[..., None]) -> None:
        super().__init__()
        self._folder, self._check_limits = folder, limits

    def handle_raw_input(
        self,
        input_data: IO[bytes],
        _: Any,
        content_length: int,
        boundary: Any,
        encoding: Any = None,
    ) -> tuple[QueryDict, MultiValueDict[str, Any]]:
        self._check_limits(size=content_length)
        try:
            return self._read(input_data, boundary)
        except MultipartError:
            raise Refusal("The upload was cut short or garbled. Send it again.") from None
        except OSError as error:
            raise Refusal(f"The upload failed: {error.strerror or error}. Send it again.") from None

    def _read(self, body: IO[bytes], boundary: bytes) -> tuple[QueryDict, MultiValueDict[str, Any]]:
        fields = QueryDict(mutable=True)
        files: MultiValueDict[str, Any] = MultiValueDict()
        file_count, room = 0, settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        events = PushMultipartParser(boundary).parse_blocking(body.read, storage.CHUNK_BYTES)
        for number, part in enumerate(events):
            assert isinstance(part, MultipartSegment)
            path = self._folder / str(number)
            with path.open("wb") as copy:
                while isinstance(chunk := next(events), bytes | bytearray):
                    copy.write(chunk)
            if part.filename:
                files.appendlist(part.name, Received(part.filename, path))
                file_count += 1
                self._check_limits(size=0, count=file_count)
                continue
            room -= path.stat().st_size
            if room < 0 or number - file_count > _MOST_FIELDS:
                raise Refusal("The form holds too much text. Reload the page, and try again.")
            if part.filename is None:  # an input where no file was chosen has an empty name
                fields.appendlist(part.name, path.read_bytes().decode(errors="replace"))
        return fields, files
