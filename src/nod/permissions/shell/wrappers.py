"""Programs that run other commands, such as `sudo`, `xargs` and `bash -c`."""

import re
from collections.abc import Iterator
from itertools import takewhile

from nod.permissions.shell.words import UNKNOWN, Words

UNKNOWN_COMMAND: Words = (UNKNOWN,)
"""A command of which nothing is known."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SHELLS = _names("sh bash dash ash rbash")
_WRAPPERS = _names(
    "builtin busybox caffeinate command doas env exec ionice ltrace nice nohup pkexec setsid "
    "stdbuf strace sudo time unbuffer unshare xargs"
)
_OPERAND_WRAPPERS = _names("chroot chrt flock taskset timeout")
_OPAQUE_RUNNERS = _names("csh fish ksh parallel pwsh runuser script sg su tcsh watch zsh")
_EVALUATES = _names(
    # These run their arguments, change what a name means, or evaluate a subscript like a[$(b)].
    "alias bind compgen complete declare enable fc getopts hash jobs let local mapfile read "
    "readarray readonly shopt trap typeset unset "
    # As a program's name, a reserved word shows that the grammar has misread the line.
    "! [[ ]] } case coproc do done elif else esac fi for function if in select then until while"
)
_EVALUATING_OPTION = {"printf": "-v", "test": "-v", "[": "-v", "wait": "-", "set": "-k"}
_HIDING_OPTION = {
    "env": re.compile(r"-[^-]*S|--s"),
    "sudo": re.compile(r"-[^-]*[is]|--(sh|login)"),
    "doas": re.compile(r"-[^-]*s"),
    "flock": re.compile(r"-c|--command"),
    "xargs": re.compile(r"-[^-]*[IiJ]|--r"),
}
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")


def program(words: Words) -> str:
    """The program's name without its folder, in lower case, as some file systems take it."""
    return words[0].rpartition("/")[2].lower()


def runs_others(name: str) -> bool:
    """Whether a program's arguments may be another command."""
    runners = _SHELLS | _WRAPPERS | _OPERAND_WRAPPERS | _OPAQUE_RUNNERS | _EVALUATES
    return name in runners or name in ("eval", "find", "source", ".")


def evaluates(words: Words) -> bool:
    """Whether the shell itself may run code that these words do not show as a command."""
    name, *arguments = words
    if name in _EVALUATES or UNKNOWN in name or "=" in name or re.fullmatch("~[^/]*", name):
        return True
    if name == "export":
        return not all(re.match(r"\w+(=|\Z)", each) and is_inert(each) for each in arguments)
    option = _EVALUATING_OPTION.get(name)
    looked_at = arguments[:1] if name == "printf" else arguments
    return option is not None and any(each.startswith((option, UNKNOWN)) for each in looked_at)


def is_inert(assignment: str) -> bool:
    """Whether it has no substitution, which a variable such as `PS4` or `RANDOM` would run."""
    return "$(" not in assignment and "`" not in assignment


def unwrap(words: Words) -> Iterator[Words | str]:
    """What a command goes on to run: commands as words, and shell code as text."""
    name, arguments = program(words), words[1:]
    if name in _OPAQUE_RUNNERS or evaluates(words):
        yield UNKNOWN_COMMAND
    if name == "eval":
        yield " ".join(arguments)
    elif name in _SHELLS or name in ("source", "."):
        yield from _in_shell(arguments)
    elif name == "find":
        yield from _in_find(arguments)
    elif name in _WRAPPERS | _OPERAND_WRAPPERS:
        yield from _in_wrapper(name, arguments)


def _in_shell(arguments: Words) -> Iterator[Words | str]:
    """What a shell runs. A script file counts as a program; standard input is unknown."""
    options = list(takewhile(re.compile(r"-[celuvx]+").fullmatch, arguments))
    operand = next(iter(arguments[len(options) :]), "-")
    if operand.startswith(("-", "+")):
        yield UNKNOWN_COMMAND
    elif any("c" in option for option in options):
        yield operand
    elif re.search(rf"{UNKNOWN}|\b(dev|proc|fd|stdin)\b", operand):
        yield UNKNOWN_COMMAND
    else:
        yield arguments[len(options) :]


def _in_find(arguments: Words) -> Iterator[Words]:
    for index, word in enumerate(arguments):
        if UNKNOWN in word:
            yield UNKNOWN_COMMAND
        elif word in _FIND_ACTIONS:
            command = takewhile(lambda each: each != ";", arguments[index + 1 :])
            yield tuple(each.replace("{}", UNKNOWN) for each in command if each != "+")


def _in_wrapper(name: str, arguments: Words) -> Iterator[Words]:
    """Which options take a value is not known, so a word after an option is tried both ways."""
    if name == "command" and arguments[:1] in (("-v",), ("-V",)):
        return
    hiding = _HIDING_OPTION.get(name)
    from_input = UNKNOWN_COMMAND if name == "xargs" else ()
    operands = int(name in _OPERAND_WRAPPERS)
    after_option = False
    for index, word in enumerate(arguments):
        if UNKNOWN in word or not is_inert(word) or (hiding and hiding.match(word)):
            yield UNKNOWN_COMMAND
        if not word.startswith("-") and "=" not in word:
            yield (*arguments[index:], *from_input)
            if not after_option and (operands := operands - 1) < 0:
                return
        after_option = word.startswith("-")
