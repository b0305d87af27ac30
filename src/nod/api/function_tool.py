"""`@nod.tool`: a tool from a function, with its types or a JSON Schema."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated, Any, Generic, ParamSpec, TypeVar, get_origin, get_type_hints, overload

from pydantic import AfterValidator, BaseModel, ConfigDict, RootModel, create_model

from nod.api.callbacks import call_function
from nod.api.docstrings import read_docstring
from nod.api.tool_results import report_of, with_image_parts
from nod.engine import Call
from nod_protocol.record import Report, ToolKind
from nod_protocol.tools import Tool, ToolSpec

P = ParamSpec("P")
R = TypeVar("R")


class FunctionTool(Tool[BaseModel, Any, Call], Generic[P, R]):
    """A tool that can still be called as the function that it was."""

    def __init__(
        self,
        function: Callable[P, R],
        name: str | None = None,
        description: str | None = None,
        schema: Mapping[str, Any] | None = None,
        **traits: Any,
    ) -> None:
        self._function = function
        name = name or function.__name__
        if not re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
            raise TypeError(f"Providers refuse the name {name!r}. Use letters, digits, _ and -.")
        hints = get_type_hints(function, include_extras=True)
        self._call_parameters = [key for key, it in hints.items() if Call in (it, get_origin(it))]
        signature = inspect.signature(function).parameters
        taken = [each for key, each in signature.items() if key not in self._call_parameters]
        docstring = inspect.getdoc(function) or ""
        if schema is None:
            arguments = _typed_arguments(name, taken, hints)
            parameters = arguments.model_json_schema()
            docstring, described = read_docstring(docstring)
            for key, each in parameters.get("properties", {}).items():
                if described.get(key):
                    each.setdefault("description", described[key])
            self._keywords: Callable[[Any], dict[str, Any]] = _typed_keywords
        else:
            from nod.api.schema_arguments import SchemaArguments  # It imports jsonschema.

            given = SchemaArguments(name, schema, taken)
            arguments, parameters, self._keywords = given.model, given.schema, given.keywords
        result: Any = Annotated[hints.get("return", Any), AfterValidator(with_image_parts)]
        self.spec = ToolSpec(
            name=name,
            description=description or docstring or (schema or {}).get("description", ""),
            parameters=parameters,
            arguments=arguments,
            result=create_model(f"{name} result", __base__=RootModel, root=(result, ...)),
            **traits,
        )

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._function(*args, **kwargs)

    async def run(self, arguments: BaseModel, call: Call) -> Any:
        function: Callable[..., Any] = self._function
        given = self._keywords(arguments) | dict.fromkeys(self._call_parameters, call)
        return await call_function(partial(function, **given))

    def report(self, result: Any) -> Report:
        return report_of(result.root)


_PREFIX = "argument_"
_STRICT = ConfigDict(
    strict=True, extra="forbid", alias_generator=lambda key: key.removeprefix(_PREFIX)
)
_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


def _typed_arguments(
    name: str, parameters: list[inspect.Parameter], hints: dict[str, Any]
) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for parameter in parameters:
        key = parameter.name
        if key not in hints or parameter.kind not in _BY_NAME:
            raise TypeError(f"The parameter {key} of the tool {name} needs a name and a type.")
        default = ... if parameter.default is parameter.empty else parameter.default
        # Under another name, since `json` or `copy` would shadow a part of the model.
        fields[_PREFIX + key] = (hints[key], default)
    return create_model(name, __config__=_STRICT, **fields)


def _typed_keywords(arguments: BaseModel) -> dict[str, Any]:
    return {key.removeprefix(_PREFIX): value for key, value in arguments}


@overload
def tool(function: Callable[P, R], /) -> FunctionTool[P, R]: ...


@overload
def tool(
    *,
    name: str | None = None,
    description: str | None = None,
    schema: Mapping[str, Any] | None = None,
    sensitive: bool = False,
    parallel: bool = False,
    kind: ToolKind = "other",
    title: str | None = None,
) -> Callable[[Callable[P, R]], FunctionTool[P, R]]: ...


def tool(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Make a tool of a typed function. Its docstring is what the model is told about it.

    The docstring's `Args` describe the arguments. Bytes that it returns may be an image.

    A plain function runs in a thread. A parameter of the type `nod.Call` is given the call. A
    `sensitive` tool needs permission, and a `parallel` one may overlap its neighbours.

    With a JSON `schema`, that decides what the arguments may be, and the function needs no types.
    """
    make: Callable[..., Any] = partial(FunctionTool, **{"sensitive": False, **options})
    return make(function) if function else make
