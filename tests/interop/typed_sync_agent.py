"""For the type checkers: `SyncAgent` and `Call` keep their types. It is not run."""

from typing import assert_type

from pydantic import BaseModel

import nod


class Verdict(BaseModel):
    safe: bool


@nod.tool
def name(call: nod.Call[Verdict]) -> bool:
    return assert_type(call.deps, Verdict).safe


with nod.SyncAgent(tools=[name], on_permission=lambda _: nod.Approval(decision="allow")) as agent:
    session = assert_type(agent.for_user("alice").new_session(deps=1), nod.SyncSession)
    assert_type(session.prompt("Safe?", output=Verdict).output, Verdict)
    with session.stream("Safe?", output=Verdict) as turn:
        assert_type(turn.result().output, Verdict)
    assert_type(session.diff(), str)
    assert_type(session.steer("More"), bool)
    assert_type(session.cost, float | None)
    assert_type(agent.set_title(session.id, "Title"), str)
    session.set_mode("none")  # type: ignore
    session.missing()  # type: ignore
