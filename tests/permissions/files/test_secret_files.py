"""Secret files ask before they are read, and commands are no way round the rules on files."""

import os

import anyio
import pytest

pytestmark = pytest.mark.anyio

KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\ncanary\n"
CERTIFICATE = "-----BEGIN CERTIFICATE-----\npublic\n"


@pytest.fixture(autouse=True)
def _own_home(world, monkeypatch):
    monkeypatch.setenv("HOME", str(world.user_home))


@pytest.mark.parametrize(
    ("path", "content", "outcome"),
    [
        *(
            (name, "canary", "user")
            for name in [
                *(".env", "app/.env.production", "deploy/prod.env", ".ENV", ".envrc", "a/id_rsa"),
                *("tls/server.key", "key.pem", ".ssh/work", ".aws/credentials", ".npmrc"),
                *(".config/gcloud/a/b.db", "terraform.tfstate", ".bash_history", "example.com.key"),
                *(".env~", ".env copy", ".netrc.bak", "credentials (1).json", "a.tfstate.backup"),
                *(".envrc.local", "serviceAccountKey.json"),
            ]
        ),
        *(
            (name, "public", "free")
            for name in [
                *(".env.example", ".env.local.sample", "example.env", "a/id_rsa.pub", "env.py"),
                *(".env/lib/site.txt", ".ssh/known_hosts", ".aws/task.json", "secrets.py"),
                *(".env.example.bak", "package.json"),
            ]
        ),
        ("deploy", KEY, "user"),
        ("shop-4f2a.json", '{\n  "type": "service_account",\n  "private_key": "canary"}', "user"),
        ("ca.pem", CERTIFICATE, "free"),
        ("both.pem", CERTIFICATE + KEY, "user"),
    ],
)
async def test_which_files_are_secret(desk, world, path, content, outcome):
    written = world.write(path, content)
    at = desk("code", allow=["read", "read(**)", "grep(*)"])
    assert at.gate.hides(written) == at.gate.restricts_read(written) == (outcome == "user")
    for tool in ("read", "read_image", "grep"):
        assert await at.outcome(tool, path) == outcome


async def test_a_secret_file_is_known_through_any_link(desk, world):
    os.link(world.write(".env", "canary"), world.workspace / "hard.txt")
    (world.workspace / "soft.txt").symlink_to(".env")
    (world.workspace / ".env.local").symlink_to(world.write("conf/local", "canary"))
    (world.user_home / ".netrc").symlink_to(world.write("dotfiles/netrc", "canary"))
    (world.workspace / "keys").symlink_to(world.write(".ssh/work", "canary").parent)
    for path in ("hard.txt", "soft.txt", ".env.local", "conf/local", "dotfiles/netrc", "keys/work"):
        assert await desk("code").outcome("read", path) == "user", path


@pytest.mark.parametrize(
    ("rule", "outcome"),
    [
        ("read(key.pem)", "rule"),
        ("read(tests/fixtures/key.pem)", "rule"),
        ("read(tests/**/*.pem)", "rule"),
        ("read(tests/**)", "user"),
        ("read(other/*.pem)", "user"),
    ],
)
async def test_an_allow_rule_that_spells_the_name_lifts_it(desk, world, rule, outcome):
    key = world.write("tests/fixtures/key.pem", KEY)
    at = desk(allow=[rule, "bash(cat *)"])
    assert await at.outcome("read", str(key)) == outcome
    assert await at.outcome("bash", "cat tests/fixtures/key.pem") == outcome
    await at.decide("grep", ".")
    assert at.gate.hides(key) == (outcome == "user")


async def test_a_grant_covers_one_secret_file_and_none_is_covered_by_its_folder(desk, world):
    (outside := world.root / "outside").mkdir()
    for name in ("a", ".env", "id_rsa"):
        (outside / name).write_text("canary")
    at = desk()
    at.answer = "allow_session"
    paths = [str(outside / name) for name in ("a", ".env", ".env", "id_rsa")]
    assert [await at.outcome("read", each) for each in paths] == ["user", "user", "grant", "user"]
    assert "may hold secrets" in at.questions[-1].reason


async def test_a_search_that_the_user_lets_into_a_secret_folder_shows_it(desk, world):
    key, other = world.write(".ssh/work", KEY), world.write(".env", "canary")
    at = desk()
    assert await at.outcome("grep", ".ssh") == "user"
    assert (at.gate.hides(key), at.gate.hides(other)) == (False, True)


