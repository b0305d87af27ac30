"""The MCP servers that are configured, and which of them the user lets start."""

import hashlib
import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from nod.base.errors import SettingsError
from nod.base.secret_values import is_secret_variable
from nod.config.editing import editing_settings
from nod.config.files import read_document, validated
from nod.config.mistakes import key_path
from nod_protocol.settings import (
    McpApproval,
    McpFile,
    McpServer,
    RemoteServer,
    Settings,
    StdioServer,
)

PROJECT_FILE = ".mcp.json"
USER_FILE = "mcp.json"

Standing = Literal["approved", "pending", "rejected"]

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}")


@dataclass(frozen=True)
class Configured:
    name: str
    source: Literal["client", "project", "user"]
    entry: McpServer
    """As it was written, with no variable expanded."""
    standing: Standing = "approved"

    @property
    def how_to_approve(self) -> str:
        words = ["--", self.name] if self.name.startswith("-") else [self.name]
        return f"To use it in new sessions, run in the project: nod mcp approve {shlex.join(words)}"


def configured_servers(
    cwd: Path, settings: Settings, home: Path | None = None, client: Mapping[str, McpServer] = {}
) -> tuple[list[Configured], list[SettingsError]]:
    """The servers, and the mistakes in their files. Without `home`, the user's file is not read.

    The client wins a name over the project, and an approved server of the project over the user.
    """
    found = [Configured(name, "client", entry) for name, entry in client.items()]
    entries, mistakes = _read(cwd / PROJECT_FILE)
    found += [
        Configured(name, "project", entry, _standing(entry, settings.mcp_approvals.get(name)))
        for name, entry in entries.items()
        if name not in client
    ]
    if home is not None:
        taken = {each.name for each in found if each.standing == "approved"}
        entries, more = _read(home / USER_FILE)
        found += [Configured(name, "user", entries[name]) for name in entries if name not in taken]
        mistakes += more
    return found, mistakes


def save_answer(home: Path, cwd: Path, server: Configured, *, approved: bool) -> None:
    """Keep the user's answer on a project's server, for as long as its entry stays as it is."""
    answer = McpApproval(approved=approved, digest=_digest(server.entry))
    with editing_settings(home, cwd) as section:
        section.setdefault("mcp_approvals", {})[server.name] = answer.model_dump()


def variables_named(entry: McpServer, environ: Mapping[str, str]) -> list[str]:
    """Those that it expands, and the secret ones in its arguments, as in `docker run -e NAME`."""
    names = [found[1] for found in _VARIABLE.finditer(json.dumps(entry.model_dump()))]
    if isinstance(entry, StdioServer):
        words = re.findall(r"\w+", " ".join(entry.args))
        candidates = (word for word in words if word.isupper() or word in environ)
        names += [name for name in candidates if is_secret_variable(name, environ.get(name, ""))]
    return list(dict.fromkeys(names))


def variables_sent(entry: McpServer, environ: Mapping[str, str]) -> str:
    """A sentence for whoever is to approve it, if it names any."""
    names = ", ".join(f"${name}" for name in variables_named(entry, environ))
    return f"It will be sent your {names}." if names else ""


def expand(entry: McpServer, environ: Mapping[str, str]) -> McpServer:
    """With each `${VAR}` and `${VAR:-default}` replaced by its value."""

    def value_of(found: re.Match[str]) -> str:
        name, default = found.groups()
        if default is not None:
            return environ.get(name) or default
        if name not in environ:
            raise SettingsError(
                f"Its entry needs ${{{name}}}, which is not set, or is a provider's key. "
                f"Set another variable, or give a default as ${{{name}:-value}}."
            )
        return environ[name]

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: filled(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(filled, value))
        return _VARIABLE.sub(value_of, value)

    return entry.model_validate(filled(entry.model_dump()))


def _read(path: Path) -> tuple[dict[str, McpServer], list[SettingsError]]:
    try:
        document = read_document(path)
        written = validated(document, McpFile, source=str(path)).mcp_servers if document else {}
    except SettingsError as error:
        return {}, [error]
    entries: dict[str, McpServer] = {}
    mistakes = []
    for name, entry in written.items():
        source = f"{path}: {key_path(['mcpServers', name])}"
        try:
            if isinstance(entry, dict) and ("url" in entry or entry.get("type") in ("http", "sse")):
                entries[name] = validated(entry, RemoteServer, source=source)
            else:
                entries[name] = validated(entry, StdioServer, source=source)
        except SettingsError as error:
            mistakes.append(error)
    return entries, mistakes


def _standing(entry: McpServer, answer: McpApproval | None) -> Standing:
    if answer is None or answer.digest != _digest(entry):
        return "pending"
    return "approved" if answer.approved else "rejected"


def _digest(entry: McpServer) -> str:
    """Blind to layout, key order and line ends, which a checkout or a formatter may change."""
    return hashlib.sha256(json.dumps(entry.model_dump(), sort_keys=True).encode()).hexdigest()
