"""The blind view of a packet: names, addresses and previews that say nothing of its origin."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from tasks import storage
from tasks.models import PacketFile, Rendition
from tasks.packets.viewers.source import PreviewSource


@dataclass(frozen=True)
class BlindFile:
    name: str
    url: str
    can_be_opened: bool
    has_preview: bool
    download_url: str


def packet_files(packet_id: int | None) -> list[PacketFile]:
    """The files of a packet that is ready, with their renditions."""
    files = (
        PacketFile.objects.filter(packet_id=packet_id) if packet_id else PacketFile.objects.none()
    )
    return list(files.select_related("preparation__rendition__download"))


def blind_file(file: PacketFile, *, label: str, base_url: str, downloads: bool) -> BlindFile:
    rendition = file.preparation.rendition
    url = f"{base_url}{label}/{file.position + 1}/"
    return BlindFile(
        name=file.name or f"{label}-{file.position + 1}{rendition.extension}",
        url=url,
        can_be_opened=rendition.outcome != Rendition.Outcome.UNOPENABLE,
        has_preview=bool(rendition.preview_kind),
        download_url=f"{url}download/" if downloads and rendition.download_id else "",
    )


def download_name(blind: BlindFile) -> str:
    return PurePosixPath(blind.name).name


def preview_source(file: PacketFile, blind: BlindFile) -> PreviewSource:
    rendition = file.preparation.rendition

    def read_part(index: int) -> bytes:
        return storage.read(rendition.parts.select_related("blob").get(position=index).blob)

    return PreviewSource(
        name=blind.name,
        kind=rendition.preview_kind,
        layout=rendition.preview_layout,
        url=blind.url,
        read_part=read_part,
    )
