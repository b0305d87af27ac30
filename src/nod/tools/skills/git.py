"""Downloads the skills in one commit of a git repository, as a tar archive.

nod speaks git's HTTP protocol itself, so that the address guard and the size limit hold for a
repository as for any other download. The `git` program only reads the pack, and never connects.
"""

import os
import re
from collections.abc import Awaitable, Callable
from pathlib import Path

import anyio

from nod.system.processes import capture
from nod.system.threads import in_thread
from nod.tools.skills.folders import folders_to_unpack
from nod.tools.skills.limits import MAX_SOURCE_BYTES, InstallError, Quota

HttpRequest = Callable[[str, bytes | None], Awaitable[tuple[str, bytes]]]
"""Takes a URL and an optional POST body. Returns the final URL and the response body."""

_DISCOVERY = "/info/refs?service=git-upload-pack"
_MAX_UNPACK_SECONDS = 30
# These outrank the repository's own attributes, which could drop or rewrite files.
_AS_COMMITTED = "* -export-ignore -export-subst -ident -text -working-tree-encoding\n"


async def fetch_commit(
    repository: str, ref_path: str, wanted: str | None, scratch: Path, request: HttpRequest
) -> tuple[Path, str]:
    """Returns the tar and a subfolder. `ref_path` is empty, or a ref or commit and a path."""
    final_url, listing = await request(repository.rstrip("/") + _DISCOVERY, None)
    if not listing[4:].startswith(b"# service=git-upload-pack"):
        raise InstallError("the link is not an archive, a SKILL.md or a git repository")
    commit, folder = _resolve_ref(_parse_refs(listing), ref_path)
    want = _pkt_line(f"want {commit} shallow") + _pkt_line("deepen 1") + b"0000" + _pkt_line("done")
    _, reply = await request(final_url.removesuffix(_DISCOVERY) + "/git-upload-pack", want)
    _, acknowledged, pack = reply.partition(_pkt_line("NAK"))
    if not acknowledged:
        raise InstallError("the git server did not send that commit")

    git_dir, tar = scratch / "repository", scratch / "commit.tar"
    git_dir.mkdir()
    (git_dir / "commit.pack").write_bytes(pack)
    with anyio.move_on_after(_MAX_UNPACK_SECONDS):
        await _git(git_dir, "init", "--bare", "--template=")
        (git_dir / "commit.pack").rename(git_dir / "objects/pack/commit.pack")
        await _git(git_dir, "index-pack", "objects/pack/commit.pack")
        (git_dir / "info").mkdir(exist_ok=True)
        (git_dir / "info/attributes").write_text(_AS_COMMITTED)
        names = os.fsdecode(await _git(git_dir, "ls-tree", "-r", "-z", "--name-only", commit))
        kept = map(str, await in_thread(folders_to_unpack, names.split("\0"), folder, wanted))
        tar.write_bytes(await _git(git_dir, "archive", "--format=tar", commit, "--", *kept))
        return tar, folder
    raise InstallError(f"the repository could not be unpacked in {_MAX_UNPACK_SECONDS} s")


def _parse_refs(listing: bytes) -> dict[str, str]:
    """An annotated tag is listed twice, the second time with its commit."""
    pattern = r"([0-9a-f]{40}) (?:refs/heads/|refs/tags/|(?=HEAD))([^\s\0^]+)"
    return {name: commit for commit, name in re.findall(pattern, listing.decode(errors="replace"))}


def _resolve_ref(refs: dict[str, str], ref_path: str) -> tuple[str, str]:
    """A branch's name may hold slashes, so only the server's list tells where it ends."""
    steps = (ref_path or "HEAD").split("/")
    for end in range(len(steps), 0, -1):
        if commit := refs.get("/".join(steps[:end])):
            return commit, "/".join(steps[end:])
    if re.fullmatch("[0-9a-f]{40}", steps[0]):
        return steps[0], "/".join(steps[1:])
    raise InstallError(f"the repository has no branch or tag named {steps[0]!r}")


def _pkt_line(text: str) -> bytes:
    return f"{len(text) + 5:04x}{text}\n".encode()


async def _git(git_dir: Path, *arguments: str) -> bytes:
    env = {
        "PATH": os.environ.get("PATH", os.defpath),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_DIR": str(git_dir),
        "GIT_ALLOC_LIMIT": "256m",  # A small pack can describe an object of any size.
    }
    command = ["git", *arguments]
    status, output = await capture(command, cwd=git_dir, env=env, max_bytes=MAX_SOURCE_BYTES)
    Quota().charge(len(output))
    if status != 0:
        raise InstallError("what the git server sent is damaged or too large")
    return output
