"""The command that the conformance suite starts. It hands its scenario to the test, and waits."""

import json
import os
import socket
import sys

port, url = sys.argv[1:]
context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
with socket.create_connection(("127.0.0.1", int(port))) as test:
    test.sendall(json.dumps([os.environ["MCP_CONFORMANCE_SCENARIO"], url, context]).encode())
    test.shutdown(socket.SHUT_WR)
    test.recv(1)
