"""Whether a changed schema still accepts every entry that was written under the old one.

That cannot be decided for all of JSON Schema. So a change passes only if it is shown to be safe,
and a rule that is not understood here, such as `not`, has to stay as it was.
"""

import json
import operator
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from jsonschema.protocols import Validator

from nod_codegen.analysis import Analysis, listed_values, property_names
from nod_codegen.scalar_types import assertions
from nod_codegen.subschemas import Json, Schema, as_object, map_subschemas, reference_to, target
from nod_protocol.patterns import matcher
from nod_protocol.validation import validator_for

MAX_CHANGES = 20
"""One change may be reached by very many paths."""

_NUMBERS = frozenset({"integer", "number"})
_APPLIES_TO = {
    keyword: frozenset(types)
    for types, keywords in (
        (_NUMBERS, "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"),
        (["string"], "minLength maxLength pattern format"),
        (["array"], "minItems maxItems uniqueItems contains minContains maxContains"),
        (["array"], "unevaluatedItems"),
        (["object"], "minProperties maxProperties propertyNames unevaluatedProperties"),
        (["object"], "required dependentRequired dependentSchemas"),
    )
    for keyword in keywords.split()
}
_SHORTEST = {"minLength": 0, "minItems": 0, "minProperties": 0}
_IMPLIED_BY = {
    "minimum": {"minimum": operator.ge, "exclusiveMinimum": operator.ge},
    "maximum": {"maximum": operator.le, "exclusiveMaximum": operator.le},
    "exclusiveMinimum": {"minimum": operator.gt, "exclusiveMinimum": operator.ge},
    "exclusiveMaximum": {"maximum": operator.lt, "exclusiveMaximum": operator.le},
    **{key: {key: operator.ge} for key in _SHORTEST},
    **{key: {key: operator.le} for key in ("maxLength", "maxItems", "maxProperties")},
}
"""For a new bound, the old ones that keep within it, and how they must compare to it."""
_READ_TOGETHER = ({"if", "then", "else"}, {"contains", "minContains", "maxContains"})
_MEMBER_KEYWORDS = {"properties", "patternProperties", "additionalProperties"}
_ITEM_KEYWORDS = {"items", "prefixItems"}


@dataclass(frozen=True)
class Change:
    path: tuple[str, ...]
    """The properties that lead to the value, with `[]` for any item and `*` for any property."""
    problem: str
    is_breaking: bool = True
    """If not, old entries still open, but this part of them is no longer read."""

    def inside(self, step: str) -> "Change":
        return Change((step, *self.path), self.problem, self.is_breaking)

    def __str__(self) -> str:
        field = ".".join(self.path).replace(".[]", "[]")
        return f"`{field}` {self.problem}" if self.path else f"the entry {self.problem}"


def changes(
    old_root: str, old: Mapping[str, Json], new_root: str, new: Mapping[str, Json]
) -> list[Change]:
    """What may become of old entries. Each schema is a name, and the definitions that it needs."""
    return _Comparison(old, new).compare(reference_to(old_root), reference_to(new_root))


