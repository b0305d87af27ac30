"""Whether git can look at a repository without running a program that the repository names."""

import os
import re
from dataclasses import replace
from pathlib import Path

from nod.permissions.paths import real_path
from nod.permissions.reading.options import MayDoMore
from nod.permissions.reading.place import Place, entries_below

MAX_SUBMODULES = 16

_HARMLESS_SETTING = re.compile(
    r"(?:core\.(?:autocrlf|bare|eol|filemode|hookspath|ignorecase|logallrefupdates|longpaths"
    r"|precomposeunicode|quotepath|repositoryformatversion|safecrlf|sparsecheckout\w*|symlinks"
    r"|untrackedcache|worktree)"
    r"|remote\.(?:pushdefault|.+\.(?:fetch|gh-resolved|prune|push|pushurl|tagopt|url))"
    r"|submodule\.(?:active|.+\.(?:active|branch|url))"
    r"|extensions\.(?:objectformat|refstorage|worktreeconfig)|(?:commit|tag)\.gpgsign"
    r"|lfs\.(?:repositoryformatversion|.+\.(?:access|locksverify))"
    r"|(?:advice|branch|color|fetch|gc|init|maintenance|pull|push|rebase|rerere|user)\..+"
    r")(?:\n(?s:.*))?"
    r"|alias\..+\n(?!!)(?s:.*)"
)
"""A key, a new line and a value, as `git config -z` gives them."""

_HARMLESS_VARIABLE = re.compile(
    r"GIT_(?:(?:AUTHOR|COMMITTER|CONFIG|HTTP|LFS|PS1|SSH|SSL)\w*|\w*(?:ASKPASS|EDITOR|PAGER)"
    r"|CEILING_DIRECTORIES|DIR|DISCOVERY_ACROSS_FILESYSTEM|MERGE_AUTOEDIT|OPTIONAL_LOCKS"
    r"|TEMPLATE_DIR|TERMINAL_PROMPT|WORK_TREE)"
)
"""Others name a program, a file to trace to, or more objects."""

_UNREAD = ("hooks", "lfs", "modules")
"""Folders of a repository that reading it does not open."""


def require_harmless_repository(place: Place) -> str:
    """Check the repository that git would find, and give the top of its work tree."""
    for name in place.environ:
        if name.startswith("GIT_") and not _HARMLESS_VARIABLE.fullmatch(name):
            raise MayDoMore(f"{name} is set")
    top, hook = _locate(place)
    listed = place.probe("git", "config", "--list", "-z", "--show-scope", "--show-origin")
    fields = listed.split("\0")
    for scope, origin, setting in zip(fields[::3], fields[1::3], fields[2::3], strict=False):
        file = real_path(os.path.join(place.folder, origin.removeprefix("file:")))
        is_in_roots = origin.startswith("file:") and file.startswith(place.dirs.roots)
        is_own = scope in ("local", "worktree") or is_in_roots
        if is_own and not _HARMLESS_SETTING.fullmatch(setting):
            raise MayDoMore(f"the repository sets {setting.split()[0]}")
    if os.path.lexists(os.path.join(place.folder, hook)):
        raise MayDoMore("a hook runs when git refreshes the index")
    return top


def require_harmless_submodules(place: Place, top: str) -> list[str]:
    """Git runs in each submodule too, under that one's settings. Gives their folders."""
    waiting, found = [top], list[str]()
    while waiting:
        above = waiting.pop()
        index = replace(place, folder=above).probe("git", "ls-files", "--stage", "-z")
        for name in re.findall(r"(?:\A|\0)160000 [^\t]*\t([^\0]*)", index):
            if os.path.lexists(f"{above}{name}/.git"):
                if len(found) == MAX_SUBMODULES:
                    raise MayDoMore("it has too many submodules to check")
                folder = real_path(above + name)
                found.append(folder)
                waiting.append(require_harmless_repository(replace(place, folder=folder)))
    return found


def _locate(place: Place) -> tuple[str, str]:
    """The top of the work tree, and where the one hook that reading can run would be."""
    asked = ("--show-toplevel", "--absolute-git-dir", "--git-path", "hooks/post-index-change")
    answer = place.probe("git", "rev-parse", *asked, "--git-common-dir")
    if len(lines := answer.removesuffix("\n").split("\n")) != 4:
        raise MayDoMore("the repository's path is not known")
    top, git_dir, _, common = (real_path(os.path.join(place.folder, each)) for each in lines)
    holds_home = real_path(os.path.expanduser("~")).startswith(top)
    if not place.folder.startswith(top) or (holds_home and not place.dirs.is_inside(top)):
        raise MayDoMore("the repository is not the workspace's")
    is_near = any(place.dirs.covers(each, common) for each in (top, *place.dirs.roots))
    is_own = git_dir.startswith(common) and (is_near or _is_worktree(git_dir, top))
    if not is_own or os.path.lexists(f"{common}objects/info/alternates"):
        raise MayDoMore("its history is kept in another repository")
    below = entries_below(common, lambda name: name not in _UNREAD)
    if any(each.is_symlink() and each.name not in _UNREAD for each in below):
        raise MayDoMore("a link in the repository may lead anywhere")
    return top, lines[2]


def _is_worktree(git_dir: str, top: str) -> bool:
    """Whether a repository elsewhere has this folder as one of its own work trees."""
    back = Path(git_dir, "gitdir")
    named = os.fsdecode(back.read_bytes()).strip() if back.is_file() else ""
    return real_path(os.path.join(git_dir, named)) == f"{top}.git/"
