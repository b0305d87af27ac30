from nod_protocol.acp import v1


async def prompt(agent, cwd, text):
    session = await agent.new_session(v1.NewSessionRequest(cwd=str(cwd), mcp_servers=[]))
    agent.session_id = session.session_id
    request = v1.PromptRequest(session_id=session.session_id, prompt=[v1.TextContent(text=text)])
    return (await agent.prompt(request)).stop_reason
