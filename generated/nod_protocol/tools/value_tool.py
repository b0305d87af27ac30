# Generated from the JSON Schemas. Do not edit.
"""The stub of a tool whose result is not a model: a number, a list, a union, any JSON."""

from abc import abstractmethod
from typing import Any, Generic, TypeVar

from pydantic import RootModel

from nod_protocol.record import Report
from nod_protocol.tools.tool import Arguments, Call, Tool

Value = TypeVar("Value")


class ValueTool(Tool[Arguments, Any, Call], Generic[Arguments, Value, Call]):
    """`run` returns the bare value. `report` gets it once it is validated, as `result.root`."""

    @abstractmethod
    async def run(self, arguments: Arguments, call: Call) -> Value:
        """Do the work. The arguments are valid, and permission has been given."""

    def report(self, result: RootModel[Value]) -> Report:
        """A string as it is, and any other value as JSON."""
        value = result.root
        return Report(text=value if isinstance(value, str) else result.model_dump_json())
