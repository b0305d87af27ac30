"""What a server allows its clients."""

from dataclasses import dataclass

MAX_CONNECTIONS = 2048
MAX_CONNECTIONS_PER_USER = 256
MAX_SESSIONS_PER_USER = 1024
MAX_UNSENT_BYTES = 4 * 1024 * 1024
MAX_STALL_SECONDS = 10
MAX_IDLE_SECONDS = 900
MAX_GRACE_SECONDS = 30


@dataclass(frozen=True, kw_only=True)
class Limits:
    connections: int = MAX_CONNECTIONS
    connections_per_user: int = MAX_CONNECTIONS_PER_USER
    sessions_per_user: int = MAX_SESSIONS_PER_USER
    """Those that are open. Saved ones do not count."""
    unsent_bytes: int = MAX_UNSENT_BYTES
    stall_seconds: float = MAX_STALL_SECONDS
    """How long a connection may be over `unsent_bytes`, or have no event stream, until it ends."""
    idle_seconds: float = MAX_IDLE_SECONDS
    """How long background jobs keep a session open that has no client and no turn."""
    grace_seconds: float = MAX_GRACE_SECONDS
    """How long running turns may take once the server stops."""