class _Comparison:
    """An old value matched every schema of a list. It has to match one new schema."""

    def __init__(self, old: Mapping[str, Json], new: Mapping[str, Json]) -> None:
        self._old_schemas, self._new_schemas = old, new
        self._old, self._new = Analysis(old), Analysis(new)
        self._results: dict[str, list[Change]] = {}

    def compare(self, old: Json, new: Json) -> list[Change]:
        """An entry is an object, whatever else its schema allows."""
        return self._compare_parts(_distinct(self._old.parts(old)), frozenset({"object"}), new)

    def _compare_parts(self, olds: list[Json], types: frozenset[str], new: Json) -> list[Change]:
        key = json.dumps([olds, sorted(types), new])
        if key not in self._results:
            self._results[key] = []  # A recursive schema meets itself, and that adds nothing.
            later = len(self._results)
            found = list(dict.fromkeys(self._find(olds, types, new) if types else ()))
            found = sorted(found, key=lambda each: not each.is_breaking)[:MAX_CHANGES]
            if _breaks(found):  # What passed on the strength of this one is not known any more.
                for each in list(self._results)[later:]:
                    if not _breaks(self._results[each]):
                        del self._results[each]
            self._results[key] = found
        return self._results[key]

    def _find(self, olds: list[Json], types: frozenset[str], new: Json) -> list[Change]:
        if any(self._is_same(old, new, assertions(old) | assertions(new)) for old in olds):
            return []
        for values in filter(None, map(listed_values, olds)):
            before, now = self._validators
            held = filter(before.evolve(schema={"allOf": olds}).is_valid, values)
            lost = [each for each in held if not now.evolve(schema=new).is_valid(each)]
            return [Change((), f"can no longer be {json.dumps(each)}") for each in lost]
        for index, old in enumerate(olds):
            for keyword in sorted(old.keys() & {"anyOf", "oneOf"}):
                if any(self._is_same({keyword: old[keyword]}, it) for it in self._new.parts(new)):
                    continue
                return list(self._find_in_variants(olds, index, keyword, types, new))
        if lost_types := types - self._new.types(new):
            names = sorted(lost_types - ({"integer"} if "number" in lost_types else set()))
            told = "a fraction" if lost_types == {"number"} else f"of the type {' or '.join(names)}"
            return [Change((), f"can no longer be {told}")]
        parts = self._new.parts(new)
        found = [each for part in parts for each in self._find_in_part(olds, types, part)]
        return found + (list(self._dropped_properties(olds, parts)) if "object" in types else [])

    def _find_in_variants(
        self, olds: list[Json], index: int, keyword: str, types: frozenset[str], new: Json
    ) -> Iterator[Change]:
        gone = (keyword, "unevaluatedProperties", "unevaluatedItems")  # These read the variants.
        rest = {key: value for key, value in olds[index].items() if key not in gone}
        for variant in map(as_object, olds[index][keyword]):
            parts = _distinct([*olds[:index], rest, *olds[index + 1 :], *self._old.parts(variant)])
            yield from self._compare_parts(parts, types & self._old.types(variant), new)

    def _find_in_part(self, olds: list[Json], types: frozenset[str], new: Json) -> Iterator[Change]:
        if "object" in types and new.keys() & _MEMBER_KEYWORDS:
            yield from self._find_in_members(olds, new)
        if "array" in types and new.keys() & _ITEM_KEYWORDS:
            yield from self._find_in_items(olds, new)
        others = assertions(new) - {"$ref", "allOf", "type", *_MEMBER_KEYWORDS, *_ITEM_KEYWORDS}
        for keyword in sorted(key for key in others if types & _APPLIES_TO.get(key, types)):
            if self._is_implied(olds, keyword, new):
                continue
            if keyword == "required":
                had = {name for old in olds for name in old.get("required", ())}
                added = [name for name in new["required"] if name not in had]
                yield from (Change((name,), "is now required") for name in added)
            elif keyword == "anyOf" or (
                keyword == "oneOf" and self._new.are_disjoint(new[keyword])
            ):
                yield from self._find_in_union(olds, types, new[keyword])
            elif not (listed_values(new) and self._has_every_value(types, new)):
                yield Change((), f"has a new or stricter `{keyword}`")

    def _find_in_union(
        self, olds: list[Json], types: frozenset[str], variants: list[Schema]
    ) -> Iterator[Change]:
        """Each type needs a variant that takes all of it. Of the others, the nearest is named."""
        tags = self._old.tags({"allOf": olds})
        for kind in sorted(types):
            tried = [
                self._compare_parts(olds, frozenset([kind]), as_object(each))
                for each in sorted(variants, key=lambda each: self._new.tags(each) != tags)
                if kind in self._new.types(each)
            ]
            safe = [each for each in tried if not _breaks(each)]
            yield from min(safe, key=len) if safe else tried[0]

    def _find_in_members(self, olds: list[Json], new: Json) -> Iterator[Change]:
        old_names = property_names(olds)
        for name in dict.fromkeys([*old_names, *new.get("properties", ())]):
            if name in old_names or _keeps_extra_properties(olds):
                held = [each for old in olds for each in _member_schemas(old, name)]
                for schema in _member_schemas(new, name):
                    yield from self._inside(name, held, schema)
        if _keeps_extra_properties(olds):
            old_patterns = [old.get("patternProperties", {}) for old in olds]
            for pattern, schema in new.get("patternProperties", {}).items():
                known = [it[pattern] for it in old_patterns if pattern in it]
                yield from self._inside("*", known or _extra_schemas(olds, ()), schema)
            held = _extra_schemas(olds, new.get("patternProperties", ()))
            yield from self._inside("*", held, new.get("additionalProperties", True))

    def _find_in_items(self, olds: list[Json], new: Json) -> Iterator[Change]:
        count = 1 + max(len(each.get("prefixItems", ())) for each in (*olds, new))
        for index in range(min([count, *(int(it["maxItems"]) for it in olds if "maxItems" in it)])):
            held = [_item_schema(old, index) for old in olds]
            yield from self._inside("[]", held, _item_schema(new, index))

    def _inside(self, step: str, olds: list[Schema], new: Schema) -> Iterator[Change]:
        parts = _distinct([part for each in olds for part in self._old.parts(as_object(each))])
        types = self._old.types({"allOf": olds})
        if new is False and types:
            yield Change((step,), "is no longer allowed")
        else:
            yield from (it.inside(step) for it in self._compare_parts(parts, types, as_object(new)))

    def _dropped_properties(self, olds: list[Json], news: list[Json]) -> Iterator[Change]:
        if not _keeps_extra_properties(news) and not any(map(_is_closed, news)):
            kept = property_names(news)
            for name in property_names(olds):
                if name not in kept:
                    yield Change((name,), "is gone", is_breaking=False)

    def _is_implied(self, olds: list[Json], keyword: str, new: Json) -> bool:
        if keyword in _IMPLIED_BY:
            return any(
                key in old and holds(old[key], new[keyword])
                for old in (*olds, _SHORTEST)
                for key, holds in _IMPLIED_BY[keyword].items()
            )
        if keyword.startswith("unevaluated"):  # It reads all that is beside it.
            return any(self._is_same(old, new, assertions(old) | assertions(new)) for old in olds)
        group = next((each for each in _READ_TOGETHER if keyword in each), {keyword})
        return any(self._is_same(old, new, group) for old in olds)

    def _is_same(self, old: Json, new: Json, keywords: set[str] | None = None) -> bool:
        """Whether `keywords`, or those of `old`, are equal in both, through every reference."""
        wanted = old.keys() if keywords is None else keywords
        pending = [tuple({key: it[key] for key in wanted if key in it} for it in (old, new))]
        seen: set[tuple[str, ...]] = set()
        while pending:
            (text, targets), (new_text, new_targets) = map(_without_targets, pending.pop())
            if text != new_text:
                return False
            for pair in set(zip(targets, new_targets, strict=True)) - seen:
                seen.add(pair)
                pending.append((self._old_schemas[pair[0]], self._new_schemas[pair[1]]))
        return True

    def _has_every_value(self, types: frozenset[str], new: Json) -> bool:
        """Whether an `enum` lists all the values of types that have only a few."""
        values = [True, False] * ("boolean" in types) + [None] * ("null" in types)
        is_valid = self._validators[1].evolve(schema=new).is_valid
        return types <= {"boolean", "null"} and all(map(is_valid, values))

    @cached_property
    def _validators(self) -> tuple[Validator, Validator]:
        old, new = self._old_schemas, self._new_schemas
        return validator_for({"$defs": old}), validator_for({"$defs": new})


