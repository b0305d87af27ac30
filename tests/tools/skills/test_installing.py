"""Installing from folders and archives."""

import gzip
import os
import stat
import tarfile
import zipfile

import pytest

from tests.support.world import call
from tests.tools.skills.samples import installed, link, put, results_of, tarred, text, zipped

GOOD = {"a/SKILL.md": text("a")}
TOO_MUCH = 51 << 20


def install(source, **more):
    return call("skill_install", source=str(source), **more)


def test_a_folder_is_installed_after_asking_and_is_usable_at_once(world):
    source = put(world.root / "my downlöads", "a")
    (source / ".git").mkdir()
    (source / "README").symlink_to(source / "SKILL.md")
    world.script(install(source), call("skill", name="a"), install(source), install(""), "done")
    client = world.session()
    client.prompt()

    _, loaded, again, bad = world.results(client.session)
    assert "Step one." in loaded["text"]
    assert "exists already" in again["text"]
    assert bad["code"] == "INVALID_ARGS"
    copy = world.workspace / ".nod/skills/a"
    assert sorted(os.listdir(copy)) == ["README", "SKILL.md"]
    assert os.readlink(copy / "README") == "SKILL.md"
    assert str(source) in client.received("session/request_permission")[0]["toolCall"]["title"]


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
async def test_a_tar_keeps_inner_links_and_only_the_executable_bit(world, mode):
    files = {
        "./repo/skills/a/SKILL.md": text("a"),
        "./repo/skills/a/bin/run.sh": "echo",
        "./repo/skills/a/soft": link("bin/run.sh"),
        "./repo/skills/a/hard": link("./repo/skills/a/bin/run.sh", tarfile.LNKTYPE),
        "./repo/skills/other/SKILL.md": text("b"),
    }
    await results_of(world, install(world.write("skills.bin", tarred(files, mode))))

    copy = world.workspace / ".nod/skills/a"
    assert installed(world) == ["a", "b"]
    assert stat.S_IMODE((copy / "bin/run.sh").stat().st_mode) == 0o755
    assert (copy / "soft").read_text() == (copy / "hard").read_text() == "echo"


async def test_one_skill_of_a_windows_zip_goes_to_the_user(world):
    files = {"a\\SKILL.md": text("a"), "b\\SKILL.md": text("b"), "c\\SKILL.md": ""}
    world.write("all.zip", zipped(files))
    calls = install("all.zip", name="z"), install("all.zip", name="b", scope="user")
    missing, _ = await results_of(world, *calls)

    assert "It has: a, b" in missing["text"]
    assert os.listdir(world.home / "skills") == ["b"]


def zip_link(name):
    info = zipfile.ZipInfo(name)
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


def huge_header():
    header = tarfile.TarInfo("header")
    header.type, header.size = tarfile.XHDTYPE, TOO_MUCH
    return gzip.compress(header.tobuf() + bytes(TOO_MUCH), 1)


REFUSED = {
    "zip going up": (lambda out: zipped({**GOOD, "../out": "x"}), "leads out"),
    "zip going up on Windows": (lambda out: zipped({**GOOD, "..\\out": "x"}), "leads out"),
    "zip link": (lambda out: zipped({**GOOD, zip_link("a/l"): out}), "leads out"),
    "absolute path": (lambda out: tarred({**GOOD, out: "x"}), "leads out"),
    "link going up": (lambda out: tarred({**GOOD, "a/l": link("../../out")}), "leads out"),
    "hard link": (lambda out: tarred({**GOOD, "a/l": link(out, tarfile.LNKTYPE)}), "leads out"),
    "link out of the second skill": (
        lambda out: tarred({**GOOD, "b/SKILL.md": text("b"), "b/l": link("../a/SKILL.md")}),
        "leads out of its skill",
    ),
    "chain of links": (
        lambda out: tarred({**GOOD, "a/x": link("."), "a/y": link("x/x/x/../../..")}),
        "leads out of its skill",
    ),
    "writing through a link": (
        lambda out: tarred({**GOOD, "a/x": link("."), "a/x/y": link(".."), "a/y/out": "x"}),
        "cannot be unpacked",
    ),
    "pipe": (lambda out: tarred({**GOOD, "a/p": {"type": tarfile.FIFOTYPE}}), "a pipe"),
    "zip bomb": (lambda out: zipped({**GOOD, "a/big": bytes(TOO_MUCH)}), "more than 50 MiB"),
    "bomb in a header": (lambda out: huge_header(), "more than 50 MiB"),
    "unbounded method": (lambda out: zipped(GOOD, zipfile.ZIP_BZIP2), "deflate"),
    "too many": (lambda out: zipped(GOOD | {f"a/{n}": "" for n in range(5001)}), "more than 5,000"),
    "too deep": (lambda out: zipped({"a/" * 40 + "x": ""}), "folders deep"),
    "cut zip": (lambda out: zipped(GOOD)[:-30], "damaged"),
    "cut tar": (lambda out: tarred(GOOD)[:-30], "damaged"),
    "one bad skill": (lambda out: zipped({**GOOD, "b/SKILL.md": ""}), "b/SKILL.md is not a valid"),
    "no skill": (lambda out: zipped({"README": "x"}), "no usable SKILL.md"),
    "no archive": (lambda out: b"<html>", "not a zip, a tar or a SKILL.md"),
}


