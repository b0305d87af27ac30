"""For tests of programs that embed nod: a scripted model, an ACP client, and schema checks."""

from typing import Any

from nod.providers.script import ScriptedModel
from nod.testing.client import RecordingClient, connect
from nod.testing.client_v2 import RecordingClientV2
from nod.testing.inputs import Checked
from nod.testing.method_checks import check_methods
from nod.testing.store_contract import StoreContract
from nod.testing.tool_checks import check_tool

__all__ = [
    "Checked",
    "RecordingClient",
    "RecordingClientV2",
    "ScriptedModel",
    "StoreContract",
    "call",
    "check_methods",
    "check_tool",
    "connect",
]


def call(tool: str, /, **arguments: Any) -> dict[str, Any]:
    """A reply for `ScriptedModel` that calls one tool."""
    return {"calls": [{"name": tool, "arguments": arguments}]}
