import shutil
import subprocess

import pytest

from tests.support.workspaces import bash, directed, state_of, write

pytestmark = pytest.mark.anyio


async def test_git_applies_the_diff_to_the_folder_as_it_was(world):
    for name, text in {
        "a b": "1\n2\n3",
        "crlf": "1\r\n",
        "gone": "x\n",
        "run": "",
        "é\t": "\f\n",
    }.items():
        world.write(name, text)
    copy = shutil.copytree(world.workspace, world.root / "copy")
    command = r"""echo 4 >> 'a b'; printf '2\r\n' >> crlf; rm gone; chmod 755 run; echo 1 >> é*
        ln -s run link; touch empty; echo x > $'\xff'; echo y > $'q"\\'"""
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash(command))
        await model.turn(session, write("new/file", "text\n"), bash("rm crlf; ln -s run crlf"))
        await model.turn(session, write("undone", "x"))
        await session.rewind(3)
        subprocess.run(
            ["git", "apply"], input=(await session.diff()).encode(), cwd=copy, check=True
        )
    assert state_of(copy) == state_of(world.workspace)


async def test_a_binary_file_does_not_keep_git_from_applying_the_rest(world):
    for name in ("changed", "gone", "run"):
        world.write(name, "\0")
    copy = shutil.copytree(world.workspace, world.root / "copy")
    command = r"printf '\377' > new; echo >> changed; rm gone; chmod 755 run; echo 1 > text"
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash(command))
        patch = await session.diff()
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=copy, check=True)
    assert (copy / "text").read_text() == "1\n"
    assert (copy / "run").stat().st_mode & 0o100
    notes = [f"# Not shown: {name} (not UTF-8 text)" for name in ("changed", "gone", "new")]
    assert patch.splitlines()[:3] == notes


async def test_the_users_own_changes_are_not_in_it(world):
    path = world.write("a", "one\n")
    async with directed(world) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash("echo two >> a"))
        path.write_text("one\ntwo\nmine\n")
        world.write("b", "mine\n")
        await model.turn(session, bash(r"echo three >> a; printf '\0' > binary"))
        lines = (await session.diff()).splitlines()
    assert [it for it in lines if it[0] in "+-" and it[1] not in "+-"] == ["+two", "+three"]
    assert lines[0] == "# Not shown: binary (not UTF-8 text)"


async def test_it_shows_no_secret_file_or_value(world, monkeypatch):
    world.write(".env", "API_TOKEN=hunter2-from-file-1\n")
    world.write("deploy", "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2-key\n")
    world.write("payroll", "hunter2-by-rule\n")
    world.write("sub/.npmrc", "hunter2 of no known form\n")
    command = """cat .en? >> notes; rm .en? deplo?; echo 2 >> payrol?; mv sub/.npmr? moved
        echo "plain $MY_TOKEN https://me:hunter2-in-url@host.test/" >> notes"""
    monkeypatch.setenv("MY_TOKEN", "hunter2-from-env-7")
    settings = {"permissions": {"ask": ["read(payroll)"]}}
    async with directed(world, settings=settings) as (agent, model):
        session = await agent.new_session()
        await model.turn(session, bash(command))
        patch = await session.diff()
    assert "hunter2" not in patch
    assert "+plain [secret] https://me:[secret]@host.test/" in patch
    unshown = [line.split()[3] for line in patch.splitlines() if line.startswith("# Not shown")]
    assert unshown == [".env", "deploy", "moved", "payroll", "sub/.npmrc"]
