"""The options of an agent and of its sessions, and their checked form for the runtime."""

import os
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypedDict

from nod.api.callbacks import Callback, as_async
from nod.base.errors import SettingsError
from nod.config.home import default_home
from nod.engine import Answers, Editor, Extension, SessionContext, Tool
from nod.providers import LanguageModel
from nod.record import Store
from nod.runtime.config import AgentConfig, Overrides, SessionConfig
from nod.runtime.live_session import LiveSession
from nod.runtime.questions import Attachment
from nod_protocol import tools
from nod_protocol.record import (
    Approval,
    ApprovalRequest,
    Kind,
    Mode,
    Questionnaire,
    SystemPrompt,
    Upgrade,
    Watcher,
)
from nod_protocol.settings import McpServer, Preset, RemoteServer, StdioServer

Folder = str | os.PathLike[str]


class _Overridable(TypedDict, total=False):
    model: str | LanguageModel | None
    """`provider/id`, or a model of your own. It wins over a session's saved choice."""
    tools: Iterable[Tool]
    """Beside the built-in ones and the agent's. One of the same name is replaced, checks too."""
    watchers: Iterable[Watcher[SessionContext]]
    """They watch child agents too. A session has the agent's and its own."""
    settings: Mapping[str, Any]
    """As in the settings file, and stronger than every other layer. A session's are strongest."""


class _SharedOptions(_Overridable, total=False):
    deps: Any
    """What a tool reads as `call.deps`, such as a database and a user. It is never recorded."""
    directories: Sequence[Folder]
    """More roots for the tools. A session has the agent's and its own."""
    system_prompt: str | SystemPrompt | None
    """A string is added to nod's own instructions."""
    mcp_servers: Mapping[str, McpServer]
    """By name. A session has the agent's and its own."""
    on_permission: Callback[ApprovalRequest, Approval] | None
    """Asks the user about a call that nothing else settles. Without it, such calls are denied."""
    on_question: Callback[Questionnaire, Answers] | None
    """Puts the model's questions to the user."""


class SessionOptions(_SharedOptions, total=False):
    """What is not given is as the agent has it."""

    cwd: Folder
    """The folder to work in: by default the workspace, or where a saved session was made."""
    editor: Editor
    """Reads and writes text files in place of the disk."""


class AgentOptions(_SharedOptions, total=False):
    mode: Mode | None
    """The permission mode, until a session sets its own."""
    preset: str | Preset | None
    """Which built-in tools are offered."""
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
    upgrades: Iterable[Upgrade]
    """How to read the older versions of those."""


def _check_options(given: Mapping[str, Any], options: type) -> None:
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


def agent_config(workspace: Folder, options: AgentOptions) -> AgentConfig:
    _check_options(options, AgentOptions)
    own = _overrides(options)
    home = options["home"] if "home" in options else default_home(os.environ)
    return AgentConfig(
        workspace=absolute(workspace),
        home=None if home is None else absolute(home),
        environ=dict(os.environ),
        store=options.get("store"),
        kinds=tuple(options.get("kinds", ())),
        upgrades=_checked_upgrades(options.get("upgrades", ())),
        settings=_as_settings(options),
        model=own.model,
        extensions=own.extensions,
        has_own_guards=bool(own.guarding),
        user_mcp=options.get("user_mcp", False),
        directories=tuple(map(absolute, options.get("directories", ()))),
        system_prompt=_as_system_prompt(options.get("system_prompt")),
        mcp_servers=options.get("mcp_servers", {}),
    )


def _overrides(options: _Overridable) -> Overrides:
    own_tools, watchers = tuple(options.get("tools", ())), tuple(options.get("watchers", ()))
    extensions: tuple[Extension, ...] = (*own_tools, *watchers)
    _check_extensions(extensions)
    model, settings = options.get("model"), options.get("settings", {})
    if not isinstance(model, str | LanguageModel | None):
        raise TypeError(f"The model must be `provider/id` or a nod.LanguageModel, not {model!r}.")
    guards = {
        "tools": any(map(_is_guard, own_tools)),
        "watchers": any(map(_is_guard, watchers)),
        "settings": "hooks" in settings,
    }
    return Overrides(
        extensions=extensions,
        model=model,
        settings=deepcopy(dict(settings)),
        named=frozenset(options.keys() & _Overridable.__annotations__),
        guarding=frozenset(filter(guards.get, guards)),
    )


