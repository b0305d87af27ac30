"""What an agent and a session are configured with, and the workspace and settings that follow."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from nod.config import SettingsFiles, Workspace
from nod.config.confinement import checked_workspace
from nod.engine import Extension
from nod.providers import LanguageModel
from nod.record import Store
from nod.runtime.saved_preset import settings_with_preset
from nod_protocol.record import Kind, PresetChoice, SystemPrompt, Upgrade
from nod_protocol.settings import McpServer, Settings


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class AgentConfig:
    """The options of an agent, which all its sessions share."""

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


@dataclass(frozen=True, kw_only=True, eq=False)
class Overrides:
    """What one handle has beside its agent's options. The turns that it starts run with these."""

    extensions: Sequence[Extension] = ()
    model: str | LanguageModel | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    named: frozenset[str] = frozenset()
    """The options that were given, even if empty."""
    guarding: frozenset[str] = frozenset()
    """Those that hold code which can stop or change a call."""

    def __eq__(self, other: object) -> bool:
        """Tools and watchers hold state, so one that is only equal to another is not the same."""
        return isinstance(other, Overrides) and self._identity == other._identity

    @property
    def _identity(self) -> object:
        model = self.model if isinstance(self.model, str) else id(self.model)
        return list(map(id, self.extensions)), model, self.settings


@dataclass(frozen=True, kw_only=True)
class SessionConfig:
    """The options of one session."""

    cwd: Path | None
    directories: Sequence[Path]
    """Beside the agent's, like the servers."""
    mcp_servers: Mapping[str, McpServer]
    system_prompt: SystemPrompt | None
    roots: tuple[Path, ...] = ()
    """What its user is confined to, if anything."""
    overrides: Overrides = field(default_factory=Overrides, compare=False)
    """Other ones can wait for the end of a turn, so they are not compared."""
    sets_the_rest: bool = field(default=True, compare=False)


def config_for_live(given: SessionConfig | None, present: SessionConfig) -> SessionConfig | None:
    """What to rebuild an open session with. None if it can stay as it is."""
    if given is None:
        return None
    overrides = given.overrides if given.overrides.named else present.overrides
    roots = given.roots or present.roots  # A confined user may still be attached.
    if given.sets_the_rest:
        return replace(given, overrides=overrides, roots=roots)
    is_same = (overrides, roots) == (present.overrides, present.roots)
    return None if is_same else replace(present, overrides=overrides, roots=roots)


class ResolvedConfig(NamedTuple):
    config: SessionConfig
    workspace: Workspace
    settings: Settings
    files: SettingsFiles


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
    cwd, own = config.cwd or default_cwd, config.overrides.settings
    confining = {"sandbox": {"roots": list(map(str, config.roots))}} if config.roots else {}
    folder = cwd if os.path.isdir(cwd) else Path("/")  # The settings say how to word its refusal.
    files = SettingsFiles(agent.home, folder)

    def load(options: Mapping[str, Any]) -> Settings:
        return files.load(agent.environ, options, own, confining)

    settings = settings_with_preset(load, agent.settings, None if "preset" in own else saved_preset)
    workspace = checked_workspace(cwd, config.directories, agent.directories, settings, agent.home)
    return ResolvedConfig(replace(config, cwd=cwd), workspace, settings, files)
