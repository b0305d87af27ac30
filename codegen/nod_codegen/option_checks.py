"""Checks an object of options that a user wrote, such as `x-tool`, against its schema."""

from collections.abc import Mapping
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from nod_codegen.documents import Place
from nod_codegen.errors import SchemaError, suggestion
from nod_codegen.subschemas import Json


def require_valid(
    schema: Json, value: Any, place: Place, advice_at: Mapping[tuple[str, ...], str] = {}
) -> None:
    """`advice_at` has better advice than the usual, by the path of the mistake."""
    if error := best_match(Draft202012Validator(schema).iter_errors(value)):
        usual = "Add it" if error.validator == "required" else "Correct it"
        advice = advice_at.get(tuple(map(str, error.absolute_path)), usual)
        raise SchemaError(place.at(*error.absolute_path), f"{error.message}. {advice}.")


def refuse_unknown_keys(schema: Json, value: Any, place: Place, *, owner: str, noun: str) -> None:
    """The error reads "A `owner` has no such `noun`". Extensions and comments are allowed."""
    known = schema["properties"]
    for key in value if isinstance(value, dict) else ():
        if key not in known and not key.startswith(("x-", "$comment")):
            advice = suggestion(key, known) or f" The {noun}s are {', '.join(known)}."
            raise SchemaError(place.at(key), f"A {owner} has no such {noun}.{advice}")
