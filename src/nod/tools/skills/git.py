"""One commit of a git repository, as a tar.

nod speaks git's HTTP protocol itself, so that the address guard and the size limit hold for a
repository as for any other download. The `git` program only reads the pack, and never connects.
"""

import os
import re
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from subprocess import DEVNULL

import anyio

from nod.system.processes import guarded
from nod.tools.skills.limits import Allowance, Unfit

Exchange = Callable[[str, bytes | None], Awaitable[tuple[str, bytes]]]
"""From an address, and a body if it is a POST, to the address that answered and its answer."""

_DISCOVERY = "/info/refs?service=git-upload-pack"
_UNPACK_SECONDS = 30


async def fetch_commit(
    repository: str, place: str, scratch: Path, exchange: Exchange
) -> tuple[Path, str]:
    """The tar, and the folder in it. `place` is empty, or a branch, tag or commit and a folder."""
    answered, listing = await exchange(repository.rstrip("/") + _DISCOVERY, None)
    if not listing[4:].startswith(b"# service=git-upload-pack"):
        raise Unfit("the link is not an archive, a SKILL.md or a git repository")
    commit, folder = _choose(dict(_refs(listing)), place)
    wish = _line(f"want {commit} shallow") + _line("deepen 1") + b"0000" + _line("done")
    _, reply = await exchange(answered.removesuffix(_DISCOVERY) + "/git-upload-pack", wish)
    _, acknowledged, pack = reply.partition(_line("NAK"))
    if not acknowledged:
        raise Unfit("the git server did not send that commit")

    store, tar = scratch / "repository", scratch / "commit.tar"
    store.mkdir()
    (store / "commit.pack").write_bytes(pack)
    with anyio.move_on_after(_UNPACK_SECONDS):
        await _git(store, "init", "--bare", "--template=")
        (store / "commit.pack").rename(store / "objects/pack/commit.pack")
        await _git(store, "index-pack", "objects/pack/commit.pack")
        tar.write_bytes(await _git(store, "archive", "--format=tar", commit))
        return tar, folder
    raise Unfit(f"the repository could not be unpacked in {_UNPACK_SECONDS} s")


def _refs(listing: bytes) -> Iterator[tuple[str, str]]:
    """An annotated tag is listed twice, the second time with its commit."""
    pattern = r"([0-9a-f]{40}) (?:refs/heads/|refs/tags/|(?=HEAD))([^\s\0^]+)"
    for commit, name in re.findall(pattern, listing.decode(errors="replace")):
        yield name, commit


def _choose(refs: dict[str, str], place: str) -> tuple[str, str]:
    """A branch's name may hold slashes, so only the server's list tells where it ends."""
    steps = (place or "HEAD").split("/")
    for end in range(len(steps), 0, -1):
        if commit := refs.get("/".join(steps[:end])):
            return commit, "/".join(steps[end:])
    if re.fullmatch("[0-9a-f]{40}", steps[0]):
        return steps[0], "/".join(steps[1:])
    raise Unfit(f"the repository has no branch or tag named {steps[0]!r}")


def _line(text: str) -> bytes:
    return f"{len(text) + 5:04x}{text}\n".encode()


async def _git(store: Path, *arguments: str) -> bytes:
    env = {
        "PATH": os.environ.get("PATH", os.defpath),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_DIR": str(store),
        "GIT_ALLOC_LIMIT": "256m",  # A small pack can describe an object of any size.
    }
    output, allowance = bytearray(), Allowance()
    async with guarded(["git", *arguments], cwd=store, env=env, stderr=DEVNULL) as run:
        assert run.process.stdout
        async for chunk in run.process.stdout:
            allowance.charge(len(chunk), entries=0)
            output += chunk
        if await run.process.wait() != 0:
            raise Unfit("what the git server sent is damaged or too large")
    return bytes(output)
