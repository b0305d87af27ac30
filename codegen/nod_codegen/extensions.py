"""A package's `extensions.py`: stubs and callers for the ACP methods in its `methods.json`."""

import re
from dataclasses import dataclass

from nod_codegen.analysis import ANY_TYPE, Analysis
from nod_codegen.catalog import Catalog
from nod_codegen.errors import SchemaError
from nod_codegen.method_table import Method, method_tables, read_methods
from nod_codegen.output import render
from nod_codegen.python_types import PythonTypes
from nod_codegen.subschemas import Json, reference_to

_EXPORTS = ("AgentCaller", "AgentExtension", "ClientCaller", "ClientExtension")
_USED_IN_STUBS = ("abstractmethod", "connection", "models")
_PYTHON_TYPES = {
    "string": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "array": "list[Any]",
    "null": "None",
}


@dataclass(frozen=True)
class _Shape:
    definition: str
    lists_meta: bool
    other_types: tuple[str, ...] = ()
    """What the schema allows beside the objects that its class stands for."""

    @property
    def annotation(self) -> str:
        return f"{self.definition}Value" if self.other_types else f"models.{self.definition}"


@dataclass(frozen=True)
class _Stub:
    method: Method
    constant: str
    params: _Shape
    result: _Shape | None
    capability: tuple[str, ...]


def modules(catalog: Catalog, types: PythonTypes) -> dict[str, str]:
    if not (methods := read_methods(catalog)):
        return {}
    for name in _EXPORTS:
        if name in types.places:
            told = f"The package needs the name {name} for its methods. Rename this schema."
            raise SchemaError(types.places[name], told)
    stubs: list[_Stub] = []
    for method in methods:
        _check_names(method)
        constant = method.name.upper()
        while any(constant == each.constant for each in stubs):
            constant += "_"
        result = _result(method.result, types) if method.result else None
        stubs.append(_Stub(method, constant, _params(method, types), result, _capability(method)))
    _refuse_nested_capabilities(stubs)
    unions = dict.fromkeys(it.result for it in stubs if it.result and it.result.other_types)
    return {"extensions.py": render("package/extensions.py", stubs=stubs, unions=unions)}


def exports(catalog: Catalog) -> list[str]:
    return list(_EXPORTS) if method_tables(catalog) else []


def _check_names(method: Method) -> None:
    if not re.fullmatch(r"_\S+", method.wire_name):
        fitting = "_" + ("_".join(method.wire_name.split()).lstrip("_") or "shop/order")
        told = "ACP wants the name of your own method to start with _."
        raise SchemaError(method.place, f"{told} Name it `{fitting}`, with no spaces.")
    if method.name in _USED_IN_STUBS:
        told = f"The stub itself uses this name. Use another, such as `get_{method.name}`."
        raise SchemaError(method.place.at("name"), told)


def _params(method: Method, types: PythonTypes) -> _Shape:
    if "object" not in types.analysis.types(reference_to(method.params)):
        advice = "Make this schema one of the `properties` of an object."
        raise SchemaError(method.place.at("params"), f"Params are an object. {advice}")
    return _Shape(method.params, _lists_meta(reference_to(method.params), types.analysis))


def _result(name: str, types: PythonTypes) -> _Shape:
    """`properties` with no `type` at all means an object, as it does for a tool's result."""
    allowed = types.analysis.types(reference_to(name))
    lists_meta = _lists_meta(reference_to(name), types.analysis)
    if not types.is_class(name) or allowed == ANY_TYPE:
        return _Shape(name, lists_meta)
    others = tuple(it for kind, it in _PYTHON_TYPES.items() if kind in allowed)
    return _Shape(name, lists_meta, others)


def _lists_meta(schema: Json, analysis: Analysis) -> bool:
    """Whether `_meta` is among its properties, or those of one of its variants."""
    parts = analysis.parts(schema)
    variants = (it for part in parts for key in ("anyOf", "oneOf") for it in part.get(key, ()))
    return any("_meta" in part.get("properties", ()) for part in parts) or any(
        _lists_meta(each, analysis) for each in variants if isinstance(each, dict)
    )


def _capability(method: Method) -> tuple[str, ...]:
    """The keys that lead to it in the `initialize` message of the side that handles the method."""
    if (given := method.capability) is None:
        return ()
    path = tuple(given.split(".") if isinstance(given, str) else given)
    starts: list[tuple[str, ...]] = [("_meta",)]
    starts += [(f"{method.side}Capabilities", "_meta")] if method.side != "protocol" else []
    if not all(path) or not any(path[: len(it)] == it and path != it for it in starts):
        under = " or ".join(f"`{'.'.join(each)}.`" for each in reversed(starts))
        told = f"ACP allows your own capabilities only in `_meta`. Start the path with {under}."
        raise SchemaError(method.place.at("capability"), told)
    return path


def _refuse_nested_capabilities(stubs: list[_Stub]) -> None:
    """A capability is `true`, so nothing can lie inside it."""
    stated = [each for each in stubs if each.capability]
    for outer in stated:
        for inner in stated:
            size = len(outer.capability)
            is_inside = inner.capability[:size] == outer.capability and inner.capability[size:]
            if is_inside and set(inner.method.sides) & set(outer.method.sides):
                told = f"That of {inner.method.wire_name} lies inside it. Add a key to this path."
                raise SchemaError(outer.method.place.at("capability"), told)
