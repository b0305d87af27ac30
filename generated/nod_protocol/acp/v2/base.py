# Generated from the JSON Schemas. Do not edit.
"""Validation of ACP messages: strict, except where the schema marks a field as lenient."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from pydantic import (
    ConfigDict,
    ModelWrapValidatorHandler,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from nod_protocol.base import Model, schema
from nod_protocol.calling import WireContext


def _wire_name(name: str) -> str:
    first, *rest = name.rstrip("_").split("_")
    return "_meta" if name == "meta" else first + "".join(map(str.capitalize, rest))


class AcpModel(Model):
    """A part of an ACP message: snake case in Python, camel case on the wire."""

    model_config = ConfigDict(alias_generator=_wire_name)

    @model_validator(mode="wrap")
    @classmethod
    def _validate(
        cls, data: Any, handler: ModelWrapValidatorHandler[Self], info: ValidationInfo
    ) -> Self:
        # Only incoming JSON is repaired, so a mistake in the program's own code still raises.
        if not isinstance(info.context, WireContext) or not isinstance(data, dict):
            return handler(data)
        rules = _rules(cls.__name__)
        rules.check_variant(data)
        try:
            return handler(data)
        except ValidationError as error:
            repaired = rules.repair(data, error) if info.context.lenient else None
            if repaired is None:
                raise
            return handler(repaired)


@dataclass(frozen=True)
class _Rules:
    """The constraints of a schema definition that its Python types cannot express."""

    tags: list[str]
    excluded: dict[str, list[Any]]
    forbidden: list[str]
    lenient: dict[str, list[str]]
    required: list[str]

    def check_variant(self, data: dict[str, Any]) -> None:
        """Require each discriminator, and keep invalid known variants out of the catch-all one."""
        for tag in self.tags:
            if tag not in data:
                raise ValueError(f"{tag} is required")
        for key, values in self.excluded.items():
            if data.get(key) in values:
                raise ValueError(f"{key} belongs to another variant")
        for key in self.forbidden:
            if key in data:
                raise ValueError(f"{key} belongs to another variant")

    def repair(self, data: dict[str, Any], error: ValidationError) -> dict[str, Any] | None:
        """`data` without its bad fields and items, or None if one of them may not be left out."""
        bad_fields: set[Any] = set()
        bad_items: dict[Any, set[Any]] = {}
        for problem in error.errors(include_url=False, include_input=False, include_context=False):
            key, *inside = problem["loc"]
            hints = self.lenient.get(str(key), ()) if key in data else ()
            item = next((step for step in inside if isinstance(step, int)), None)
            if "skip" in hints and isinstance(data[str(key)], list):
                bad_items.setdefault(key, set()).add(item)
            elif "default" in hints or ("null" in hints and data[str(key)] is None):
                bad_fields.add(key)
            else:
                return None
        repaired = {key: value for key, value in data.items() if key not in bad_fields}
        for key, indexes in bad_items.items():
            repaired[key] = [item for index, item in enumerate(data[key]) if index not in indexes]
        return repaired | {key: [] for key in bad_fields if key in self.required}


@cache
def _definitions() -> dict[str, Any]:
    definitions: dict[str, Any] = schema("acp-v2")["$defs"]
    return definitions


@cache
def _rules(name: str) -> _Rules:
    shape = _definitions()[name]
    fields, required = shape.get("properties", {}), shape.get("required", [])
    shared = {"_meta": _definitions()["Meta"]}
    return _Rules(
        tags=[key for key in required if "const" in fields[key]],
        excluded={key: field["not"]["enum"] for key, field in fields.items() if "not" in field},
        forbidden=shape.get("propertyNames", {}).get("not", {}).get("enum", []),
        lenient={key: field.get("x-lenient", []) for key, field in (fields | shared).items()},
        required=required,
    )
