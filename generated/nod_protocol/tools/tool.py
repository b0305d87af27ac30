# Generated from the JSON Schemas. Do not edit.
"""What a schema declares about a tool, and the stub that every tool fills."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from nod_protocol.record import Access, Report, ToolAccess, ToolKind

Arguments = TypeVar("Arguments", bound=BaseModel)
Result = TypeVar("Result", bound=BaseModel)
Call = TypeVar("Call", contravariant=True)

TITLE_ARGUMENT = re.compile(r"{(\w+)}")
"""Where `ToolSpec.title` names an argument."""


@dataclass(frozen=True)
class Brief:
    """A tool in few words and few arguments."""

    description: str
    arguments: dict[str, str]
    """From the name that is offered to the argument's own.

    Ollama sorts arguments by name, and a small model writes them in that order. So the offered
    names sort as the arguments are best written: the file first, the old text before the new.
    """


@dataclass(frozen=True, kw_only=True)
class ToolSpec(Generic[Arguments, Result]):
    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON Schema of the arguments, as the model gets it."""
    arguments: type[Arguments]
    result: type[Result]
    capability: str | None = None
    kind: ToolKind = "other"
    sensitive: bool = True
    """Whether a call needs permission, unless `Tool.access` says otherwise."""
    parallel: bool = False
    """Whether a call may overlap its neighbours."""
    title: str | None = None
    """A call's title, with `{name}` for each argument to show."""
    location: str | None = None
    """The argument that holds the path which a call is about."""
    brief: Brief | None = None
    """How a small model is offered the tool. A built-in tool without one is folded for it."""


class Tool(ABC, Generic[Arguments, Result, Call]):
    """A tool. Only `run` is required."""

    spec: ToolSpec[Arguments, Result]

    @abstractmethod
    async def run(self, arguments: Arguments, call: Call) -> Result:
        """Do the work. The arguments are valid, and permission has been given."""

    async def access(self, arguments: Arguments, call: Call) -> Access | None:
        """What the call would touch, or None if it needs no permission. Changes nothing."""
        return ToolAccess() if self.spec.sensitive else None

    def report(self, result: Result) -> Report:
        """The result for the model to read and the client to show."""
        return Report(text=result.model_dump_json())
