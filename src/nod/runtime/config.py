"""What an agent and a session are configured with, and the workspace and settings that follow."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from nod.base.errors import SettingsError
from nod.config import Workspace, load_settings
from nod.engine import Extension
from nod.providers import LanguageModel
from nod.record import Store
from nod.runtime.saved_preset import settings_with_preset
from nod_protocol.record import Kind, PresetChoice, SystemPrompt, Upgrade
from nod_protocol.settings import McpServer, Settings


@dataclass(frozen=True, kw_only=True)
class AgentConfig:
    workspace: Path
    home: Path | None
    environ: Mapping[str, str]
    store: Store | None
    """The embedding program's own."""
    kinds: Sequence[Kind]
    upgrades: Sequence[Upgrade]
    settings: Mapping[str, Any]
    """The strongest layer."""
    model: str | LanguageModel | None
    extensions: Sequence[Extension]
    has_own_guards: bool
    user_mcp: bool
    directories: Sequence[Path]
    system_prompt: SystemPrompt | None
    mcp_servers: Mapping[str, McpServer]


@dataclass(frozen=True, kw_only=True)
class SessionConfig:
    cwd: Path | None
    directories: Sequence[Path]
    """Beside the agent's, like the servers."""
    mcp_servers: Mapping[str, McpServer]
    system_prompt: SystemPrompt | None


class ResolvedConfig(NamedTuple):
    config: SessionConfig
    workspace: Workspace
    settings: Settings


def resolve_config(
    agent: AgentConfig,
    config: SessionConfig | None,
    default_cwd: Path,
    saved_preset: PresetChoice | None = None,
) -> ResolvedConfig:
    """Check the folders and load the settings. It changes nothing, and may refuse."""
    config = config or SessionConfig(
        cwd=None, directories=(), mcp_servers={}, system_prompt=agent.system_prompt
    )
    cwd = _existing_folder("cwd", config.cwd or default_cwd)
    load = partial(load_settings, agent.home, cwd, agent.environ)
    settings = settings_with_preset(load, agent.settings, saved_preset)
    given = (*agent.directories, *config.directories)
    more = [_existing_folder("an additional directory", each) for each in given]
    more += [cwd / os.path.expanduser(each) for each in settings.additional_directories]
    workspace = Workspace(cwd, tuple(dict.fromkeys(more)))
    return ResolvedConfig(replace(config, cwd=cwd), workspace, settings)


def _existing_folder(name: str, path: Path) -> Path:
    if not os.path.isdir(path):
        raise SettingsError(f"{name} must be a folder, and {str(path)!r} is not one.")
    return path
