"""Errors that the client raises itself, unlike those that the agent sends."""

from nod_protocol import ErrorCode, RpcError


class AgentGone(RpcError):
    """The agent ended, or closed its output, before it answered."""

    def __init__(self, method: str, exit_details: str) -> None:
        message = f"The agent went away during {method}. {exit_details}"
        super().__init__(ErrorCode.INTERNAL_ERROR, message.strip())


class NotAdvertised(RpcError):
    """The call was not sent, because it needs something that the agent does not offer."""

    def __init__(self, method: str, needs: str) -> None:
        message = f"This {method} needs {needs}, which the agent did not advertise."
        super().__init__(ErrorCode.INVALID_REQUEST, message)


class UnsupportedVersion(RpcError):
    """The agent speaks another version of the protocol."""

    def __init__(self, theirs: int, ours: int) -> None:
        message = f"The agent speaks version {theirs} of ACP, and this client version {ours}."
        super().__init__(ErrorCode.INVALID_REQUEST, message)
        self.version = theirs
        """The version that the agent answered with."""


def require_mode(modes: object, mode: str) -> None:
    """Refuse an elicitation in a mode that is not among the client's, in either version."""
    if mode not in ("form", "url") or getattr(modes, mode, None) is None:
        message = f"This client did not advertise the elicitation mode {mode!r}."
        raise RpcError(ErrorCode.INVALID_PARAMS, message)
