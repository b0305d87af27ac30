"""The source of a module of pydantic models, from datamodel-code-generator."""

import json
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from datamodel_code_generator import generate

from nod_codegen.errors import SchemaError
from nod_codegen.field_defaults import ClassShape, FieldDefaults
from nod_codegen.linker import Import
from nod_codegen.module_source import ModuleSource
from nod_codegen.names import attribute_name
from nod_codegen.output import header, render
from nod_codegen.python_types import PythonTypes
from nod_codegen.subschemas import DIALECT, Json, reachable, reference_to, references

MODEL = "nod_protocol.base.Model"

_RUNTIME = "nod_protocol.schema_model"
_OPTIONS: dict[str, Any] = {
    "input_file_type": "jsonschema",
    "output_model_type": "pydantic_v2.BaseModel",
    "target_python_version": "3.11",
    "target_pydantic_version": "2.14",
    "snake_case_field": True,
    "remove_special_field_name_prefix": True,
    "rename_fields_hiding_types_from_type_checkers": True,
    "keep_self_referencing_array_items": True,
    "field_constraints": True,
    "use_annotated": True,
    "use_type_alias": True,
    "skip_root_model": True,
    "enum_field_as_literal": "all",
    "use_one_literal_as_default": True,
    "infer_union_discriminators": True,
    "strict_nullable": True,
    "use_missing_sentinel": True,
    "use_schema_description": True,
    "use_field_description": True,
    "use_single_line_docstring": True,
    "disable_future_imports": True,
    "field_extra_keys": {"x-send-null"},
    "use_plain_alias_for_recursive_models": True,
    "additional_imports": [  # ruff removes those that a module does not use.
        *("typing.TYPE_CHECKING", "typing.TypeAlias"),
        *("nod_protocol.defaults.NoneDefault", "nod_protocol.defaults.JsonDefault"),
        *(f"{_RUNTIME}.{name}" for name in ("Schemas", "SchemaValue", "checked_by_jsonschema")),
    ],
    "formatters": [],
}


def own_names(types: PythonTypes, roots: Iterable[str]) -> list[str]:
    """The classes and aliases that a module with `roots` defines: all it needs but the imports."""
    linked = types.catalog.linked
    own = {n: it for n, it in types.shapes.items() if n not in linked or not linked[n].imported}
    needed = reachable(roots, own)
    return [name for name in own if name in needed]


def checked_models(
    types: PythonTypes, roots: Iterable[str], about: str, wrappers: Mapping[str, str] = {}
) -> dict[str, str]:
    """`models.py` and `schemas.py`, whose classes accept exactly what their schemas accept.

    `wrappers` names a `SchemaValue` class for each alias that has to serve as a model.
    """
    roots = list(roots)
    names = own_names(types, roots)
    checked = [name for name in names if name in types.inexact and types.is_class(name)]
    marks = {name: {"decorators": ["@checked_by_jsonschema"]} for name in checked}
    source = _module(
        types,
        roots,
        about,
        base_class=f"{_RUNTIME}.SchemaModel",
        extra_template_data=defaultdict(dict, marks),
    )
    source.add_statement("SCHEMAS = Schemas(__package__)")
    for alias, wrapper in wrappers.items():
        decorator = "@checked_by_jsonschema\n" if alias in types.inexact else ""
        body = f'    """A value of `{alias}`, in `root`."""'
        source.append(f"{decorator}class {wrapper}(SchemaValue[{alias}]):\n{body}")
    definitions = reachable([*names, *roots], types.schemas)
    definitions |= {wrapper: reference_to(alias) for alias, wrapper in wrappers.items()}
    return {"models.py": source.text(), "schemas.py": render("schemas.py", definitions=definitions)}


def plain_models(types: PythonTypes, about: str, base: str = MODEL, *, aliases: bool = True) -> str:
    """A module whose classes check only their types, and leave the rest to their `base` class.

    Without `aliases`, the base class must derive the JSON names from the Python ones.
    """
    roots = list(types.catalog.definitions)
    return _module(types, roots, about, base_class=base, no_alias=not aliases).text()


def _module(types: PythonTypes, roots: list[str], about: str, **options: Any) -> ModuleSource:
    names, defaults = own_names(types, roots), FieldDefaults(types)
    classes = {name: defaults.apply(name) for name in names if types.is_class(name)}
    shapes = {
        name: classes[name].shape if name in classes else types.shapes[name] for name in names
    }
    used = [*roots, *(each for shape in shapes.values() for each in references(shape))]
    imports: dict[str, Import] = {}
    for name in used:
        if name not in shapes and (imported := types.catalog.linked[name].imported):
            imports[name] = imported
    # Each import is generated as an empty stand-in, which is then replaced.
    empty_class = {"type": "object", "properties": {}}
    stand_ins = {name: empty_class if types.is_class(name) else {} for name in imports}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Pydantic 2.11 to 2.13")  # nod needs 2.14.
        text = generate(
            json.dumps({"$schema": DIALECT, "$defs": stand_ins | shapes}),
            aliases=_respelled(shapes.values()),
            custom_file_header=header(about),
            **_OPTIONS | options,
        )
    source = ModuleSource(str(text))
    for name in (*imports, *names):
        if not source.defines(name, as_class=types.is_class(name)):
            raise SchemaError(types.places[name], f"No model {name} can be generated. Rename it.")
    for name, imported in imports.items():
        source.remove(name)
        alias = f" as {name}" if name in roots or name != imported.name else ""
        source.add_import(f"from {imported.module} import {imported.name}{alias}")
    for name, each in classes.items():
        _set_defaults(source, name, each)
    aliases = {name: shape for name, shape in shapes.items() if name not in classes}
    for name, shape in aliases.items():
        if name in reachable(references(shape), aliases):
            source.declare_recursive(name)
    return source


def _set_defaults(source: ModuleSource, name: str, model: ClassShape) -> None:
    properties = model.shape["properties"].items()
    for field, (key, shape) in zip(source.fields(name), properties, strict=True):
        if key in model.parsed_defaults:
            source.set_default(field, f"JsonDefault({model.parsed_defaults[key]!r})")
        elif shape.get("nullable") and not shape.get("x-send-null") and source.looks_ahead(field):
            source.set_default(field, "NoneDefault()")


def _respelled(shapes: Iterable[Json]) -> dict[str, str]:
    """Field names for the properties that Python would read as other names, such as "ﬁle"."""
    keys = (key for shape in shapes for key in shape.get("properties", ()))
    odd = (key for key in keys if not unicodedata.is_normalized("NFKC", key))
    return {key: f"field_{attribute_name(key)}" for key in odd}
