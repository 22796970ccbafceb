"""Walking a PDF's objects."""

from collections.abc import Iterator

from pikepdf import Array, Dictionary, Object, Pdf, Stream


def reachable(pdf: Pdf) -> Iterator[Object]:
    """Every dictionary, stream and array under the catalog, in an order that survives saving.

    An object's children are read after it is yielded, so a key that the caller deletes is not
    followed.
    """
    pending: list[Object] = [pdf.Root]
    seen = set()
    while pending:
        current = pending.pop()
        if current.is_indirect:
            if current.objgen in seen:
                continue
            seen.add(current.objgen)
        yield current
        if isinstance(current, Array):
            children = list(current)
        else:
            children = [child for _, child in sorted(current.items(), key=lambda item: item[0])]
        pending += [c for c in reversed(children) if isinstance(c, Array | Dictionary | Stream)]


def dictionaries(pdf: Pdf) -> Iterator[Object]:
    """Those of streams included."""
    return (found for found in reachable(pdf) if not isinstance(found, Array))


def as_list(value: Object | None) -> list[Object]:
    """Many keys take one value or an array of them."""
    if value is None:
        return []
    return list(value) if isinstance(value, Array) else [value]


def drop(dictionary: Object | None, *keys: str) -> list[str]:
    """Returns the keys that were there."""
    if not isinstance(dictionary, Dictionary | Stream):
        return []
    present = [key for key in keys if key in dictionary]
    for key in present:
        del dictionary[key]
    return present


def keep_only(dictionary: Object | None, keys: set[str]) -> list[str]:
    """Returns the keys that went."""
    if not isinstance(dictionary, Dictionary):
        return []
    return drop(dictionary, *sorted(set(dictionary.keys()) - keys))
