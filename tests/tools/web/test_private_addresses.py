"""The user can allow a fetch from their own machine. Every request goes to a test's own server."""

import pytest

import nod
from nod.tools.web import guard
from nod.tools.web.addresses import is_approvable
from tests.support.models import FunctionModel, codes
from tests.support.world import call

BROAD = ["web_fetch", "web_fetch(*)", "web_fetch(127.0.0.*)", "web_fetch(dev.test)"]


@pytest.fixture
def fetch(world, monkeypatch):
    """Fetches each URL in `code` mode, with a reviewer who allows all. `dev.test` is loopback."""

    async def resolve(host, port):
        return ["127.0.0.1"]

    monkeypatch.setattr(guard, "resolve", resolve)

    async def fetch(*urls, answer, allow=()):
        asked, steps = [], iter([*(call("web_fetch", url=url) for url in urls), "Done."])
        verdict = '{"decision": "allow", "reason": "Fine"}'
        model = FunctionModel(lambda request: next(steps) if request.purpose == "step" else verdict)

        async def approve(request):
            asked.append(request)
            return nod.Approval(decision=answer)

        settings = {"permission_mode": "code", "permissions": {"allow": list(allow)}}
        async with world.agent(model=model, settings=settings, on_permission=approve) as agent:
            session = await agent.new_session()
            await session.prompt("Look.")
        return asked, codes(session)

    return fetch


@pytest.mark.parametrize("allow", [[], BROAD])
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "dev.test"])
async def test_only_the_user_can_allow_a_private_address(fetch, site, host, allow):
    url = site.page("/", "Mine.").replace("127.0.0.1", host)
    [request], results = await fetch(url, answer="reject", allow=allow)
    assert request.access.private
    assert request.reason.startswith(f"{host}:{site.server_port} is a private address")
    assert (results, site.requests) == (["USER_REJECTED"], [])
    [request], results = await fetch(url, answer="allow", allow=allow)
    assert (results, len(site.requests)) == ([None], 1)


async def test_a_grant_or_a_rule_that_spells_it_covers_that_port_only(fetch, site, serve):
    other = serve()
    urls = site.page("/"), site.page("/more"), site.redirect("/away", other.page("/"))
    asked, results = await fetch(*urls, answer="allow_session")
    assert [each.access.url for each in asked] == [urls[0], f"{other.url}/"]
    asked, results = await fetch(*urls, answer="reject", allow=[f"web_fetch({site.host})"])
    assert (results, len(other.requests)) == ([None, None, "USER_REJECTED"], 1)


def test_no_approval_reaches_a_cloud_s_metadata():
    """Only the classification is tested: nothing connects to these."""
    refused = ["169.254.169.254", "fd00:ec2::254", "100.100.100.200", "168.63.129.16", "fe80::1"]
    assert not any(map(is_approvable, refused))
    assert all(map(is_approvable, ["127.0.0.1", "::1", "10.1.2.3", "192.168.1.9"]))
