"""Everything that is generated for nod itself, by its path in the checkout."""

import json
from pathlib import Path

from nod_codegen import acp, conformance, record, tools
from nod_codegen.catalog import Catalog
from nod_codegen.models import plain_models
from nod_codegen.output import Files, formatted, render
from nod_codegen.package import generate as generate_package
from nod_codegen.python_types import PythonTypes
from nod_codegen.subschemas import DIALECT

PACKAGE = Path("generated/nod_protocol")
REFERENCE = Path("docs/reference")

_RUNTIME = (
    "__init__",
    "base",
    "calling",
    "defaults",
    "errors",
    "lazy",
    "patterns",
    "schema_model",
    "validation",
)
_STANDALONE = ("acp/v1", "acp/v2", "acp/recording", "record", "conformance")
"""The folders of schemas that refer to no other."""
_PLAIN = {
    "acp/recording": "The lines of a recording.",
    "conformance": "What the conformance kit requires of a client, and what it reports.",
    "settings": "What the user can set.",
}
"""The folders that become one module of models, each with its docstring."""


def generate(schemas: Path) -> tuple[Files, list[str]]:
    """The files, and the warnings about the schemas."""
    catalogs = {name: Catalog.read(schemas / name) for name in _STANDALONE}
    imports = {"nod_protocol.record": catalogs["record"]}
    catalogs |= {name: Catalog.read(schemas / name, imports) for name in ("tools", "settings")}
    versions, entries = {1: catalogs["acp/v1"], 2: catalogs["acp/v2"]}, catalogs["record"]
    package = {
        **{f"{name}.py": render(f"{name}.py") for name in _RUNTIME},
        **acp.package(versions),
        **record.package(entries, PACKAGE),
        **tools.package(catalogs["tools"]),
        **{f"{it}.py": plain_models(PythonTypes(catalogs[it]), _PLAIN[it]) for it in _PLAIN},
        **{f"schemas/{it.replace('/', '-')}.json": _bundle(catalogs[it]) for it in catalogs},
        "py.typed": "",
    }
    reference = {
        "methods.md": acp.reference(1, versions[1]),
        "methods-v2.md": acp.reference(2, versions[2]),
        "entries.md": render("reference/entries.md", topics=entries.documents),
        "codes.md": render("reference/codes.md", codes=entries.documents["codes"]),
        "tools.md": tools.reference(catalogs["tools"]),
        "settings.md": render("reference/settings.md", shapes=catalogs["settings"].definitions),
        **conformance.reference(catalogs["conformance"], checkout=schemas.parent),
    }
    files = formatted(
        {PACKAGE / name: text for name, text in package.items()}
        | {REFERENCE / name: text for name, text in reference.items()}
    )
    steering = generate_package(
        schemas / "acp/steering",
        PACKAGE / "acp/steering",
        imports={"nod_protocol.acp.v1": schemas / "acp/v1"},
    )
    return files | steering.files, [it for each in catalogs.values() for it in each.warnings]


def _bundle(catalog: Catalog) -> str:
    """One document with one definition on each line: these copies are for programs."""
    lines = (f"{json.dumps(name)}: {json.dumps(shape)}" for name, shape in catalog.schemas.items())
    return f'{{"$schema": "{DIALECT}", "$defs": {{\n' + ",\n".join(lines) + "\n}}\n"
