"""Two-way JSON-RPC 2.0 over lines of JSON. Nothing here knows an ACP method."""

from nod.rpc.descriptors import Stdio
from nod.rpc.framing import MAX_LINE_BYTES
from nod.rpc.peer import ConnectionClosed, Handler, Peer

__all__ = ["MAX_LINE_BYTES", "ConnectionClosed", "Handler", "Peer", "Stdio"]
