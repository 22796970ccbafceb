import difflib
from collections.abc import Iterable

from accounts.models import Occupation
from blindgrade.errors import Refusal


def occupation_key(title: str) -> str:
    return " ".join(title.split()).casefold()


def occupation_titled(title: str) -> Occupation:
    """Find or add an occupation, whatever the case and spacing of its title."""
    occupation, _ = Occupation.objects.get_or_create(
        key=occupation_key(title), defaults={"title": " ".join(title.split())}
    )
    return occupation


def match_occupation(title: str, *, among: Iterable[Occupation], advice: str = "") -> Occupation:
    known = {occupation.key: occupation for occupation in among}
    key = occupation_key(title)
    if key in known:
        return known[key]
    advice = advice or suggestion_for(title, among=known.values()) or listing_of(known.values())
    raise Refusal(f"No task in this study has the occupation “{title}”. {advice}")


def suggestion_for(title: str, *, among: Iterable[Occupation]) -> str:
    """Empty if nothing is near."""
    return suggestion_among(title, titles=map(str, among))


def suggestion_among(title: str, *, titles: Iterable[str]) -> str:
    known = {occupation_key(other): other for other in titles}
    key = occupation_key(title)
    near = [other for other in known if key and key in other][:3]
    near = near or difflib.get_close_matches(key, known, n=3)
    listed = " or ".join(f"“{known[other]}”" for other in near)
    return f"Did you mean {listed}?" if near else ""


def listing_of(occupations: Iterable[Occupation]) -> str:
    if titles := sorted(map(str, occupations)):
        return "Its occupations are: " + "; ".join(titles) + "."
    return "Its tasks name no occupation, so invite for any occupation."
