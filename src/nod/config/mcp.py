"""The configured MCP servers, and the user's approvals of a project's servers."""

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
from nod.config.error_messages import key_path
from nod.config.files import read_document, validate
from nod.config.settings.editing import editing_settings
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

ApprovalStatus = Literal["approved", "pending", "rejected"]

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}")


@dataclass(frozen=True)
class ConfiguredServer:
    name: str
    source: Literal["client", "project", "user"]
    entry: McpServer
    """As it was written, with no variable expanded."""
    status: ApprovalStatus = "approved"

    @property
    def how_to_approve(self) -> str:
        words = ["--", self.name] if self.name.startswith("-") else [self.name]
        return f"To use it in new sessions, run in the project: nod mcp approve {shlex.join(words)}"


def configured_servers(
    cwd: Path, settings: Settings, home: Path | None = None, client: Mapping[str, McpServer] = {}
) -> tuple[list[ConfiguredServer], list[SettingsError]]:
    """The servers, and the errors in their files. Without `home`, the user's file is not read.

    The client wins a name over the project, and an approved server of the project over the user.
    """
    found = [ConfiguredServer(name, "client", entry) for name, entry in client.items()]
    entries, errors = _read(cwd / PROJECT_FILE)
    found += [
        ConfiguredServer(name, "project", entry, _status(entry, settings.mcp_approvals.get(name)))
        for name, entry in entries.items()
        if name not in client
    ]
    if home is not None:
        taken = {each.name for each in found if each.status == "approved"}
        entries, more = _read(home / USER_FILE)
        names = (name for name in entries if name not in taken)
        found += [ConfiguredServer(name, "user", entries[name]) for name in names]
        errors += more
    return found, errors


def save_approval(home: Path, cwd: Path, server: ConfiguredServer, *, approved: bool) -> None:
    """Save the user's decision on a project's server. It holds until the entry changes."""
    answer = McpApproval(approved=approved, digest=_digest(server.entry))
    with editing_settings(home, cwd) as section:
        section.setdefault("mcp_approvals", {})[server.name] = answer.model_dump()


def referenced_variables(entry: McpServer, environ: Mapping[str, str]) -> list[str]:
    """The variables that the entry expands, and secret ones in its arguments (`-e NAME`)."""
    names = [found[1] for found in _VARIABLE.finditer(json.dumps(entry.model_dump()))]
    if isinstance(entry, StdioServer):
        words = re.findall(r"\w+", " ".join(entry.args))
        candidates = (word for word in words if word.isupper() or word in environ)
        names += [name for name in candidates if is_secret_variable(name, environ.get(name, ""))]
    return list(dict.fromkeys(names))


def variables_notice(entry: McpServer, environ: Mapping[str, str]) -> str:
    """A sentence for the approval prompt that lists the variables the server would get."""
    names = ", ".join(f"${name}" for name in referenced_variables(entry, environ))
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

    def expanded(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: expanded(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(expanded, value))
        return _VARIABLE.sub(value_of, value)

    return entry.model_validate(expanded(entry.model_dump()))


def _read(path: Path) -> tuple[dict[str, McpServer], list[SettingsError]]:
    try:
        document = read_document(path)
        written = validate(document, McpFile, source=str(path)).mcp_servers if document else {}
    except SettingsError as error:
        return {}, [error]
    entries: dict[str, McpServer] = {}
    errors = []
    for name, entry in written.items():
        source = f"{path}: {key_path(['mcpServers', name])}"
        try:
            if isinstance(entry, dict) and ("url" in entry or entry.get("type") in ("http", "sse")):
                entries[name] = validate(entry, RemoteServer, source=source)
            else:
                entries[name] = validate(entry, StdioServer, source=source)
        except SettingsError as error:
            errors.append(error)
    return entries, errors


def _status(entry: McpServer, answer: McpApproval | None) -> ApprovalStatus:
    if answer is None or answer.digest != _digest(entry):
        return "pending"
    return "approved" if answer.approved else "rejected"


def _digest(entry: McpServer) -> str:
    """A hash that ignores whitespace and key order, which a checkout or formatter may change."""
    return hashlib.sha256(json.dumps(entry.model_dump(), sort_keys=True).encode()).hexdigest()
