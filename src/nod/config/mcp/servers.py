"""The configured MCP servers, and the user's approvals of a project's servers."""

import hashlib
import json
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nod.base.errors import SettingsError
from nod.base.terminal_text import escaped_line
from nod.config.mcp.files import PROJECT_FILE, USER_FILE, ServerFile, read_servers
from nod.config.mcp.variables import referenced_variables, variables_notice
from nod.config.settings.editing import editing_settings
from nod_protocol.settings import McpApproval, McpServer, Settings, StdioServer

ApprovalStatus = Literal["approved", "pending", "rejected"]

_EDITORS_FILES = (".vscode/mcp.json", ".cursor/mcp.json")
_CALL_LIMITS = ("include_tools", "exclude_tools", "timeout")
# A host must not pass for a password (`//evil#@good`), nor hide behind `${NAME:-?}`.
_URL_USER = re.compile(r"(?<=://)[^/?#\\{@]*(?=@)")
_URL_QUERY = re.compile(r"((?:^|[{}])[^{}?]*+\?)(?![^{}]*+\}).+")


@dataclass(frozen=True)
class ConfiguredServer:
    name: str
    source: Literal["client", "project", "user"]
    entry: McpServer
    """As it was written, with no variable expanded."""
    status: ApprovalStatus = "approved"

    @property
    def argument(self) -> str:
        """Its name as the last argument of a shell command."""
        return shlex.join(["--", self.name] if self.name.startswith("-") else [self.name])

    @property
    def how_to_approve(self) -> str:
        return f"To use it in new sessions, run in the project: nod mcp approve {self.argument}"

    def describe(self, environ: Mapping[str, str]) -> str:
        """One line with all that it runs or reaches. Of `env` and `headers`, only the names."""
        entry = self.entry
        if isinstance(entry, StdioServer):
            target = shlex.join([entry.command, *entry.args])
            more = {"env": ", ".join(entry.env), "envFile": entry.env_file, "cwd": entry.cwd}
        else:
            url = _URL_QUERY.sub(r"\1…", _URL_USER.sub("…", entry.url))
            target = f"{entry.type} {url}"
            more = {"headers": ", ".join(entry.headers), "headersHelper": entry.headers_helper}
            if oauth := entry.oauth:
                more |= {"issuer": oauth.issuer, "privateKeyFile": oauth.private_key_file}
        target += "".join(f" ({key}: {value})" for key, value in more.items() if value)
        return escaped_line(f"{target} {variables_notice(entry, environ)}".rstrip())


def configured_servers(
    cwd: Path, settings: Settings, home: Path | None = None, client: Mapping[str, McpServer] = {}
) -> tuple[list[ConfiguredServer], list[SettingsError]]:
    """The servers, and the errors in their files. Without `home`, the user's file is not read.

    The client wins a name over the project, and an approved server of the project over the user.
    A confined user's project has none, since servers run outside the sandbox.
    """
    found = [ConfiguredServer(name, "client", entry) for name, entry in client.items()]
    project = ServerFile() if settings.sandbox.roots else read_servers(cwd / PROJECT_FILE)
    found += [
        ConfiguredServer(name, "project", entry, _status(entry, settings.mcp_approvals.get(name)))
        for name, entry in project.entries.items()
        if name not in client
    ]
    if home is None:
        return found, project.errors
    taken = {each.name for each in found if each.status == "approved"}
    own = read_servers(home / USER_FILE)
    names = (name for name in own.entries if name not in taken)
    found += [ConfiguredServer(name, "user", own.entries[name]) for name in names]
    return found, project.errors + own.errors


def passed_over(cwd: Path, home: Path) -> list[str]:
    """What nod saw in MCP files and does not use: a sentence for each, with the reason."""
    editors = [
        f"{cwd / name} is an editor's own. To use its servers, copy it to {PROJECT_FILE}."
        for name in _EDITORS_FILES
        if read_servers(cwd / name).entries
    ]
    files = map(read_servers, (cwd / PROJECT_FILE, home / USER_FILE))
    return [*(each for file in files for each in file.passed_over), *editors]


def save_approval(home: Path, cwd: Path, server: ConfiguredServer, *, approved: bool) -> None:
    """Save the user's decision on a project's server. It holds until the entry changes."""
    answer = McpApproval(approved=approved, digest=_digest(server.entry))
    with editing_settings(home, cwd) as section:
        section.setdefault("mcp_approvals", {})[server.name] = answer.model_dump()


def _status(entry: McpServer, answer: McpApproval | None) -> ApprovalStatus:
    """An answer that saw no tool filter or timeout, as none of nod 0.1 did, holds with them."""
    digests = {_digest(entry)}
    plain = entry.model_copy(update=dict.fromkeys(_CALL_LIMITS))
    if referenced_variables(plain, {}) == referenced_variables(entry, {}):
        digests.add(_digest(plain))
    if answer is None or answer.digest not in digests:
        return "pending"
    return "approved" if answer.approved else "rejected"


def _digest(entry: McpServer) -> str:
    """A hash that ignores whitespace and key order, which a checkout or formatter may change."""
    return hashlib.sha256(json.dumps(entry.model_dump(), sort_keys=True).encode()).hexdigest()
