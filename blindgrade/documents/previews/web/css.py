"""CSS in which every address is a fragment or has its content within it."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import tinycss2

from blindgrade.documents.previews.web.resources import Resources, data_address
from blindgrade.documents.text_encoding import decode_text

Embed = Callable[[str], str | None]
"""Gives a picture's or font's `data:` address, or None if it is left out."""

# It loads nothing, yet leaves the rest of its declaration valid.
_NOTHING = "data:,"
_TAKE_ADDRESSES = {"url", "src", "image", "image-set", "-webkit-image-set"}
_DEEPEST = 50


def clean_css(css: str, resources: Resources, embed: Embed) -> str:
    """For a stylesheet, a style attribute or a single value alike."""
    tokens = tinycss2.parse_component_value_list(css, skip_comments=True)
    cleaned: str = tinycss2.serialize(list(_Cleaner(resources, embed).tokens(tokens, 0)))
    return re.sub(r"(?i)</(?=style)", r"<\\/", cleaned)


def linked_css(address: str, resources: Resources, embed: Embed) -> str:
    content = resources.read(address)
    if content is None:
        return ""
    with resources.inside(address):
        return clean_css(decode_text(content), resources, embed)


class _Cleaner:
    def __init__(self, resources: Resources, embed: Embed) -> None:
        self._resources, self._embed = resources, embed

    def tokens(self, tokens: list[Any], depth: int) -> Iterator[Any]:
        remaining = iter(tokens if depth < _DEEPEST else [])
        for token in remaining:
            if token.type == "at-keyword" and token.lower_value in ("import", "namespace"):
                first = next((each for each in remaining if each.type != "whitespace"), None)
                if first is not None:
                    yield from _parse(self._rule(token.lower_value, _address_in(first)))
            elif token.type == "url":
                yield from self._url(token.value)
            elif token.type == "function" and token.lower_name in ("url", "src"):
                yield from self._url(_address_in(token))
            elif token.type == "function" and token.lower_name in _TAKE_ADDRESSES:
                # The first choice stands for all: var() could make an address of any string here.
                yield from self._url(next(filter(None, map(_address_in, token.arguments)), ""))
            elif token.type == "function":
                token.arguments = list(self.tokens(token.arguments, depth + 1))
                yield token
            elif token.type.endswith("block"):
                token.content = list(self.tokens(token.content, depth + 1))
                yield token
            elif token.type == "error":
                yield from _parse(" invalid ")
            else:
                yield token

    def _rule(self, name: str, address: str) -> str:
        if name == "namespace":
            # Without the rule, selectors match in every namespace.
            return "@invalid "
        css = linked_css(address, self._resources, self._embed)
        sheet = data_address(css.encode(errors="replace"), "text/css;charset=utf-8")
        return f'@import url("{sheet}")'

    def _url(self, address: str) -> list[Any]:
        address = address.strip()
        kept = address if address.startswith("#") else self._embed(address) or _NOTHING
        quoted = tinycss2.serializer.serialize_string_value(kept)
        return _parse(f'url("{quoted}")')


def _address_in(token: Any) -> str:
    if token.type == "function" and token.lower_name in ("url", "src"):
        return next((each.value for each in token.arguments if each.type == "string"), "")
    return token.value if token.type in ("url", "string") else ""


def _parse(css: str) -> list[Any]:
    return list(tinycss2.parse_component_value_list(css))
