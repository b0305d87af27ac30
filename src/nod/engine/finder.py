"""`find_tools` and `use_tool`: the way to the tools that a request does not hold."""

import re

from nod.base import json_text
from nod.base.errors import ToolError
from nod.engine.session import EngineSession
from nod.engine.tool import Call, Tool
from nod.engine.tool_offers import group_of, offer_of, working_tools
from nod_protocol.record import Report, ToolOffer
from nod_protocol.tools import CAPABILITIES
from nod_protocol.tools.finder import (
    FindToolsArguments,
    FindToolsResult,
    FindToolsTool,
    UseToolArguments,
    UseToolResult,
    UseToolTool,
)

MAX_FOUND_TOOLS = 10

_FILLERS = {"a", "an", "and", "for", "in", "of", "on", "or", "the", "to", "tool", "with"}


class FindTools(FindToolsTool[Call]):
    def __init__(self, session: EngineSession) -> None:
        self._session = session

    async def run(self, arguments: FindToolsArguments, call: Call) -> FindToolsResult:
        session = self._session
        assert session.state.opening is not None
        offered = {offer.name: offer for offer in session.state.opening.tools}
        # A tool that is offered in brief is given whole here.
        folded = [
            it
            for it in working_tools(session)
            if offered.get(it.spec.name) != offer_of(it, session)
        ]
        found = _search(folded, arguments.query)
        room = (call.max_result_bytes or float("inf")) / 2  # The rest is for the names.
        shown: list[ToolOffer] = []
        for offer in (offer_of(tool, session) for tool in found[:MAX_FOUND_TOOLS]):
            if (room := room - len(json_text.dumps(offer))) < 0 and shown:
                break
            shown.append(offer)
        others = [tool.spec.name for tool in (found or folded)[len(shown) :]]
        return FindToolsResult(tools=shown, others=others)

    def report(self, result: FindToolsResult) -> Report:
        lines = [json_text.dumps(offer).decode() for offer in result.tools]
        lines.append("Call one with use_tool." if lines else "No tool fits those words.")
        if result.others:
            lines.append(f"Look up any of these by its name: {', '.join(result.others)}")
        return Report(text="\n".join(lines))


class UseTool(UseToolTool[Call]):
    """A model's call of it is unwrapped before it is run, so only a program's gets here."""

    async def run(self, arguments: UseToolArguments, call: Call) -> UseToolResult:
        raise ToolError(f"Call {arguments.name[:100]!r} by its own name.")


def _search(tools: list[Tool], query: str) -> list[Tool]:
    """The tools that `query` names, or else those that share words with it, the best first."""
    names = set(re.findall(r"[\w-]+", query))
    if (named := [tool for tool in tools if tool.spec.name in names]) and len(named) == len(names):
        return named
    wanted = _words(query)

    def score(tool: Tool) -> int:
        spec, group = tool.spec, group_of(tool)
        in_name = _words(f"{spec.name} {group}")
        in_text = _words(f"{spec.description} {CAPABILITIES.get(group, '')}")
        return 10 * (spec.name in names) + 3 * len(wanted & in_name) + len(wanted & in_text)

    return sorted(filter(score, tools), key=score, reverse=True)


def _words(text: str) -> set[str]:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    return {word.removesuffix("s") or word for word in re.findall(r"[^\W_]+", parted)} - _FILLERS
