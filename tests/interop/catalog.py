"""Our ACP schemas and the official one, each read into the same form."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import jsonschema_rs

OUR_SCHEMAS = Path(__file__).parents[2] / "schemas/acp"


@dataclass(frozen=True)
class Method:
    """Who handles a method, and the definitions of its params and, for a request, its result."""

    side: str
    params: str
    result: str | None = None


@dataclass(frozen=True)
class Catalog:
    """A protocol's methods and the definitions behind them, all in one document."""

    methods: dict[str, Method]
    definitions: dict[str, dict] = field(repr=False)
    error: str

    def payloads(self) -> Iterator[tuple[str, str]]:
        """Yield the title and definition of all that can be sent, such as `initialize params`."""
        for name, method in self.methods.items():
            yield f"{name} params", method.params
            if method.result:
                yield f"{name} result", method.result
        yield "error", self.error

    def schema(self, definition: str) -> dict:
        """Give a whole schema document for one definition."""
        return {"$ref": f"#/$defs/{definition}", "$defs": self.definitions}

    def validator(self, definition: str) -> jsonschema_rs.Draft202012Validator:
        """Compile one definition. `format` is an annotation, as the 2020-12 draft says."""
        return jsonschema_rs.Draft202012Validator(self.schema(definition), validate_formats=False)


def read_official(path: Path) -> Catalog:
    """Read the official schema, whose definitions name their own method and side."""
    definitions = json.loads(path.read_bytes())["$defs"]
    found = {}
    for name, definition in definitions.items():
        if "x-method" in definition:
            method = found.setdefault(definition["x-method"], {"side": definition["x-side"]})
            method["result" if name.endswith("Response") else "params"] = name
    return Catalog({name: Method(**parts) for name, parts in found.items()}, definitions, "Error")


def read_ours(version: int = 1) -> Catalog:
    """Read our topic files as one document, which works because no two share a name."""

    def localise(node: dict) -> dict:
        if "$ref" in node:
            node["$ref"] = "#" + node["$ref"].partition("#")[2]
        return node

    files = {
        path.stem: json.loads(path.read_bytes(), object_hook=localise)
        for path in sorted(OUR_SCHEMAS.glob(f"v{version}/*.json"))
    }
    methods = {
        name: Method(entry["side"], *(target(entry[p]) for p in ("params", "result") if p in entry))
        for name, entry in files.pop("methods")["methods"].items()
    }
    definitions = {name: body for file in files.values() for name, body in file["$defs"].items()}
    return Catalog(methods, definitions, "ErrorObject")


def target(reference: dict) -> str:
    """Name the definition that a `$ref` points to."""
    return reference["$ref"].rpartition("/")[2]
