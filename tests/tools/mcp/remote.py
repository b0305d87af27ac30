"""A small MCP server over HTTP, with no library. It can go down, forget, and ask for OAuth."""

import itertools
import json
import queue
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit


class Remote:
    """Its tools are `echo`, which gives its Authorization header, `cut`, `picky` and `write`."""

    def __init__(self, *, sse=False, oauth=False, unknown_session=404):
        self.sse, self.oauth, self.unknown_session = sse, oauth, unknown_session
        self.calls, self.headers, self.grants, self.revoked = [], [], [], []
        self.sessions = {}
        self.tokens = {}
        """The scopes of each valid token."""
        self._numbers = itertools.count(1)
        self._http = None
        self._socket = _bound(0)
        self.origin = f"http://127.0.0.1:{self._socket.getsockname()[1]}"
        self.url = f"{self.origin}/mcp"

    def up(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._http.socket.close()
        self._http.socket, self._http.remote, self._http.block_on_close = self._socket, self, False
        self._socket.listen()
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def down(self):
        """It refuses connections, and keeps its port."""
        port = self._socket.getsockname()[1]
        self.close()
        self._socket = _bound(port)

    def close(self):
        if self._http:
            self._http.shutdown()
        self._http = None
        self._socket.close()
        self.forget()

    def forget(self):
        for events in self.sessions.values():
            events.put(None)
        self.sessions = {}

    def new_session(self):
        self.sessions[name := f"s{next(self._numbers)}"] = queue.SimpleQueue()
        return name

    def new_tokens(self, scope):
        access, refresh = (f"{kind}-x7Kq{next(self._numbers)}" for kind in ("access", "refresh"))
        self.tokens |= {access: scope, refresh: scope}
        return {"access_token": access, "refresh_token": refresh, "token_type": "Bearer"}

    def expire(self):
        self.tokens = {key: scope for key, scope in self.tokens.items() if "refresh" in key}


def _bound(port):
    listener = socket.socket()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind(("127.0.0.1", port))
    return listener


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def handle(self):
        self.remote = self.server.remote
        with suppress(ConnectionError):
            super().handle()

    def reply(self, status, body=None, **headers):
        self.send_response(status)
        for name, value in {"content_type": "application/json", **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(b"" if body is None else json.dumps(body).encode())

    def do_GET(self):
        remote, url = self.remote, urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        if url.path == "/.well-known/oauth-protected-resource/mcp":
            about = {"authorization_servers": [remote.origin], "scopes_supported": ["read"]}
            self.reply(200, {"resource": remote.url, **about})
        elif url.path == "/.well-known/oauth-authorization-server":
            paths = ("authorization", "token", "registration", "revocation")
            about = {f"{each}_endpoint": f"{remote.origin}/{each}" for each in paths}
            about["code_challenge_methods_supported"] = ["S256"]
            about["token_endpoint_auth_methods_supported"] = ["none", "client_secret_post"]
            self.reply(200, {"issuer": remote.origin, **about})
        elif url.path == "/authorization":
            back = urlencode({"code": query["scope"], "state": query["state"]})
            self.reply(302, location=f"{query['redirect_uri']}?{back}")
        elif remote.sse:
            events = remote.sessions[name := remote.new_session()]
            self.reply(200, content_type="text/event-stream")
            self.wfile.write(f"event: endpoint\ndata: /messages?session={name}\n\n".encode())
            for message in iter(events.get, None):
                self.wfile.write(f"data: {json.dumps(message)}\n\n".encode())
        else:
            self.reply(405)

    def do_DELETE(self):
        self.reply(200)

    def do_POST(self):
        remote, raw = self.remote, self.rfile.read(int(self.headers["content-length"]))
        form = dict(parse_qsl(raw.decode()))
        if self.path == "/registration":
            self.reply(
                201, json.loads(raw) | {"client_id": "c", "token_endpoint_auth_method": "none"}
            )
        elif self.path == "/revocation":
            remote.revoked.append(form["token"])
            self.reply(200)
        elif self.path == "/token":
            remote.grants.append(form)
            scope = form.get("code") or remote.tokens.pop(form["refresh_token"], None)
            self.reply(
                *(200, remote.new_tokens(scope)) if scope else (400, {"error": "invalid_grant"})
            )
        elif remote.sse and self.path == "/mcp":
            self.reply(405)
        else:
            remote.headers.append(dict(self.headers))
            self.on_message(json.loads(raw))

    def on_message(self, message):
        remote, method = self.remote, message["method"]
        tool = message.get("params", {}).get("name")
        session = self.headers["mcp-session-id"] or self.path.partition("session=")[2]
        scope = remote.tokens.get(self.headers.get("authorization", "").removeprefix("Bearer "))
        if remote.oauth and scope is None:
            self.reply(401, www_authenticate="Bearer")
        elif remote.oauth and tool == "write" and "write" not in scope:
            self.reply(403, www_authenticate='Bearer error="insufficient_scope", scope="write"')
        elif method != "initialize" and session not in remote.sessions:
            self.reply(remote.unknown_session if session else 400, {"error": "No such session"})
        elif "id" not in message:
            self.reply(202)
        else:
            remote.calls += [tool] if tool else []
            answer = {"jsonrpc": "2.0", "id": message["id"], "result": self.result_of(method)}
            if tool == "cut":
                self.reply(200, content_type="text/event-stream")
            elif tool == "picky":
                refusal = {"jsonrpc": "2.0", "id": message["id"], "error": "Too picky"}
                self.reply(remote.unknown_session, refusal)
            elif remote.sse:
                self.reply(202)
                remote.sessions[session].put(answer)
            else:
                self.reply(200, answer, mcp_session_id=session or remote.new_session())

    def result_of(self, method):
        names = ("echo", "cut", "picky", "write")
        hello = {"capabilities": {"tools": {}}, "serverInfo": {"name": "remote", "version": "1"}}
        return {
            "initialize": {"protocolVersion": "2025-06-18", **hello},
            "tools/list": {"tools": [{"name": each, "inputSchema": {}} for each in names]},
            "tools/call": {
                "content": [{"type": "text", "text": f"I got {self.headers['authorization']}"}]
            },
        }.get(method, {})
