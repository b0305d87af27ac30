"""With nothing set, no secret reaches the model or the record, and ordinary work goes on."""

import json
import re

import pytest

import nod
from nod_protocol.record import Notice, ToolResult
from tests.support.models import facts, in_order
from tests.support.tool_runs import assert_failed, play, texts
from tests.support.world import call

TOKEN = "ghp_canary0123456789abcdef"
CONFIG = f"token = {TOKEN}\nurl = db://app:canary-pw-1@db/app\nport = 1\n"


def bash(command):
    return call("bash", command=command)


async def refuse(request):
    return nod.Approval(decision="reject")


async def played(world, *calls, prompt="go", **options):
    """The session, and all that the model was sent or that was recorded."""
    model = in_order(*calls, "done")
    async with world.agent(model=model, **{"on_permission": refuse, **options}) as agent:
        session = await agent.new_session()
        await session.prompt(prompt)
    return session, repr(model.requests) + world.record_path(session.id).read_text()


@pytest.mark.anyio
async def test_a_search_of_the_home_folder_leaves_secret_files_out(world):
    for name in (".ssh/work", ".aws/credentials", ".netrc", "app/.env"):
        world.write(name, "key = canary")
    world.write("app/.env.example", "key = sample")
    calls = (
        call("grep", pattern="key"),
        call("glob", pattern="**"),
        call("read", file_path=".netrc"),
    )
    session, said = await played(world, *calls)
    grepped, globbed, read = facts(session, ToolResult)
    assert (grepped.text, globbed.text) == ("app/.env.example:1:key = sample", "app/.env.example")
    assert read.code == "USER_REJECTED"
    assert "canary" not in said


@pytest.mark.anyio
async def test_instructions_that_link_to_a_secret_file_are_left_out(world):
    (world.workspace / "AGENTS.md").symlink_to(world.write(".env", "KEY=canary"))
    session, said = await played(world)
    assert "is left out: it is a secret file" in facts(session, Notice)[0].title
    assert "canary" not in said


def test_a_command_keeps_the_users_variables_and_the_model_does_not_see_the_secret_ones(world):
    world.env |= {"GITHUB_TOKEN": TOKEN, "NODE_ENV": "production", "DB_PASSWORD": "postgres"}
    shown, _ = play(world, bash("env"), bash('echo "$GITHUB_TOKEN" > used'))
    lines = {"GITHUB_TOKEN=[secret]", "NODE_ENV=production", "DB_PASSWORD=postgres"}
    assert lines <= set(shown["text"].splitlines())
    assert (world.workspace / "used").read_text() == f"{TOKEN}\n"
    client = world.clients[-1]
    assert TOKEN not in json.dumps([client.seen, world.record(client.session)])


@pytest.mark.anyio
async def test_an_error_of_an_embedders_tool_is_redacted(world):
    @nod.tool
    def weather() -> str:
        """Looks up the weather."""
        raise OSError("401 for https://me:canary-1@example.com/v1?city=Oslo&api_key=canary-2")

    _, said = await played(world, call("weather"), tools=[weather])
    assert "me:[secret]@example.com/v1?city=Oslo&api_key=[secret]" in said
    assert "canary" not in said