def _breaks(found: list[Change]) -> bool:
    return any(each.is_breaking for each in found)


def _distinct(parts: list[Json]) -> list[Json]:
    return list({json.dumps(each): each for each in parts if each}.values())


def _without_targets(schema: Json) -> tuple[str, list[str]]:
    """`schema` as text that names no definition, and those names in the order of the text."""
    targets: list[str] = []

    def blank(each: Json) -> Json:
        targets.extend([target(each)] if "$ref" in each else [])
        return map_subschemas(each, blank) | ({"$ref": ""} if "$ref" in each else {})

    ordered = json.loads(json.dumps(schema, sort_keys=True))
    return json.dumps(blank(ordered)), targets


def _is_closed(schema: Json) -> bool:
    return schema.get("additionalProperties") is False


def _keeps_extra_properties(parts: list[Json]) -> bool:
    """A plain class drops a property that it has no field for, so none was ever recorded."""
    keywords = {key for part in parts for key in assertions(part)}
    is_plain = keywords <= {"$ref", "allOf", "type", "properties", "required"}
    return not is_plain or not any(part.get("properties") for part in parts)


def _member_schemas(schema: Json, name: str) -> list[Schema]:
    patterns = schema.get("patternProperties", {})
    found = [each for pattern, each in patterns.items() if matcher(pattern)(name)]
    found += [schema["properties"][name]] if name in schema.get("properties", ()) else []
    return found or [schema.get("additionalProperties", True)]


def _extra_schemas(olds: list[Json], patterns: Container[str]) -> list[Schema]:
    """What held for a property that no old part names, and that matches none of `patterns`."""
    held: list[Schema] = []
    for old in olds:
        others = [it for key, it in old.get("patternProperties", {}).items() if key not in patterns]
        rest = old.get("additionalProperties", True)
        held.append({"anyOf": [*others, rest]} if others else rest)
    return held


def _item_schema(schema: Json, index: int) -> Schema:
    first: list[Schema] = schema.get("prefixItems", [])
    return first[index] if index < len(first) else schema.get("items", True)
