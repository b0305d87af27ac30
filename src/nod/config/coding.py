"""Whether a session is a coding agent."""

from nod_protocol.settings import Settings


def is_coding_agent(settings: Settings) -> bool:
    """Without file or command tools, a session has nothing to do with its working folder."""
    return any(settings.capabilities.get(name, True) for name in ("files", "commands"))
