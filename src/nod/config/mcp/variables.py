"""The `${VARIABLES}` of a server's entry."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nod.base.errors import SettingsError
from nod.base.secret_values import is_secret_variable
from nod_protocol.settings import McpServer, StdioServer

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*|/)(?::-((?:\$\{[^{}]*\}|(?!\$\{)[^}])*+))?\}")


def referenced_variables(entry: McpServer, environ: Mapping[str, str]) -> list[str]:
    """The variables that the entry expands, and secret ones in its commands (`-e NAME`)."""
    text = json.dumps(entry.model_dump(), ensure_ascii=False)
    names = re.findall(r"\$\{([A-Za-z_]\w*)(?=\}|:-)", text)
    command = " ".join(entry.args) if isinstance(entry, StdioServer) else entry.headers_helper
    found = re.findall(r"\w+", command or "", re.ASCII)
    words = (word for word in found if word.isupper() or word in environ)
    names += [name for name in words if is_secret_variable(name, environ.get(name, ""))]
    return [name for name in dict.fromkeys(names) if name not in _editor_variables(Path())]


def variables_notice(entry: McpServer, environ: Mapping[str, str]) -> str:
    """A sentence for the approval prompt that lists the variables the server would get."""
    names = ", ".join(f"${name}" for name in referenced_variables(entry, environ))
    return f"It will be sent your {names}." if names else ""


def expand(entry: McpServer, environ: Mapping[str, str], cwd: Path) -> McpServer:
    """With each `${VAR}` and `${VAR:-default}` replaced by its value."""
    known = {**environ, **_editor_variables(cwd)}

    def value_of(found: re.Match[str]) -> str:
        name, default = found.groups()
        if default is not None:
            return known.get(name) or _VARIABLE.sub(value_of, default)
        if name not in known:
            raise SettingsError(
                f"Its entry needs ${{{name}}}, which is not set, or is a provider's key. "
                f"Set it, name another variable, or give a default as ${{{name}:-value}}."
            )
        return known[name]

    def expanded(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: expanded(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(expanded, value))
        return _VARIABLE.sub(value_of, value) if isinstance(value, str) else value

    # The shell expands a helper's variables itself, so no value is pasted into its text.
    fields = entry.model_dump()
    helper = {key: fields.pop(key) for key in fields.keys() & {"headersHelper"}}
    return entry.model_validate(expanded(fields) | helper)


def helper_variables(cwd: Path) -> dict[str, str]:
    """What a `headersHelper` finds in its environment in place of the editors' variables."""
    return {name: value for name, value in _editor_variables(cwd).items() if name.isidentifier()}


def _editor_variables(cwd: Path) -> dict[str, str]:
    folders = ("workspaceFolder", "workspaceRoot", "CLAUDE_PROJECT_DIR")
    plugin_folders = ("PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT")
    return {
        **dict.fromkeys((*folders, *plugin_folders), str(cwd)),
        **dict.fromkeys(("/", "pathSeparator"), os.sep),
        "workspaceFolderBasename": cwd.name,
        "userHome": os.path.expanduser("~"),
    }
