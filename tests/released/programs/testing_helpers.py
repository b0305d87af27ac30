import anyio

import nod
from nod.testing import RecordingClient, ScriptedModel, call, connect
from nod_protocol.acp import v1


async def main() -> None:
    model = ScriptedModel([call("bash", command="make deploy"), "I was not allowed to."])
    client = RecordingClient(answer="reject_once")
    async with connect(nod.Agent(model=model, home=None), client) as agent:
        session = await agent.new_session(v1.NewSessionRequest(cwd="/", mcp_servers=[]))
        prompt: list[v1.ContentBlock] = [v1.TextContent(text="Deploy")]
        await agent.prompt(v1.PromptRequest(session_id=session.session_id, prompt=prompt))
    assert client.permission_requests[0].tool_call.title == "make deploy"


anyio.run(main)
