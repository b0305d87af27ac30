"""The web tools in the real `nod acp`."""

import json
import re

from tests.support.client import choose
from tests.support.world import call

ASKING = "session/request_permission"


def fetches(*urls):
    return [*(call("web_fetch", url=url) for url in urls), "Done."]


def test_a_redirect_slips_past_no_rule_and_no_grant(world, serve):
    granted, other, denied = serve(), serve(), serve()
    rules = [f"web_fetch({denied.host})", f"web_fetch({granted.host}/admin*)"]
    world.settings(web={"allow_hosts": ["127.0.0.1"]}, permissions={"deny": rules})
    targets = [granted.page("/page", "Here."), other.url, denied.url, "/admin"]
    world.script(*fetches(*(granted.redirect(f"/{n}", to) for n, to in enumerate(targets))))
    client = world.session()
    answers = iter([choose("allow_always"), choose("reject", _meta={"note": "Not there."})])
    client.handlers[ASKING] = lambda params: next(answers)(params)
    client.prompt()
    results = world.results(client.session)
    codes = [result.get("code") for result in results]
    assert codes == [None, "USER_REJECTED", "PERMISSION_DENIED", "PERMISSION_DENIED"]
    assert f"redirects to {other.url}, which was not fetched." in results[1]["text"]
    assert "Their note: Not there." in results[1]["text"]
    titles = [each["toolCall"]["title"] for each in client.received(ASKING)]
    assert titles == [f"Fetch {granted.url}/0", f"Fetch {other.url}"]
    assert [request.path for request in granted.requests] == ["/0", "/page", "/1", "/2", "/3"]
    assert other.requests == denied.requests == []
    assert [each["status"] for each in client.calls()] == ["completed", *["failed"] * 3]


def test_a_long_page_is_read_in_parts_from_one_download(world, site):
    text = "".join(f"{number:06} 日本語の行です\n" for number in range(2000))
    url = site.page("/", text, "text/plain")
    cut = 40_000 // 29 * 15  # As many whole lines as fit: each has 29 bytes and 15 characters.
    world.settings(web={"allow_hosts": [site.host]})
    world.script(*(call("web_fetch", url=url, offset=at) for at in (0, cut, 10**6, -1)), "Done.")
    client = world.session()
    client.prompt()
    first, second, beyond, bad = (result["text"] for result in world.results(client.session))
    assert first.endswith(f"call again with offset={cut}.]")
    assert "".join(re.findall(r"\d{6} .*\n", first + second)) == text
    assert "The page has 30,000 characters" in beyond
    assert bad.startswith("INVALID_ARGS")
    assert len(site.requests) == 1


def test_a_search_needs_no_permission_and_its_key_stays_secret(world, site):
    key = world.env["TAVILY_API_KEY"] = "tvly-0123456789"
    answer = {"results": [{"title": "Echo", "url": "https://a.test", "content": key}]}
    site.page("/search", json.dumps(answer), "application/json")
    service = {"backend": "tavily", "base_url": site.url}
    world.settings(web={"search": service}, permissions={"allow": ["bash"]})
    command = 'echo "${TAVILY_API_KEY:-unset}"'
    searches = [call("web_search", query=query) for query in ("a", "")]
    world.script(*searches, call("bash", command=command), "Done.")
    client = world.session()
    client.prompt()
    found, empty, printed = (result["text"] for result in world.results(client.session))
    assert found == "1. Echo\nhttps://a.test\n[secret]"
    assert empty.startswith("INVALID_ARGS")
    assert printed.startswith("unset")
    assert client.received(ASKING) == []
    assert key not in world.record_path(client.session).read_text()


def test_a_preset_without_the_web_has_no_web_tools(world, site):
    world.script(*fetches(site.url))
    client = world.session("--preset", "minimal", "acp")
    client.prompt()
    assert [result["code"] for result in world.results(client.session)] == ["UNKNOWN_TOOL"]
