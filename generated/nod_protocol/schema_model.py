# Generated from the JSON Schemas. Do not edit.
"""Model classes that accept exactly the JSON that their schema accepts.

A generated class never refuses what its schema allows, but its types may allow more: they cannot
say `not` or `uniqueItems`. Such a class is marked `@checked_by_jsonschema`, and a whole value is
checked once, in `model_validate` or `model_validate_json`. Other classes need no jsonschema.
"""

import importlib
import sys
import threading
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, Self, TypeVar, get_origin

from pydantic import BaseModel, ConfigDict, RootModel, ValidationError
from pydantic_core import from_json, to_json

from nod_protocol.base import Model

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

T = TypeVar("T")

_MAX_BUILD_FRAMES = 40_000
_recursion_limit_lock = threading.RLock()


class Schemas:
    """The `schemas` module of a generated package, imported when it is first needed."""

    def __init__(self, package: str | None) -> None:
        self._package = package

    @cached_property
    def definitions(self) -> dict[str, Any]:
        """The schema of each model by its name, in draft 2020-12."""
        module = importlib.import_module(".schemas", self._package)
        definitions: dict[str, Any] = module.DEFINITIONS
        return definitions

    def pick(self, *names: str) -> dict[str, Any]:
        """Some of the definitions, to serve as the `$defs` of a schema."""
        return {name: self.definitions[name] for name in names}

    def validator(self, name: str) -> "Validator":
        return self._root.evolve(schema=self.definitions[name])

    @cached_property
    def _root(self) -> "Validator":
        from nod_protocol.validation import validator_for

        return validator_for({"$defs": self.definitions})


class _SchemaValidation(BaseModel):
    model_config = ConfigDict(
        strict=True,
        defer_build=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
        protected_namespaces=(),
    )

    __needs_jsonschema__: ClassVar[bool] = False

    @classmethod
    def model_validate_json(cls, json_data: str | bytes | bytearray, **options: Any) -> Self:
        """Read JSON, if the schema accepts it."""
        options.setdefault("by_name", False)
        try:
            model = super().model_validate_json(json_data, **options)
        except ValidationError as error:
            # To JSON Schema, 2.0 is an integer.
            if not any(isinstance(each["input"], float | dict | list) for each in error.errors()):
                raise
            rewritten = to_json(with_integers(from_json(json_data)))
            model = super().model_validate_json(rewritten, **options)
        if cls.__needs_jsonschema__ or _was_lenient(model):
            cls._require_valid(json_data)
        return model

    @classmethod
    def model_validate(cls, obj: Any, **options: Any) -> Self:
        """Take an instance or Python data, if the schema accepts the JSON that it would give."""
        try:
            model = super().model_validate(obj, **options)
        except ValidationError:
            text = to_json(obj, serialize_unknown=True)
            if from_json(text) != obj:
                raise
            return cls.model_validate_json(text)  # Parsed JSON, with its dates still strings.
        if cls.__needs_jsonschema__:
            cls._require_valid(model.model_dump_json())
        return model

    @classmethod
    def model_rebuild(cls, **options: Any) -> bool | None:
        """pydantic recurses through every class that this one reaches, which may be hundreds."""
        # Or a variable of the code that first uses a model would stand for a class of that name.
        options["_parent_namespace_depth"] = 0
        try:
            return super().model_rebuild(**options)
        except RecursionError:
            pass
        with _recursion_limit_lock:
            limit = sys.getrecursionlimit()
            sys.setrecursionlimit(max(limit, _MAX_BUILD_FRAMES))
            try:
                return super().model_rebuild(**options)
            finally:
                sys.setrecursionlimit(limit)

    @classmethod
    def _require_valid(cls, text: str | bytes | bytearray) -> None:
        from nod_protocol.validation import require_valid

        require_valid(cls._validator(), from_json(text), cls.__name__)

    @classmethod
    def _validator(cls) -> "Validator":
        """That of the nearest generated class, so that a subclass keeps its schema."""
        for base in cls.__mro__:
            schemas = getattr(sys.modules.get(base.__module__), "SCHEMAS", None)
            if isinstance(schemas, Schemas) and base.__name__ in schemas.definitions:
                return schemas.validator(base.__name__)
        raise TypeError(f"{cls.__name__} was not generated from a schema.")


class SchemaModel(_SchemaValidation, Model):
    """A JSON object."""


class SchemaValue(_SchemaValidation, RootModel[T], Generic[T]):
    """Any JSON value, in `root`, for where a model is needed and the schema gives no class."""


_Class = TypeVar("_Class", bound=type[_SchemaValidation])


def checked_by_jsonschema(cls: _Class) -> _Class:
    """Marks a class whose schema says more than its types can."""
    cls.__needs_jsonschema__ = True
    return cls


def with_integers(value: Any) -> Any:
    """Parsed JSON with each whole number as an `int`."""
    if isinstance(value, dict):
        return {key: with_integers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_integers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _was_lenient(value: Any) -> bool:
    """Whether a class took null for an optional field, or filled in a tag that was missing.

    Both are conveniences for Python code. Only the schema knows if the JSON was allowed to.
    """
    if isinstance(value, list | dict):
        return any(map(_was_lenient, value.values() if isinstance(value, dict) else value))
    if not isinstance(value, BaseModel):
        return False
    given, fields = value.__pydantic_fields_set__, value.__pydantic_fields__
    for name, item in value.__dict__.items():
        if item is None:
            if (
                name in given
                and fields[name].default is None
                and fields[name].annotation is not Any
            ):
                return True
        elif name not in given:
            annotation: Any = fields[name].annotation
            if get_origin(annotation) is Literal and len(annotation.__args__) == 1:
                return True
        elif not isinstance(item, str | int) and _was_lenient(item):
            return True
    return False
