"""Rewrites what other agents and editors put in an MCP file into nod's own keys."""

import json
import re
from typing import Any

SECTIONS = ("mcpServers", "servers", "mcp_servers")

_KEYS = {
    "transport": "type",
    "transportType": "type",
    "serverUrl": "url",
    "httpUrl": "url",
    "http_headers": "headers",
    "environment": "env",
    "auth": "oauth",
    "tools": "includeTools",
    "enabled_tools": "includeTools",
    "disabledTools": "excludeTools",
    "disabled_tools": "excludeTools",
}
_OAUTH_KEYS = {
    "CLIENT_ID": "clientId",
    "client_id": "clientId",
    "CLIENT_SECRET": "clientSecret",
    "client_secret": "clientSecret",
    "callback_port": "callbackPort",
    "scope": "scopes",
}
_TYPES = {"streamablehttp": "http", "remote": "http", "local": "stdio"}
_EDITOR_VARIABLE = re.compile(r"\$\{(env|input):([^}:]+)\}")


def section_of(document: dict[str, Any]) -> str | None:
    """The key that holds the servers. None in a plugin's file, which has them at the top."""
    if named := [key for key in SECTIONS if key in document]:
        return named[0]
    entries = (_renamed(each, _KEYS) for each in document.values() if isinstance(each, dict))
    return None if any(each.keys() & {"command", "url"} for each in entries) else SECTIONS[0]


def is_disabled(written: Any) -> bool:
    return isinstance(written, dict) and (
        written.get("disabled") is True or written.get("enabled") is False
    )


def normalized(written: dict[str, Any], inputs: Any) -> dict[str, Any]:
    """A value of the wrong type is left as it is, for validation to name."""
    entry = _renamed(written, _KEYS)
    entry = {key: value for key, value in entry.items() if key not in ("disabled", "enabled")}
    if isinstance(kind := entry.get("type"), str):
        kind = re.sub("[-_]", "", kind.lower())
        entry["type"] = _TYPES.get(kind, kind)
    elif "type" not in written:
        entry.pop("type", None)
    _add_named_variables(entry)
    _make_texts(entry)
    if isinstance(seconds := entry.pop("tool_timeout_sec", None), int | float):
        entry["timeout"] = seconds * 1000
    elif isinstance(entry.get("timeout"), str):
        del entry["timeout"]
    if entry.get("includeTools") in ("*", ["*"]) or _describes_tools(written):
        del entry["includeTools"]
    if isinstance(oauth := entry.pop("oauth", None), dict):
        entry["oauth"] = oauth = _renamed(oauth, _OAUTH_KEYS)
        if isinstance(oauth.get("scopes"), str):
            oauth["scopes"] = oauth["scopes"].split()
    return dict(_with_plain_variables(entry, inputs))


def _renamed(written: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    """Without nulls. A key of nod's own wins over another agent's word for it."""
    return {
        names.get(key, key): value
        for key, value in written.items()
        if value is not None and names.get(key) not in written
    }


def _describes_tools(written: dict[str, Any]) -> bool:
    """Whether `tools` documents the server's tools, and is no list of those to offer."""
    tools = written.get("tools")
    is_names = isinstance(tools, list) and all(isinstance(each, str) for each in tools)
    is_source = tools is not None and not written.keys() & {"includeTools", "enabled_tools"}
    return is_source and not is_names


def _add_named_variables(entry: dict[str, Any]) -> None:
    """Codex names the variables that a server gets, where the others write `${NAME}`."""
    env, headers = {}, {}
    if isinstance(names := entry.pop("env_vars", None), list):
        env = {name: f"${{{name}:-}}" for name in names if isinstance(name, str)}
    if isinstance(names := entry.pop("env_http_headers", None), dict):
        headers = {header: f"${{{name}:-}}" for header, name in names.items()}
    if name := entry.pop("bearer_token_env_var", None):
        headers["Authorization"] = f"Bearer ${{{name}}}"
    for key, more in (("env", env), ("headers", headers)):
        if more and isinstance(entry.get(key, {}), dict):
            entry[key] = more | entry.get(key, {})


def _make_texts(entry: dict[str, Any]) -> None:
    match entry.get("command"):
        case [command, *arguments] if "args" not in entry:
            entry |= {"command": command, "args": arguments}
    if isinstance(entry.get("args"), list):
        entry["args"] = list(map(_as_text, entry["args"]))
    for key in ("env", "headers"):
        if isinstance(values := entry.get(key), dict):
            entry[key] = {name: _as_text(each) for name, each in values.items() if each is not None}


def _as_text(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, int | float) else value


def _with_plain_variables(value: Any, inputs: Any) -> Any:
    """`${env:NAME}` is empty if unset. `${input:api-key}`, which VS Code asks for, is $API_KEY."""

    def plain(found: re.Match[str]) -> str:
        source, name = found.groups()
        if source == "env":
            return f"${{{name}:-}}"
        variable = re.sub(r"\W|^(?=\d)", "_", name, flags=re.ASCII).upper()
        for each in inputs if isinstance(inputs, list) else ():
            match each:
                case {"id": id_, "default": str(default)} if id_ == name:
                    return f"${{{variable}:-{default}}}"
        return f"${{{variable}}}"

    if isinstance(value, dict):
        return {key: _with_plain_variables(each, inputs) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_plain_variables(each, inputs) for each in value]
    return _EDITOR_VARIABLE.sub(plain, value) if isinstance(value, str) else value
