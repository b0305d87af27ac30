"""Protected paths stay protected behind links and in commands."""

import subprocess

import pytest

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize(
    ("link", "end", "written"),
    [
        (".nod/settings.json", "conf/nod.json", "conf/nod.json"),
        (".git/hooks", "scripts/hooks", "scripts/hooks/pre-push"),
        (".git/hooks/pre-push", "scripts/push", "scripts/push"),
        (".git/config", "conf/git", "conf/git"),
        (".agents/skills/deploy", "docs/deploy", "docs/deploy/run.sh"),
        (".nod/skills/deploy/SKILL.md", "docs/deploy.md", "docs/deploy.md"),
        (".agents", "shared", "shared/skills/a/SKILL.md"),
        ("sub/AGENTS.md", "sub/notes.md", "sub/notes.md"),
        ("sub/.git/hooks", "sub/hooks", "sub/hooks/pre-push"),
        ("../AGENTS.md", "notes.md", "notes.md"),
        ("../user/.nod/settings.json", "dotfiles/nod.json", "dotfiles/nod.json"),
    ],
)
async def test_where_a_protected_link_leads_is_protected(desk, world, link, end, written):
    at = desk("code")
    assert await at.outcome("write", written) == "mode"
    (world.workspace / link).parent.mkdir(parents=True, exist_ok=True)
    (world.workspace / link).symlink_to(world.workspace / end)
    assert await at.outcome("write", written) == "user"
    assert await at.outcome("bash", f"echo x > {written}") == "user"
    assert await at.outcome("write", "other.txt") == "mode"


async def test_a_repository_that_is_kept_elsewhere_is_protected(desk, world):
    world.write(".git", "gitdir: store\n")
    assert await desk("code").outcome("write", "store/hooks/pre-push") == "user"


async def test_a_skill_that_is_linked_into_place_can_be_worked_on(desk, world):
    (world.home / "skills").mkdir(parents=True)
    (world.home / "skills/mine").symlink_to(world.workspace)
    assert await desk("code").outcome("write", "run.sh") == "mode"
    assert await desk("code").outcome("write", "SKILL.md") == "user"


@pytest.mark.parametrize(
    "command",
    [
        "cd .git/hooks && echo x > pre-push",
        "cd .git; cd hooks; echo x>>pre-push",
        "(cd ./.git/hooks/; echo x >| 'pre-push')",
        "pushd .git/hooks; echo x &> pre-push",
        "cd -- .git/hooks && echo x >& pre-push",
        "cd .git/hooks && echo x 1<> pre-push",
        "cd .git/hooks && >pre-push echo x",
        'cd .git/hooks && exec 3> "$PWD/pre-push"',
        "cd .git/hooks && cat <<-EOF > pre-push\n\tx\n\tEOF",
        "cd .gi*/hooks && echo x > pre-push",
        'cd ".g"it/ho\\oks && echo x > pre-push',
        "cd link && echo x > pre-push",
        "d=.git/hooks; echo x > $d/pre-push",
        "d=.git/hooks; cd $d; echo x > pre-push",
        "echo x > `echo .git/hooks`/pre-push",
        'cd "$(git rev-parse --git-dir)/hooks" && echo x > pre-push',
        'echo "$(echo x > .git/hooks/pre-push)"',
        "bash -c 'cd .git/hooks && echo x > pre-push'",
        "bash <<EOF\ncd .git/hooks\necho x > pre-push\nEOF",
        "eval 'echo x > .git/hooks/pre-push'",
        "# it's here\necho $((1<<2))\necho x > .git/hooks/pre-push",
        "f() { echo x > .git/hooks/pre-push; }; f",
        "cd .git/hooks && echo x | tee -a pre-push",
        "env -C .git/hooks touch pre-push",
        "cp pre-push .git/hooks/",
        "dd if=pre-push of=.git/hooks/pre-push",
        "true;" * 2100 + "cd .git/hooks && echo x > pre-push",
    ],
    ids=lambda command: command[-45:],
)
async def test_a_command_that_writes_a_protected_path_goes_to_the_user(desk, world, command):
    run = {"cwd": world.workspace, "env": world.env, "capture_output": True}
    subprocess.run(["git", "init", "-q"], check=True, **run)
    (world.workspace / "link").symlink_to(".git/hooks")
    world.write("pre-push", "x")
    for at in (desk("code"), desk(allow=["bash"])):
        assert await at.outcome("bash", command) == "user"
        assert "is protected" in at.questions[0].reason
    subprocess.run(["bash", "-c", command], **run)
    assert (world.workspace / ".git/hooks/pre-push").exists() or "env -C" in command
