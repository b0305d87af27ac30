"""The `nod_protocol.tools` package: one package of models and stubs for each capability."""

from nod_codegen.catalog import Catalog, Tool
from nod_codegen.errors import SchemaError
from nod_codegen.models import checked_models, own_names
from nod_codegen.output import render
from nod_codegen.python_types import PythonTypes
from nod_codegen.stubs import Stub, Stubs
from nod_codegen.subschemas import Json


def package(catalog: Catalog) -> dict[str, str]:
    families, types = _families(catalog), PythonTypes(catalog)
    switches = _titles(catalog, only_switches=True)
    switched = {
        name: [it.declaration for it in families[name]] for name in families if name in switches
    }
    files = {
        "tools/__init__.py": render("tools/__init__.py", capabilities=switches, families=switched),
        "tools/tool.py": render("tools/tool.py"),
        "tools/value_tool.py": render("tools/value_tool.py"),
    }
    all_stubs: list[Stub] = []
    for capability, tools in families.items():
        stubs, about = Stubs(types, tools), _titles(catalog)[capability]
        roots = [*stubs.roots, *(name for tool in tools for name in _defined_with(tool, catalog))]
        modules = checked_models(types, roots, f"{about}: arguments and results.", stubs.wrappers)
        modules["__init__.py"] = render(
            "tools/family.py",
            capability=capability,
            about=about,
            stubs=stubs.stubs,
            families=stubs.families,
            names=own_names(types, roots),
        )
        files |= {f"tools/{capability}/{name}": text for name, text in modules.items()}
        all_stubs += stubs.stubs
    for stub in (each for each in all_stubs if each.referenced):
        told = "A built-in tool's arguments must not recurse, or be too long to write in place."
        raise SchemaError(stub.tool.arguments.place, told)
    return files | {"tools/specs.py": render("tools/specs.py", stubs=all_stubs)}


def reference(catalog: Catalog) -> str:
    definitions = {tool.declaration.name: _defined_with(tool, catalog) for tool in catalog.tools}
    families, titles = _families(catalog), _titles(catalog)
    return render("reference/tools.md", families=families, titles=titles, definitions=definitions)


def _defined_with(tool: Tool, catalog: Catalog) -> dict[str, Json]:
    """The definitions in the tool's file."""
    file = tool.declaration.place.source
    return {name: it.schema for name, it in catalog.linked.items() if it.place.source == file}


def _titles(catalog: Catalog, *, only_switches: bool = False) -> dict[str, str]:
    """A family with `"x-switch": false` is the engine's own, and no setting turns it off."""
    return {
        each["x-capability"]: each["title"]
        for each in catalog.documents.values()
        if "x-capability" in each and (each.get("x-switch", True) or not only_switches)
    }


def _families(catalog: Catalog) -> dict[str, list[Tool]]:
    families: dict[str, list[Tool]] = {}
    for tool in catalog.tools:
        capability = tool.declaration.capability
        if capability not in _titles(catalog):
            told = "No file declares this capability. Add a `capability.json` for it."
            raise SchemaError(tool.declaration.place.at("capability"), told)
        families.setdefault(capability, []).append(tool)
    return families
