"""From O*NET's codes (13-2011.00) to BLS's (13-2011), and back."""

from collections.abc import Container

# Occupations of the 2018 classification for which BLS publishes one joint estimate.
_JOINT = {
    "13-1020": ("13-1021", "13-1022", "13-1023"),
    "13-2020": ("13-2022", "13-2023"),
    "21-1018": ("21-1011", "21-1014"),
    "25-2052": ("25-2055", "25-2056"),
    "25-9045": ("25-9042", "25-9043", "25-9049"),
    "29-2010": ("29-2011", "29-2012"),
    "31-1120": ("31-1121", "31-1122"),
    "39-7010": ("39-7011", "39-7012"),
    "47-4090": ("47-4091", "47-4099"),
    "51-2028": ("51-2022", "51-2023"),
    "51-2090": ("51-2092", "51-2099"),
    "53-1047": ("53-1042", "53-1043", "53-1044", "53-1049"),
}
_JOINED_IN = {part: joint for joint, parts in _JOINT.items() for part in parts}


def soc_code_of(code: str, published: Container[str] = ()) -> str:
    """The code that BLS gives its wages under. `published` lets a later release split a joint."""
    plain = code.partition(".")[0]
    return plain if plain in published else _JOINED_IN.get(plain, plain)


def onet_codes_of(code: str) -> tuple[str, ...]:
    """Without the specialties, such as 29-1141.03, which O*NET gives tasks of their own."""
    if "." in code:
        return (code,)
    return tuple(f"{part}.00" for part in _JOINT.get(code, (code,)))
