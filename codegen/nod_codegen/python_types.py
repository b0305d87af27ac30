"""Reduces each definition to a *shape*: the part of its schema that Python types can say.

A shape is itself a schema, in the small subset that datamodel-code-generator renders faithfully.
It accepts all that the definition accepts. Where it accepts more, the definition is *inexact*, and
the jsonschema library checks the rest at run time. An inline object gets a name here, so that the
generator never has to invent one.
"""

import json
from collections import deque
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from datamodel_code_generator.reference import get_singular_name

from nod_codegen.analysis import (
    ANY_TYPE,
    JSON_TYPES,
    Analysis,
    listed_values,
    local_parts,
    property_names,
    type_of,
)
from nod_codegen.catalog import Catalog
from nod_codegen.documents import Place
from nod_codegen.names import Namespace, class_name
from nod_codegen.scalar_types import CONSTRAINTS, assertions, constraints, literal
from nod_codegen.subschemas import Json, Schema, as_object, reference_to, references, target
from nod_protocol.validation import FORMAT_PATTERNS

_JOINING = {"$ref", "allOf", "type"}
_CLASS_KEYWORDS = {*_JOINING, "properties", "required", "additionalProperties"}
_TYPING = {*_JOINING, "const", "enum", "properties", "anyOf", "oneOf"}
_FIELD_NOTES = ("description", "x-null-clears", "x-send-null")
_NULL = {"type": "null"}


