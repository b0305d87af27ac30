"""The `nod` commands that the manual shows are those that the real command line takes."""

import re
import shlex
from itertools import dropwhile

import pytest
import typer

from nod.cli.app import app
from tests.docs.pages import WRITTEN, blocks, name, spans

NOD = typer.main.get_command(app)
FILES = [
    "session.jsonl",
    "todos.json",
    "tokens.json",
    "fullchain.pem",
    "key.pem",
    "baseline.json",
    "known.toml",
]

ELSEWHERE = {"/etc/nod/tokens.json": "tokens.json", "~/.nod": "."}
"""Stand-ins for paths that must exist."""


def commands_in(script):
    """The arguments of each `nod` in a shell script."""
    for line in script.replace("\\\n", "").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        for command in re.split(r"\0(?:[|<>]|&&)\0", "\0".join(lexer)):
            words = list(dropwhile(re.compile(r"[A-Z_]+=").match, command.split("\0")))
            if words[:1] == ["nod"]:
                yield words[1:]


def parse(arguments):
    """Checks commands, flags and values as nod does, and runs nothing."""
    context = NOD.make_context("nod", list(arguments))
    while hasattr(context.command, "list_commands") and context._protected_args:
        rest = [*context._protected_args, *context.args]
        word, command, rest = context.command.resolve_command(context, rest)
        context = command.make_context(word, rest, context)


def flags_of(command):
    shown = [each for each in command.params if not getattr(each, "hidden", False)]
    return {flag for each in shown for flag in each.secondary_opts or each.opts if flag[0] == "-"}


def unknown_words(span):
    """For a command in a sentence, where capitals stand for values and some are left out."""
    command, words = NOD, iter(span.partition(" -- ")[0].split()[1:])
    for word in words:
        if word.startswith("--") and word not in {*flags_of(command), "--help"}:
            yield word
        elif any(word in it.opts and not getattr(it, "is_flag", True) for it in command.params):
            next(words, None)
        elif word[0] in "'\"":
            return
        elif hasattr(command, "list_commands") and re.fullmatch(r"[a-z][a-z-]*", word):
            command = command.get_command(None, word)
            if command is None:
                yield word
                return


@pytest.mark.parametrize("page", WRITTEN, ids=name)
def test_the_commands_of_a_page_parse(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "schemas").mkdir()
    for file in FILES:
        (tmp_path / file).touch()
    for script in blocks(page, "sh"):
        for arguments in commands_in(script):
            parse(ELSEWHERE.get(each, each) for each in arguments)
    inline = [span for span in spans(page) if span.startswith("nod ")]
    assert [(span, word) for span in inline for word in unknown_words(span)] == []


@pytest.mark.parametrize(
    "line", ["nod asc hi", "git diff | nod ask --jsn hi", "A=1 nod sessions list --limit many"]
)
def test_a_wrong_command_is_noticed(line):
    [arguments] = commands_in(line)
    with pytest.raises(Exception, match=r"no command|No such option|a valid integer"):
        parse(arguments)


def test_every_flag_is_in_the_manual():
    def every_flag(command):
        yield from flags_of(command)
        for word in command.list_commands(None) if hasattr(command, "list_commands") else ():
            yield from every_flag(command.get_command(None, word))

    manual = "".join(page.read_text() for page in WRITTEN if page.name != "CHANGELOG.md")
    long_flags = {flag for flag in every_flag(NOD) if flag.startswith("--")}
    assert long_flags - set(re.findall(r"--[a-z][\w-]*", manual)) == set()
