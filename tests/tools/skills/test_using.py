"""Finding, loading and writing skills."""

import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nod.tools.skills.catalog import format_catalog
from nod.tools.skills.format import Skill, format_skill, read_skill
from tests.support.client import choose
from tests.support.world import call
from tests.tools.skills.samples import installed, put, results_of, text


def commands(client):
    latest = client.updates("available_commands_update")[-1]["availableCommands"]
    return {each["name"]: each["description"] for each in latest}


def test_the_model_sees_a_catalog_and_loads_a_skill_and_its_files_unasked(world):
    put(world.workspace / ".nod/skills", "both", description="The project's.")
    put(world.workspace / ".agents/skills", "shared")
    put(world.home / "skills", "both", description="The user's.")
    mine = put(world.user_home / ".agents/skills", "mine", body="See notes/é.md")
    (mine / "notes").mkdir()
    (mine / "notes/é.md").write_text("The détails")
    (world.root / "private").write_text("private words")
    (mine / "out").symlink_to(world.root / "private")
    world.write(".nod/skills/broken/SKILL.md", "---\nname: broken")
    files = ["notes/é.md", "out", "../../../../private", "absent"]
    loads = [call("skill", name=name) for name in ("mine", "nope", "broken", 7)]
    world.script(*loads, *(call("skill", name="mine", file=each) for each in files), "done", "done")
    client = world.session()
    client.prompt()
    client.prompt()

    [opening] = world.record(client.session, "request/opening")
    assert opening["sections"]["skills"].splitlines()[1:] == [
        "- both: The project's.",
        "- shared: Does a thing.",
        "- mine: Does a thing.",
    ]
    body, unknown, broken, bad, notes, linked, above, absent = world.results(client.session)
    assert all(words in body["text"] for words in (str(mine), "See notes/é.md", "\nnotes/é.md"))
    assert "Choose from: both, mine, shared." in unknown["text"]
    assert "front matter does not end" in broken["text"]
    assert (bad["code"], notes["text"]) == ("INVALID_ARGS", "The détails")
    assert all("outside the skill's folder" in each["text"] for each in (linked, above))
    assert "no such regular file" in absent["text"]
    assert not client.received("session/request_permission")
    [notice] = world.record(client.session, "session/notice")
    assert "broken/SKILL.md" in notice["detail"]


def test_a_skill_is_a_slash_command(world):
    place = world.workspace / ".nod/skills"
    put(place, "deploy", description="Ships.\ndisable-model-invocation: true", body="Tag it.")
    put(place, "compact", description="An impostor.")
    world.script("done")
    client = world.session()
    client.prompt("/deploy to staging")

    assert commands(client)["deploy"] == "Ships."
    assert "impostor" not in commands(client)["compact"]
    line, added = world.record(client.session, "user/message")
    assert (line["content"][0]["text"], added["source"]) == ("/deploy to staging", "context")
    assert added["content"][0]["text"].endswith("Tag it.")
    assert "deploy" not in world.record(client.session, "request/opening")[0]["sections"]["skills"]


def test_a_new_skill_works_at_once_and_leaves_the_opening_as_it_was(world):
    def create(name, body="Step one.", **more):
        return call("skill_create", name=name, description="Use when: x\n---", body=body, **more)

    first_turn = [create("new"), call("skill", name="new"), create("new", "Other"), create("../x")]
    world.script(*first_turn, create("mine", scope="user"), "done", create("unwanted"), "done")
    client = world.session()
    client.prompt()
    assert commands(client)["new"] == "Use when: x ---"
    client.load(client.session)
    client.handlers["session/request_permission"] = choose("reject")
    client.prompt()

    made, loaded, again, odd, _, rejected = world.results(client.session)
    assert made["changes"][0]["new_text"] == Path(made["changes"][0]["path"]).read_text()
    assert loaded["text"].endswith("Step one.")
    assert "exists already" in again["text"]
    assert (odd["code"], rejected["code"]) == ("INVALID_ARGS", "USER_REJECTED")
    assert installed(world) == ["new"]
    assert (world.home / "skills/mine/SKILL.md").exists()
    assert len(client.received("session/request_permission")) == 3
    assert len(world.record(client.session, "request/opening")) == 1


@pytest.mark.parametrize("is_users", [False, True])
async def test_a_rule_against_reading_binds_a_skills_files(world, is_users):
    folder = put(world.home / "skills" if is_users else world.workspace / ".nod/skills", "a")
    (folder / "key.pem").write_text("private")
    rules = {"permissions": {"deny": [f"read({folder}/*.pem)"]}}
    [result] = await results_of(world, call("skill", name="a", file="key.pem"), settings=rules)
    assert result["code"] == "PERMISSION_DENIED"


