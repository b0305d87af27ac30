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
    "patterns",
    "schema_model",
    "validation",
)


def generate(schemas: Path) -> tuple[Files, list[str]]:
    """The files, and the warnings about the schemas."""
    v1, v2, entries, kit = (
        Catalog.read(schemas / name) for name in ("acp/v1", "acp/v2", "record", "conformance")
    )
    recording = Catalog.read(schemas / "acp/recording")
    imports = {"nod_protocol.record": entries}
    catalog, settings = (Catalog.read(schemas / name, imports) for name in ("tools", "settings"))
    package = {
        **{f"{name}.py": render(f"{name}.py") for name in _RUNTIME},
        **acp.package({1: v1, 2: v2}),
        **record.package(entries, PACKAGE),
        **tools.package(catalog),
        **conformance.package(kit),
        "acp/recording.py": plain_models(PythonTypes(recording), "The lines of a recording."),
        "settings.py": plain_models(PythonTypes(settings), "What the user can set."),
        "schemas/acp-v1.json": _bundle(v1),
        "schemas/acp-v2.json": _bundle(v2),
        "schemas/acp-recording.json": _bundle(recording),
        "schemas/conformance.json": _bundle(kit),
        "schemas/record.json": _bundle(entries),
        "schemas/settings.json": _bundle(settings),
        "schemas/tools.json": _bundle(catalog),
        "py.typed": "",
    }
    reference = {
        "methods.md": acp.reference(1, v1),
        "methods-v2.md": acp.reference(2, v2),
        "entries.md": record.reference(entries),
        "codes.md": render("reference/codes.md", codes=entries.documents["codes"]),
        "tools.md": tools.reference(catalog),
        "settings.md": render("reference/settings.md", shapes=settings.definitions),
        **conformance.reference(kit, checkout=schemas.parent),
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
    files |= steering.files
    catalogs = (v1, v2, recording, entries, kit, catalog, settings)
    return files, [it for each in catalogs for it in each.warnings]


def _bundle(catalog: Catalog) -> str:
    """One document with one definition on each line: these copies are for programs."""
    lines = (f"{json.dumps(name)}: {json.dumps(shape)}" for name, shape in catalog.schemas.items())
    return f'{{"$schema": "{DIALECT}", "$defs": {{\n' + ",\n".join(lines) + "\n}}\n"
