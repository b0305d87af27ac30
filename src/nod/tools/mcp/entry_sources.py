"""Completes an entry from its `envFile` or its `headersHelper`, at each start."""

import io
import os
from collections.abc import Mapping
from pathlib import Path

from nod.base import json_limits
from nod.config.files import MAX_FILE_BYTES
from nod.config.mcp import helper_variables
from nod.system.processes import capture, find_bash
from nod.system.threads import in_thread
from nod_protocol.settings import McpServer, StdioServer


async def completed(entry: McpServer, cwd: Path, environ: Mapping[str, str]) -> McpServer:
    """Raises `ValueError`, which quotes nothing that was read."""
    if isinstance(entry, StdioServer):
        if not entry.env_file:
            return entry
        more = await in_thread(_read_env_file, cwd / os.path.expanduser(entry.env_file))
        return entry.model_copy(update={"env": more | entry.env})
    if not entry.headers_helper:
        return entry
    more = await _run_helper(entry.headers_helper, cwd, {**environ, **helper_variables(cwd)})
    return entry.model_copy(update={"headers": entry.headers | more})


def _read_env_file(path: Path) -> dict[str, str]:
    from dotenv import dotenv_values

    if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"Its envFile, {path}, is missing, or is no file of variables")
    text = io.StringIO(path.read_text("utf-8-sig", errors="replace"))
    # Interpolation would read nod's own environment, with its keys.
    values = dotenv_values(stream=text, interpolate=False)
    return {name: value for name, value in values.items() if value is not None}


async def _run_helper(script: str, cwd: Path, environ: Mapping[str, str]) -> dict[str, str]:
    command = [find_bash(), "-c", script]
    status, output = await capture(command, cwd=cwd, env=environ, max_bytes=MAX_FILE_BYTES)
    if status is None:
        raise ValueError("Its headersHelper prints too much")
    if status:
        raise ValueError(f"Its headersHelper exited with status {status}")
    try:
        headers = json_limits.loads(output)
    except ValueError:
        headers = None
    if not (isinstance(headers, dict) and all(isinstance(each, str) for each in headers.values())):
        raise ValueError("Its headersHelper must print one JSON object of strings")
    return headers
