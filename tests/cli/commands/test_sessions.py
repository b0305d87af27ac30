import json
import re

from tests.cli.screen import HOSTILE, assert_harmless
from tests.support.world import call

MARKUP = f"</pre></title><img src=x onerror=alert(1)>{HOSTILE}"


async def test_an_open_session_is_listed_found_shown_and_exported_unchanged(world):
    async with world.agent(call("nope"), f"A zebra. {HOSTILE}") as agent:
        session = await agent.new_session()
        await session.prompt("Name an animal")
        path, short = world.record_path(session.id), session.id[:8]
        before = path.read_bytes()
        assert re.fullmatch(f"{short} .* Name an animal\n", world.run("sessions", "list").stdout)
        found = json.loads(world.run("sessions", "search", "zebra", "--json").stdout)
        assert (found["session_id"], "zebra" in found["excerpt"]) == (session.id, True)
        shown = world.run("sessions", "show", short).stdout
        assert re.search("(?s)> Name an animal.*step 1.1.*UNKNOWN_TOOL.*step 1.2.*A zebra", shown)
        assert_harmless(shown)
        step = world.run("sessions", "show", short, "--step", "1.1").stdout
        kinds = [json.loads(line)["kind"] for line in step.splitlines()]
        assert kinds == ["step/start", "assistant/message", "tool/result", "step/end"]
        assert step.encode() in before
        assert world.run("sessions", "export", short).stdout.encode() == before
        assert "busy" in world.run("sessions", "delete", short).stderr
        assert path.read_bytes() == before
    assert world.run("sessions", "delete", short).returncode == 0
    assert not path.exists()


def test_a_summary_that_was_asked_for_is_reported_once(world):
    world.script("One.", "A summary.")
    world.run("ask", "Hello")
    shown = world.run("ask", "--continue", "/compact")
    assert (shown.stdout + shown.stderr).lower().count("summarised") == 1


async def test_the_timeline_keeps_text_as_text_and_marks_what_is_superseded(world):
    calls = [call(MARKUP, x=MARKUP), call("write", file_path="<img src=y>", content=MARKUP)]
    first = {"text": MARKUP, "reasoning": MARKUP, "calls": calls}
    async with world.agent(first, "One.", "Two.", mode="code") as agent:
        session = await agent.new_session()
        for prompt in (MARKUP, "More.", "/compact"):
            await session.prompt(prompt)
    assert world.run("sessions", "show", session.id, "--html", "run.html").returncode == 0
    page = (world.workspace / "run.html").read_text()
    assert ("<img" in page, "&lt;img src=x" in page) == (False, True)
    assert_harmless(page)
    for part in ("Step 1.2", 'class="code">UNKNOWN_TOOL', "superseded by", "cache read tokens"):
        assert part in page
