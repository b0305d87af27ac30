"""The git commands that only read. Git itself is asked which files a patch would show."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from nod.permissions.files.secret_files import PRIVATE_KEY, has_secret_name
from nod.permissions.paths import real_path, with_slash
from nod.permissions.reading.git_repository import (
    require_harmless_repository,
    require_harmless_submodules,
)
from nod.permissions.reading.options import Arguments, GlobMatch, MayDoMore, Options
from nod.permissions.reading.place import Place

_SUMMARIES = ("--name-only", "--name-status", "--numstat", "--shortstat", "--stat", "--summary")
_NO_PATCH = (*_SUMMARIES, "-s", "--no-patch", "--quiet")
_PATCH = re.compile(r"-p|--patch|-U\d+|--unified|--word-diff|--check|-[SG]")
"""These show lines of files, or tell whether a file holds some text."""

_RUNS_GPG = re.compile(r"%[-+ ]?G")
_UNTRACKED = ("-u", "-uall", "--untracked-files", "--others")

_DIFF_NAMES = (
    "cached check color diff-filter= exit-code ignore-all-space merge-base name-only name-status "
    "no-color no-ext-diff no-patch no-renames numstat patch quiet shortstat staged stat summary "
    "unified word-diff"
)
_HISTORY = Options(
    "ipsw",
    "nSG",
    f"{_DIFF_NAMES} abbrev-commit after= all author= before= branches date= decorate "
    "first-parent follow format graph grep= max-count= merges no-decorate no-merges oneline "
    "pretty reverse since= skip= until=",
    r"-\d+|-U\d+",
)
_LISTS = {
    "branch": Options("arv", long="all list no-color remotes show-current sort= verbose"),
    "remote": Options("v", long="verbose"),
    "tag": Options("l", long="list sort="),
}
"""With an operand, these change something."""
_OPTIONS = {
    "blame": Options("elsw", "L", "date="),
    "describe": Options(long="abbrev always long tags"),
    "diff": Options("bMpsw", long=_DIFF_NAMES, whole=r"-U\d+"),
    "grep": Options("cEFHhIiLlnoPvw", "ABCe", "count files-with-matches ignore-case line-number"),
    "log": _HISTORY,
    "ls-files": Options("cdmsz", long="cached deleted exclude-standard modified others stage"),
    "merge-base": Options(long="is-ancestor"),
    "rev-list": Options(long="count left-right"),
    "rev-parse": Options(long="abbrev-ref git-dir is-inside-work-tree short show-toplevel verify"),
    "show": _HISTORY,
    "status": Options("bsz", long="branch porcelain short untracked-files", whole=r"-u(?:no|all)?"),
    **_LISTS,
}


def check_git(words: list[str], place: Place) -> None:
    match words:
        case [GlobMatch(), *_]:
            raise MayDoMore("a glob gives its subcommand")
        case ["--version"]:
            pass
        case ["--no-pager", *rest]:
            check_git(rest, place)
        case ["-C", folder, *rest] if not isinstance(folder, GlobMatch):
            check_git(rest, replace(place, folder=real_path(place.require_name(folder))))
        case ["stash", "list"]:
            _check_subcommand("log", [], place)
        case _:
            _check_subcommand("".join(words[:1]), words[1:], place)


def _check_subcommand(name: str, rest: list[str], place: Place) -> None:
    arguments, paths = _parsed(name, rest)
    top = require_harmless_repository(place)
    for each in (*arguments.operands, *paths):  # With a path outside, `git diff` reads any folder.
        spellings = place.require_name(each), os.path.join(place.folder, each)
        if not all(with_slash(path).startswith(top) for path in spellings):
            raise MayDoMore(f"{each} is outside the repository")
    submodules = [] if name in (*_LISTS, "rev-parse") else require_harmless_submodules(place, top)
    if arguments.has(*_UNTRACKED) or (name == "status" and (arguments.operands or paths)):
        _require_untracked(place, top, with_ignored=name != "status")
    if (shown := _shown_files(name, arguments, paths, place, top)) is not None:
        if place.earlier:
            shown += _changed_later(name, arguments, place, top)
        _require_shown(shown, submodules, place)
        _require_no_key(name, rest, arguments, paths, place)


def _parsed(name: str, rest: list[str]) -> tuple[Arguments, list[str]]:
    """The arguments before `--`, and the paths after it."""
    if name not in _OPTIONS or any(map(_RUNS_GPG.search, rest)):
        raise MayDoMore(f"git {name} is not known to only read")
    before = rest[: rest.index("--")] if "--" in rest else rest
    arguments, paths = _OPTIONS[name].parse(before), rest[len(before) + 1 :]
    # Git reads its options in several passes, so it may take such a value for one of them.
    if any(value.startswith(("-", "~")) and value in before for _, value in arguments.options):
        raise MayDoMore("an option's value may be read otherwise")
    if any("signature" in each for each in arguments.values("--sort")):
        raise MayDoMore("it runs gpg")
    if name == "grep":
        arguments.take_script("-e")
    if name in _LISTS and (arguments.operands or paths):
        raise MayDoMore(f"git {name} is given a name")
    if name == "show" and arguments.has("--all"):
        raise MayDoMore("a tag may name a file's content")
    return arguments, paths


def _require_untracked(place: Place, top: str, *, with_ignored: bool) -> None:
    """It lists the files in untracked folders, and one of those may be hidden."""
    rules = [] if with_ignored else ["--exclude-standard"]
    listed = place.probe("git", "ls-files", "-oz", "--full-name", *rules, "--", ":/").split("\0")
    place.require_listed({top + folder for folder in map(os.path.dirname, listed) if folder})


def _changed_later(name: str, arguments: Arguments, place: Place, top: str) -> list[str]:
    """What `git diff` may show in `pytest && git diff`: any file that is tracked."""
    is_plain = name == "diff" and not arguments.has("--cached", "--staged")
    if place.may_move or not is_plain or _object_kinds(arguments, place) - {""}:
        raise MayDoMore("an earlier command may change what it shows")
    return _tracked_files([":/"], place, top)


def _tracked_files(pathspecs: list[str], place: Place, top: str) -> list[str]:
    listed = place.probe("git", "ls-files", "-z", "--full-name", "--", *pathspecs)
    return [top + each for each in listed.split("\0") if each]


def _require_shown(shown: list[str], submodules: list[str], place: Place) -> None:
    place.require_listed(dict.fromkeys(shown))
    for folder in map(real_path, filter(os.path.isdir, shown)):
        if folder in submodules or has_secret_name(folder):  # `.env` may once have been a file.
            raise MayDoMore(f"it may show files of {folder}")


def _require_no_key(
    name: str, rest: list[str], arguments: Arguments, paths: list[str], place: Place
) -> None:
    """A key under an ordinary name may be gone from the disk. Only its first line tells it."""
    if name in ("diff", "log", "show") and not _names_files(name, arguments):
        rest = _with_output(["-U100"], arguments, paths)
    if PRIVATE_KEY.search(os.fsencode(place.probe("git", name, *rest, codes=(0, 1)))):
        raise MayDoMore("it shows a private key")


def _shown_files(
    name: str, arguments: Arguments, paths: list[str], place: Place, top: str
) -> list[str] | None:
    """The files whose content it may show. None if it shows only names and messages."""
    operands = arguments.operands
    if _names_files(name, arguments):
        return [_in_revision(each, place, top) for each in operands]
    if name not in ("blame", "diff", "grep", "log", "show"):
        return None
    if _object_kinds(arguments, place) - ({""} if name in ("blame", "grep") else {"", "commit"}):
        raise MayDoMore("it names an object whose path is not known")
    if name == "blame":
        return [os.path.join(place.folder, each) for each in (*operands, *paths)]
    if name == "grep":
        return _tracked_files([*operands, *paths], place, top)
    is_patch = any(_PATCH.fullmatch(option) for option, _ in arguments.options)
    if not is_patch and (name == "log" or arguments.has(*_NO_PATCH)):
        return None
    output = ["--name-status", "-z", *["--format=%x00"] * (name != "diff")]
    words = _with_output(output, arguments, paths)
    changes = place.probe("git", "-c", "diff.relative=false", name, *words)
    return [top + each for each in _paths_in(changes)]


def _names_files(name: str, arguments: Arguments) -> bool:
    """Whether it is like `git show HEAD:README.md`."""
    operands = arguments.operands
    return name == "show" and bool(operands) and all(":" in each for each in operands)


def _paths_in(changes: str) -> Iterator[str]:
    """Each state, such as `M`, has a path, and a rename two. Any other text counts as a path."""
    fields = iter(changes.split("\0"))
    for field in fields:
        if re.fullmatch(r"\s*[A-Z]+\d*", field):
            yield from islice(fields, 2 if re.match(r"\s*[CR]\d", field) else 1)
        elif field.strip():
            yield field


def _with_output(output: list[str], arguments: Arguments, paths: list[str]) -> list[str]:
    """Arguments that choose the same changes, and print them as `output` says."""
    words = ["--topo-order"] * arguments.has("--graph")
    for option, value in arguments.options:
        if option in ("-n", "-S", "-G", "--grep", "--author"):
            words += [option, value]
        elif option not in (*_NO_PATCH, "--check", "--exit-code", "--graph"):
            words.append(f"{option}={value}" if value else option)
    return [*words, *output, *arguments.operands, *(["--", *paths] if paths else [])]


def _in_revision(operand: str, place: Place, top: str) -> str:
    """The file that `HEAD:path` names."""
    revision, _, path = operand.partition(":")
    if not revision or _object_kind(revision, place) != "commit":
        raise MayDoMore(f"{revision} is no commit")
    kind = place.probe("git", "cat-file", "-t", "--", operand).strip()
    if kind not in ("blob", "tree") or re.search(r"\.\.(?!/)|\^", path):
        raise MayDoMore(f"{operand} may be a range of commits, or a pattern")
    return os.path.join(place.folder if path.startswith(("./", "../")) else top, path)


def _object_kinds(arguments: Arguments, place: Place) -> set[str]:
    return {_object_kind(side, place) for each in arguments.operands for side in _sides(each)}


def _sides(operand: str) -> list[str]:
    """The revisions in a range such as `main..HEAD`."""
    if ":" in operand or re.search(r"\^[!@{-]", operand):
        raise MayDoMore(f"{operand} is no plain revision or path")
    return list(filter(None, re.split(r"\.\.\.?", operand.removeprefix("^"))))


def _object_kind(name: str, place: Place) -> str:
    """`commit`, `tree` or `blob`, through any tag. Nothing if it names no object."""
    return place.probe("git", "cat-file", "-t", "--", f"{name}^{{}}", codes=(0, 128)).strip()
