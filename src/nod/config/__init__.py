"""What the user has set, and where a session works."""

from nod.config.editing import editing_settings
from nod.config.layers import load_settings, settings_warnings
from nod.config.workspace import Workspace

__all__ = ["Workspace", "editing_settings", "load_settings", "settings_warnings"]
