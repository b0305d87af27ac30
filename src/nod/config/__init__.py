"""Settings, credentials, MCP configuration and the workspace."""

from nod.config.settings.editing import editing_settings
from nod.config.settings.layers import SettingsFiles, load_settings
from nod.config.workspace import Workspace

__all__ = ["SettingsFiles", "Workspace", "editing_settings", "load_settings"]
