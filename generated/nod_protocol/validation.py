# Generated from the JSON Schemas. Do not edit.
"""Validation by the jsonschema library, with failures as pydantic's `ValidationError`.

jsonschema is slow to import, so import this module only where it is used.
"""

import json
import re
from collections.abc import Iterator
from datetime import date, time, timedelta
from fractions import Fraction
from functools import cache, partial
from ipaddress import IPv4Address, IPv6Address
from itertools import islice
from typing import Any
from uuid import UUID

import jsonschema
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from pydantic import AwareDatetime, TypeAdapter, ValidationError
from pydantic_core import InitErrorDetails, PydanticCustomError
from referencing import Registry
from referencing.jsonschema import DRAFT202012

from nod_protocol.patterns import matcher

TYPED_FORMATS: dict[str, Any] = {
    "date-time": AwareDatetime,
    "date": date,
    "time": time,
    "duration": timedelta,
    "uuid": UUID,
    "ipv4": IPv4Address,
    "ipv6": IPv6Address,
}
"""The formats that have a Python type, whose parser has to take the value."""

FORMAT_PATTERNS = {
    "email": r"^.+@[^@\s]+$",
    "uri": r"^[A-Za-z][A-Za-z0-9+.-]*:\S*$",
    # pydantic's parsers take more, such as a number of seconds for a date.
    "date-time": r"^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d",
    "date": r"^\d{4}-\d\d-\d\d$",
    "time": r"^\d\d:\d\d:\d\d",
    "duration": r"^-?P",
    "uuid": r"^\w{8}(-\w{4}){3}-\w{12}$",
}
"""What a value must match. A format that is in neither table is only a note."""

_MAX_ERRORS = 20
_NAMES_NO_VALUE = ("required", "dependentRequired", "dependencies", "unevaluatedProperties")
_MESSAGES = {
    None: "No value is allowed here",
    "additionalProperties": "Extra inputs are not permitted",
    "uniqueItems": "Items should be unique",
    "not": "Input should not match {}",
    "anyOf": "Input should match at least one of {}",
    "oneOf": "Input should match exactly one of {}",
    "contains": "Input should have an item that matches {}",
}

_Errors = Iterator[jsonschema.ValidationError]


def validator_for(schema: dict[str, Any]) -> Validator:
    """A validator for the draft that `schema` names, or 2020-12. It fetches no reference."""
    draft = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
    # On meeting `$schema` again, through `"$ref": "#"`, jsonschema would go back to its own class.
    body = {key: value for key, value in schema.items() if key != "$schema"}
    registry: Registry[Any] = Registry()
    if "$dynamicRef" in draft.VALIDATORS:  # That lookup fails on an `$id` that is not yet crawled.
        registry = registry.with_resource("", DRAFT202012.create_resource(body)).crawl()
    validator: Validator = _extended(draft)(body, registry=registry, format_checker=_formats())
    return validator


def require_valid(validator: Validator, value: Any, title: str) -> None:
    """Raise a `ValidationError` with this title, unless the validator accepts `value`."""
    try:
        errors = islice(validator.iter_errors(value), _MAX_ERRORS)
        details = [_describe(best_match([error])) for error in errors]
    except RecursionError:
        details = [_detail("too_deep", "Input is nested too deeply to be checked")]
    if details:
        raise ValidationError.from_exception_data(title, details, hide_input=True)


def _describe(error: jsonschema.ValidationError) -> InitErrorDetails:
    """jsonschema's own messages mostly quote the value, which may hold a secret."""
    keyword: Any = error.validator
    template = _MESSAGES.get(keyword, f'Input should satisfy "{keyword}": {{}}')
    message = template.format(json.dumps(error.validator_value, ensure_ascii=False))
    kind = "extra_forbidden" if keyword == "additionalProperties" else "json_schema"
    told = error.message if keyword in _NAMES_NO_VALUE else message
    return _detail(kind, told, *error.absolute_path)


def _detail(kind: str, message: str, *path: str | int) -> InitErrorDetails:
    error = PydanticCustomError(kind, "{message}", {"message": message})
    return InitErrorDetails(type=error, loc=path, input=None)


@cache
def _formats() -> jsonschema.FormatChecker:
    checker = jsonschema.FormatChecker(formats=())
    for name in TYPED_FORMATS | FORMAT_PATTERNS:
        checker.checks(name, raises=ValidationError)(partial(_has_format, name))
    return checker


def _has_format(name: str, value: object) -> bool:
    if not isinstance(value, str):
        return True
    if name in TYPED_FORMATS:
        _parser(name).validate_json(json.dumps(value), strict=True)
    return name not in FORMAT_PATTERNS or bool(matcher(FORMAT_PATTERNS[name])(value))


@cache
def _parser(name: str) -> TypeAdapter[Any]:
    return TypeAdapter(TYPED_FORMATS[name])


@cache
def _extended(draft: type[Validator]) -> Any:
    """jsonschema reads patterns as Python's, and finds that 19.99 is no multiple of 0.01."""
    keywords = {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _additional_properties,
        "multipleOf": _multiple_of,
    }
    if unevaluated := draft.VALIDATORS.get("unevaluatedProperties"):
        keywords["unevaluatedProperties"] = partial(_unevaluated_properties, unevaluated)
    extend: Any = jsonschema.validators.extend
    return extend(draft, keywords)


def _pattern(validator: Any, pattern: Any, value: Any, schema: Any) -> _Errors:
    if isinstance(value, str) and not matcher(pattern)(value):
        yield jsonschema.ValidationError("no match")


def _pattern_properties(validator: Any, patterns: Any, value: Any, schema: Any) -> _Errors:
    for pattern, subschema in patterns.items() if isinstance(value, dict) else ():
        for key in filter(matcher(pattern), value):
            yield from validator.descend(value[key], subschema, path=key, schema_path=pattern)


def _additional_properties(validator: Any, subschema: Any, value: Any, schema: Any) -> _Errors:
    named, patterns = schema.get("properties", ()), schema.get("patternProperties", ())
    for key in value if isinstance(value, dict) else ():
        if key in named or any(matcher(pattern)(key) for pattern in patterns):
            continue
        if subschema is False:
            yield jsonschema.ValidationError("not allowed", path=[key])
        else:
            yield from validator.descend(value[key], subschema, path=key)


def _unevaluated_properties(original: Any, *arguments: Any) -> _Errors:
    """jsonschema matches `patternProperties` here with `re`, out of reach of `matcher`."""
    try:
        yield from original(*arguments)
    except re.error as error:
        told = f"unevaluatedProperties cannot be checked beside the pattern {error.pattern!r}"
        yield jsonschema.ValidationError(told)


def _multiple_of(validator: Any, factor: Any, value: Any, schema: Any) -> _Errors:
    if validator.is_type(value, "number") and not _is_multiple(value, factor):
        yield jsonschema.ValidationError("no multiple")


def _is_multiple(value: float, factor: float) -> bool:
    try:
        return Fraction(str(value)) % Fraction(str(factor)) == 0
    except ValueError:  # Infinity or NaN.
        return False
