"""One tool of a server, as the pipeline sees it."""

import re
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

from pydantic import RootModel

from nod.base import json_text
from nod.base.errors import ToolError
from nod.base.redaction import redact, redact_json
from nod.engine import Call
from nod.tools.mcp.aliases import alias
from nod.tools.mcp.server import Server
from nod_protocol.record import Access, Code, Report, ToolAccess
from nod_protocol.tools import Tool, ToolSpec

if TYPE_CHECKING:
    from nod.tools.mcp.offers import Offer

_LONGEST_MISFIT = 300
_MOST_RECORDED_BYTES = 50_000


class Arguments(RootModel[dict[str, Any]]):
    """Any object. The server's own schema is applied in `access`."""


class McpTool(Tool[Arguments, Report, Call]):
    """Always sensitive and never parallel: its hints are the word of the one being trusted."""

    def __init__(self, server: Server, offer: "Offer", description_bytes: int | None) -> None:
        self._server = server
        self._offer = offer
        redacted = partial(redact_json, secrets=server.secrets, urls=False)
        self.spec = ToolSpec(
            name=alias(server.name, redacted(offer.name)),
            description=_cut(redacted(offer.description), description_bytes),
            parameters={"type": "object", "properties": {}} | redacted(offer.input_schema),
            arguments=Arguments,
            result=Report,
            capability="mcp",
            title=re.sub("[{}]", "", f"{server.name}: {redacted(offer.title)}"),
        )

    async def access(self, arguments: Arguments, call: Call) -> Access:
        if misfits := self._offer.misfits_of_arguments(arguments.root):
            words = "The arguments do not fit: {}. Nothing ran. Correct them and call again."
            self._refuse(Code.INVALID_ARGS, words, misfits)
        return ToolAccess()

    async def run(self, arguments: Arguments, call: Call) -> Report:
        from nod.tools.mcp.content import render

        result = await self._server.call(self._offer.name, arguments.root, call.show)
        text, images = render(result)
        if result.is_error:
            raise ToolError(text)
        structured = result.structured_content
        if misfits := self._offer.misfits_of_result(structured):
            words = (
                "The tool ran, but its result does not fit its schema: {}. "
                "Check what it did before you repeat it."
            )
            self._refuse(Code.INVALID_TOOL_OUTPUT, words, misfits)
        details = None if structured is None else {"structured": structured}
        return Report(text=text, images=images, details=details)

    def report(self, result: Report) -> Report:
        """A program gets the structured result whatever its size. The record does not."""
        is_small = len(json_text.dumps(result.details)) <= _MOST_RECORDED_BYTES
        return result if is_small else result.model_copy(update={"details": None})

    def _refuse(self, code: Code, words: str, misfits: list[str]) -> NoReturn:
        causes = (_cut(redact(each, self._server.secrets), _LONGEST_MISFIT) for each in misfits)
        raise ToolError(words.format("; ".join(causes)), code=code)


def _cut(text: str, most_bytes: int | None) -> str:
    whole, mark = text.encode(errors="replace"), "…".encode()
    if most_bytes is None or len(whole) <= most_bytes:
        return text
    kept = whole[: max(most_bytes - len(mark), 0)].decode(errors="ignore")
    return kept + mark[:most_bytes].decode(errors="ignore")
