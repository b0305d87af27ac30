"""Recordings that are written by hand, as lists of lines."""

import json

HEADER = {"format": "acp-recording", "version": 1}
FOLDER = "/recorded/project"
OPTIONS = [
    {"optionId": "allow", "name": "Yes", "kind": "allow_once"},
    {"optionId": "reject", "name": "No", "kind": "reject_once"},
]


def client(**message):
    return {"sender": "client", "seconds": 0, "message": {"jsonrpc": "2.0", **message}}


def agent(**message):
    return client(**message) | {"sender": "agent"}


def update(kind, session="s", **fields):
    params = {"sessionId": session, "update": {"sessionUpdate": kind, **fields}}
    return agent(method="session/update", params=params)


def says(text, session="s", **fields):
    return update("agent_message_chunk", session, content={"type": "text", "text": text}, **fields)


def asks(method, result, /, **params):
    """A request of the agent, and the client's answer."""
    return [
        agent(id="asked", method=method, params={"sessionId": "s", **params}),
        client(id="asked", result=result),
    ]


def asks_permission():
    answer = {"outcome": {"outcome": "selected", "optionId": "allow"}}
    return asks("session/request_permission", answer, toolCall={"toolCallId": "c"}, options=OPTIONS)


def hello(**result):
    return [
        client(id="a", method="initialize", params={"protocolVersion": 1}),
        agent(id="a", result={"protocolVersion": 1, **result}),
    ]


def opens(session="s", cwd=FOLDER):
    return [
        client(id="b", method="session/new", params={"cwd": cwd, "mcpServers": []}),
        agent(id="b", result={"sessionId": session}),
    ]


def prompts(id_="c", session="s", text="go"):
    params = {"sessionId": session, "prompt": [{"type": "text", "text": text}]}
    return client(id=id_, method="session/prompt", params=params)


def ends(id_="c", reason="end_turn"):
    return agent(id=id_, result={"stopReason": reason})


def turn(*lines):
    """A whole v1 recording with one turn."""
    return [*hello(), *opens(), prompts(), *lines, ends()]


def save(path, lines):
    path.write_text("".join(f"{json.dumps(each)}\n" for each in (HEADER, *lines)))
    return path


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
