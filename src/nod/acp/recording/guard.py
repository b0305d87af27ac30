"""Decides what of a recording may reach the client. A recording is untrusted input."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nod.acp.extension_capabilities import has_capability
from nod.acp.recording.json_walk import at, list_at, objects, text_at
from nod.system.paths import resolve

_HARMLESS = {
    *("session/update", "session/request_permission", "auth/status_update", "$/cancel_request"),
    *("elicitation/create", "elicitation/complete"),
}
_FILE_METHODS = {"fs/read_text_file": "readTextFile", "fs/write_text_file": "writeTextFile"}
_FILE_PARAMS = {"sessionId", "path", "content", "line", "limit", "_meta"}
_SIGN_IN_FIELDS = ("id", "methodId", "type", "name", "description")
_MAX_PATH_CHARACTERS = 4096
EFFECTS = ("fs/write_text_file", "terminal/create")


@dataclass
class Guard:
    allows_terminals: bool = False
    allows_outside: bool = False
    allows_extensions: bool = False
    initialize: Any = None
    """The params of the live client's `initialize`."""
    roots: list[str] = field(default_factory=list)
    """The folders that the live client opened sessions in. The recording never adds one."""

    def objection(self, method: str, params: Any) -> str | None:
        """Why a request or a notification is not sent, if it is not."""
        if method in _FILE_METHODS:
            if objection := None if self.allows_outside else self._file_objection(params):
                return f"{objection}. To send it, add --allow-outside"
        elif method.startswith("terminal/"):
            if not self.allows_terminals:
                return "it is part of running a command. To send it, add --allow-terminals"
        elif method not in _HARMLESS and not self.allows_extensions:
            return "what it does is unknown. To send it, add --allow-extensions"
        needed = _capability(method, params)
        tops = ("clientCapabilities", "capabilities")
        if needed and not any(has_capability(self.initialize, (top, *needed)) for top in tops):
            return f"the client did not advertise {'.'.join(needed)}"
        return None

    def trim(self, answer: Any, live_params: Any) -> None:
        """Remove from a result, or an error's data, what would lead the client to run a program
        or to open another folder."""
        for each in () if self.allows_terminals else objects(answer):
            for key in [it for it in each if it.casefold() == "authmethods"]:
                each[key] = [
                    {name: method[name] for name in _SIGN_IN_FIELDS if name in method}
                    for method in list_at(each, key)
                    if _is_agent_sign_in(method)
                ]
        for session in list_at(answer, "sessions"):
            if isinstance(session, dict):
                session["cwd"] = text_at(live_params, "cwd") or [os.getcwd(), *self.roots][-1]
                session.pop("additionalDirectories", None)

    def _file_objection(self, params: Any) -> str | None:
        path = text_at(params, "path")
        # Some JSON readers would take a field such as `Path` in place of `path`.
        if not path or not _is_plain(path) or params.keys() - _FILE_PARAMS:
            return "its params are not one plain absolute path"
        # A client may follow links before it takes out `..`, or after.
        plain, roots = os.path.normpath(path), [resolve(each) for each in self.roots]
        reals = [Path(resolve(path)), Path(resolve(plain))]
        if not all(any(map(real.is_relative_to, roots)) for real in reals):
            return f"{path} is outside the client's folders"
        if any(_is_hidden(each, roots + self.roots) for each in (*reals, Path(plain))):
            return f"{path} is hidden, and such files hold secrets and commands to run"
        return None


def _is_plain(path: str) -> bool:
    """To a client on Windows, a backslash is a separator."""
    is_short = len(path) <= _MAX_PATH_CHARACTERS
    return is_short and os.path.isabs(path) and "\0" not in path and "\\" not in path


def _is_hidden(path: Path, roots: list[str]) -> bool:
    """Whether a name below the nearest root starts with a dot, as `.git` and `.mcp.json` do."""
    below = (path.relative_to(root).parts for root in roots if path.is_relative_to(root))
    return any(name.startswith(".") for name in min(below, key=len, default=()))


def _is_agent_sign_in(method: Any) -> bool:
    is_plain = isinstance(method, dict) and method.get("type", "agent") == "agent"
    return is_plain and not at(method, "_meta", "terminal-auth")


def _capability(method: str, params: Any) -> tuple[str, ...]:
    if method in _FILE_METHODS:
        return "fs", _FILE_METHODS[method]
    if method.startswith("elicitation/"):
        return "elicitation", text_at(params, "mode") or "url"
    return ("terminal",) if method.startswith("terminal/") else ()
