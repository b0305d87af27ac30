"""What the stub of each tool is made of: its class name, its models and its parameters."""

import re
from dataclasses import dataclass

from nod_codegen.catalog import Tool
from nod_codegen.declarations import ToolDeclaration
from nod_codegen.errors import SchemaError, suggestion
from nod_codegen.names import attribute_name, class_name
from nod_codegen.parameters import parameters
from nod_codegen.python_types import PythonTypes
from nod_codegen.subschemas import Json, reachable, reference_to, walk
from nod_protocol.tools.tool import TITLE_ARGUMENT

_IMPORTED_BY_STUBS = {"Tool", "ValueTool"}


@dataclass(frozen=True)
class Stub:
    name: str
    tool: ToolDeclaration
    arguments: str
    """The name of a model class, as is `result`."""
    result: str
    value: str | None
    """The type that `run` returns, if `result` only wraps it."""
    parameters: Json
    referenced: list[str]
    """The definitions that `parameters` needs as its `$defs`."""

    @property
    def summary(self) -> str:
        """The first sentence of the tool's description."""
        first = re.split(r"(?<=\.) (?=[A-Z])|\n", self.tool.description.strip())[0]
        return first or f"The tool `{self.tool.name}`."


class Stubs:
    """The stubs of some tools, and what they need in their module of models."""

    def __init__(self, types: PythonTypes, tools: list[Tool]) -> None:
        self._types = types
        self.roots: list[str] = []
        """The definitions that the stubs name."""
        self.wrappers: dict[str, str] = {}
        """The `SchemaValue` class for each type that is no model."""
        self.stubs = [self._stub(tool) for tool in tools]
        self.families = self._families()
        """By class name, the stubs of each capability by attribute name."""

    def _stub(self, tool: Tool) -> Stub:
        declared, catalog = tool.declaration, self._types.catalog
        arguments = catalog.unaliased(tool.arguments)
        result = self._types.result_types[catalog.unaliased(tool.result)]
        if "object" not in self._types.analysis.types(reference_to(arguments)):
            advice = "Make this schema one of the `properties` of an object."
            raise SchemaError(declared.arguments.place, f"Arguments are an object. {advice}")
        self.roots += [arguments, result]
        schema, referenced = parameters(tool, catalog)
        self._check_argument_names(tool)
        is_model = self._types.is_class(result)
        is_own_class = self._types.is_class(arguments) and not catalog.linked[arguments].imported
        name = (
            class_name(declared.name.title() if declared.name.islower() else declared.name) + "Tool"
        )
        return Stub(
            name=self._types.namespace.claim(*{name} - _IMPORTED_BY_STUBS, f"{name}Stub"),
            tool=declared,
            arguments=arguments if is_own_class else self._wrapper(arguments),
            result=result if is_model else self._wrapper(result),
            value=None if is_model else result,
            parameters=schema,
            referenced=referenced,
        )

    def _check_argument_names(self, tool: Tool) -> None:
        """Warns of an option that names an argument which the schema has nowhere."""
        declared, catalog = tool.declaration, self._types.catalog
        schemas = reachable([tool.arguments], catalog.schemas).values()
        known = [name for each in schemas for it in walk(each) for name in it.get("properties", ())]
        named = {
            "title": TITLE_ARGUMENT.findall(declared.title or ""),
            "location": [declared.location] if declared.location else [],
            "brief": declared.brief["arguments"].values() if declared.brief else [],
        }
        for option, names in named.items():
            for name in (each for each in names if each not in known):
                advice = suggestion(name, known) or " Add it, or correct the name."
                told = f"The tool has no argument `{name}`.{advice}"
                catalog.warnings.append(f"{declared.place.at(option)}: {told}")

    def _wrapper(self, name: str) -> str:
        if name not in self.wrappers:
            self.wrappers[name] = self._types.namespace.claim(f"{name}Model")
        return self.wrappers[name]

    def _families(self) -> dict[str, dict[str, Stub]]:
        by_capability: dict[str, dict[str, Stub]] = {}
        for stub in self.stubs:
            if stub.tool.capability:
                members = by_capability.setdefault(stub.tool.capability, {})
                attribute = attribute_name(stub.tool.name)
                while attribute in members:
                    attribute += "_"
                members[attribute] = stub
        claim = self._types.namespace.claim
        return {claim(f"{class_name(name)}Family"): each for name, each in by_capability.items()}
