"""The client that the MCP conformance suite runs: a session of nod, with a user and a model.

The model calls every tool of the server. The user accepts forms, uses every prompt, and signs in
with `/mcp login` whenever nod says that it is needed.
"""

import json
import re

import httpx

import nod
from nod.providers.script import ScriptedModel

PREFIX = "mcp__s__"
SAMPLES = {"string": "a", "number": 2, "integer": 2, "boolean": True, "object": {}, "array": []}
MORE_LOGINS_THAN_ALLOWED = 5


class CallsEveryTool(ScriptedModel):
    def __init__(self, calls):
        super().__init__([])
        self.calls = calls
        self.has_called = False

    async def reply(self, request, show):
        tools = {
            each.name.removeprefix(PREFIX): each.parameters
            for each in request.tools
            if each.name.startswith(PREFIX)
        }
        calls = [] if self.has_called else self.calls or list(sample_calls(tools))
        self.has_called = True
        calls = [each | {"name": PREFIX + each["name"]} for each in calls]
        script = [{"calls": calls} if calls else {"text": "done"}] * (request.replies + 1)
        return await ScriptedModel(script).reply(request, show)


def sample_calls(tools):
    for name, schema in tools.items():
        fields = schema.get("properties", {})
        arguments = {
            key: SAMPLES.get(fields[key].get("type")) for key in schema.get("required", ())
        }
        yield {"name": name, "arguments": arguments}


def entry(folder, scenario, url, context):
    oauth = {"clientId": context.get("client_id"), "clientSecret": context.get("client_secret")}
    if scenario == "auth/basic-cimd":
        oauth["clientMetadataUrl"] = "https://conformance-test.local/client-metadata.json"
    if "client-credentials" in scenario:
        oauth["grant"] = "client_credentials"
    if "private_key_pem" in context:
        (folder / "key.pem").write_text(context["private_key_pem"])
        oauth |= {"privateKeyFile": "key.pem", "signingAlgorithm": context["signing_algorithm"]}
    return {"url": url, "oauth": oauth}


async def allow(request):
    return nod.Approval(decision="allow")


async def fill_in(form):
    return {q.id: [q.options[0].label] for q in form.questions if "(default" not in q.question}


async def next_notices(events, until):
    """The notices up to the entry for which `until` is true."""
    notices = []
    async for event in events:
        if (data := getattr(event, "data", None)) is not None:
            print(repr(data)[:600])
            notices += [repr(data)]
            if until(data):
                break
    return " ".join(notices)


async def echo_of_kept_schema(session):
    """The schema that nod checks calls against. The model is offered a shorter form of it."""
    await session.prompt("Wait.")
    kept = session._live.session.registry.tools[PREFIX + "json_schema_2020_12_tool"].spec.parameters
    return {"name": "json_schema_echo", "arguments": {"schema": kept}}


async def play(folder, scenario, url, context):
    servers = {"s": entry(folder, scenario, url, context)}
    (folder / ".mcp.json").write_text(json.dumps({"mcpServers": servers}))
    model = CallsEveryTool(context.get("toolCalls"))
    agent = nod.Agent(
        folder,
        home=folder / "home",
        personal=True,
        model=model,
        settings={"tool_offer": "all"},
        on_permission=allow,
        on_question=fill_in,
    )
    async with agent:
        session = await agent.new_session()
        mcp = session.commands["mcp"].run
        print(await mcp("approve s"))
        if scenario == "json-schema-2020-12-preservation":
            model.has_called = True
            model.calls = [await echo_of_kept_schema(session)]
        async with session.subscribe() as events:
            for _ in range(MORE_LOGINS_THAN_ALLOWED):
                if "/mcp login s" not in (news := await mcp("")):
                    model.has_called = False
                    await session.prompt("Call the tools.")
                    news = await next_notices(events, lambda data: hasattr(data, "stop_reason"))
                if "/mcp login s" not in news:
                    break
                try:
                    link = re.search(r"http\S+", await mcp("login s"))[0]
                except nod.NodError as refusal:
                    print(refusal)
                    return
                async with httpx.AsyncClient(follow_redirects=True) as browser:
                    await browser.get(link)
                if "failed" in await next_notices(events, lambda data: hasattr(data, "severity")):
                    return
        for name in [name for name in session.commands if name.startswith(PREFIX)]:
            await session.prompt(f"/{name}")
