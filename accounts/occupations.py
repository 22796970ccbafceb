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


def match_occupation(title: str, *, among: Iterable[Occupation]) -> Occupation:
    known = {occupation.key: occupation for occupation in among}
    key = occupation_key(title)
    if key in known:
        return known[key]
    near = [other for other in known if key and key in other][:3]
    near = near or difflib.get_close_matches(key, known, n=3)
    if near:
        advice = "Did you mean " + " or ".join(f"“{known[other]}”" for other in near) + "?"
    elif known:
        advice = "Its occupations are: " + "; ".join(sorted(map(str, known.values()))) + "."
    else:
        advice = "Its tasks name no occupation, so invite for any occupation."
    raise Refusal(f"No task in this study has the occupation “{title}”. {advice}")
