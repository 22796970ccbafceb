"""Frozen dataclasses to JSON and back. That JSON is kept for ever, so missing fields default."""

import dataclasses
import types
import typing
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Self

from blindgrade.errors import Refusal


@dataclasses.dataclass(frozen=True)
class Stored:
    def to_json(self) -> dict[str, Any]:
        return {name: _written(getattr(self, name)) for name in _field_types(type(self))}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        if not isinstance(values, Mapping):
            raise Refusal(f"A {cls.__name__} is a JSON object, not {values!r}.")
        known = _field_types(cls)
        if unknown := sorted(set(values) - set(known)):
            raise Refusal(
                f"A {cls.__name__} has no field {unknown[0]!r}. "
                "If a newer Blindgrade stored it, upgrade."
            )
        for field in dataclasses.fields(cls):
            required = field.default is field.default_factory is dataclasses.MISSING
            if required and field.name not in values:
                raise Refusal(f"A {cls.__name__} needs the field {field.name!r}.")
        return cls(**{name: _read(known[name], value) for name, value in values.items()})


_FIELD_TYPES: dict[type, dict[str, Any]] = {}


def _field_types(cls: type[Stored]) -> dict[str, Any]:
    if cls not in _FIELD_TYPES:
        hints = typing.get_type_hints(cls)
        _FIELD_TYPES[cls] = {field.name: hints[field.name] for field in dataclasses.fields(cls)}
    return _FIELD_TYPES[cls]


def _written(value: Any) -> Any:
    if isinstance(value, Stored):
        return value.to_json()
    if isinstance(value, tuple):
        return [_written(item) for item in value]
    return str(value) if isinstance(value, Decimal) else value


def _read(kind: Any, value: Any) -> Any:
    if value is None:
        return None
    if isinstance(kind, types.UnionType):  # always "something or None"
        kind = typing.get_args(kind)[0]
    if typing.get_origin(kind) is tuple:
        return tuple(_read(typing.get_args(kind)[0], item) for item in value)
    if isinstance(kind, type) and issubclass(kind, Stored):
        return kind.from_json(value)
    return Decimal(value) if kind is Decimal else value
