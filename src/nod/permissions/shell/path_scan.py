"""Finds the words of a command line that may be paths, and those that it may write to.

This reads the text loosely, without the grammar, so that it also serves for syntax that nod does
not analyse and for a line of any length. What it finds can only send a command to the user.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

_QUOTED = r"""'(?P<single>[^']*+)'?|"(?P<double>(?:[^"\\]++|\\.)*+)"?|\\(?P<escaped>.)"""
_TOKEN = re.compile(
    r"(?P<comment>\#[^\n]*)|(?P<redirect>\d*+(?:&>>?|<<[<-]?|<>|>[>|&]?|<&?))|(?P<end>[\n;&|()`])"
    rf"""|(?P<word>(?:[^\s;&|()<>`'"\\]++|{_QUOTED})++)""",
    re.DOTALL,
)
_QUOTING = re.compile(_QUOTED, re.DOTALL)
_FRAGMENT = re.compile(r"""[^\s;&|()<>`'"\\=:,@{}\[\]]+""")
_HOME = re.compile(r"\$HOME\b|\$\{HOME\}|\$env:HOME\b")
_HERE = re.compile(r"\$PWD\b|\$\{PWD\}|\$\(pwd\)|`pwd`")
_BACKTICKS = re.compile(r"`([^`]*+)`")
_MAX_NESTING = 8

_SHELLS = {"sh", "bash", "dash", "ash", "zsh", "ksh"}
_WRITE_EACH_OPERAND = {"tee", "touch", "rm", "mv", "chmod", "truncate", "sponge", "unlink", "shred"}
_WRITE_THE_LAST_OPERAND = {"cp", "ln", "install", "rsync"}
_EDIT_IN_PLACE = {"sed", "perl"}
_WRITERS = {*_WRITE_EACH_OPERAND, *_WRITE_THE_LAST_OPERAND, *_EDIT_IN_PLACE, "curl", "wget"}
_OUTPUT_OPTION = re.compile(r"(?:of=|--output(?:-document)?=|--target-directory=)(.+)", re.DOTALL)


@dataclass
class PathScan:
    """The possible paths in a command line, unquoted. A `$` marks text known only at run time."""

    words: set[str] = field(default_factory=set)
    fragments: set[str] = field(default_factory=set)
    """The parts of words, such as the file in `--env-file=.env` or in a line of Python."""
    globs: set[str] = field(default_factory=set)
    folders: list[str] = field(default_factory=list)
    """The arguments of `cd`, `pushd` and `-C`, in order."""
    written: set[str] = field(default_factory=set)
    copied: set[tuple[str, str]] = field(default_factory=set)
    """Each copy's destination, which may be a folder, and the base name of its source."""


def scan_paths(command: str) -> PathScan:
    text = _BACKTICKS.sub(r"$(\1)", _HERE.sub(".", _HOME.sub("~", command)))
    found = PathScan(fragments=set(_FRAGMENT.findall(text)))
    _scan(text, found, _MAX_NESTING)
    return found


def _scan(text: str, found: PathScan, depth: int) -> None:
    words: list[str] = []
    delimiters: list[str] = []
    lines = {line.lstrip("\t") for line in text.split("\n")}
    redirect, position, has_shell = "", 0, False
    while token := _TOKEN.search(text, position):
        position = token.end()
        if raw := token["word"]:
            word = _QUOTING.sub(_unquoted, raw)
            _note_word(raw, word, found)
            if depth and (_is_script(words) or (word != raw and re.search(r"\$\(|`", word))):
                _scan(word, found, depth - 1)
            if ">" in redirect and not (redirect.endswith("&") and re.fullmatch(r"\d+|-", word)):
                found.written.add(word)
            elif redirect in ("<<", "<<-") and not has_shell:
                delimiters += {word} & lines  # With no closing line, it is a shift: `$((1<<2))`.
            elif not redirect:
                words.append(word)
                has_shell |= _name(word) in _SHELLS
            redirect = ""
        elif token["redirect"]:
            redirect = token["redirect"].lstrip("0123456789")
        elif token["end"]:
            _note_command(words, found)
            words, redirect, has_shell = [], "", False
            while delimiters and token["end"] == "\n":
                position = _after_here_document(text, position, delimiters.pop(0))
    _note_command(words, found)


def _after_here_document(text: str, start: int, delimiter: str) -> int:
    """The position after a here-document's body, which is not shell code."""
    end = re.compile(rf"^\t*{re.escape(delimiter)}$", re.MULTILINE).search(text, start)
    return end.end() if end else start


def _unquoted(piece: re.Match[str]) -> str:
    if piece["double"] is not None:
        return re.sub(r'\\(["\\])', r"\1", piece["double"])
    return piece["single"] or (piece["escaped"] or "").strip("\n")


def _note_word(raw: str, word: str, found: PathScan) -> None:
    found.words.add(word)
    if word != raw:
        found.fragments.update(_FRAGMENT.findall(word))
    if "$" in word:  # Often a folder, as in `$ROOT/.env`.
        found.fragments.add(word.rpartition("$")[2].partition("/")[2])
    elif re.search(r"[*?[]", _QUOTING.sub("", raw)):
        found.globs.add(word)


def _is_script(before: list[str]) -> bool:
    """Whether the word after these is shell code."""
    if before and re.fullmatch(r"-\w*c", before[-1]):
        return not _SHELLS.isdisjoint(map(_name, before[-4:]))
    return before[-1:] == ["eval"]


def _note_command(words: list[str], found: PathScan) -> None:
    """The program is looked for in every word, so that no wrapper hides it."""
    for word, following in pairwise([*words, ""]):
        if output := _OUTPUT_OPTION.fullmatch(word):
            found.written.add(output[1])
        elif word == "-C" and not following.isdigit():
            found.folders.append(following)
    for index, name in enumerate(map(_name, words)):
        if name in ("cd", "pushd"):
            found.folders.append(next(iter(_operands(words[index + 1 :])), "~"))
            return
        if name in _WRITERS:
            arguments = words[index + 1 :]
            found.written.update(_written_by(name, arguments))
            if name in _WRITE_THE_LAST_OPERAND and (operands := _operands(arguments)):
                found.copied.update((operands[-1], _name(each)) for each in operands[:-1])
            return


def _written_by(program: str, arguments: list[str]) -> Iterator[str]:
    operands = _operands(arguments)
    if program in _WRITE_THE_LAST_OPERAND:
        yield from operands[-1:]
        yield from _values_of(r"-\w*t", arguments)
    elif program in ("curl", "wget"):
        yield from _values_of(r"-\w*[oO]|--output", arguments)
    elif program in _WRITE_EACH_OPERAND:
        yield from operands
    elif any(re.match(r"-[a-zA-Z]*i|--in-place", each) for each in arguments):
        yield from operands[1:]  # The first is its script.


def _values_of(option: str, arguments: list[str]) -> Iterator[str]:
    pairs = pairwise(arguments)
    return (value for name, value in pairs if re.fullmatch(option, name))


def _operands(arguments: list[str]) -> list[str]:
    return [each for each in arguments if each == "-" or not each.startswith("-")]


def _name(word: str) -> str:
    return word.rstrip("/").rpartition("/")[2]
