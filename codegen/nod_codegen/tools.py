"""The `nod_protocol.tools` package: one module of models and stubs for each capability."""

import keyword
import re
from dataclasses import dataclass

from nod_codegen.models import models
from nod_codegen.output import header, render
from nod_codegen.schemas import Folder, Json, SchemaError, inline, lookup, reachable, target


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    capability: str | None
    kind: str
    sensitive: bool
    parallel: bool
    title: str | None
    location: str | None
    brief: Json | None
    arguments: str
    result: str
    parameters: Json
    """The schema of the arguments as the model gets it: in one piece."""
    definitions: dict[str, Json]

    @property
    def stub(self) -> str:
        return self.name.title().replace("_", "") + "Tool"


def package(folder: Folder, record: Folder) -> dict[str, str]:
    """Tools may use the record's shapes, and import them."""
    families = _families(folder, record)
    imported = dict.fromkeys(record.definitions, "nod_protocol.record")
    switches = _titles(folder, only_switches=True)
    switched = {name: tools for name, tools in families.items() if name in switches}
    files = {
        "tools/__init__.py": render("tools/__init__.py", capabilities=switches, families=switched),
        "tools/tool.py": render("tools/tool.py"),
    }
    for capability, tools in families.items():
        roots = [{"$ref": name} for tool in tools for name in (tool.arguments, tool.result)]
        roots += [{"$ref": name} for tool in tools for name in tool.definitions]
        shapes = reachable(roots, folder.definitions)
        path, about = f"tools/{capability}", _titles(folder)[capability]
        files[f"{path}/models.py"] = models(
            shapes, header=header(f"{about}: arguments and results."), imported=imported
        )
        files[f"{path}/__init__.py"] = render(
            "tools/family.py", capability=capability, about=about, tools=tools, names=list(shapes)
        )
    return files


def reference(folder: Folder, record: Folder) -> str:
    return render("reference/tools.md", families=_families(folder, record), titles=_titles(folder))


def _titles(folder: Folder, *, only_switches: bool = False) -> dict[str, str]:
    """A family with `"x-switch": false` is the engine's own, and no setting turns it off."""
    return {
        each["x-capability"]: each["title"]
        for each in folder.documents.values()
        if "x-capability" in each and (each.get("x-switch", True) or not only_switches)
    }


def declared(folder: Folder, record: Folder) -> list[Tool]:
    """The tools in a folder."""
    definitions = record.definitions | folder.definitions
    documents = folder.documents.items()
    return [_tool(stem, each, definitions) for stem, each in documents if "x-tool" in each]


def _families(folder: Folder, record: Folder) -> dict[str, list[Tool]]:
    families: dict[str, list[Tool]] = {}
    for tool in declared(folder, record):
        if tool.capability not in _titles(folder):
            raise SchemaError(
                f"No file declares {tool.capability!r}, the capability of {tool.name}."
            )
        families.setdefault(tool.capability, []).append(tool)
    return families


def _tool(stem: str, document: Json, definitions: dict[str, Json]) -> Tool:
    block = document["x-tool"]
    try:
        tool = Tool(
            name=block["name"],
            description=document["description"],
            capability=block.get("capability"),
            kind=block.get("kind", "other"),
            sensitive=block.get("sensitive", True),
            parallel=block.get("parallel", False),
            title=block.get("title"),
            location=block.get("location"),
            brief=block.get("brief"),
            arguments=target(block["arguments"]),
            result=target(block["result"]),
            parameters=inline(block["arguments"], definitions),
            definitions=document.get("$defs", {}),
        )
        shapes = [lookup(block[part], definitions) for part in ("arguments", "result")]
    except KeyError as error:
        raise SchemaError(f"{stem}.json: a tool must have {error}.") from None
    except RecursionError:
        raise SchemaError(f"{stem}.json: a tool's arguments may not contain themselves.") from None
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,63}", tool.name) or keyword.iskeyword(tool.name):
        raise SchemaError(f"{stem}.json: the name {tool.name!r} must be a lower-case identifier.")
    if tool.kind not in (kinds := definitions["ToolKind"]["enum"]):
        raise SchemaError(f"{stem}.json: the kind must be one of {', '.join(kinds)}.")
    if any("properties" not in shape for shape in shapes):
        raise SchemaError(f"{stem}.json: the arguments and the result must have `properties`.")
    return tool
