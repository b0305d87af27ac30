# Generated from the JSON Schemas. Do not edit.
"""Defaults of generated fields that a Python literal cannot give.

Like `Field`, they have capitals, so that no field of the class around them can hide them.
"""

import operator
from functools import cache, partial
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter
from pydantic_core import to_json


def NoneDefault() -> Any:
    """None, and left out of the JSON, for a field whose type is defined further down.

    `Model` arranges this for other fields, but pydantic makes such a field anew later.
    """
    return Field(default=None, exclude_if=partial(operator.is_, None))


def JsonDefault(value: Any) -> Any:
    """The schema's `default`, read as the field's type: a date, say, or a model."""
    return _JsonDefault(to_json(value))


class _JsonDefault:
    def __init__(self, text: bytes) -> None:
        self._text = text

    def __set_name__(self, owner: type[BaseModel], name: str) -> None:
        @cache
        def adapter() -> TypeAdapter[Any]:
            owner.model_rebuild()
            annotation: Any = owner.model_fields[name].annotation
            return TypeAdapter(annotation)

        def parse() -> Any:
            return adapter().validate_json(self._text, by_name=False)

        setattr(owner, name, Field(default_factory=parse))
