"""Reads one schema that a program holds, as generation would. It needs no extra."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nod_codegen.documents import Document
from nod_codegen.errors import TOO_DEEP, SchemaError
from nod_codegen.linker import Linker
from nod_codegen.resolver import Resolver
from nod_codegen.subschemas import Json


@dataclass(frozen=True)
class SingleSchema:
    document: Document
    root: Json
    """The schema in draft 2020-12. Its references are to `definitions`."""
    definitions: dict[str, Json]
    warnings: list[str]

    @classmethod
    def read(cls, schema: Mapping[str, Any], source: str) -> "SingleSchema":
        """`source` stands for a file's name in messages."""
        warnings: list[str] = []
        resolver = Resolver(None, is_self_contained=True)
        linker = Linker(resolver, {}, warnings)
        try:
            document = Document.parse(_as_json(schema, source), source, "urn:nod:schema")
            resolver.add(document)
            key = linker.define(document.contents)
            linker.define_members(document.contents)
            linked, names = linker.link()
        except RecursionError:
            raise SchemaError(source, TOO_DEEP) from None
        definitions = {name: each.schema for name, each in linked.items()}
        return cls(document, definitions[names[key]], definitions, sorted(set(warnings)))


def _as_json(schema: Mapping[str, Any], source: str) -> bytes:
    try:
        return json.dumps(dict(schema)).encode()
    except (TypeError, ValueError) as error:
        raise SchemaError(source, f"It is not JSON: {error}. Give plain values.") from None
