import gzip
import itertools
import threading
import zlib

import pytest

from nod.tools.web import limits
from tests.support.network import server_tls

pytestmark = pytest.mark.anyio

PAGE = """<!doctype html><meta charset="windows-1252"><title>Tab</title><style>p {}</style>
<h1>Café</h1><script>track()</script>
<p>Call snake_case, as <a href="../api">the API</a> says. <img alt="dot" src="data:image/png,AAAA">
<h2>Use</h2><pre><code class="language-python">if a &lt; b:
    print("```")</code></pre>"""
MARKDOWN = """# Café

Call snake_case, as [the API]({}/api) says. ![dot]()

## Use

````python
if a < b:
    print("```")
````"""


@pytest.fixture
def fetch(use, site):
    async def fetch(url, allow_hosts=(site.host,), **arguments):
        return await use("web_fetch", {"allow_hosts": list(allow_hosts)}, url=url, **arguments)

    return fetch


@pytest.fixture
def names(monkeypatch):
    """Stands in for DNS: every name leads to loopback. Gives the names that were looked up."""
    looked_up = []

    async def resolve(host, port):
        looked_up.append(host)
        return ["127.0.0.1"]

    monkeypatch.setattr("nod.tools.web.guard.resolve", resolve)
    return looked_up


async def test_html_becomes_markdown(fetch, site):
    url = site.page("/docs/start", PAGE.encode("cp1252"))
    assert await fetch(url) == f"Fetched {url}\n\n{MARKDOWN.format(site.url)}"


async def test_html_too_deep_to_convert_still_gives_its_text(fetch, site):
    assert (await fetch(site.page("/", "<div>" * 2000 + "Deep"))).endswith("\n\nDeep")


@pytest.mark.parametrize(
    ("encoding", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress), ("identity", bytes)]
)
async def test_other_text_is_given_as_it_is(fetch, site, encoding, pack):
    text = '{"a": "<b>é</b>"}'
    url = site.page("/", pack(text.encode()), "application/json", Content_Encoding=encoding)
    assert await fetch(url) == f"Fetched {url}\n\n{text}"


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ({"status": 404}, "answered 404 Not Found"),
        ({"type": "application/pdf"}, "is application/pdf, not text"),
        ({"type": "text/plain", "content": b"\0\1"}, "binary data"),
        ({"content": "plain", "Content_Encoding": "gzip"}, "damaged gzip"),
        ({"Content_Encoding": "gzip, gzip"}, "cannot unpack"),
        ({"content": "cut", "Content_Length": "9"}, "could not be reached"),
        ({"Content_Length": "5000001"}, "over 5,000,000 bytes"),
        ({"content": itertools.repeat(b"x" * 65536)}, "over 5,000,000 bytes"),
        ({"status": 302, "Location": "file:///notes.txt"}, "Give a whole http:// or https:// URL"),
    ],
)
async def test_a_page_that_cannot_be_read_says_why(fetch, site, page, words):
    text = await fetch(site.page("/", **page))
    assert text.startswith("TOOL_FAILED: ")
    assert words in text


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("{}/", "Give a whole http"),
        ("ftp://{}/", "Give a whole http"),
        ("http://{}x/", "not a valid URL"),
        ("http://me:secret@{}/", "user name or a password"),
    ],
)
async def test_a_bad_url_is_refused_before_anything_is_sent(fetch, site, url, words):
    assert words in await fetch(url.format(site.host))
    assert site.requests == []


async def test_a_page_that_is_slow_to_convert_is_given_as_text(fetch, site, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CONVERT_SECONDS", 0.001)  # No converter starts in that.
    page = "<h1>A &amp; B</h1><script>a<b</script><!-- <p> --><p>C</p>" + "<a " * 100_000
    assert (await fetch(site.page("/", page))).endswith("\n\nA & B\nC")


async def test_a_page_that_never_ends_is_given_up(fetch, site, monkeypatch):
    monkeypatch.setattr(limits, "MAX_NETWORK_SECONDS", 0.2)
    over = threading.Event()
    text = await fetch(site.page("/", iter(over.wait, True)))
    over.set()
    assert "did not answer in time" in text


async def test_five_redirects_are_followed_and_no_more(fetch, site):
    site.page("/0", "Arrived.")
    urls = [site.redirect(f"/{hops}", f"/{hops - 1}") for hops in range(1, 7)]
    assert await fetch(urls[4]) == f"Fetched {site.url}/0\n\nArrived."
    assert "redirects more than 5 times" in await fetch(urls[5])


@pytest.mark.parametrize("host", ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
async def test_a_private_address_is_refused_however_it_is_spelt(fetch, site, host):
    text = await fetch(f"http://{host}:{site.server_port}/", allow_hosts=[])
    assert "is not a public address" in text or "is a private address" in text
    assert site.requests == []


async def test_a_name_is_judged_by_its_address_at_every_hop(fetch, site, serve, names):
    inner = serve()
    site.redirect("/", f"http://inner.test:{inner.server_port}/")
    text = await fetch(f"http://outer.test:{site.server_port}/", allow_hosts=["outer.test"])
    assert f"inner.test:{inner.server_port} is a private address" in text
    assert (names, inner.requests) == (["outer.test", "inner.test"], [])
    assert site.requests[0].headers["Host"] == f"outer.test:{site.server_port}"


async def test_a_certificate_is_held_against_the_name(fetch, serve, names, tmp_path, monkeypatch):
    tls, certificate = server_tls(tmp_path, "a.test")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    site = serve(tls)
    site.page("/", "Sealed.")
    good, bad = [
        await fetch(f"https://{name}:{site.server_port}/", allow_hosts=[name])
        for name in ("a.test", "b.test")
    ]
    assert good.endswith("Sealed.")
    assert "certificate is not trusted (Hostname mismatch" in bad


FEED = '<?xml version="1.0" encoding="windows-1251"?><title>Привет</title>'
QUOTED = '{"html": "<meta charset=gbk>é"}'


@pytest.mark.parametrize(
    ("kind", "text", "codec"),
    [
        ("text/html; charset=Shift_JIS", "①番", "cp932"),
        ("text/plain; charset=Shift_JIS", "①番", "cp932"),
        ("text/plain; charset=iso-8859-1", "“€”", "cp1252"),
        ("text/plain; charset=utf-8", "é", "utf-16"),
        ("text/plain; charset=nonsense", "é", "utf-8"),
        ("application/rss+xml", FEED, "cp1251"),
        ("application/json", QUOTED, "utf-8"),
    ],
)
async def test_text_is_decoded_as_browsers_do(fetch, site, kind, text, codec):
    assert (await fetch(site.page("/", text.encode(codec), kind))).endswith(f"\n\n{text}")
