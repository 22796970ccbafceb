import zipfile
from collections.abc import Iterator
from pathlib import Path

from blindgrade.documents.passages.nesting import Nesting
from blindgrade.documents.passages.office import Package, link_ids, words_in
from blindgrade.documents.passages.passage import Passage


def read_slides(path: Path, nesting: Nesting) -> Iterator[Passage]:
    with zipfile.ZipFile(path) as archive:
        package = Package(archive, nesting)
        deck, links = package.parse(package.main), package.links(package.main)
        listed = deck.iterfind("{*}sldIdLst/{*}sldId")
        # Claimed at once, since a slide can link to any other, and its notes to their master.
        slides = [
            package.claim(links[one].target)
            for slide in listed
            for one in link_ids(slide)
            if one in links
        ]
        yield from package.follow_all(package.main, "", but=("slide",))
        for number, part in enumerate(slides, start=1):
            slide = package.parse(part)
            place = f"slide {number}{' (hidden)' if slide.get('show') in ('0', 'false') else ''}"
            yield from words_in(slide, place)
            yield from package.follow_all(part, place)
        yield from words_in(deck, "the deck")
        yield from package.follow_all(package.main, "an unlisted slide")