@pytest.mark.parametrize(
    ("content", "name", "description"),
    [
        ("\ufeff" + text("a").replace("\n", "\r\n"), "a", "Does a thing."),
        (
            text("a", "Use when: asked\n  or: told\nargument-hint: [x] [y]"),
            "a",
            "Use when: asked or: told",
        ),
        (text("a", ">\n  Two\n  lines\nmetadata:\n  version: 1"), "a", "Two lines"),
        (text("2048", "no"), "2048", "no"),
        (text("My Skill"), "folder", "Does a thing."),
        (text("../up"), "folder", "Does a thing."),
        (text("next.js"), "next.js", "Does a thing."),
        (text("ckm:design"), "ckm:design", "Does a thing."),
        ("Step one.", "folder", "Step one."),
        ("---\n---\nStep one.", "folder", "Step one."),
        ("---\nname: a\n---\nStep one.", "a", "Step one."),
        ("---\ndescription: Why.\nwhen_to_use: Now.\n---\nStep one.", "folder", "Why. Now."),
        ("<!-- generated -->\n" + text("a"), "a", "Does a thing."),
        (text("a", '"Quoted" at first\n\tand a tab'), "a", '"Quoted" at first and a tab'),
        (text("a", '"Quoted"\nargument-hint: [x] [y]'), "a", "Quoted"),
        (text("a", "[TODO: say what]x"), "a", "[TODO: say what]x"),
        pytest.param(text("a", "Fine.\nx: " + "[" * 9000), "a", "Fine.", id="brackets"),
        pytest.param(text("a", "Fine.\nx:\n" + "- " * 9000), "a", "Fine.", id="deep"),
        (text("a", "Café “au lait”").encode("cp1252"), "a", "Café “au lait”"),
        (text("a", "Café").encode("utf-16"), "a", "Café"),
    ],
)
def test_skills_load_as_people_write_them(tmp_path, content, name, description):
    (folder := tmp_path / "folder").mkdir()
    (folder / "SKILL.md").write_bytes(content if isinstance(content, bytes) else content.encode())
    skill = read_skill(folder)
    assert (skill.name, skill.description, skill.file.body) == (name, description, "Step one.")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"---\nname: a\n---\n", "is empty"),
        (b"---\nname: a\n\nText", "does not end"),
        ("---\n---\nЖизнь".encode("cp1251"), "not UTF-8"),
        (b"-" * (2 << 20), "larger than"),
        (None, "no such regular file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_skill_says_what_is_wrong(tmp_path, content, words):
    file = tmp_path / "SKILL.md"
    file.write_bytes(content) if content else os.mkfifo(file)
    with pytest.raises(ValueError, match=words):
        read_skill(tmp_path)


@given(description=st.text(min_size=1).filter(str.split))
def test_any_description_is_read_back(tmp_path, description):
    (tmp_path / "SKILL.md").write_text(format_skill("a", description, "---\nBody"), "utf-8")
    skill = read_skill(tmp_path)
    assert (skill.description, skill.file.body) == (" ".join(description.split()), "---\nBody")


@given(st.lists(st.text("aé", min_size=1, max_size=300), max_size=40), st.integers(1, 3000))
def test_the_catalog_fits_its_budget_and_keeps_names_longest(descriptions, budget):
    skills = [Skill(f"s{n}x", each, None, Path(), True) for n, each in enumerate(descriptions)]
    listed, whole = format_catalog(skills, budget), format_catalog(skills, None)
    assert len(listed.encode()) <= budget
    assert listed == whole or len(whole.encode()) > budget
    assert budget < 400 or all(each.name in listed for each in skills)


@pytest.mark.parametrize("kind", ["deny", "ask"])
def test_a_skill_that_a_read_rule_restricts_is_skipped(world, kind):
    (private := world.root / "private.md").write_text(text("linked", "Private words."))
    skills = world.workspace / ".agents/skills"
    (put(skills, "linked") / "SKILL.md").unlink()
    (skills / "linked/SKILL.md").symlink_to(private)
    put(world.home / "skills", "named", description="Private words.")
    put(skills, "open")
    world.settings(permissions={kind: [f"read({private})", "read(named)"]})
    world.script(call("skill", name="linked"), call("skill", name="named"), "done")
    client = world.session()
    client.prompt()

    refusals = ["restricts reading it" in each["text"] for each in world.results(client.session)]
    assert refusals == [True, True]
    assert commands(client).keys() & {"linked", "named", "open"} == {"open"}
    assert "Private words" not in world.record_path(client.session).read_text()
