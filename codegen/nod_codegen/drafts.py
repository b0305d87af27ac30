"""The drafts of JSON Schema: checks a schema against its own, and rewrites it for 2020-12."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jsonschema
from jsonschema.exceptions import best_match
from referencing import Specification
from referencing.jsonschema import specification_with

from nod_codegen.errors import TOO_DEEP
from nod_codegen.subschemas import ASSERTIONS, DEFINITION_KEYWORDS, Json, map_subschemas, subschemas

_IDENTIFIERS = ("$schema", "$id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary")
_REMARKS = ("examples", "$comment", "deprecated", "readOnly", "writeOnly")


@dataclass(frozen=True)
class Draft:
    name: str
    validator: Any
    is_legacy: bool = False
    """Whether it is older than 2019-09: it has no `$defs`, and ignores what is beside a `$ref`."""
    id_keyword: str = "$id"

    @property
    def uri(self) -> str:
        return str(self.validator.META_SCHEMA["$schema"])

    @cached_property
    def specification(self) -> Specification[Any]:
        """That of `referencing` misses `$defs` in draft 7, and fails on some `dependencies`."""
        standard = specification_with(self.uri)
        make: Callable[..., Specification[Any]] = Specification  # mypy cannot see its fields.
        return make(
            name=self.name,
            id_of=self.id_of,
            subresources_of=subschemas,
            anchors_in=lambda _, schema: standard.anchors_in(schema),
            maybe_in_subresource=lambda segments, resolver, subresource: resolver,
        )

    def id_of(self, schema: Any) -> str | None:
        if not isinstance(schema, dict) or (self.is_legacy and "$ref" in schema):
            return None
        uri = schema.get(self.id_keyword)
        return uri if isinstance(uri, str) and not uri.startswith("#") else None

    def first_mistake(self, schema: Any) -> tuple[list[str | int], str] | None:
        """Where `schema` breaks the draft's metaschema, and how to mend it."""
        try:
            checked = _without_remarks(schema) if isinstance(schema, dict) else schema
            error = best_match(self.validator(self.validator.META_SCHEMA).iter_errors(checked))
        except RecursionError:
            return [], TOO_DEEP
        return None if error is None else (list(error.absolute_path), _advice(error))

    def ignored(self, schema: Json) -> list[str]:
        """The keywords of `schema` that have no effect in this draft, though they do in another."""
        if self.is_legacy and "$ref" in schema:
            return [key for key in schema if key in ASSERTIONS and key != "$ref"]
        return [key for key in schema if key in ASSERTIONS and not self._knows(key)]

    def as_2020(self, schema: Json) -> Json:
        """The keywords of `schema` as 2020-12 has them, less its identifiers and definitions."""
        dropped = {*self.ignored(schema), *_IDENTIFIERS, self.id_keyword, *DEFINITION_KEYWORDS}
        new = {key: value for key, value in schema.items() if key not in dropped}
        rest = new.pop("additionalItems", None)
        if isinstance(new.get("items"), list):
            new["prefixItems"] = new.pop("items")
            new |= {} if rest is None else {"items": rest}
        for name, needs in new.pop("dependencies", {}).items():
            keyword = "dependentRequired" if isinstance(needs, list) else "dependentSchemas"
            new.setdefault(keyword, {})[name] = needs
        for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            if isinstance(new.get(flag), bool) and new.pop(flag):
                new[flag] = new.pop(bound)
        return new

    def _knows(self, keyword: str) -> bool:
        if keyword in ("minContains", "maxContains"):
            return not self.is_legacy
        owner = "if" if keyword in ("then", "else") else keyword
        return owner in self.validator.VALIDATORS or keyword.startswith("exclusiveM")


DRAFT_2020 = Draft("2020-12", jsonschema.Draft202012Validator)
DRAFT_7 = Draft("7", jsonschema.Draft7Validator, is_legacy=True)
DRAFTS = (
    Draft("4", jsonschema.Draft4Validator, is_legacy=True, id_keyword="id"),
    Draft("6", jsonschema.Draft6Validator, is_legacy=True),
    DRAFT_7,
    Draft("2019-09", jsonschema.Draft201909Validator),
    DRAFT_2020,
)


def named_draft(uri: object) -> Draft | None:
    """The draft that a `$schema` names, with either of http and https."""
    by_uri = {_bare(draft.uri): draft for draft in DRAFTS}
    return by_uri.get(_bare(uri)) if isinstance(uri, str) else None


def names_no_draft(uri: object) -> bool:
    """Whether a `$schema` is the old name of "the latest draft", which some tools still write."""
    return isinstance(uri, str) and _bare(uri) == "//json-schema.org/schema"


def _without_remarks(schema: Json) -> Json:
    """Published schemas often get these wrong, and nothing is generated from them."""
    copy = map_subschemas(schema, _without_remarks)
    ignored = (*_REMARKS, "required") if copy.get("required") == [] else _REMARKS
    return {key: value for key, value in copy.items() if key not in ignored}


def _bare(uri: str) -> str:
    return re.sub("^https?:|#$", "", uri)


def _advice(error: jsonschema.ValidationError) -> str:
    keyword = error.absolute_path[-1] if error.absolute_path else None
    if keyword == "required" and isinstance(error.instance, bool):
        return "`required` must be a list of names. Put it beside the object's `properties`."
    if keyword in ("exclusiveMinimum", "exclusiveMaximum") and isinstance(error.instance, bool):
        return "Only draft 4 has true or false here. Give the bound, or name draft 4 in `$schema`."
    error = next((each for each in error.context if each.validator == "enum"), error)
    expected = {str(error.validator): error.validator_value}
    shown = json.dumps(error.instance, ensure_ascii=False)
    shown = shown if len(shown) <= 60 else f"{shown[:60]}…"
    if "enum" in expected:
        return f"{shown} is not allowed here. Use one of {json.dumps(expected['enum'])}."
    return f"{shown} is not valid JSON Schema here. Give a value with {json.dumps(expected)[:200]}."
