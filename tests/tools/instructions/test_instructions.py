"""`AGENTS.md` files."""

import pytest

from nod_protocol.record import Instructions, Notice, Opening
from tests.support.models import facts, in_order, text_of
from tests.support.world import call


async def prompted(world, *steps, **options):
    async with world.agent(model=(model := in_order(*steps, "ok")), **options) as agent:
        await (session := await agent.new_session()).prompt("go")
    return session, model.requests[-1]


async def test_the_home_s_and_the_project_s_files_open_the_request_and_are_noted(world):
    world.home.mkdir()
    (world.home / "AGENTS.md").write_text("From home")
    (world.root / ".git").mkdir()
    (world.root / "AGENTS.md").write_text("From the top")
    world.write("AGENTS.md", b"\xef\xbb\xbfCaf\xc3\xa9\r\nrules\r\n")
    (extra := world.root / "extra").mkdir()
    (extra / "AGENTS.md").write_text("From an added folder")
    session, request = await prompted(
        world, call("read", file_path=str(extra / "x")), directories=[extra]
    )
    texts = ["From home", "From the top", "Café\nrules"]
    assert [note.text for note in facts(session, Instructions)] == texts
    assert sorted(texts, key=request.system.index) == texts


async def test_a_nested_file_comes_once_as_a_message_when_the_work_reaches_its_folder(world):
    world.write("web/AGENTS.md", "Use tabs")
    world.write("api/AGENTS.md", "Not needed")
    read = call("read", file_path=str(world.write("web/app/main.js", "x")))
    _, request = await prompted(world, [read, read], read)
    told = [text_of(each) for each in request.messages if getattr(each, "source", "") == "context"]
    assert [text.rpartition("\n")[2] for text in told] == ["Use tabs"]
    assert "Use tabs" not in request.system


async def test_a_change_is_appended_and_comes_again_after_a_summary(world):
    path = world.write("AGENTS.md", "Old rule")
    async with world.agent(model=(model := in_order(*"abcd"))) as agent:
        session = await agent.new_session()
        await session.prompt("one")
        path.write_text("New rule")
        await session.prompt("two")
        await session.prompt("/compact")
        await session.prompt("three")
        path.unlink()
        await session.prompt("four")
    last = [text_of(each.messages[-1]) for each in model.requests if each.purpose == "step"]
    assert [text[-8:] for text in last] == ["one", "New rule", "New rule", "applies."]
    assert len(facts(session, Opening)) == 1


async def test_a_file_past_the_budget_is_cut_and_reported(world):
    world.write("AGENTS.md", "0123456789" * 5)
    session, _ = await prompted(world, settings={"limits": {"project_instructions": 12}})
    assert facts(session, Instructions)[0].text == "012345678901"
    assert "cut to 12 bytes" in facts(session, Notice)[0].title


async def test_a_project_cannot_link_to_a_file_outside_it(world):
    (secret := world.user_home / "key").write_text("PRIVATE KEY")
    (world.workspace / "AGENTS.md").symlink_to(secret)
    session, request = await prompted(world)
    assert "PRIVATE" not in request.system
    assert "outside the project" in facts(session, Notice)[0].title


@pytest.mark.parametrize("target", [".env", ".git/config"])
async def test_a_link_gets_past_no_rule_and_not_into_git(world, target):
    (world.workspace / "AGENTS.md").symlink_to(world.write(target, "PRIVATE"))
    session, request = await prompted(world, settings={"permissions": {"deny": ["read(.env)"]}})
    assert ("PRIVATE" in request.system, "left out" in facts(session, Notice)[0].title) == (
        False,
        True,
    )


@pytest.mark.timeout(20)
async def test_a_very_deep_path_gets_the_instructions_above_it_without_stalling(world):
    world.write("a/AGENTS.md", "Be brief.")
    async with world.agent(call("read", file_path="a/" * 20_000 + "x"), "ok") as agent:
        await (session := await agent.new_session()).prompt("go")
    assert [file.text for file in facts(session, Instructions)] == ["Be brief."]
