"""The arguments of `@nod.tool(schema=...)`: checked by the schema, and passed as keywords."""

import copy
import json
import re
from collections.abc import Mapping
from inspect import Parameter
from typing import Any, cast

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for as draft_of
from jsonschema_specifications import REGISTRY as METASCHEMAS
from pydantic import BaseModel
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from nod_protocol.patterns import matcher
from nod_protocol.schema_model import SchemaValue, checked_by_jsonschema, with_integers
from nod_protocol.validation import validator_for

_MAY_ADD_PROPERTIES = {"$ref", "allOf", "anyOf", "oneOf", "if", "patternProperties"}


class SchemaArguments:
    """Raises `TypeError` for a schema that is not valid, or that the function does not fit."""

    def __init__(self, tool: str, schema: Mapping[str, Any], parameters: list[Parameter]) -> None:
        self._tool = tool
        self.schema: dict[str, Any] = {"type": "object"} | json.loads(json.dumps(dict(schema)))
        self._check_schema()
        self._properties = self.schema.get("properties", {})
        self._takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
        self._named = {it.name: it for it in parameters if it.kind is not it.VAR_KEYWORD}
        self._check_signature()
        validator = validator_for(self.schema)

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
        schema = self._properties.get(name)
        return copy.deepcopy(schema.get("default")) if isinstance(schema, dict) else None

    def _check_schema(self) -> None:
        draft: Any = Draft202012Validator
        if "$schema" in self.schema:
            # The older drafts have `http` in their names, which people often correct.
            uri = re.sub(
                r"^https(?=://json-schema\.org/draft-)", "http", str(self.schema["$schema"])
            )
            self.schema["$schema"], unknown = uri, cast(Any, None)
            if (draft := draft_of(self.schema, unknown)) is None:
                raise self._error(f"names the unknown draft {uri}. Correct or remove its `$schema`")
        try:
            draft.check_schema(self.schema, format_checker=None)
        except SchemaError as error:
            pointer = "".join(f"/{step}" for step in error.absolute_path)
            raise self._error(f"is not valid at #{pointer}: {error.message}") from None
        if "object" not in self.schema["type"]:
            raise self._error("must be of an object. Make it one of the `properties` of one")
        root = specification_with(draft.META_SCHEMA["$schema"]).create_resource(self.schema)
        self._check_parts(root, METASCHEMAS.resolver_with_root(root))

    def _check_parts(self, resource: Any, resolver: Any) -> None:
        """Finds now the references and patterns that would fail in a call."""
        if not isinstance(schema := resource.contents, dict):
            return
        try:
            for keyword in schema.keys() & {"$ref", "$dynamicRef"}:
                resolver.lookup(schema[keyword])
            for pattern in (schema.get("pattern", ""), *schema.get("patternProperties", ())):
                matcher(pattern)
        except Unresolvable as error:
            advice = "Put that schema in its `$defs`, since nothing is fetched"
            raise self._error(f"refers to {error.ref}, which it does not hold. {advice}") from None
        except re.error as error:
            raise self._error(f"has the bad pattern {error.pattern!r}: {error}") from None
        for part in resource.subresources():
            if isinstance(part.contents, dict):
                self._check_parts(part, resolver.in_subresource(part))

    def _check_signature(self) -> None:
        declared = [*self._properties, *self.schema.get("required", ())]
        for name in declared:
            if not self._takes_any and name not in self._named:
                raise self._error(f"has {name!r}. Give the function that parameter, or **kwargs")
        is_complete = not self.schema.keys() & _MAY_ADD_PROPERTIES
        for name, each in self._named.items():
            if each.kind in (each.POSITIONAL_ONLY, each.VAR_POSITIONAL):
                raise self._error(f"gives keyword arguments, and the parameter {name} takes none")
            if is_complete and name not in declared and each.default is each.empty:
                raise self._error(f"lacks {name!r}. Add it, or give the parameter a default")

    def _error(self, problem: str) -> TypeError:
        return TypeError(f"The schema of the tool {self._tool} {problem}.")
