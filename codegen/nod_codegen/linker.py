"""Turns documents of any draft into definitions of draft 2020-12 that refer only to each other."""

import json
import re
from collections import deque
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from nod_codegen.documents import Document, Place
from nod_codegen.errors import SchemaError
from nod_codegen.likely_mistakes import likely_mistakes
from nod_codegen.names import Namespace, class_name
from nod_codegen.resolver import RECORD_URI, Location, Resolver
from nod_codegen.subschemas import (
    ASSERTIONS,
    DEFINITION_KEYWORDS,
    IN_PLACE_KEYWORDS,
    Json,
    as_object,
    map_subschemas,
    reference_to,
    retarget,
    subschemas,
    target,
    walk,
)
from nod_protocol.patterns import matcher

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")

_Scope = dict[str, Json]
"""For each dynamic anchor's name, the outermost schema that has it."""


@dataclass(frozen=True)
class Import:
    """A model that another generated package has already."""

    module: str
    name: str


@dataclass(eq=False)
class Definition:
    name: str
    place: Place
    label: str
    """The label of its document."""
    imported: Import | None = None
    schema: Json = field(default_factory=dict)


class Linker:
    """Call `define` for each schema that is to have a name, and then `link`.

    Until then a definition is known by a key, and has the name that it would like.
    """

    def __init__(self, resolver: Resolver, imports: dict[int, Import], warnings: list[str]) -> None:
        self._resolver = resolver
        self._imports = imports
        self._warnings = warnings
        self._definitions: dict[str, Definition] = {}
        self._keys: dict[object, str] = {}
        self._pending: deque[tuple[Definition, Json, _Scope]] = deque()
        self._checked: set[int] = set()
        self.keys_by_schema: dict[int, str] = {}
        """By the `id` of the schema as it was read."""
        self.used: set[Document] = set()

    def check(self, schema: Json) -> None:
        """Raise if `schema` is not valid in its draft."""
        if id(schema) in self._checked:
            return
        location = self._resolver.locate(schema)
        if mistake := location.draft.first_mistake(schema):
            raise SchemaError(location.place.at(*mistake[0]), mistake[1])
        self._checked.update(map(id, walk(schema)))
        for each in walk(schema) if location.draft.is_legacy else ():
            # The metaschema of an old draft skips `$defs`.
            for definition in subschemas({"$defs": each.get("$defs")}):
                self._checked.discard(id(definition))
                self.check(definition)

    def define(self, schema: Json, name: str = "", scope: _Scope | None = None) -> str:
        """The key of the definition for `schema`, which is new only if the scope matters."""
        location = self._resolver.locate(schema)
        scope = self._resolver.dynamic_anchors(location) | (scope or {})
        identity = id(schema), frozenset((anchor, id(each)) for anchor, each in scope.items())
        if identity not in self._keys:
            self.check(schema)
            imported = self._import_of(schema, location)
            name = imported.name if imported else name or _natural_name(schema, location)
            definition = Definition(name, location.place, location.document.label, imported)
            self._keys[identity] = self._add(definition)
            self.keys_by_schema.setdefault(id(schema), self._keys[identity])
            self._pending.append((definition, schema, scope))
            self.used.add(location.document)
        return self._keys[identity]

    def define_members(self, schema: Json) -> None:
        """Define all that is under `$defs` or `definitions`, at any depth of `schema`."""
        self.check(schema)
        for holder in walk(schema):
            location = self._resolver.locate(holder)
            for keyword in DEFINITION_KEYWORDS:
                members = holder.get(keyword, {})
                for name, member in members.items() if isinstance(members, dict) else ():
                    place, label = location.place.at(keyword, name), location.document.label
                    if isinstance(member, dict):
                        self.define(member)
                    else:
                        self._add(
                            Definition(class_name(name), place, label, None, as_object(member))
                        )
                    self.used.add(location.document)

    def link(self) -> tuple[dict[str, Definition], dict[str, str]]:
        """The definitions by their final names, and the name for each key."""
        while self._pending:
            definition, schema, scope = self._pending.popleft()
            definition.schema = self._convert(schema, scope)
        self._refuse_endless_references()
        first_of = self._merge_copies()
        kept = {key: each for key, each in self._definitions.items() if first_of[key] == key}
        _assign_names(list(kept.values()))
        names = {key: kept[first].name for key, first in first_of.items()}
        for each in kept.values():
            each.schema = retarget(each.schema, names)
        return {each.name: each for each in kept.values()}, names

    def _add(self, definition: Definition) -> str:
        key = str(len(self._definitions))
        self._definitions[key] = definition
        return key

    def _import_of(self, schema: Json, location: Location) -> Import | None:
        if location.document.uri == RECORD_URI and len(location.place.path) == 2:
            return Import("nod_protocol.record", str(location.place.path[1]))
        return self._imports.get(id(schema))

    def _convert(self, schema: Json, scope: _Scope) -> Json:
        location = self._resolver.locate(schema)
        scope = self._resolver.dynamic_anchors(location) | scope
        self._review(schema, location)
        linked = map_subschemas(location.draft.as_2020(schema), lambda it: self._convert(it, scope))
        for keyword in [each for each in _REFERENCES if each in linked]:
            found = self._resolver.resolve(schema, keyword)
            anchor = schema[keyword].partition("#")[2]
            if keyword != "$ref" and isinstance(found, dict) and _has_anchor(found, anchor):
                found = scope.get(anchor, found)
            if isinstance(found, dict):
                found = reference_to(self.define(found, scope=scope))
            if isinstance(found, dict) and (keyword == "$ref" or "$ref" not in linked):
                linked |= found
            else:
                linked["allOf"] = [*linked.get("allOf", ()), found]
            if keyword != "$ref" or isinstance(found, bool):
                del linked[keyword]
        return linked

    def _review(self, schema: Json, location: Location) -> None:
        """Finds the mistakes that a metaschema allows."""
        place = location.place
        patterns = {
            place.at("patternProperties", it): it for it in schema.get("patternProperties", ())
        }
        patterns |= {place.at("pattern"): schema["pattern"]} if "pattern" in schema else {}
        for where, pattern in patterns.items():
            try:
                matcher(pattern)
            except (re.error, OverflowError) as error:
                advice = r"Correct it. If it has both \p and a lookaround, split it with `allOf`."
                raise SchemaError(
                    where, f"This pattern cannot be read: {error}. {advice}"
                ) from None
        if "x-kind" in schema and id(schema) not in self.keys_by_schema:
            raise SchemaError(
                place.at("x-kind"), "A kind needs a name. Move its schema to `$defs`."
            )
        if "x-tool" in schema and place.path:
            raise SchemaError(place.at("x-tool"), "Move this to the top of a file of its own.")
        self._warnings.extend(likely_mistakes(schema, place, location.draft))

    def _refuse_endless_references(self) -> None:
        graph = {key: _same_value_targets(each.schema) for key, each in self._definitions.items()}
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            circle = [self._definitions[key] for key in reversed(error.args[1])]
            told = f"Validation would never end: {' -> '.join(each.name for each in circle)}."
            advice = "Put one of these references inside `properties` or `items`."
            raise SchemaError(circle[0].place, f"{told} {advice}") from None

    def _merge_copies(self) -> dict[str, str]:
        """For each key, the first key with the same name and meaning.

        Exported schemas repeat the definitions that they share. Those of one name start as one
        group, and a group is split until its members are equal and refer to the same groups.
        """
        marks = {key: repr((it.name, it.imported)) for key, it in self._definitions.items()}
        count = 0
        while True:
            firsts: dict[str, str] = {}
            groups = {key: firsts.setdefault(mark, key) for key, mark in marks.items()}
            if len(firsts) in (count, len(marks)):
                return groups
            count = len(firsts)
            for key, each in self._definitions.items():
                marks[key] = json.dumps(
                    [groups[key], retarget(each.schema, groups)], sort_keys=True
                )


