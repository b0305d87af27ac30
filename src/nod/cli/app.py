"""The typer application: the global flags, and lazy loading of the commands."""

import os
import pkgutil
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from nod.base.version import __version__
from nod.cli import commands, flags
from nod.cli.process.logs import set_up_logging

_ASK_HINT = 'For one answer, use: nod ask "PROMPT"'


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

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        names = self.list_commands(ctx)
        if not (args[0] in names or args[0].startswith("-") or ctx.resilient_parsing):
            from difflib import get_close_matches

            near = [f"Did you mean {each}?" for each in get_close_matches(args[0], names, 1)]
            ctx.fail(f"There is no command {args[0]!r}. {near[0] if near else _ASK_HINT}")
        name, command, rest = super().resolve_command(ctx, args)
        own = {option for each in getattr(command, "params", ()) for option in each.opts}
        for word in rest[: rest.index("--")] if "--" in rest else rest:
            if (flag := word.partition("=")[0]) in flags.WORKSPACE_FLAGS.keys() - own:
                right = f"nod {flag} {flags.WORKSPACE_FLAGS[flag]}".rstrip()
                ctx.fail(f"{flag} must come before the command: {right} {name}")
        return name, command, rest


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
  nod --continue                 go on with the latest session
  git diff | nod ask "review"    one answer, for a script
  nod --add-dir ../lib acp       serve an editor, with one more root
  nod doctor                     find out what is wrong
"""


@app.callback(invoke_without_command=True, epilog=_EPILOG)
def root(
    ctx: typer.Context,
    model: flags.ModelOption = None,
    mode: flags.ModeOption = None,
    allow: flags.AllowOption = None,
    latest: flags.ContinueOption = False,
    resume: flags.ResumeOption = None,
    here: flags.HereOption = False,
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
    log_file: flags.LogFileOption = None,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """A coding agent for the terminal and for editors. With no command, it is interactive."""
    if version:
        typer.echo(f"nod {__version__}")
        raise typer.Exit
    set_up_logging(log_file)
    given = flags.Flags.parse(add_dir or [], no_additional_dirs, context_limit or [], preset)
    ctx.obj = given.merged(model, mode, allow, latest, resume, here)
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
