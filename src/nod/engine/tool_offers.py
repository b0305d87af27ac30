"""Which tools a request holds. The others are folded, and the finder gives them on demand."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Protocol, runtime_checkable

from nod.base import json_text
from nod.engine.offered_schema import offered_schema
from nod.engine.session import EngineSession
from nod.engine.tool import Tool
from nod.record.conversation import CHARACTERS_PER_TOKEN
from nod_protocol.record import ToolOffer
from nod_protocol.tools import CAPABILITIES
from nod_protocol.tools.finder import FindToolsTool, UseToolTool

MAX_CATALOG_SHARE = 0.05
"""Of the window, for `tool_offer: auto`."""

_CORE = ("files", "commands")
_MCP = "mcp__"
_FINDER = FindToolsTool, UseToolTool


@runtime_checkable
class Conditional(Protocol):
    """A tool that is offered only where it can work. A call of it by name still says why not."""

    def can_work(self) -> bool: ...


def working_tools(session: EngineSession) -> list[Tool]:
    """By name, and without the finder's own."""
    return [
        tool
        for _, tool in sorted(session.registry.tools.items())
        if not isinstance(tool, _FINDER) and (not isinstance(tool, Conditional) or tool.can_work())
    ]


def offer_of(tool: Tool, session: EngineSession) -> ToolOffer:
    spec = tool.spec
    parameters = offered_schema(spec.parameters)
    if spec.capability == "commands" and not session.sandboxed:
        parameters.get("properties", {}).pop("unconfined", None)
    return ToolOffer(name=spec.name, description=spec.description, parameters=parameters)


def group_of(tool: Tool) -> str:
    """What folds together: an MCP server, as `mcp__name`, or a capability. Else the tool alone."""
    spec = tool.spec
    if spec.capability == "mcp":
        return _MCP + spec.name.removeprefix(_MCP).partition("__")[0]
    return spec.capability if spec.capability in CAPABILITIES else spec.name


def choose_offers(session: EngineSession) -> list[ToolOffer]:
    """It depends only on the tools, the settings, the sandbox's switch and the model."""
    tools = working_tools(session)
    offers = {tool.spec.name: offer_of(tool, session) for tool in tools}
    folded: list[Tool] = []
    for more in _to_fold(session, tools, offers):
        folded += more
        for tool in more:
            del offers[tool.spec.name]
    if _is_brief(session):
        briefs = (tool for tool in tools if tool.spec.brief and tool.spec.name in offers)
        offers |= {tool.spec.name: brief_offer(tool) for tool in briefs}
    finder = _finder_offers(folded) if folded else []
    return sorted([*offers.values(), *finder], key=lambda offer: offer.name)


def _to_fold(
    session: EngineSession, tools: list[Tool], offers: dict[str, ToolOffer]
) -> Iterator[list[Tool]]:
    """The caller takes each batch out of `offers` before it asks for the next."""
    setting, cap = session.settings.tool_offer, session.model.max_tools or float("inf")
    if setting == "all":
        return
    is_brief = _is_brief(session)
    sizes = {name: len(json_text.dumps(offer)) for name, offer in offers.items()}
    room = MAX_CATALOG_SHARE * session.window * CHARACTERS_PER_TOKEN

    def is_over_cap() -> bool:
        return len(offers) + len(_FINDER) * (len(offers) < len(tools)) > cap

    def must_fold() -> bool:
        is_too_long = sum(sizes[name] for name in offers) > room
        return setting == "core" or is_brief or is_too_long or is_over_cap()

    def is_core(tool: Tool) -> bool:
        return bool(tool.spec.brief) if is_brief else tool.spec.capability in _CORE

    groups: dict[str, list[Tool]] = defaultdict(list)
    for tool in tools:
        groups[group_of(tool)].append(tool)
    servers = [members for members in groups.values() if members[0].spec.capability == "mcp"]
    servers.sort(key=lambda members: -sum(sizes[tool.spec.name] for tool in members))
    built_in = (tool for tool in tools if tool.spec.capability in CAPABILITIES.keys() - {"mcp"})
    for batch in (*servers, [tool for tool in built_in if not is_core(tool)]):
        if must_fold():
            yield batch
    for tool in reversed(tools):  # The embedding program's own fold only for the provider's cap.
        if tool.spec.capability not in CAPABILITIES and is_over_cap():
            yield [tool]


def _is_brief(session: EngineSession) -> bool:
    return session.model.is_small and session.settings.tool_offer == "auto"


def brief_offer(tool: Tool) -> ToolOffer:
    """A small model fills in every argument that it sees, mostly wrongly. All are still taken."""
    spec, whole = tool.spec, tool.spec.parameters
    assert spec.brief is not None
    names = spec.brief.arguments.items()
    parameters = {
        "type": "object",
        "properties": {name: {"type": whole["properties"][own]["type"]} for name, own in names},
        "required": [name for name, own in names if own in whole["required"]],
    }
    return ToolOffer(name=spec.name, description=spec.brief.description, parameters=parameters)


def _finder_offers(folded: list[Tool]) -> list[ToolOffer]:
    groups = sorted({group_of(tool) for tool in folded})
    names = ", ".join(group.removeprefix(_MCP) for group in groups)
    find, use = (stub.spec for stub in _FINDER)
    return [
        ToolOffer(name=spec.name, description=words, parameters=offered_schema(spec.parameters))
        for spec, words in ((find, f"{find.description} {names}."), (use, use.description))
    ]
