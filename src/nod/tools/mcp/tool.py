"""Adapts one tool of an MCP server to nod's `Tool`."""

import re
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import RootModel

from nod.base import json_text
from nod.base.errors import ToolError
from nod.base.redaction import redact, redact_json
from nod.engine import Call
from nod.engine.call_errors import invalid_arguments
from nod.tools.mcp.server import Server
from nod.tools.mcp.tool_names import qualified_name
from nod_protocol.record import Access, Code, Report, ToolAccess
from nod_protocol.tools import Tool, ToolSpec

if TYPE_CHECKING:
    from nod.tools.mcp.definition import ToolDefinition

_MAX_ERROR_BYTES = 300
_MAX_RECORDED_BYTES = 50_000


class Arguments(RootModel[dict[str, Any]]):
    """Any object. The server's own schema is applied in `access`."""


class McpTool(Tool[Arguments, Report, Call]):
    """Always sensitive and never parallel, since the server's own annotations are not trusted."""

    def __init__(
        self, server: Server, definition: "ToolDefinition", description_bytes: int | None
    ) -> None:
        self._server = server
        self._definition = definition
        redacted = partial(redact_json, secrets=server.secrets, urls=False)
        self.spec = ToolSpec(
            name=qualified_name(server.name, redacted(definition.name)),
            description=truncate(redacted(definition.description), description_bytes),
            parameters={"type": "object", "properties": {}} | redacted(definition.input_schema),
            arguments=Arguments,
            result=Report,
            capability="mcp",
            title=re.sub("[{}]", "", f"{server.name}: {redacted(definition.title)}"),
        )

    async def access(self, arguments: Arguments, call: Call) -> Access:
        if errors := self._definition.argument_errors(arguments.root):
            raise invalid_arguments(self._summary(errors))
        return ToolAccess()

    async def run(self, arguments: Arguments, call: Call) -> Report:
        from nod.tools.mcp.content import render

        result = await self._server.request(
            lambda connection: connection.call(self._definition, arguments.root, call.show), call
        )
        text, images = render(result)
        if result.is_error:
            raise ToolError(text)
        structured = result.structured_content
        if errors := self._definition.result_errors(structured):
            raise ToolError(
                f"The tool ran, but its result does not fit its schema: {self._summary(errors)}. "
                "Check what it did before you repeat it.",
                code=Code.INVALID_TOOL_OUTPUT,
            )
        details = None if structured is None else {"structured": structured}
        return Report(text=text, images=images, details=details)

    def report(self, result: Report) -> Report:
        """Keeps large structured content out of the record. A program still gets all of it."""
        is_small = len(json_text.dumps(result.details)) <= _MAX_RECORDED_BYTES
        return result if is_small else result.model_copy(update={"details": None})

    def _summary(self, errors: list[str]) -> str:
        secrets = self._server.secrets
        return "; ".join(truncate(redact(each, secrets), _MAX_ERROR_BYTES) for each in errors)


def truncate(text: str, max_bytes: int | None) -> str:
    whole, ellipsis = text.encode(errors="replace"), "…".encode()
    if max_bytes is None or len(whole) <= max_bytes:
        return text
    kept = whole[: max(max_bytes - len(ellipsis), 0)].decode(errors="ignore")
    return kept + ellipsis[:max_bytes].decode(errors="ignore")
