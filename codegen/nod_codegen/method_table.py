"""Reads a `methods.json`: nod's own, which has the protocol's methods, or a user's."""

import keyword
import re
from dataclasses import dataclass

from nod_codegen.catalog import Catalog
from nod_codegen.documents import Document, Place
from nod_codegen.errors import SchemaError, suggestion
from nod_codegen.option_checks import refuse_unknown_keys, require_valid
from nod_codegen.resolver import Resolver
from nod_codegen.subschemas import ASSERTIONS, Json, Schema

_METHOD: Json = {
    "type": "object",
    "properties": {
        "side": {"enum": ["agent", "client", "protocol"]},
        "name": {"type": "string"},
        "description": {"type": "string"},
        "params": {"type": ["object", "boolean"]},
        "result": {"type": ["object", "boolean"]},
        "baseline": {"type": "boolean"},
        "capability": {"type": ["string", "array"], "items": {"type": "string"}},
    },
    "required": ["side", "name", "params"],
}


@dataclass(frozen=True)
class Method:
    place: Place
    wire_name: str
    name: str
    side: str
    description: str
    params: str
    """The name of a definition, as is `result`. A notification has no result."""
    result: str | None
    baseline: bool | None
    capability: str | list[str] | None

    @property
    def sides(self) -> tuple[str, ...]:
        """Those that handle it."""
        return ("agent", "client") if self.side == "protocol" else (self.side,)


def method_tables(catalog: Catalog) -> list[Document]:
    """The files that list methods. In a schema, `methods` is only an unknown keyword."""
    tables = []
    for document in catalog.files.values():
        contents = document.contents
        if not isinstance(contents, dict):
            continue
        if "methods" in contents:
            if document.label == "methods" or not contents.keys() & ASSERTIONS:
                tables.append(document)
        elif document.label == "methods":
            for key in contents:
                if key.startswith("_") or suggestion(key.lower(), ["methods"], cutoff=0.8):
                    told = 'Put the methods in an object under the key "methods".'
                    raise SchemaError(document.place.at(key), told)
    return tables


def read_methods(catalog: Catalog) -> list[Method]:
    if not (tables := method_tables(catalog)):
        return []
    resolver = Resolver(_refuse_download)
    for document in catalog.files.values():
        resolver.add(document)
    methods = []
    for document in tables:
        table, place = document.contents["methods"], document.place.at("methods")
        if not isinstance(table, dict) or not table:
            raise SchemaError(place, 'Give each method under its name: {"_shop/order": {...}}.')
        for wire_name, entry in table.items():
            _check_entry(entry, place.at(wire_name))
            shapes = {
                part: _definition(entry[part], place.at(wire_name, part), catalog, resolver)
                for part in ("params", "result")
                if part in entry
            }
            methods.append(
                Method(
                    place=place.at(wire_name),
                    wire_name=wire_name,
                    name=entry["name"],
                    side=entry["side"],
                    description=entry.get("description", ""),
                    params=shapes["params"],
                    result=shapes.get("result"),
                    baseline=entry.get("baseline"),
                    capability=entry.get("capability"),
                )
            )
    _refuse_clashes(methods)
    return methods


def _check_entry(entry: Json, place: Place) -> None:
    refuse_unknown_keys(_METHOD, entry, place, owner="method", noun="key")
    advice = "Give a `$ref`, or leave `result` out for a notification"
    require_valid(_METHOD, entry, place, {("result",): advice})
    name = entry["name"]
    if not re.fullmatch(r"[a-z]\w*", name, re.ASCII) or keyword.iskeyword(name):
        told = "This names the Python method. Use one such as `list_orders`, and no keyword."
        raise SchemaError(place.at("name"), told)


def _definition(schema: Schema, place: Place, catalog: Catalog, resolver: Resolver) -> str:
    """The name of the definition that `schema` refers to."""
    followed: set[int] = set()
    while isinstance(schema, dict) and id(schema) not in followed:
        name = catalog.names_by_schema.get(id(schema))
        if name in catalog.definitions:
            return name
        if schema.keys() & ASSERTIONS != {"$ref"}:
            break
        followed.add(id(schema))
        schema = resolver.resolve(schema, "$ref")
    advice = 'Move it to this file\'s `$defs`, and write {"$ref": "#/$defs/ItsName"} here.'
    raise SchemaError(place, f"This schema needs a name among the generated models. {advice}")


def _refuse_download(url: str) -> bytes:
    raise OSError("a method can only refer to a schema that is generated with it")


def _refuse_clashes(methods: list[Method]) -> None:
    first: dict[object, Method] = {}
    for method in methods:
        if (other := first.setdefault(method.wire_name, method)) is not method:
            raise SchemaError(method.place, f"It is also at {other.place}. Rename or remove one.")
        for side in method.sides:
            if (other := first.setdefault((side, method.name), method)) is not method:
                told = f"The {side}'s method {other.wire_name} has this name too. Rename one."
                raise SchemaError(method.place.at("name"), told)
