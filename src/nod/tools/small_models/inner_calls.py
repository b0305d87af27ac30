"""Calls that one tool makes of another."""

from typing import Any

from nod.base.errors import ToolError
from nod.engine import Call
from nod.engine.tool import Outcome


async def call_or_fail(call: Call, name: str, **arguments: Any) -> Outcome:
    """If it fails, so does `call`, with the same code and words."""
    outcome = await call.call_tool(name, arguments)
    if code := outcome.result.code:
        raise ToolError(outcome.result.text.removeprefix(f"{code}: "), code=code)
    return outcome
