"""The programs that only read, each with the check of its arguments."""

import os
import re
from collections import deque
from collections.abc import Callable
from functools import partial

from nod.permissions.reading.git import check_git
from nod.permissions.reading.options import Arguments, GlobMatch, MayDoMore, Options
from nod.permissions.reading.place import Place, entries_below
from nod.permissions.reading.searches import check_grep, check_rg, late_files, require_files

Check = Callable[[list[str], Place], None]

BUILTINS = ("[", "cd", "command", "echo", "printf", "pwd", "test", "true")
"""The shell does not look for these on PATH."""

_ENDS = Options("qv", "nc", "lines= bytes= quiet verbose", r"-\d+")
_LS = Options(
    "1AaCcdFGghiklmnopRrSstuvXx",
    long="all almost-all classify color directory group-directories-first human-readable "
    "recursive reverse sort= time-style=",
)
_DU = Options("achkms", "d", "apparent-size human-readable max-depth= summarize total")
_TREE = Options("adFfhis", "LIP", "dirsfirst noreport prune")
_DIFF = Options("BbciNqsuwy", "U", "brief color ignore-all-space side-by-side unified")

_FIND_SWITCH = re.compile(r"-(?:a|and|empty|executable|not|o|or|print|print0|prune|quit)|[!()]")
_FIND_VALUED = re.compile(r"-(?:i?name|i?path|i?regex|maxdepth|mindepth|mmin|mtime|size|type)")

# In brackets, a `/` does not end the expression.
_SED_TEXT = r"(?:[^/\\\[\n]|\\[^\n]|\[\^?[\w .,+*-]+\])*"
_SED_ADDRESS = rf"(?:\d+|\$|/{_SED_TEXT}/)"
_SED_ACTION = rf"[pdq]|s/{_SED_TEXT}/(?:[^/\\\n]|\\[^\n])*/[gp]*"
_SED_COMMAND = rf" *(?:{_SED_ADDRESS}(?:,\+?{_SED_ADDRESS})?)? ?(?:{_SED_ACTION})"
_SED_SCRIPT = re.compile(rf"{_SED_COMMAND}(?:;{_SED_COMMAND})*;?", re.ASCII)
"""Printing and substituting. Other commands read files, write them or run programs."""

_JQ_FILTER = re.compile(r"(?:\.\w*+|\[\d*\]|[ |,]|(?:keys|length)\b)++", re.ASCII)
"""Paths into the input. Other filters can print variables or import files."""


def _no_paths(words: list[str], place: Place) -> None:
    if any(isinstance(each, GlobMatch) for each in words):
        for each in words:
            place.require_name(each)


def _which(words: list[str], place: Place) -> None:
    if not all(re.fullmatch(r"\w[\w.+-]*", each) for each in words):
        raise MayDoMore("it is given more than names")


def _command(words: list[str], place: Place) -> None:
    if words[:1] != ["-v"]:
        raise MayDoMore("it runs a command")
    _which(words[1:], place)


def _printf(words: list[str], place: Place) -> None:
    if not words or not re.fullmatch(r"(?!-)(?:[^%]|%[s%])*", words[0]):
        raise MayDoMore("`-v` and `%n` set a variable")
    if any(isinstance(each, GlobMatch) for each in words):
        raise MayDoMore("its format is not known")


def _test(words: list[str], place: Place) -> None:
    match words:
        case [option, name] | [option, name, "]"] if option in ("-d", "-e", "-f", "-s"):
            place.require_name(name)
        case _:
            raise MayDoMore("it does more than look for a file")


def _version(name: str, words: list[str], place: Place) -> None:
    """A version manager's stand-in runs whatever a file of the workspace names."""
    with open(path := os.path.realpath(place.require_program(name)), "rb") as program:
        is_itself = os.path.basename(path).startswith(name) and program.read(2) != b"#!"
    if words != ["--version"] or not is_itself:
        raise MayDoMore("it may do more than print its version")


def _files(options: Options, words: list[str], place: Place) -> None:
    require_files(options.parse(words), place)


def _uniq(words: list[str], place: Place) -> None:
    arguments = Options("cdiu").parse(words)
    if len(arguments.operands) > 1 or arguments.late:
        raise MayDoMore("uniq writes its second operand")
    require_files(arguments, place)


def _diff(words: list[str], place: Place) -> None:
    if any(map(os.path.isdir, require_files(_DIFF.parse(words), place))):
        raise MayDoMore("diff reads the files in a folder")


def _scripted(options: Options, known: re.Pattern[str], words: list[str], place: Place) -> None:
    arguments = options.parse(words)
    if arguments.late or not all(map(known.fullmatch, arguments.take_script("-e"))):
        raise MayDoMore("its script may do more than print")
    require_files(arguments, place)


def _names(arguments: Arguments, place: Place, *, is_recursive: bool) -> None:
    """A secret file's name may be shown, but not what is in a folder that is hidden."""
    for name in [*(arguments.operands or ["."]), *late_files(arguments, place)]:
        path = place.require_name(name)
        if is_recursive:
            place.require_settled()
            below = entries_below(path)
            place.require_listed(it.path for it in below if it.is_dir(follow_symlinks=False))


def _ls(words: list[str], place: Place) -> None:
    arguments = _LS.parse(words)
    _names(arguments, place, is_recursive=arguments.has("-R", "--recursive"))


def _du(words: list[str], place: Place) -> None:
    _names(_DU.parse(words), place, is_recursive=True)


def _tree(words: list[str], place: Place) -> None:
    if any(re.match(r"-[a-zF]*[LIP].", each, re.DOTALL) for each in words):
        raise MayDoMore("tree takes a value from the next word, and `-Lo` writes a file")
    _names(_TREE.parse(words), place, is_recursive=True)


def _find(words: list[str], place: Place) -> None:
    rest, starts = deque(words), []
    while rest and not rest[0].startswith(("-", "!", "(")):
        starts.append(rest.popleft())
    while rest:
        word = rest.popleft()
        if _FIND_VALUED.fullmatch(word) and rest and not isinstance(rest[0], GlobMatch):
            rest.popleft()
        elif not _FIND_SWITCH.fullmatch(word):
            raise MayDoMore(f"{word} is not a known test")
    _names(Arguments(operands=starts), place, is_recursive=True)


PROGRAMS: dict[str, Check] = {
    "[": _test,
    "cat": partial(_files, Options("AbEensTtv", long="number show-all")),
    "command": _command,
    "cut": partial(_files, Options("s", "bcdf")),
    "diff": _diff,
    "du": _du,
    "echo": _no_paths,
    "find": _find,
    "git": check_git,
    "grep": check_grep,
    "head": partial(_files, _ENDS),
    "jq": partial(_scripted, Options("cMrS"), _JQ_FILTER),
    "ls": _ls,
    "nl": partial(_files, Options("", "bnsvw")),
    "node": partial(_version, "node"),
    "printf": _printf,
    "pwd": _no_paths,
    "python": partial(_version, "python"),
    "python3": partial(_version, "python3"),
    "rg": check_rg,
    "sed": partial(_scripted, Options("Enr", "e"), _SED_SCRIPT),
    "sort": partial(_files, Options("bfghnrsuV", "kt")),
    "tail": partial(_files, _ENDS),
    "test": _test,
    "tr": _no_paths,
    "tree": _tree,
    "true": _no_paths,
    "uniq": _uniq,
    "wc": partial(_files, Options("cLlmw", long="bytes chars lines words")),
    "which": _which,
}
