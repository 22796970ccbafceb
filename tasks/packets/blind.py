"""The blind view of a packet: names, addresses and previews that say nothing of its origin."""

from collections.abc import Mapping
from dataclasses import dataclass

from blindgrade.documents.previews.type_names import type_name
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
    type_name: str
    size: int


def blind_files(
    packet_id: int, *, label: str, url: str, downloads: bool, substitutes: Mapping[int, Rendition]
) -> list[tuple[BlindFile, Rendition]]:
    """A ready packet's files. `substitutes`, by preparation, take the place of their own."""
    rows = PacketFile.objects.filter(packet_id=packet_id)
    files = []
    for number, row in enumerate(rows.select_related("preparation__rendition__download"), start=1):
        rendition = substitutes.get(row.preparation_id) or row.preparation.rendition
        file_url = f"{url}{label}/{number}/"
        blind = BlindFile(
            name=row.name or f"{label}-{number}{rendition.extension}",
            url=file_url,
            can_be_opened=rendition.outcome != Rendition.Outcome.UNOPENABLE,
            has_preview=bool(rendition.preview_kind),
            download_url=f"{file_url}download/" if downloads and rendition.download_id else "",
            type_name=type_name(rendition.extension),
            size=rendition.download.size if rendition.download else 0,
        )
        files.append((blind, rendition))
    return files


def preview_source(blind: BlindFile, rendition: Rendition) -> PreviewSource:
    def read_part(index: int) -> bytes:
        return storage.read(rendition.parts.select_related("blob").get(position=index).blob)

    return PreviewSource(
        name=blind.name,
        kind=rendition.preview_kind,
        layout=rendition.preview_layout,
        url=blind.url,
        read_part=read_part,
        download_url=blind.download_url,
    )