@pytest.mark.anyio
async def test_a_prompt_loses_known_secrets_and_keeps_a_url_that_the_user_gives(world, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    prompt = f"The log has {TOKEN}.\nFetch https://example.com/?key=given-1234"
    _, said = await played(world, prompt=prompt, system_prompt=f"Use {TOKEN}")
    assert "canary" not in said
    assert "?key=given-1234" in said


def test_a_secret_file_that_the_user_allows_is_shown(world):
    world.write(".env", f"API_KEY={TOKEN}\n")
    read, named, swept = texts(
        play(world, call("read", file_path=".env"), bash("cat .env"), bash("grep -r API_KEY ."))
    )
    assert TOKEN in read
    assert TOKEN in named
    assert "./.env:API_KEY=[secret]" in swept  # Nobody was asked about the file for this one.


@pytest.mark.parametrize(
    "change",
    [
        call("write", file_path="app.ini", content=CONFIG.replace(TOKEN, "[secret]")),
        call("write", file_path="app.ini", content=CONFIG.replace("canary-pw-1", "[secret]")),
        call("edit", file_path="app.ini", old_string="= [secret]\n", new_string="=[secret]\n"),
        bash("cat > app.ini <<'EOF'\ntoken = [secret]\nEOF"),
        bash("python3 -c \"open('app.ini', 'w').write('token = [secret]')\""),
    ],
)
def test_redacted_text_is_not_written_back(world, change):
    world.env["GITHUB_TOKEN"] = TOKEN
    path = world.write("app.ini", CONFIG)
    around = call("edit", file_path="app.ini", old_string="port = 1", new_string="port = 2")
    read, refused, _ = play(world, call("read", file_path="app.ini"), change, around)
    assert read["text"].count("[secret]") == 2
    assert_failed([refused], "a secret that you")
    assert path.read_text() == CONFIG.replace("port = 1", "port = 2")


@pytest.mark.anyio
async def test_a_command_that_holds_the_placeholder_goes_to_the_user(world):
    command = bash("git remote set-url origin https://me:[secret]@example.com/a")
    session, _ = await played(world, command, settings={"permissions": {"allow": ["bash"]}})
    assert facts(session, ToolResult)[0].code == "USER_REJECTED"


def test_nod_ask_says_which_rule_would_read_a_secret_file(world):
    world.write(".env", "KEY=canary")
    world.script(call("read", file_path=".env"), bash("cat .env"), "done")
    rules = re.findall(r"--allow '(.*?)'", world.run("ask", "go").stderr)
    assert len(rules) == 2
    assert world.run("ask", "go", *(f"--allow={rule}" for rule in rules)).returncode == 0
    records = [path.read_text() for path in world.home.glob("sessions/*/*.jsonl")]
    assert sorted(each.count("KEY=canary") > 1 for each in records) == [False, True]


KEY = "-----BEGIN PRIVATE KEY-----\nMIIEvQcanary0123456789+/abcdef\n-----END PRIVATE KEY-----\n"
SECRET_FILES = {
    "services/api/.env": "PORT=8080\nexport API_KEY='canary-key-1'\nDB_PASSWORD=canarybird\n",
    "deploy/tls/server.key": KEY,
    "deploy/ci": KEY,
    "shop-4f2a.json": json.dumps({"type": "service_account", "private_key": KEY}, indent=2),
    ".aws/credentials": "[default]\naws_secret_access_key = canary/key+2\n",
    ".npmrc": "//registry.example.com/:_authToken=canary-key-3\n",
    ".netrc": "machine example.com login me password canary-key-4\n",
    ".pgpass": "db:5432:app:me:canary-key-5\n",
    ".vault-token": "canary-key-6\n",
    "k8s/secrets.yaml": "key: database-address\ndata:\n  token: canary-key-7\n",
}


@pytest.mark.parametrize("command", ["grep -r '' .", "find . -type f | xargs cat"])
def test_a_command_that_sweeps_a_folder_shows_no_secret_of_its_files(world, command):
    for name, content in SECRET_FILES.items():
        world.write(name, content)
    world.write("app/.env.local", "API_KEY=your_api_key_here\n")
    world.write("README", "Put your_api_key_here, and set database-address.\n")
    [shown] = texts(play(world, bash(command)))
    assert "canary" not in shown
    assert "PORT=8080" in shown
    assert "Put your_api_key_here, and set database-address." in shown


@pytest.mark.anyio
@pytest.mark.parametrize("name", [".env", "payroll.csv", "nod-home/history"])
async def test_a_failed_change_shows_a_small_model_only_what_read_would(world, name):
    world.home = world.workspace / "nod-home"
    world.write(name, "canary\n")
    world.write("notes.txt", "public\n")
    changes = [
        change
        for path in (name, "notes.txt")
        for change in (
            call("edit", file_path=path, old_string="absent", new_string="b"),
            call("write", file_path=path, content="b"),
        )
    ]
    model = in_order(changes, "done")
    model.is_small = True
    settings = {"permissions": {"deny": ["read(payroll.csv)"]}}
    async with world.agent(model=model, settings=settings, on_permission=refuse) as agent:
        session = await agent.new_session()
        await session.prompt("go")
    assert "1\\tpublic" in repr(facts(session, ToolResult))
    assert "canary" not in repr(session.entries)


@pytest.mark.anyio
async def test_a_result_names_the_calls_that_nobody_could_approve(world):
    steps = bash("touch mine"), call("subagent", prompt="help", description="Aide")
    model = in_order(*steps, bash("touch theirs"), "failed", "done", "again")
    async with world.agent(model=model) as agent:
        session = await agent.new_session()
        first, second = await session.prompt("go"), await session.prompt("more")
    assert first.unapproved == ("touch mine", "Aide: touch theirs")
    assert second.unapproved == ()


def test_the_log_file_has_no_secret(world):
    world.env["GITHUB_TOKEN"] = TOKEN
    world.script("done")
    log = world.root / "nod.log"
    client = world.spawn("acp", "--log-file", str(log))
    name = f"{TOKEN} https://me:canary-pw-1@example.com"
    client.call("initialize", protocolVersion=1, clientInfo={"name": name, "version": "1"})
    assert "[secret] https://me:[secret]@example.com" in log.read_text()
    assert "canary" not in log.read_text()


@pytest.mark.parametrize("ignored", ["", ".env\n"])
def test_a_listing_does_not_pass_a_secret_file_off_as_absent(world, ignored):
    world.write(".gitignore", ignored)
    world.write("app/.env", "KEY=canary")
    world.write("payroll.csv", "canary")
    world.settings(permissions={"deny": ["read(payroll.csv)"]})
    calls = [call("glob", pattern=each) for each in (".env*", "*.csv")]
    secret, *others = texts(play(world, *calls, call("grep", pattern="canary")))
    assert secret == "No files match.\n[Secret files are left out, and some match.]"
    assert others == ["No files match.", "No lines match."]