def _checked_upgrades(given: Iterable[object]) -> tuple[Upgrade, ...]:
    upgrades = []
    for each in given:
        if not isinstance(each, Upgrade):
            raise TypeError(f"{each!r} is no upgrade. Pass an instance of a stub's subclass.")
        upgrades.append(each)
    return tuple(upgrades)


def session_config(
    agent: AgentConfig, options: SessionOptions, roots: tuple[Path, ...]
) -> SessionConfig:
    _check_options(options, SessionOptions)
    return SessionConfig(
        cwd=absolute(options["cwd"]) if "cwd" in options else None,
        directories=tuple(map(absolute, options.get("directories", ()))),
        mcp_servers=options.get("mcp_servers", {}),
        system_prompt=_as_system_prompt(options.get("system_prompt", agent.system_prompt)),
        roots=roots,
        overrides=_overrides(options),
        sets_the_rest=bool(options.keys() & {"cwd", "directories", "mcp_servers", "system_prompt"}),
    )


def attachment(
    agent: AgentOptions, options: SessionOptions, config: SessionConfig, live: LiveSession
) -> Attachment:
    """Only a handle that brings neither `deps` nor overrides takes another's: the oldest one's."""
    deps, overrides = options.get("deps", agent.get("deps")), config.overrides
    if live.users.attached and not overrides.named and "deps" not in options:
        deps, overrides = live.users.attached[0].deps, live.users.attached[0].overrides
    return Attachment(
        on_permission=as_async(options.get("on_permission", agent.get("on_permission"))),
        on_question=as_async(options.get("on_question", agent.get("on_question"))),
        editor=options.get("editor", Editor()),
        deps=deps,
        overrides=overrides,
    )


def absolute(path: Folder) -> Path:
    try:
        return Path(os.path.abspath(path))
    except FileNotFoundError:
        raise SettingsError(
            f"The current folder has been deleted, so the path {os.fspath(path)!r} leads nowhere. "
            "Change to another folder, or give an absolute path."
        ) from None


def _check_extensions(extensions: Iterable[object]) -> None:
    """A guard with a misspelt name would never run, and nobody would know."""
    for each in extensions:
        if not isinstance(each, tools.Tool | Watcher):
            raise TypeError(f"{each!r} is no tool or watcher. A function needs @nod.tool.")
        for name in dir(type(each)) if isinstance(each, Watcher) else ():
            if name.startswith("on_") and not hasattr(Watcher, name):
                raise TypeError(f"{type(each).__name__}.{name} is not a fact that can be watched.")


def _is_guard(extension: Extension) -> bool:
    """Whether a tool or watcher of the embedding program can stop or change a built-in call."""
    if isinstance(extension, tools.Tool) and extension.spec.name in tools.TOOLS:
        return True
    checks = ("on_tool_before", "on_tool_after", "on_request_prepare")
    return isinstance(extension, Watcher) and any(
        getattr(type(extension), name) is not getattr(Watcher, name) for name in checks
    )


def _as_system_prompt(given: str | SystemPrompt | None) -> SystemPrompt | None:
    return SystemPrompt(mode="append", text=given) if isinstance(given, str) else given


def _as_settings(options: AgentOptions) -> dict[str, Any]:
    layer = dict(options.get("settings", {}))
    if mode := options.get("mode"):
        layer["permission_mode"] = mode
    match options.get("preset"):
        case str(name):
            layer["preset"] = name
        case Preset() as own:
            layer |= {"preset": "own", "presets": {"own": own.model_dump(exclude_unset=True)}}
    return layer
