"""The blind view of a packet: names, addresses and previews that say nothing of its origin."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import QuerySet

from blindgrade.documents.previews.type_names import type_name
from tasks import storage
from tasks.models import PacketFile, Rendition, RenditionPart
from tasks.packets.viewers.source import PreviewSource
from tasks.prepared import only, prepared

_MOST_PARTS = 2**31


@dataclass(frozen=True)
class BlindFile:
    name: str
    url: str
    can_be_opened: bool
    has_preview: bool
    download_url: str
    type_name: str
    size: int


def blind_files(
    packet_id: int, *, label: str, url: str, downloads: bool, substitutes: Mapping[int, Rendition]
) -> list[tuple[BlindFile, Rendition]]:
    """A ready packet's files. `substitutes`, by preparation, take the place of their own."""
    files = []
    for number, row in enumerate(_files_of(packet_id), start=1):
        rendition = substitutes.get(row.preparation_id) or row.preparation.rendition
        name = row.name or f"{label}-{number}{rendition.extension}"
        blind = blind_file(rendition, name=name, url=f"{url}{label}/{number}/", downloads=downloads)
        files.append((blind, rendition))
    return files


def blind_file(rendition: Rendition, *, name: str, url: str, downloads: bool) -> BlindFile:
    return BlindFile(
        name=name,
        url=url,
        can_be_opened=rendition.outcome != Rendition.Outcome.UNOPENABLE,
        has_preview=bool(rendition.preview_kind),
        download_url=f"{url}download/" if downloads and rendition.download_id else "",
        type_name=type_name(rendition.extension),
        size=rendition.download.size if rendition.download else 0,
    )


def preview_source(blind: BlindFile, rendition: Rendition) -> PreviewSource:
    def read_part(index: int) -> bytes:
        if not (part := part_of(rendition, index)):
            raise RenditionPart.DoesNotExist
        return storage.read(part.blob)

    return PreviewSource(
        name=blind.name,
        kind=rendition.preview_kind,
        layout=rendition.preview_layout,
        url=blind.url,
        read_part=read_part,
        download_url=blind.download_url,
    )


def part_of(rendition: Rendition, index: int) -> RenditionPart | None:
    return only(_part(rendition.pk, index)) if index < _MOST_PARTS else None


@prepared
def _files_of(packet: int) -> QuerySet[PacketFile]:
    files = PacketFile.objects.filter(packet=packet)
    return files.select_related("preparation__rendition__download")


@prepared
def _part(rendition: int, position: int) -> QuerySet[RenditionPart]:
    parts = RenditionPart.objects.filter(rendition=rendition, position=position)
    return parts.select_related("blob")
