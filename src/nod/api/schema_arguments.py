"""The arguments of `@nod.tool(schema=...)`: checked by the schema, and passed as keywords."""

import copy
import warnings
from collections.abc import Mapping
from inspect import Parameter
from typing import Any

from jsonschema.protocols import Validator
from jsonschema.validators import validator_for as draft_of
from pydantic import BaseModel

from nod_codegen.analysis import Analysis
from nod_codegen.drafts import DRAFT_2020
from nod_codegen.errors import SchemaError
from nod_codegen.single_schema import SingleSchema
from nod_protocol.schema_model import SchemaValue, checked_by_jsonschema, with_integers
from nod_protocol.validation import validator_for

_MAY_ADD_PROPERTIES = {"anyOf", "oneOf", "if", "dependentSchemas", "patternProperties"}
_FRAMES_TO_DECORATOR = 3


class SchemaArguments:
    """Raises `TypeError` for a schema that is not valid, or that the function does not fit."""

    def __init__(self, tool: str, schema: Mapping[str, Any], parameters: list[Parameter]) -> None:
        self._source = f"The schema of the tool {tool}"
        try:
            read = SingleSchema.read(schema, self._source)
        except SchemaError as error:
            raise TypeError(str(error)) from None
        analysis = Analysis(read.definitions)
        if "object" not in analysis.types(read.root):
            raise self._error("must be of an object. Make it one of the `properties` of one")
        self.schema: dict[str, Any] = {"type": "object"} | read.document.contents
        draft = read.document.draft
        if draft_of(self.schema, DRAFT_2020.validator) is not draft.validator:
            self.schema["$schema"] = draft.uri  # Or other readers would take it for 2020-12.
        self._parts = analysis.parts(read.root)
        self._takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
        self._named = {it.name: it for it in parameters if it.kind is not it.VAR_KEYWORD}
        self._check_signature()
        for warning in read.warnings:
            warnings.warn(warning, stacklevel=_FRAMES_TO_DECORATOR)
        validator = validator_for({"$defs": read.definitions}).evolve(schema=read.root)

        @checked_by_jsonschema
        class Arguments(SchemaValue[dict[str, Any]]):
            @classmethod
            def _validator(cls) -> Validator:
                return validator

        self.model: type[BaseModel] = Arguments

    def keywords(self, arguments: SchemaValue[dict[str, Any]]) -> dict[str, Any]:
        """An absent argument that the function needs is the schema's default, or else None."""
        needed = (name for name, each in self._named.items() if each.default is each.empty)
        given = {name: self._default(name) for name in needed} | with_integers(arguments.root)
        return {key: it for key, it in given.items() if self._takes_any or key in self._named}

    def _default(self, name: str) -> Any:
        schemas = (part.get("properties", {}).get(name) for part in self._parts)
        defaults = (it["default"] for it in schemas if isinstance(it, dict) and "default" in it)
        return copy.deepcopy(next(defaults, None))

    def _check_signature(self) -> None:
        declared = [
            name
            for part in self._parts
            for name in (*part.get("properties", ()), *part.get("required", ()))
        ]
        for name in declared:
            if not self._takes_any and name not in self._named:
                raise self._error(f"has {name!r}. Give the function that parameter, or **kwargs")
        is_complete = not any(part.keys() & _MAY_ADD_PROPERTIES for part in self._parts)
        for name, each in self._named.items():
            if each.kind in (each.POSITIONAL_ONLY, each.VAR_POSITIONAL):
                raise self._error(f"gives keyword arguments, and the parameter {name} takes none")
            if is_complete and name not in declared and each.default is each.empty:
                raise self._error(f"lacks {name!r}. Add it, or give the parameter a default")

    def _error(self, problem: str) -> TypeError:
        return TypeError(f"{self._source} {problem}.")
