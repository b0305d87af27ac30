"""Decides what each optional field is when its property is absent."""

from dataclasses import dataclass, field
from typing import Any

from nod_codegen.python_types import PythonTypes
from nod_codegen.subschemas import Json, reachable, references, walk
from nod_protocol.schema_model import with_integers
from nod_protocol.validation import validator_for


@dataclass
class ClassShape:
    shape: Json
    parsed_defaults: dict[str, Any] = field(default_factory=dict)
    """By property, the defaults that are no Python literal. `shape` has them as required."""


class FieldDefaults:
    def __init__(self, types: PythonTypes) -> None:
        self._types = types
        self._validator = validator_for({"$defs": types.schemas})

    def apply(self, name: str) -> ClassShape:
        """The shape of a class, with a default for each optional property."""
        shape = self._types.shapes[name]
        fields, parsed = dict(shape["properties"]), {}
        for key, typed in shape["properties"].items():
            if key in shape["required"]:
                continue
            default = self._default(name, key)
            if default is None and typed.get("x-null-clears"):
                continue  # Null has a meaning of its own, so the field's default is MISSING.
            if default is None:
                fields[key] = _as_enum(typed) | {"nullable": True, "default": None}
            elif self._is_literal(default, typed):
                is_float = "number" in self._types.analysis.types(typed)
                is_kept = is_float and isinstance(default, float)
                fields[key] = typed | {"default": default if is_kept else with_integers(default)}
            else:
                parsed[key] = with_integers(default)
        return ClassShape(
            shape | {"properties": fields, "required": [*shape["required"], *parsed]}, parsed
        )

    def _default(self, name: str, key: str) -> Any:
        schema = self._types.field_schemas[name][key]
        typed = self._types.shapes[name]["properties"][key]
        # An absent `"const": true` is not true, unless a receiver is told to fill it in.
        is_filled = isinstance(lenient := schema.get("x-lenient"), list) and "default" in lenient
        default = schema.get("default", schema.get("const") if is_filled else None)
        if default is None:
            return None
        if not self._validator.evolve(schema=schema).is_valid(default):
            problem = "is not valid by its own schema"
        elif self._makes_model(default, typed) and name in self._reached(typed):
            problem = "would contain itself without end"
        else:
            return default
        if "default" in schema:
            told = f"The default of `{key}` {problem}, so the field's default is None. Correct it."
            self._types.catalog.warnings.append(f"{self._types.places[name]}: {told}")
        return None

    def _is_literal(self, default: Any, shape: Json) -> bool:
        """Whether the default is already a value of the field's type, or an empty container."""
        if default in ([], {}):
            return True
        reached = self._reached(shape)
        has_format = any("format" in it for each in (shape, *reached.values()) for it in walk(each))
        return not has_format and not self._makes_model(default, shape)

    def _makes_model(self, default: Any, shape: Json) -> bool:
        """Whether an object in the default may become an instance of a class."""
        if default == {} and "object" in shape.get("type", ()):
            return False  # An empty `dict`.
        return _has_object(default) and any(map(self._types.is_class, self._reached(shape)))

    def _reached(self, shape: Json) -> dict[str, Json]:
        return reachable(references(shape), self._types.shapes)


def _as_enum(shape: Json) -> Json:
    """The generator never makes a `const` optional."""
    others = {key: value for key, value in shape.items() if key != "const"}
    return others | {"enum": [shape["const"]]} if "const" in shape else shape


def _has_object(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_has_object, value)))
