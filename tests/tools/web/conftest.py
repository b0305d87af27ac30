import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest

from nod_protocol.record import Approval
from tests.support.world import call


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(
            SimpleNamespace(
                method=self.command,
                path=url.path,
                query=parse_qs(url.query),
                headers=self.headers,
                body=body,
            )
        )
        status, headers, content = self.server.pages.get(url.path, (404, {}, b""))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            for piece in [content] if isinstance(content, bytes) else content:
                self.wfile.write(piece)

    do_POST = do_GET

    def log_message(self, *args):
        pass


class Site(ThreadingHTTPServer):
    """A web server on loopback that keeps the requests which it gets."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.pages, self.requests = {}, []

    def page(self, path, content="", type="text/html", status=200, **headers):
        """`content` is text, bytes, or pieces of bytes. Gives the page's URL."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        content = content.encode() if isinstance(content, str) else content
        self.pages[path] = (status, {"Content-Type": type, **headers}, content)
        return self.url + path

    def redirect(self, path, to):
        return self.page(path, status=302, Location=to)


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with ExitStack() as stack:

        def serve(tls=None):
            site = stack.enter_context(Site())
            if tls:
                site.socket = tls.wrap_socket(site.socket, server_side=True)
            threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(site.shutdown)
            return site

        yield serve


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture
def use(world):
    """Calls a tool and gives the result's text. The user allows all but private addresses."""

    async def allow(request):
        if getattr(request.access, "private", False):
            return Approval(decision="reject", note=request.reason)
        return Approval(decision="allow")

    async def use(tool, web, **arguments):
        steps = call(tool, **arguments), "Done."
        async with world.agent(*steps, settings={"web": web}, on_permission=allow) as agent:
            session = await agent.new_session()
            await session.prompt("Look it up.")
        [result] = world.results(session.id)
        return result["text"]

    return use
