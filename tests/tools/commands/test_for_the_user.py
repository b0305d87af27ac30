"""What the user sees of jobs, and the user's own commands."""

import anyio
import pytest

import nod
from tests.support.world import call

ALLOWED = {"permissions": {"allow": ["bash"]}}
WAIT = "until [ -e go ]; do sleep 0.01; done"


def job(command):
    return call("bash", command=command, run_in_background=True)


def told(session):
    messages = (it.data for it in session.entries if it.kind == "user/message")
    return [each.content[0].text for each in messages if each.source == "context"]


async def next_notice(session, act):
    async with session.subscribe(after=session.entries[-1].seq) as events:
        await act()
        async for event in events:
            if getattr(event, "kind", None) == "session/notice":
                return event.data
    raise AssertionError


async def test_the_user_and_the_model_hear_of_a_job_that_ends_between_turns(world):
    async with world.agent(job(f"{WAIT}; exit 3"), "Done.", settings=ALLOWED) as agent:
        session = await agent.new_session()
        await session.prompt("Go")
        assert [(each.id, each.running) for each in session.jobs] == [("job-1", True)]
        notice = await next_notice(session, anyio.Path(world.workspace / "go").touch)
        assert (notice.severity, notice.title) == ("info", "job-1 ended: exit code 3")
        assert told(session) == [f"A background job has ended: job-1 (exit code 3): {WAIT}; exit 3"]
        assert [(each.running, each.exit_code) for each in session.jobs] == [(False, 3)]


async def test_news_of_a_job_waits_out_a_reply_and_does_not_prolong_the_turn(world):
    class EndsTheJob(nod.Watcher):
        async def on_turn_stopping(self, fact, context):
            await next_notice(session, anyio.Path(world.workspace / "go").touch)

    steps = job(WAIT), "Done.", "Again."
    async with world.agent(*steps, settings=ALLOWED, watchers=[EndsTheJob()]) as agent:
        session = await agent.new_session()
        assert (await session.prompt("Go")).text == "Done."
    assert len(told(session)) == 1


async def test_the_model_is_not_told_what_its_own_call_reports(world):
    steps = job("sleep 100"), call("job_kill", job_id="job-1"), "Done."
    async with world.agent(*steps, settings=ALLOWED) as agent:
        session = await agent.new_session()
        await session.prompt("Go")
    assert told(session) == []


async def test_the_user_lists_and_stops_jobs(world):
    async with world.agent(job("sleep 100"), job("sleep 200"), ".", settings=ALLOWED) as agent:
        session = await agent.new_session()
        run = session.commands["jobs"].run
        assert await run("") == "There are no jobs."
        await session.prompt("Go")
        await next_notice(session, lambda: session.stop_job("job-1"))
        assert "job-1 (ended by SIGTERM)" in told(session)[0]
        assert await run("") == "job-1 (ended by SIGTERM): sleep 100\njob-2 (running): sleep 200"
        assert "job-2 (ended by SIGTERM)" in await run("stop 2")
        assert "stop ID" in await run("dance")
        with pytest.raises(nod.NodError, match="The jobs are: job-1, job-2"):
            await session.stop_job("job-9")


async def test_the_users_own_command_runs_unasked_and_the_model_is_told_redacted(
    world, monkeypatch
):
    monkeypatch.setenv("SERVICE_TOKEN", "canary-4f9a8b7c6d5e")
    world.write(".env", "DB_PASSWORD=canary-0a1b2c3d4e5f\n")
    async with world.agent("Hi.", settings={"permissions": {"deny": ["bash"]}}) as agent:
        session = await agent.new_session()
        report = await session.run_command("echo $SERVICE_TOKEN; cat .env; echo plain; exit 2")
        assert report.details["command_result"]["exit_code"] == 2
        [message] = told(session)
        assert message.startswith("The user ran this command:\n$ echo")
        assert message.endswith("plain\n[exit code 2]")
        assert "canary" not in message


async def test_a_cancel_stops_the_users_command_and_the_model_is_still_told(world):
    async with world.agent("Hi.") as agent:
        session = await agent.new_session()
        with anyio.CancelScope() as scope:
            await session.run_command("echo begun; sleep 100", lambda text: scope.cancel())
        assert told(session)[0].endswith("begun\n[ended by SIGTERM]")
