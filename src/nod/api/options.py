"""The options of an agent, and of each of its sessions."""

import os
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, TypedDict

from nod.engine import Answers, Editor, SessionContext, Tool
from nod.providers import LanguageModel
from nod.record import Store
from nod_protocol import tools
from nod_protocol.record import (
    Approval,
    ApprovalRequest,
    Kind,
    Mode,
    Questionnaire,
    SystemPrompt,
    Watcher,
)
from nod_protocol.settings import McpServer, Preset, RemoteServer, StdioServer

Folder = str | os.PathLike[str]


class _SharedOptions(TypedDict, total=False):
    directories: Sequence[Folder]
    """More roots for the tools. A session has the agent's and its own."""
    system_prompt: str | SystemPrompt | None
    """A string is added to nod's own instructions."""
    mcp_servers: Mapping[str, McpServer]
    """By name. A session has the agent's and its own."""
    on_permission: Callable[[ApprovalRequest], Awaitable[Approval | None]] | None
    """Asks the user about a call that nothing else settles. Without it, such calls are denied."""
    on_question: Callable[[Questionnaire], Awaitable[Answers | None]] | None
    """Puts the model's questions to the user."""


class SessionOptions(_SharedOptions, total=False):
    """What is not given is as the agent has it."""

    cwd: Folder
    """The folder to work in: by default the workspace, or where a saved session was made."""
    editor: Editor
    """Reads and writes text files in place of the disk."""


class AgentOptions(_SharedOptions, total=False):
    model: str | LanguageModel | None
    """`provider/id`, or a model of your own. It wins over a session's saved choice."""
    tools: Iterable[Tool]
    """Beside the built-in ones. One with a built-in's name replaces it, and its checks too."""
    watchers: Iterable[Watcher[SessionContext]]
    """They watch every session, those of child agents too."""
    mode: Mode | None
    """The permission mode, until a session sets its own."""
    preset: str | Preset | None
    """Which built-in tools are offered."""
    settings: Mapping[str, Any]
    """As in the settings file, and stronger than every other layer."""
    personal: bool
    """Sessions are the machine user's, with their instructions, skills, memories and chats."""
    user_mcp: bool
    """Also start the servers of the user's own `mcp.json`."""
    home: Folder | None
    """By default `$NOD_HOME` or `~/.nod`. With None, nothing there is read and nothing is kept."""
    store: Store | None
    """Where records go, if not to files in the home."""
    kinds: Iterable[Kind]
    """Kinds of entry of your own."""


def check_options(given: Mapping[str, Any], options: type) -> None:
    """Refuse a misspelt option, as Python would if each were a parameter, and the likely slips."""
    if isinstance(given.get("directories"), str):
        raise TypeError("`directories` is a list of folders.")
    for name, server in given.get("mcp_servers", {}).items():
        if not isinstance(server, StdioServer | RemoteServer):
            raise TypeError(f"The MCP server {name} must be a nod.StdioServer or nod.RemoteServer.")
    known = options.__annotations__
    for name in set(given) - known.keys():
        guess = "".join(f" Did you mean {each!r}?" for each in get_close_matches(name, known, 1))
        raise TypeError(f"There is no option {name!r}.{guess}")


def check_parts(parts: Iterable[object]) -> None:
    """A guard with a misspelt name would never run, and nobody would know."""
    for part in parts:
        if not isinstance(part, tools.Tool | Watcher):
            raise TypeError(f"{part!r} is no tool or watcher. A function needs @nod.tool.")
        for name in dir(type(part)) if isinstance(part, Watcher) else ():
            if name.startswith("on_") and not hasattr(Watcher, name):
                raise TypeError(f"{type(part).__name__}.{name} is not a fact that can be watched.")


def is_guard(part: object) -> bool:
    """Whether a tool or watcher of the embedding program can stop or change a built-in call."""
    if isinstance(part, tools.Tool) and part.spec.name in tools.TOOLS:
        return True
    checks = ("on_tool_before", "on_tool_after", "on_request_prepare")
    return isinstance(part, Watcher) and any(
        getattr(type(part), name) is not getattr(Watcher, name) for name in checks
    )


def as_settings(options: AgentOptions) -> dict[str, Any]:
    """The strongest layer of settings."""
    layer = dict(options.get("settings", {}))
    if mode := options.get("mode"):
        layer["permission_mode"] = mode
    match options.get("preset"):
        case str(name):
            layer["preset"] = name
        case Preset() as own:
            layer |= {"preset": "own", "presets": {"own": own.model_dump(exclude_unset=True)}}
    return layer
