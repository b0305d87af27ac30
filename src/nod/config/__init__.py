"""Settings, credentials, MCP configuration and the workspace."""

from nod.config.settings.editing import editing_settings
from nod.config.settings.layers import load_settings, settings_warnings
from nod.config.workspace import Workspace

__all__ = ["Workspace", "editing_settings", "load_settings", "settings_warnings"]
