"""Fields that take just what the schema says. DRF's own read "no" as false, and 7 as "7"."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.utils.datastructures import MultiValueDict
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.serializers import DateTimeField as Moment

from blindgrade.errors import Refusal
from blindgrade.limits import LARGEST_ID, LARGEST_NUMBER, LONGEST_LINE, LONGEST_TEXT, MOST_ENTRIES

__all__ = ["LARGEST_ID", "Moment"]

_DEEPEST = 20
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


class Text(serializers.CharField):
    longest = LONGEST_LINE
    """In a request, unless it is given a `max_length`."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, trim_whitespace=False, **options)

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        if self.max_length is None and len(data) > self.longest:
            raise Refusal(f"{_name_of(self)} can have at most {self.longest:,} characters.")
        return data


class LongText(Text):
    longest = LONGEST_TEXT


class Name(Text):
    """Of something that may not be there. The database holds none as "", and the API as null."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: Any) -> Any:
        return str(value) or None


class Whole(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> int:
        if type(data) is int or (type(data) is float and data.is_integer()):
            if self.max_value is None and abs(data) > LARGEST_ID:
                raise Refusal(f"{_name_of(self)} can be at most {LARGEST_ID:,}.")
            return int(data)
        self.fail("invalid")


class Id(Whole):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=LARGEST_ID, **options)


class Number(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        if type(data) in (int, float) and math.isfinite(number := super().to_internal_value(data)):
            if self.max_value is None and abs(number) > LARGEST_NUMBER:
                raise Refusal(f"{_name_of(self)} can be at most {LARGEST_NUMBER:,}.")
            return number
        self.fail("invalid")


class Flag(serializers.BooleanField):
    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            raise ValidationError("Give true or false.")
        return data


class Day(serializers.DateField):
    def to_internal_value(self, value: Any) -> Any:
        if not isinstance(value, str) or not re.fullmatch(r"\d{4}-\d\d-\d\d", value, re.ASCII):
            raise ValidationError("Write the date as YYYY-MM-DD.")
        return super().to_internal_value(value)


class Choice(serializers.ChoiceField):
    def __init__(self, choices: Iterable[Any], **options: Any) -> None:
        super().__init__([str(choice) for choice in choices], **options)

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str) or data not in self.choices:
            raise ValidationError(f"Choose from: {', '.join(self.choices)}.")
        return data

    def to_representation(self, value: Any) -> Any:
        """The database holds no choice as "", and the API as null."""
        return str(value) or None


class List(serializers.ListField):
    def to_internal_value(self, data: Any) -> list[Any]:
        if not isinstance(data, list):
            raise ValidationError("Give a list.")
        return super().to_internal_value(data)


class File(serializers.FileField):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_empty_file=True, **options)


class Shape(serializers.Serializer[Any]):
    """Of a query, a body or an answer. It refuses any name that it does not declare."""

    def to_internal_value(self, data: Any) -> Any:
        if not isinstance(data, Mapping):
            raise ValidationError({"non_field_errors": ["Give a JSON object."]})
        if unknown := [name for name in data if name not in self.fields]:
            raise ValidationError({name: [self._advice_on(name)] for name in unknown[:20]})
        return super().to_internal_value(data)

    def validate_empty_values(self, data: Any) -> tuple[bool, Any]:
        if data is None and self.parent is None:
            raise ValidationError({"non_field_errors": ["Give a JSON object."]})
        return super().validate_empty_values(data)

    def _advice_on(self, name: str) -> str:
        if near := get_close_matches(name[:100], list(self.fields), n=1):
            return f"Unknown. Did you mean “{near[0]}”?"
        return f"Unknown. This takes {', '.join(self.fields) or 'none'}."


def read(shape: type[Shape], given: Any) -> dict[str, Any]:
    """From parsed JSON, or from the texts and files of a query or a form."""
    if isinstance(given, MultiValueDict):
        fields = shape().fields
        given = {name: _typed(name, fields.get(name), values) for name, values in given.lists()}
    _check_storable(given, ())
    return dict(shape().run_validation(given))


def _check_storable(value: Any, path: tuple[str, ...]) -> None:
    """JSON can say more than a database can hold. The schema allows it, so it is a refusal."""
    where = ".".join(path)
    if len(path) > _DEEPEST:
        raise Refusal(f"{path[0]}: Values can be nested at most {_DEEPEST} deep.")
    if any(_UNSTORABLE.search(text) for text in (where, value) if isinstance(text, str)):
        name = _UNSTORABLE.sub("?", where) or "The body"
        raise Refusal(f"{name} holds a NUL or half of a surrogate pair. Take it out.")
    if isinstance(value, float) and not math.isfinite(value):
        raise Refusal(f"{where or 'The body'} is not a number that can be stored.")
    if isinstance(value, dict | list):
        if len(value) > MOST_ENTRIES:
            raise Refusal(f"{where or 'The body'} can have at most {MOST_ENTRIES:,} entries.")
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            _check_storable(inner, (*path, str(key)))


def _name_of(field: Any) -> str:
    return str(field.field_name or _name_of(field.parent))


def _typed(name: str, field: Any, values: list[Any]) -> Any:
    if field is None:
        return values
    if isinstance(field, List):
        return [_typed(name, field.child, [value]) for value in values]
    if len(values) > 1:
        raise ValidationError({name: ["Give it only once."]})
    (value,) = values
    if isinstance(value, UploadedFile) or isinstance(field, Text | Choice | Day | File):
        return value
    try:
        # Python's clients write True and False.
        return json.loads(value.lower() if isinstance(field, Flag) else value)
    except (ValueError, RecursionError):
        return value  # its field says what is wrong