NAMING = [
    "cat @",
    "cat ./sub/../@ | head",
    "cat < @",
    "cd sub && cat ../@",
    "cat sub/link",
    'cat "$PWD/@"',
    "cat $ROOT/@",
    "f=@; cat $f",
    "cat `echo @`",
    "cat {@,a}",
    "cat @*",
    "sh -c 'cat @*'",
    "docker run --env-file=@ a",
    "git show HEAD:@",
    "python3 - <<EOF\nprint(open('@').read())\nEOF",
    "cat @;" + "true;" * 30_000,
]


@pytest.mark.parametrize("command", NAMING, ids=lambda command: command[:30])
@pytest.mark.parametrize(("name", "deny"), [("payroll.csv", ["read(payroll.csv)"]), (".env", [])])
async def test_a_command_that_names_such_a_file_goes_to_the_user(desk, world, command, name, deny):
    world.write("sub/a", "")
    (world.workspace / "sub/link").symlink_to(world.write(name, "canary"))
    for at in (desk(allow=["bash(cat *)"], deny=deny), desk("code", allow=["bash"], deny=deny)):
        assert await at.outcome("bash", command.replace("@", name)) == "user"
        assert name in at.questions[0].reason or "sub/link" in at.questions[0].reason


@pytest.mark.parametrize(
    "command",
    [
        "cat .env.example",
        "grep -n process.env src/a.js",
        "grep '.*' a; find . -name '*.csv'",
        "echo $HOME $? && ls",
        "source venv/.env/bin/activate",
        "cat > notes.md <<EOF\n* one\n> .git/x\nEOF",
        "cat AGENTS.md .git/config > copy.txt",
        "cp AGENTS.md copy.txt && sed -n 1p AGENTS.md",
        "git add AGENTS.md 2>&1 >/dev/null",
        "grep -r --exclude-dir=.git x sub | tee found.txt",
        "cd .git && ls hooks",
    ],
)
async def test_ordinary_commands_are_not_held_up(desk, world, command):
    for name in (".env", ".env.example", "payroll.csv", "AGENTS.md", "venv/.env/bin/activate"):
        world.write(name, "")
    world.write("sub/a", "")
    assert await desk(allow=["bash"], deny=["read(payroll.csv)"]).outcome("bash", command) == "rule"


async def test_a_command_rule_that_spells_a_secret_file_lifts_it_but_no_deny_rule(desk, world):
    world.write(".env", "canary")
    allow = ["bash(docker run --env-file=.env *)"]
    assert await desk(allow=allow).outcome("bash", "docker run --env-file=.env a") == "rule"
    at = desk(allow=allow, deny=["read(.env)"])
    assert await at.outcome("bash", "docker run --env-file=.env a") == "user"


async def test_a_command_that_writes_where_edits_are_denied_goes_to_the_user(desk):
    at = desk("code", deny=["edit(migrations/**)"])
    assert await at.outcome("bash", "cd migrations; echo x > new.sql") == "user"
    assert await at.outcome("bash", "cat migrations/* > all.sql") == "review"


async def test_the_event_loop_runs_while_a_long_command_is_judged(desk):
    at = desk(allow=["bash"], deny=[f"bash(tool{n} push*)" for n in range(60)])
    turns = 0

    async def turn():
        nonlocal turns
        while True:
            await anyio.sleep(0.001)
            turns += 1

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(turn)
        await at.decide("bash", "".join(f"e {n}\n" for n in range(13_000)))
        tasks.cancel_scope.cancel()
    assert turns > 1


@pytest.mark.parametrize(
    ("command", "outcome"),
    [
        *(
            (each, "user")
            for each in ("grep -rn Ann .", "grep -i -R Ann hr", "rg Ann", "cd hr && git grep Ann")
        ),
        ("rg Ann 2>/dev/null", "user"),
        *(
            (each, "rule")
            for each in ("grep -rn Ann src", "rg Ann src/a.py", "ls | rg Ann", "ls|rg Ann", "ls -R")
        ),
    ],
)
async def test_a_search_through_a_denied_file_goes_to_the_user(desk, world, command, outcome):
    for name in ("hr/2026/payroll.csv", "src/a.py", "src/.env"):
        world.write(name, "Ann")
    at = desk(allow=["bash"], deny=["read(payroll.csv)", "read(.env)"])
    assert await at.outcome("bash", command) == outcome
