"""The typer application: the global flags, and lazy loading of the commands."""

import os
import pkgutil
import re
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from nod.base.version import __version__
from nod.cli import commands, flags
from nod.cli.process.logs import set_up_logging

_ASK_HINT = 'For one answer, use: nod ask "PROMPT"'
_PROMPT_HINT = f'To start with a prompt, quote it: nod "fix the tests". {_ASK_HINT}'


class _LazyCommands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return [each.name.replace("_", "-") for each in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}")
        module.app.rich_markup_mode = None
        command = typer.main.get_command(module.app)
        command.name, command.short_help = cmd_name, re.split(r"(?<=\.)\s", command.help or "")[0]
        return command

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        valued = {
            name
            for each in self.params
            for name in each.opts
            if not getattr(each, "is_flag", False)
        }
        return super().parse_args(ctx, list(_as_options(args, valued)))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        names = self.list_commands(ctx)
        if not (args[0] in names or args[0].startswith("-") or ctx.resilient_parsing):
            from difflib import get_close_matches

            near = [f"Did you mean {each}?" for each in get_close_matches(args[0], names, 1)]
            ctx.fail(f"There is no command {args[0]!r}. {near[0] if near else _PROMPT_HINT}")
        name, command, rest = super().resolve_command(ctx, args)
        own = {option for each in getattr(command, "params", ()) for option in each.opts}
        for word in rest[: rest.index("--")] if "--" in rest else rest:
            if (flag := word.partition("=")[0]) in flags.WORKSPACE_FLAGS.keys() - own:
                right = f"nod {flag} {flags.WORKSPACE_FLAGS[flag]}".rstrip()
                ctx.fail(f"{flag} must come before the command: {right} {name}")
        return name, command, rest


def _as_options(args: list[str], valued: set[str]) -> Iterator[str]:
    """Spell a first prompt and a bare `--resume` as hidden options, since typer has neither."""
    rest = deque(args)
    while rest:
        word = rest.popleft()
        if word in ("--resume", "-r") and (not rest or rest[0].startswith("-") or " " in rest[0]):
            yield "--pick-session"
        elif word in valued and rest:
            yield from (word, rest.popleft())
        elif word == "--" and rest:
            yield f"--prompt={' '.join(rest)}"
            return
        elif word.startswith("-"):
            yield word
        elif not re.fullmatch(r"[a-zA-Z0-9_-]*", word):
            yield f"--prompt={word}"
        else:  # One word is a command, so that a misspelt one is never sent to a model.
            yield from (word, *rest)
            return


app = typer.Typer(
    cls=_LazyCommands,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)

_EPILOG = """\b
Examples:
  nod login                      choose a provider
  nod                            talk to the agent
  nod "fix the tests"            the same, with a first prompt
  nod --continue                 go on with the latest session
  git diff | nod ask "review"    one answer, for a script
  nod --add-dir ../lib acp       serve an editor, with one more root
  nod doctor                     find out what is wrong
"""


@app.callback(invoke_without_command=True, epilog=_EPILOG)
@flags.with_agent_options()
def root(
    ctx: typer.Context,
    latest: flags.ContinueOption = False,
    resume: Annotated[
        str | None,
        typer.Option(
            "--resume", "-r", metavar="[ID]", help="Go on with that session, or pick one."
        ),
    ] = None,
    here: flags.HereOption = False,
    prompt: Annotated[list[str] | None, typer.Option("--prompt", hidden=True)] = None,
    picks_session: Annotated[bool, typer.Option("--pick-session", hidden=True)] = False,
    add_dir: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True, file_okay=False, metavar="PATH", help="One more root for the tools."
        ),
    ] = None,
    no_additional_dirs: Annotated[
        bool, typer.Option("--no-additional-dirs", help="Ignore the saved additional directories.")
    ] = False,
    context_limit: Annotated[
        list[str] | None,
        typer.Option(metavar="LIMIT", help="The window in tokens, or NAME=BYTES, or NAME=off."),
    ] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="NAME", help="The set of capabilities to offer.")
    ] = None,
    login: Annotated[bool, typer.Option("--login", hidden=True)] = False,
    log_file: flags.LogFileOption = None,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
    **options: Any,
) -> None:
    """A coding agent for the terminal and for editors. With no command, it is interactive."""
    if version:
        typer.echo(f"nod {__version__}")
        raise typer.Exit
    if login:  # An editor's terminal sign-in may put this in place of all the other arguments.
        from nod.cli.commands.login import log_in

        log_in()
        raise typer.Exit
    set_up_logging(log_file)
    given = flags.Flags.parse(add_dir or [], no_additional_dirs, context_limit or [], preset)
    given = given.resuming(latest, resume, here).merged(**options)
    ctx.obj = replace(given, prompt=" ".join(prompt or ()) or None, picks_session=picks_session)
    if picks_session and (latest or ctx.invoked_subcommand):
        ctx.fail("--resume with no id goes with nod itself, and not with --continue.")
    if prompt and ctx.invoked_subcommand:
        ctx.fail(f"Give a prompt or a command, not both. {_ASK_HINT}")
    if (latest or here or resume is not None) and ctx.invoked_subcommand not in (None, "ask"):
        ctx.fail("--continue, --resume and --here go with nod itself, or with nod ask.")
    if ctx.invoked_subcommand is None:
        _chat(ctx)


def _chat(ctx: typer.Context) -> None:
    if not (os.isatty(0) and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        ctx.fail(f"The interactive agent needs a terminal. {_ASK_HINT}")

    from nod.cli.chat.chat import Chat
    from nod.cli.chat.first_run import offer_sign_in
    from nod.cli.process.signals import run_until_signalled

    offer_sign_in(ctx.obj)
    raise typer.Exit(run_until_signalled(lambda: Chat(ctx.obj).run()))
