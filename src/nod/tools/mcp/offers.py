"""A tool as its server lists it, and the checks that its schemas allow."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from mcp import types
from referencing import Registry
from referencing.exceptions import Unresolvable

_MOST_MISFITS = 5


@dataclass(frozen=True)
class Offer:
    name: str
    title: str
    description: str
    input_schema: dict[str, Any]
    output_schema: dict[str, Any] | None
    fault: str | None
    """Why no model can be offered it. A provider refuses a whole request for one bad schema."""

    @classmethod
    def of(cls, tool: types.Tool) -> Self:
        return cls(
            name=tool.name,
            title=tool.title or tool.name,
            description=tool.description or tool.title or "",
            input_schema=tool.input_schema,
            output_schema=tool.output_schema,
            fault=_fault("input", tool.input_schema) or _fault("output", tool.output_schema or {}),
        )

    def misfits_of_arguments(self, arguments: dict[str, Any]) -> list[str]:
        return _misfits(arguments, self.input_schema)

    def misfits_of_result(self, structured: Any) -> list[str]:
        if self.output_schema is None:
            return []
        if structured is None:
            return ["it has no structured content"]
        return _misfits(structured, self.output_schema)


def _dialect(schema: dict[str, Any]) -> Any:
    is_named = isinstance(schema.get("$schema"), str)
    return validator_for(schema, Draft202012Validator) if is_named else Draft202012Validator


def _fault(role: str, schema: dict[str, Any]) -> str | None:
    try:
        _dialect(schema).check_schema(schema, format_checker=None)
    except SchemaError as error:
        return f"its {role} schema is not valid JSON Schema at {error.json_path}."
    except RecursionError:
        return f"its {role} schema is nested too deeply."
    return None


def _misfits(value: Any, schema: dict[str, Any]) -> list[str]:
    # With a registry of its own, the validator fetches no address that a `$ref` names.
    errors = _dialect(schema)(schema, registry=Registry()).iter_errors(value)
    try:
        first = list(islice(errors, _MOST_MISFITS))
    except (Unresolvable, re.error, RecursionError):
        return []  # A reference or a pattern that only the server can follow.
    found = (f"{each.json_path}: {each.message}" for each in first)
    return [each.removeprefix("$: ").removeprefix("$.") for each in found]