class PythonTypes:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.schemas = dict(catalog.schemas)
        """The catalog's definitions, and the schemas that were named here."""
        self.shapes: dict[str, Json] = {}
        self.places: dict[str, Place] = {name: it.place for name, it in catalog.linked.items()}
        self.namespace = Namespace(self.schemas)
        self.analysis = Analysis(self.schemas)
        self.field_schemas: dict[str, dict[str, Json]] = {}
        """For each class, the schema that each of its own fields came from."""
        self._inexact: set[str] = set()
        self._names = {(name, json.dumps(schema)): name for name, schema in self.schemas.items()}
        self._classes = {name for name in self.schemas if self._is_class(name)}
        self._pending = deque(self.schemas)
        results = dict.fromkeys(catalog.unaliased(tool.result) for tool in catalog.tools)
        self.result_types = {name: self._result_type(name) for name in results}
        """For the definition of each result, the type that a tool returns."""
        while self._pending:
            self._current = self._pending.popleft()
            self._define(self._current)

    def is_class(self, name: str) -> bool:
        return name in self._classes

    @cached_property
    def inexact(self) -> set[str]:
        """The names whose shape, or a shape inside it, accepts more than the schema does."""
        users: dict[str, list[str]] = {name: [] for name in self.shapes}
        for name, shape in self.shapes.items():
            for used in references(shape):
                users[used].append(name)
        found, pending = set(self._inexact), list(self._inexact)
        while pending:
            new = set(users[pending.pop()]) - found
            found |= new
            pending += new
        return found

    @cached_property
    def _wanted_as_classes(self) -> tuple[set[str], set[str]]:
        """The definitions of arguments, and those of kinds of entry."""
        arguments = {self.catalog.unaliased(tool.arguments) for tool in self.catalog.tools}
        return arguments, {kind.model for kind in self.catalog.kinds}

    def _result_type(self, name: str) -> str:
        """A class is not the whole type if its schema names other types too, such as null.

        But `properties` with no `type` at all means an object to whoever leaves the type out.
        """
        types = self.analysis.types(reference_to(name))
        if not self.is_class(name) or types in ({"object"}, ANY_TYPE):
            return name
        self._current = name
        return self._name(reference_to(name), f"{name}Value", "")

    def _is_class(self, name: str) -> bool:
        schema, (arguments, kinds) = self.schemas[name], self._wanted_as_classes
        if "object" not in self.analysis.types(schema):
            return False
        if not self.catalog.linked[name].imported:
            parts = self.analysis.parts(schema)
            is_union = not self._has_fields(schema) and self._variants(_merged(parts))
            if name in kinds or (name in arguments and not is_union):
                return True
        if _is_alias(schema):
            return False
        is_map = isinstance(schema.get("additionalProperties"), dict)
        is_empty = schema.get("properties") == {} and not is_map and not self._variants(schema)
        return is_empty or self._has_fields(schema)

    def _has_fields(self, schema: Json) -> bool:
        return any(
            part.get("properties")
            or (part.get("additionalProperties") is False and "patternProperties" not in part)
            for part in self.analysis.parts(schema)
        )

    def _define(self, name: str) -> None:
        schema = self.schemas[name]
        if name not in self.shapes:
            shape = self._class(schema) if self.is_class(name) else self._shape(schema, name)
            self.shapes[name] = shape | _pick(schema, ["description"])

    def _leave_to_jsonschema(self, is_needed: object = True) -> None:
        if is_needed:
            self._inexact.add(self._current)

    def _name(self, schema: Json, hint: str, suffix: str) -> str:
        """The name of an inline schema. Equal schemas with the same hint share it."""
        key = hint, json.dumps(schema)
        if key not in self._names:
            owner = self._current
            longer = hint + suffix if hint.startswith(owner) else owner + hint
            name = self._names[key] = self.namespace.claim(hint or longer + suffix, longer)
            self.schemas[name], self.places[name] = schema, self.places[owner]
            self._pending.append(name)
        return self._names[key]

    # Classes

    def _class(self, schema: Json) -> Json:
        parts = self.analysis.parts(schema)
        extra = self._extra_properties(parts)
        base = self._base(schema, parts)
        inherited = self.analysis.parts(self.schemas[base]) if base else []
        own = [part for part in parts if not any(part is each for each in inherited)]
        required = list(dict.fromkeys(name for part in own for name in part.get("required", ())))
        fields = self.field_schemas[self._current] = self._field_schemas(own)
        for name in required:
            if name in property_names(inherited):
                self._leave_to_jsonschema()
            elif name not in fields:
                fields[name] = {}
                self._leave_to_jsonschema(extra.get("additionalProperties") is False)
        shapes = {
            name: self._shape(each, class_name(name)) | _pick(each, _FIELD_NOTES)
            for name, each in fields.items()
        }
        shape = {"type": "object", "properties": shapes, **extra}
        shape["required"] = [name for name in required if name in fields]
        return shape | ({"allOf": [reference_to(base)]} if base else {})

    def _extra_properties(self, parts: list[Json]) -> Json:
        """Properties without a field are refused, kept in `model_extra`, or else ignored."""
        keywords = set().union(*map(assertions, parts))
        rules = [part["additionalProperties"] for part in parts if "additionalProperties" in part]
        is_open = all(rule in (True, {}) for rule in rules)
        is_closed = "patternProperties" not in keywords and False in rules
        is_whole = sum(bool(assertions(part) - _JOINING) for part in parts) <= 1
        self._leave_to_jsonschema(keywords - _CLASS_KEYWORDS)
        self._leave_to_jsonschema(not is_open and not (is_closed and is_whole))
        if is_closed:
            return {"additionalProperties": False}
        has_fields = "properties" in keywords
        keeps = rules or keywords - _CLASS_KEYWORDS or not has_fields
        return {"additionalProperties": True} if keeps else {}

    def _base(self, schema: Json, parts: list[Json]) -> str | None:
        """The class that `schema` extends, if it only adds fields to it."""
        for part in local_parts(schema):
            name = self.catalog.unaliased(target(part)) if "$ref" in part else ""
            if self.is_class(name) and not self.catalog.linked[name].imported:
                inherited = self.analysis.parts(self.schemas[name])
                own = [it for it in parts if not any(it is each for each in inherited)]
                theirs = property_names(inherited)
                ours = {each for it in own for each in it.get("properties", ())}
                ours |= set(property_names(own)) - set(theirs)
                if not set(map(_spelling, theirs)) & set(map(_spelling, ours)):
                    return name
        return None

    def _field_schemas(self, parts: list[Json]) -> dict[str, Json]:
        """Where parts share a property, the field follows the one that says most of its type."""
        candidates: dict[str, list[Json]] = {}
        for part in sorted(parts, key=lambda part: "allOf" in part or "$ref" in part):
            for name, schema in part.get("properties", {}).items():
                candidates.setdefault(name, []).append(as_object(schema))
        self._leave_to_jsonschema(any(len(each) > 1 for each in candidates.values()))

        def vagueness(schema: Json) -> tuple[int, int]:
            return len(self.analysis.types(schema)), len(listed_values(schema) or ()) or 1 << 30

        return {name: min(each, key=vagueness) for name, each in candidates.items()}

    # Other types

    def _shape(self, given: Schema, hint: str, allowed: frozenset[str] = ANY_TYPE) -> Json:
        schema = as_object(given)
        types = self.analysis.types(schema) & allowed
        if not types:
            self._leave_to_jsonschema()
            return {}
        if "object" in types and self._has_fields(schema) and not _is_alias(schema):
            name = self._name(schema, hint, "Object")
            self._classes.add(name)
            return self._reference(name, types)
        parts = local_parts(schema)
        if targets := [target(part) for part in parts if "$ref" in part]:
            name = min(targets, key=lambda each: len(self.analysis.types(reference_to(each))))
            self._leave_to_jsonschema(any(assertions(part) - _JOINING for part in parts))
            self._leave_to_jsonschema(len(targets) > 1)
            self._leave_to_jsonschema(types != self.analysis.types(reference_to(name)))
            return self._reference(name, types)
        self._leave_to_jsonschema(sum(bool(assertions(it) - _JOINING) for it in parts) > 1)
        merged = _merged(parts)
        shape, said = self._unnamed_shape(merged, hint, types)
        self._leave_to_jsonschema(assertions(merged) - said - _JOINING)
        return shape

    def _unnamed_shape(
        self, schema: Json, hint: str, types: frozenset[str]
    ) -> tuple[Json, set[str]]:
        """A shape that is no class, and the keywords that it says in full."""
        if (values := listed_values(schema)) is not None:
            return self._literals(values, types), {"const" if "const" in schema else "enum"}
        if keyword := self._variants(schema):
            return self._variant_union(schema[keyword], keyword, hint, types), {keyword}
        if types == ANY_TYPE and not schema.keys() & {"items", "additionalProperties"}:
            return {}, set()
        members = []
        for kind in _kinds(types):
            member = {"type": kind, **constraints(schema, kind)}
            if kind == "array":
                member["items"] = self._items(schema, hint)
            elif kind == "object":
                member["additionalProperties"] = self._map_values(schema, hint)
            members.append(member)
        # A bound that suits `float` but not `int` must hold for both, or is left to jsonschema.
        numbers = [each.keys() for each in members if each["type"] in ("integer", "number")]
        self._leave_to_jsonschema(any(each != numbers[0] for each in numbers))
        said = {key for member in members for key in member}
        said -= {"format"} if schema.get("format") in FORMAT_PATTERNS else set()
        said |= set() if schema.get("properties") else {"properties"}
        return self._union(members, hint), said

    def _reference(self, name: str, types: frozenset[str]) -> Json:
        """A class stands for the objects of its schema, which may allow other types too."""
        if not self.is_class(name):
            return reference_to(name)
        members = [reference_to(name)] if "object" in types else []
        return self._union(members + _unconstrained(types - {"object"}), name)

    def _literals(self, values: list[Any], types: frozenset[str]) -> Json:
        kinds = {type_of(value) for value in values} & types
        # To Python, True is 1. And no `Literal` holds a float, a list or a dict.
        self._leave_to_jsonschema(kinds - {"string", "null"})
        literal_kinds = kinds & {"string", "integer", "boolean"}
        literal_kinds -= {"integer"} if "number" in kinds else set()
        literal_kinds -= {"boolean", "integer"} if {"boolean", "integer"} <= kinds else set()
        kept = [it for it in values if type_of(it) in literal_kinds]
        kept = list(dict.fromkeys(int(it) if isinstance(it, float) else it for it in kept))
        others = _unconstrained(kinds - literal_kinds)
        return self._union(([literal(kept)] if kept else []) + others, "")

    def _variants(self, schema: Json) -> str | None:
        """`oneOf` or `anyOf`, if its members give types, and do not only add rules."""
        for keyword in ("oneOf", "anyOf"):
            members = [as_object(each) for each in schema.get(keyword, ())]
            is_typed = (each.keys() & _TYPING for each in members)
            if members and all(is_typed) and "items" not in schema:
                return keyword
        return None

    def _variant_union(
        self, variants: list[Json], keyword: str, hint: str, types: frozenset[str]
    ) -> Json:
        values = [each["const"] for each in variants if assertions(each) - {"type"} == {"const"}]
        if len(values) == len(variants) and all(map(self.analysis.types, variants)):
            self._leave_to_jsonschema(len(set(map(repr, values))) < len(values))
            return self._literals(values, types)
        self._leave_to_jsonschema(
            keyword == "oneOf" and not self.analysis.are_disjoint([*variants])
        )
        self._leave_to_jsonschema(any(self.analysis.types(each) - types for each in variants))
        possible = [each for each in variants if self.analysis.types(each) & types]
        has_rivals = sum(map(self._has_fields, possible)) > 1
        members = [
            self._shape(each, self._variant_name(each, hint) if has_rivals else hint, types)
            for each in possible
        ]
        return self._union(members, hint, keyword)

    def _variant_name(self, variant: Json, hint: str) -> str:
        if title := class_name(variant.get("title", "")):
            return title
        tags, required = self.analysis.tags(variant), variant.get("required", ())
        words = [*tags.values(), *required, *variant.get("properties", ())]
        return class_name(words[0]) + hint if words else hint

    def _items(self, schema: Json, hint: str) -> Json:
        singular = get_singular_name(hint) if hint else "Item"
        singular = f"{hint}Item" if singular == hint else class_name(singular)
        members, rest = list(schema.get("prefixItems", ())), schema.get("items", True)
        if members and (rest is False or schema.get("maxItems", 1 << 30) <= len(members)):
            return self._any_of(members, singular)
        return self._any_of([*members, rest], singular)

    def _map_values(self, schema: Json, hint: str) -> Json:
        members = list(schema.get("patternProperties", {}).values())
        rest = schema.get("additionalProperties", True)
        return self._any_of(
            members if members and rest is False else [*members, rest], f"{hint}Value"
        )

    def _any_of(self, schemas: list[Schema], hint: str) -> Json:
        if len(schemas) > 1 and any(each in (True, {}) for each in schemas):
            return {}
        return self._nested(self._union([self._shape(each, hint) for each in schemas], hint), hint)

    def _union(self, shapes: list[Json], hint: str, keyword: str = "anyOf") -> Json:
        flat = [it for each in shapes for it in each.get("anyOf") or each.get("oneOf") or [each]]
        members: list[Json] = list({json.dumps(each): each for each in flat}.values())
        if {} in members or len(members) == 1:
            return {} if {} in members else members[0]
        if len(members) == 2 and _NULL in members:
            [other] = [each for each in members if each != _NULL]
            if other.keys() & CONSTRAINTS and isinstance(other["type"], str):
                return other | {"type": [other["type"], "null"]}
        named = [self._nested(each, hint + _type_word(each)) for each in members]
        return {keyword: named}

    def _nested(self, shape: Json, hint: str) -> Json:
        """Inside another type, a shape with a `Field(...)` needs an alias."""
        if not shape.keys() & CONSTRAINTS:
            return shape
        name = self._name(shape, hint, "Value")
        self.shapes.setdefault(name, shape)
        return reference_to(name)


