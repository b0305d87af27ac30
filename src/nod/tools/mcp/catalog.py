"""What a server offers: its tools, prompts, resources and instructions."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import anyio
from mcp import Client, MCPError, types
from pydantic import ValidationError

from nod.system.threads import in_thread
from nod.tools.mcp.definition import ToolDefinition, resource_tools

_MAX_PAGES = 100
_MAX_TOOLS = 1000
_MAX_LIST_BYTES = 4 * 1024 * 1024
_MAX_SIDE_LIST_SECONDS = 10

Lister = Callable[..., Awaitable[types.PaginatedResult]]


class ListTooLong(ValueError):
    def __init__(self, message: str, items: list[Any]) -> None:
        super().__init__(message)
        self.items = items


@dataclass(frozen=True)
class Catalog:
    tools: Sequence[ToolDefinition]
    prompts: Sequence[types.Prompt]
    instructions: str


async def read_catalog(client: Client) -> Catalog:
    """Only a failure to list the tools is an error: they are what a server is mostly there for."""
    offers = client.server_capabilities
    listed = [] if offers.tools is None else await _all(client.list_tools, "tools")
    tools = await in_thread(list, map(ToolDefinition, listed))
    prompts = [] if offers.prompts is None else await _some(client.list_prompts, "prompts")
    if offers.resources is not None and await _has_resources(client):
        tools += await in_thread(resource_tools)
    return Catalog(tools, prompts, client.instructions or "")


async def resource_lines(client: Client) -> list[str]:
    lines = []
    for lister, field in _resource_listers(client):
        note = []
        try:
            items = await _all(lister, field)
        except ListTooLong as error:
            items, note = error.items, [f"[{error}. The rest is left out.]"]
        except MCPError as error:
            if error.code != types.METHOD_NOT_FOUND:
                raise
            items = []
        lines += [f"{_key(each)} ({each.name}) {each.description or ''}".rstrip() for each in items]
        lines += note
    return lines


def _resource_listers(client: Client) -> list[tuple[Lister, str]]:
    return [
        (client.list_resources, "resources"),
        (client.list_resource_templates, "resource_templates"),
    ]


async def _has_resources(client: Client) -> bool:
    """MCP's SDKs declare the capability for a server that has none."""
    for lister, field in _resource_listers(client):
        with anyio.move_on_after(_MAX_SIDE_LIST_SECONDS), suppress(MCPError, ValidationError):
            if getattr(page := await lister(), field) or page.next_cursor:
                return True
    return False


async def _some(lister: Lister, field: str) -> list[Any]:
    with anyio.move_on_after(_MAX_SIDE_LIST_SECONDS), suppress(MCPError, ValidationError):
        try:
            return await _all(lister, field)
        except ListTooLong as error:
            return error.items
    return []


async def _all(lister: Lister, field: str) -> list[Any]:
    """An empty cursor is a cursor. Some servers mean the end by it, and then repeat or refuse."""
    found: dict[str, Any] = {}
    cursor, count, size = None, 0, 0
    subject = f"Its list of {field.replace('_', ' ')} has more than"
    for _ in range(_MAX_PAGES):
        try:
            page = await lister(cursor=cursor)
        except MCPError:
            if cursor != "":
                raise
            return list(found.values())
        items = getattr(page, field)
        if cursor == "" and all(_key(each) in found for each in items):
            return list(found.values())
        for each in items:
            found.setdefault(_key(each), each)
        count += len(items)
        size += len(page.model_dump_json(exclude_none=True))
        if count > _MAX_TOOLS or size > _MAX_LIST_BYTES:
            limit = f"{_MAX_TOOLS:,} {field.replace('_', ' ')} or {_MAX_LIST_BYTES >> 20} MiB"
            raise ListTooLong(f"{subject} {limit}", list(found.values())[:_MAX_TOOLS])
        if page.next_cursor is None:
            return list(found.values())
        cursor = page.next_cursor
    raise ListTooLong(f"{subject} {_MAX_PAGES} pages", list(found.values()))


def _key(item: Any) -> str:
    return str(getattr(item, "uri", None) or getattr(item, "uri_template", None) or item.name)