def _assign_names(definitions: list[Definition]) -> None:
    """Each name goes to the first that wants it, and to an import last. The rest get a prefix."""
    namespace = Namespace()
    firsts: dict[str, Definition] = {}
    for each in sorted(definitions, key=lambda each: each.imported is not None):
        firsts.setdefault(each.name, each)
    others = [each for each in definitions if firsts[each.name] is not each]
    for each in (*firsts.values(), *others):
        prefix = each.imported.module.rpartition(".")[2] if each.imported else each.label
        each.name = namespace.claim(each.name, class_name(prefix) + each.name)


def _natural_name(schema: Json, location: Location) -> str:
    """A definition's key, a root's title or file, or else the last property on the way to it."""
    path = location.place.path[len(location.document.place.path) :]
    if not path:
        return class_name(schema.get("title", "")) or class_name(location.document.label)
    if len(path) > 1 and path[-2] in (*DEFINITION_KEYWORDS, "properties"):
        return class_name(str(path[-1]))
    named = [step for step in path if isinstance(step, str) and step not in ASSERTIONS]
    name = class_name(named[-1] if named else location.document.label)
    return f"{name}Item" if "items" in path[-2:] else name


def _has_anchor(schema: Json, name: str) -> bool:
    return schema.get("$dynamicAnchor") == name if name else schema.get("$recursiveAnchor") is True


def _same_value_targets(schema: Json) -> list[str]:
    in_place = subschemas({key: schema[key] for key in IN_PLACE_KEYWORDS if key in schema})
    own = [target(schema)] if "$ref" in schema else []
    return own + [key for each in in_place for key in _same_value_targets(each)]
