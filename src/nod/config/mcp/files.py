"""Reads and changes a file of MCP servers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nod.base.errors import SettingsError
from nod.config.error_messages import key_path
from nod.config.files import locked_for_change, read_document, validate, write_document
from nod.config.mcp.dialects import SECTIONS, is_disabled, normalized, section_of
from nod_protocol.settings import McpFile, McpServer, RemoteServer, StdioServer

PROJECT_FILE = ".mcp.json"
USER_FILE = "mcp.json"


@dataclass
class ServerFile:
    entries: dict[str, McpServer] = field(default_factory=dict)
    errors: list[SettingsError] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)
    """What is valid in another agent, and has no effect here."""


def read_servers(path: Path) -> ServerFile:
    """Entries are read one by one, so a bad one spoils no other."""
    found = ServerFile()
    try:
        document = read_document(path) or {}
        section, servers = _servers_of(document, path)
    except SettingsError as error:
        return ServerFile(errors=[error])
    others = [key for key in SECTIONS if key != section and document.get(key)]
    found.errors += [SettingsError(f"{path}: move {key} into {section}.") for key in others]
    for name, written in servers.items():
        source = f"{path}: {key_path([section, name] if section else [name])}"
        if is_disabled(written):
            found.passed_over.append(f"{source} is switched off in its entry.")
        elif not (name.startswith(("$", "//", "_")) and isinstance(written, str)):  # A comment.
            try:
                found.entries[name], unused = _entry(written, document.get("inputs"), source)
            except SettingsError as error:
                found.errors.append(error)
                continue
            if unused:
                found.passed_over.append(f"{source}: nod has no use for {', '.join(unused)}.")
    return found


@contextmanager
def editing_servers(home: Path, path: Path) -> Iterator[dict[str, Any]]:
    """The file's servers, as written, to change in place. The rest of the file is kept."""
    with locked_for_change(path, home / "mcp.lock"):
        document = read_document(path) or {SECTIONS[0]: {}}
        section, servers = _servers_of(document, path)
        yield servers
        written = document | {section: servers} if section else servers
        write_document(path, written, 0o600 if path.parent == home else 0o644)


def _servers_of(document: dict[str, Any], path: Path) -> tuple[str | None, dict[str, Any]]:
    if (section := section_of(document)) is None:
        return None, document
    is_empty = not document.keys() - {"$schema", "inputs"}
    named = {SECTIONS[0]: document.get(section) or {}} if is_empty or section in document else {}
    return section, dict(validate(named, McpFile, source=str(path)).mcp_servers)


def _entry(written: Any, inputs: Any, source: str) -> tuple[McpServer, list[str]]:
    """The entry, and the keys of it that nod does not use."""
    fields = normalized(written, inputs) if isinstance(written, dict) else written
    entry: McpServer
    match fields:
        case {"type": "stdio", "command": _}:
            entry = validate(fields, StdioServer, source=source)
        case {"url": _} | {"type": "http" | "sse"}:
            entry = validate(fields, RemoteServer, source=source)
            if not entry.url.strip():
                raise SettingsError(f"{source}: url: It is empty. Write the server's address.")
        case _:
            entry = validate(fields, StdioServer, source=source)
    return entry, [key for key in fields if key not in entry.model_dump()]
