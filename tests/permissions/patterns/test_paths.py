import pytest

pytestmark = pytest.mark.anyio


@pytest.fixture
def outside(world):
    folder = world.root / "outside"
    folder.mkdir()
    return folder


@pytest.mark.parametrize(
    ("pattern", "path", "denied"),
    [
        (".env", "app/.env", True),
        (".env", "/srv/.ENV", True),
        (".env", ".env.example", False),
        ("**/*.pem", "a/b/key.pem", True),
        ("secrets/", "a/secrets/b/c", True),
        ("./secrets", "a/secrets/b", False),
        ("secrets/**", "a/../secrets/b", True),
        ("src/*.py", "src/a/b.py", False),
        ("src/**/k?y", "src/key", True),
        ("app/[id]/*", "app/[id]/page", True),
        ("~/.ssh", "~/.ssh/key", True),
        ("../outside/**", "../outside/a", True),
        ("/**", "a", True),
        ("my prøject", "a", False),
    ],
)
async def test_what_a_path_pattern_names(desk, pattern, path, denied):
    at = desk(deny=[f"read({pattern})"])
    assert (await at.outcome("read", path) == "denied") == denied


async def test_a_path_rule_binds_the_tools_that_do_the_same(desk):
    at = desk(deny=["read(a)", "write(b)", "edit(c)"])
    for call in [("read_image", "a"), ("grep", "a"), ("glob", "a"), ("edit", "b"), ("write", "c")]:
        assert await at.outcome(*call) == "denied"
    assert await at.outcome("read", "b") == "free"


async def test_only_reads_inside_the_roots_are_free(desk, world, outside):
    assert await desk().outcome("read", str(outside / "a")) == "user"
    assert await desk().outcome("read", f"{world.workspace}-2/a") == "user"
    assert await desk(more=(outside,)).outcome("read", str(outside / "a")) == "free"
    assert await desk().outcome("read", "~/.nod/outputs/s/1.txt") == "free"
    assert await desk().outcome("read", "~/.nod/outputs/other/1.txt") == "user"
    assert await desk(cwd=world.user_home).outcome("read", ".nod/credentials.json") == "user"


async def test_a_path_is_judged_by_where_it_leads(desk, world, outside):
    (world.workspace / "docs").symlink_to(outside)
    (world.workspace / "notes").symlink_to(".env")
    (world.workspace / "dangling").symlink_to(outside / "new")
    at = desk("code", deny=["read(.env)"], allow=["edit(docs/**)", "edit(*.md)"])
    assert await at.outcome("read", "docs/a") == "review"
    assert await at.outcome("read", "docs/../a") == "review"
    assert await at.outcome("read", "notes") == "denied"
    assert await at.outcome("edit", "a.md") == "rule"
    assert await at.outcome("edit", "docs/a.md") == "review"
    assert await at.outcome("write", "dangling") == "review"
    assert await desk(deny=["read(docs/**)"]).outcome("read", str(outside / "a")) == "denied"


async def test_a_workspace_behind_a_link_keeps_its_rules(desk, world):
    (link := world.root / "link").symlink_to(world.workspace)
    at = desk(cwd=link, allow=["edit(src/**)", f"edit({link}/lib)"], deny=["edit(src/key)"])
    outcomes = [await at.outcome("edit", path) for path in ("src/a", "lib/a", "src/key")]
    assert outcomes == ["rule", "rule", "denied"]


@pytest.mark.parametrize(
    "path",
    [
        ".git/hooks/pre-commit",
        "sub/.GIT",
        ".nod/settings.json",
        ".mcp.json",
        "app/AGENTS.md",
        ".agents/skills/a/SKILL.md",
        "~/.nod/settings.json",
        "innocent",
        "shared.md",
    ],
)
async def test_no_mode_grant_or_broad_rule_edits_a_protected_path(desk, world, path):
    (world.workspace / "innocent").symlink_to(".git/config")
    (world.workspace / "AGENTS.md").symlink_to("shared.md")
    at = desk("code", allow=["write", "edit(**)", "edit(/**)"])
    at.answer = "allow_session"
    assert [await at.outcome("write", path) for _ in range(2)] == ["user", "user"]
    assert at.questions[0].grant is None
    assert "is protected" in at.questions[0].reason


async def test_a_rule_that_names_a_protected_path_allows_it(desk):
    at = desk(allow=["edit(AGENTS.md)"])
    assert await at.outcome("edit", "AGENTS.md") == "rule"
    assert await at.outcome("edit", ".git/config") == "user"
    assert await desk("code").outcome("edit", ".gitignore") == "mode"


async def test_a_search_hides_what_a_read_would_not_get(desk, world, outside):
    (world.workspace / "link").symlink_to(outside / "a")
    at = desk(deny=["read(.env)"], ask=["read(private/**)"])

    def shown(*names):
        return [name for name in names if not at.gate.hides(world.workspace / name)]

    await at.decide("grep", ".")
    assert shown("a", "app/.env", "private/a", "link") == ["a"]
    assert await at.outcome("grep", "private") == "user"
    assert shown("private/a", "private/.env") == ["private/a"]
    assert await at.outcome("grep", str(outside)) == "user"
    assert shown("../outside/a", "../outside/.env", "../a") == ["../outside/a"]
    await at.decide("grep", ".")
    assert shown("private/a", "link") == []


async def test_a_request_says_where_a_link_leads_out_of_the_workspace(desk, world, outside):
    (link := world.workspace / "notes").symlink_to(outside / "a")
    (world.workspace / "near").symlink_to("a")
    at = desk()
    for call in [("read", "notes"), ("write", "notes"), ("write", "near"), ("read", str(outside))]:
        await at.decide(*call)
    leads = f"{link} leads to {outside}/a, outside the workspace."
    assert [each.reason for each in at.questions] == [leads, leads, None, None]


def test_reading_is_restricted_by_a_rule_on_a_path_or_on_where_it_leads(desk, world):
    (world.workspace / "link").symlink_to(".env")
    gate = desk(deny=["read(.env)", "edit(a)"], ask=["read(private)"]).gate
    names = [".env", "link", "private/a", "a", "../a"]
    assert [name for name in names if gate.restricts_read(world.workspace / name)] == names[:3]
