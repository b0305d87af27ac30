"""The options of `spawn` and `connect`, for each version."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypedDict

from nod_protocol.acp import v1
from nod_protocol.acp.extensions import Extension

if TYPE_CHECKING:
    from nod_protocol.acp import v2


class Options(TypedDict, total=False):
    files: bool
    """Let the agent read and write files in its sessions' folders."""
    terminals: bool
    """Let the agent run any command, as this user."""
    capabilities: v1.ClientCapabilities
    """Capabilities that add to, or replace, those inferred from the client's handlers."""
    info: v1.Implementation
    """The client's name and version."""
    extensions: Iterable[Extension[Any]]
    """Handlers of your own methods: subclasses of a generated `ClientExtension`."""


class OptionsV2(TypedDict, total=False):
    """As `Options`. In v2 a client serves no files and no terminals."""

    capabilities: "v2.ClientCapabilities"
    info: "v2.Implementation"
    extensions: Iterable[Extension[Any]]
