# Generated from the JSON Schemas. Do not edit.
"""What all models share."""

import json
import operator
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

_MOST_PROBLEMS = 5


class Model(BaseModel):
    """A frozen, strictly typed value. An optional field that is None is left out of its JSON."""

    model_config = ConfigDict(
        frozen=True,
        strict=True,
        defer_build=True,
        validate_by_name=True,
        serialize_by_alias=True,
        hide_input_in_errors=True,
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        for field in cls.model_fields.values():
            if field.default is None and not field.json_schema_extra:  # Only `x-send-null` sets it.
                field.exclude_if = partial(operator.is_, None)


def problems(error: ValidationError) -> str:
    """What is wrong with a value, field by field. The value is left out: it may hold a secret."""
    found = error.errors(include_url=False, include_input=False, include_context=False)
    lines = [
        f"{'.'.join(map(str, each['loc']))}: {each['msg'][:200]}".removeprefix(": ")
        for each in found[:_MOST_PROBLEMS]
    ]
    if len(found) > _MOST_PROBLEMS:
        lines.append(f"and {len(found) - _MOST_PROBLEMS} more")
    return "; ".join(lines)


def schema(name: str) -> dict[str, Any]:
    """The JSON Schema document `acp-v1`, `acp-v2`, `record`, `tools` or `settings`."""
    path = Path(__file__).with_name("schemas") / f"{name}.json"
    document: dict[str, Any] = json.loads(path.read_bytes())
    return document