def _is_alias(schema: Json) -> bool:
    """Whether `schema` refers to one definition, and adds no field to it."""
    parts = local_parts(schema)
    targets = {target(part) for part in parts if "$ref" in part}
    return len(targets) == 1 and not any(part.get("properties") for part in parts)


def _merged(parts: list[Json]) -> Json:
    """Each keyword from the first part that has it. Keywords that read each other stay together."""
    merged: Json = {}
    groups = ({"items", "prefixItems"}, {"properties", "patternProperties", "additionalProperties"})
    for part in parts:
        taken = {key for group in groups if group & merged.keys() for key in group}
        merged = {key: value for key, value in part.items() if key not in taken} | merged
    return merged


def _kinds(types: Iterable[str]) -> list[str]:
    """In a fixed order. `float` covers the integers, unless it is one type among several."""
    kinds = [kind for kind in JSON_TYPES if kind in types]
    if set(kinds) - {"null"} == {"integer", "number"}:
        kinds.remove("integer")
    return kinds


def _unconstrained(types: Iterable[str]) -> list[Json]:
    contents: dict[str, Json] = {"array": {"items": {}}, "object": {"additionalProperties": {}}}
    return [{"type": kind, **contents.get(kind, {})} for kind in _kinds(types)]


def _type_word(shape: Json) -> str:
    kind = shape.get("type", "")
    return class_name(kind if isinstance(kind, str) else kind[0])


def _spelling(name: str) -> str:
    """The same for two properties that might get the same Python name."""
    return class_name(name).lower().removeprefix("field").rstrip("0123456789")


def _pick(schema: Json, keywords: Iterable[str]) -> Json:
    return {key: schema[key] for key in keywords if key in schema}
