"""A forward proxy on loopback, and certificates for the servers behind it."""

import shutil
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest


def server_tls(folder, *names):
    """A server's context with a self-signed certificate, and that certificate's file."""
    if not shutil.which("openssl"):
        pytest.skip("openssl makes the certificate")
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=t"
    names = "subjectAltName=" + ",".join(f"DNS:{name}" for name in names)
    rest = ["-addext", names, "-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), *rest], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    return tls, certificate


def clear_proxy_variables(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@contextmanager
def proxy_to(address):
    """An HTTP and SOCKS 5 proxy that leads to `address`, whatever it is asked for.

    It has `host`, which is its own, and `asked`: the first line that each connection sent.
    """
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Relay) as proxy:
        proxy.daemon_threads, proxy.block_on_close = True, False
        proxy.target, proxy.asked = address, []
        proxy.host = f"127.0.0.1:{proxy.server_address[1]}"
        threading.Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        near, head = self.request, self.request.recv(2**16)
        with socket.create_connection(self.server.target) as far:
            if head.startswith(b"\5"):
                near.sendall(b"\5\0")
                self.server.asked.append(f"SOCKS {near.recv(2**16)[5:-2].decode()}")
                near.sendall(b"\5\0\0\1" + bytes(6))
            else:
                self.server.asked.append(head.partition(b" HTTP/")[0].decode())
                if head.startswith(b"CONNECT"):
                    near.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                else:
                    far.sendall(head)
            threading.Thread(target=_pour, args=[far, near], daemon=True).start()
            _pour(near, far)


def _pour(source, sink):
    with suppress(OSError):
        while data := source.recv(2**16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
