"""Error messages for JSON files that people edit: where the error is, and how to fix it."""

import difflib
import json
from collections.abc import Iterable, Sequence
from types import NoneType
from typing import Annotated, Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

KeyPath = Sequence[str | int]

_MAX_ERRORS_SHOWN = 5
_FIX_BY_ERROR_TYPE = {
    "missing": "This key is required",
    "model_type": "Write an object here, between { and }",
    "dict_type": "Write an object here, between { and }",
    "list_type": "Write a list here, between [ and ]",
    "string_type": "Write text in double quotes here",
    "bool_type": "Write true or false here, without quotes",
    "int_type": "Write a whole number here, without quotes",
}


def key_path(place: KeyPath) -> str:
    """Format a key path, such as `workspaces["/work/app"].permissions.deny[2]`."""
    steps = (
        f".{step}" if str(step).isidentifier() else f"[{json.dumps(step, ensure_ascii=False)}]"
        for step in place
    )
    return "".join(steps).removeprefix(".")


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    names = sorted(set(known))
    if nearest := difflib.get_close_matches(name.lower(), names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"The choices are: {', '.join(names)}." if names else "Remove it."


def explain_errors(error: ValidationError, model: type[BaseModel], at: KeyPath) -> str:
    found = error.errors(include_url=False, include_input=False, include_context=False)
    shown = found[:_MAX_ERRORS_SHOWN]
    lines = [f"{key_path([*at, *each['loc']])}: {_fix(each, model)}" for each in shown]
    if len(found) > _MAX_ERRORS_SHOWN:
        lines.append(f"And {len(found) - _MAX_ERRORS_SHOWN} more.")
    return "\n".join(line.removeprefix(": ") for line in lines)


def syntax_fix(error: json.JSONDecodeError) -> str:
    after = error.doc[error.pos :]
    if after.startswith("#"):
        return "A comment starts with // here, not with #."
    if "escape" in error.msg:
        return "A backslash starts an escape in JSON. Write \\\\ for each one in a path."
    if after.startswith(("'", "\N{LEFT DOUBLE QUOTATION MARK}")):
        return 'JSON needs straight double quotes (") here.'
    if not after:
        return "The file ends too early. Close every { and [."
    return f"{error.msg}."


def _fix(error: ErrorDetails, model: type[BaseModel]) -> str:
    if error["type"] == "extra_forbidden":
        *parent, key = error["loc"]
        return f"No such key. {suggestion(str(key), _keys_at(model, parent))}"
    return f"{_FIX_BY_ERROR_TYPE.get(error['type'], error['msg'])}."


def _keys_at(annotation: Any, place: KeyPath) -> list[str]:
    """The keys that the object at `place` may have, inside a value of this type."""
    annotation = getattr(annotation, "__value__", annotation)
    origin = get_origin(annotation)
    inner = [each for each in get_args(annotation) if each is not NoneType]
    if origin is None and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {field.alias or name: field for name, field in annotation.model_fields.items()}
        if not place:
            return list(fields)
        field = fields.get(str(place[0]))
        return _keys_at(field.annotation, place[1:]) if field else []
    if origin in (dict, list):
        return _keys_at(inner[-1], place[1:])
    if origin is Annotated or len(inner) == 1:
        return _keys_at(inner[0], place)
    # In a union, the next step of the place names the variant.
    return [key for variant in inner for key in _keys_at(variant, place[1:])]