@pytest.mark.parametrize("case", REFUSED)
async def test_an_unfit_archive_installs_nothing(world, case):
    make, words = REFUSED[case]
    out = world.root / "out"
    [result] = await results_of(world, install(world.write("source", make(str(out)))))

    assert result["text"].startswith("TOOL_FAILED: Nothing was installed: ")
    assert words in result["text"]
    assert installed(world) == []
    assert not out.exists()


async def test_an_unfit_folder_installs_nothing(world):
    linked, piped, secret, huge = (put(world.root / "from", name) for name in "abcd")
    (linked / "l").symlink_to(world.root)
    os.mkfifo(piped / "p")
    (secret / "key.pem").write_text("private")
    (huge / "big").touch()
    os.truncate(huge / "big", TOO_MUCH)
    world.write("SKILL.md", text("itself"))
    rules = {"permissions": {"deny": [f"read({secret}/*.pem)"]}}
    sources = linked, piped, secret, huge, ".", "absent"
    results = await results_of(world, *map(install, sources), settings=rules)

    causes = "leads out", "a pipe", "rule forbids", "50 MiB", "into itself", "no folder"
    for result, words in zip(results, causes, strict=True):
        assert words in result["text"]
    assert installed(world) == []


async def test_one_taken_name_keeps_the_other_skills_out_too(world):
    mine = put(world.workspace / ".nod/skills", "b", body="Mine.")
    source = world.write("two.zip", zipped({**GOOD, "b/SKILL.md": text("b")}))
    [result] = await results_of(world, install(source))

    assert "exists already" in result["text"]
    assert installed(world) == ["b"]
    assert "Mine." in (mine / "SKILL.md").read_text()


async def test_a_local_skills_secret_files_are_left_out(world):
    folder = put(world.root / "from", "a")
    (folder / ".ssh").mkdir()
    for name in (".env", ".env.example", ".ssh/work"):
        (folder / name).write_text("KEY=1")
    [result] = await results_of(world, install(folder))
    assert f"{folder / '.env'} was left out" in result["text"]
    [copy] = world.root.rglob("skills/a")
    assert sorted(each.name for each in copy.iterdir()) == [".env.example", "SKILL.md"]


@pytest.mark.parametrize("pack", [zipped, tarred])
async def test_an_archives_other_files_count_against_no_limit(world, pack):
    others = {f"repo/src/{n}": "" for n in range(5100)}
    files = {"repo/skills/a/SKILL.md": text("a"), "repo/skills/a/b/SKILL.md": "An example"}
    await results_of(world, install(world.write("source", pack(files | others))))
    assert installed(world) == ["a"]
    assert (world.workspace / ".nod/skills/a/b/SKILL.md").read_text() == "An example"


async def test_a_skill_with_no_name_is_named_after_its_source(world):
    await results_of(
        world, install(world.write("My notes.tar.gz", tarred({"SKILL.md": "# Notes"})))
    )
    assert installed(world) == ["My-notes"]
