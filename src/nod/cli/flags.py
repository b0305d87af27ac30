"""The flags that several commands share, and the agent that they configure."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from nod import Agent
    from nod.providers import Catalog

WORKSPACE_FLAGS = {
    "--add-dir": "PATH",
    "--no-additional-dirs": "",
    "--context-limit": "LIMIT",
    "--preset": "NAME",
}

ModelOption = Annotated[
    str | None,
    typer.Option("--model", metavar="ID", help="provider/id. Wins over a session's saved model."),
]
ModeOption = Annotated[
    Literal["ask", "code"] | None,
    typer.Option("--mode", help="ask: you approve. code: edits run, and a model reviews the rest."),
]
AllowOption = Annotated[
    list[str] | None,
    typer.Option(
        "--allow", metavar="RULE", help="Run such calls unasked: edit, write, 'bash(git *)'."
    ),
]
DenyOption = Annotated[
    list[str] | None,
    typer.Option("--deny", metavar="RULE", help="Never run such calls: write, 'bash(git push *)'."),
]
PlanOption = Annotated[
    bool, typer.Option("--plan", help="Only read and plan, until you accept a plan.")
]
SandboxOption = Annotated[
    bool, typer.Option("--sandbox", help="Confine commands, and run them with no approval.")
]
MaxCostOption = Annotated[
    float | None, typer.Option("--max-cost", metavar="USD", help="US dollars for one prompt.")
]
MaxSecondsOption = Annotated[
    float | None, typer.Option("--max-seconds", metavar="N", help="Seconds for one prompt.")
]
ContinueOption = Annotated[
    bool, typer.Option("--continue", "-c", help="Go on with this folder's latest session.")
]
HereOption = Annotated[
    bool, typer.Option("--here", help="With --resume: go on in this folder, not the session's.")
]
LogFileOption = Annotated[
    Path | None, typer.Option("--log-file", metavar="PATH", help="Add diagnostics to this file.")
]


def _count(about: str) -> object:
    return typer.Option(min=1, metavar="N", help=about)


@dataclass(frozen=True)
class Flags:
    directories: list[Path] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    model: str | None = None
    mode: Literal["ask", "code"] | None = None
    allow: tuple[str, ...] = ()
    latest: bool = False
    resume: str | None = None
    here: bool = False
    prompt: str | None = None
    """The chat's first message."""
    picks_session: bool = False
    """Whether `--resume` came with no id."""

    @classmethod
    def parse(
        cls, directories: list[Path], ignore_saved: bool, limits: list[str], preset: str | None
    ) -> "Flags":
        settings: dict[str, Any] = {}
        if ignore_saved:
            settings["additional_directories"] = []
        if limits:
            settings["limits"] = dict(map(_parse_limit, limits))
        if preset:
            settings["preset"] = preset
        return cls(directories, settings)

    def merged(
        self,
        model: ModelOption = None,
        mode: ModeOption = None,
        allow: AllowOption = None,
        deny: DenyOption = None,
        plan: PlanOption = False,
        sandbox: SandboxOption = False,
        max_steps: Annotated[int | None, _count("Steps in one agent's turn.")] = None,
        max_requests: Annotated[int | None, _count("Model requests for one prompt.")] = None,
        max_tokens: Annotated[int | None, _count("Tokens for one prompt.")] = None,
        max_cost: MaxCostOption = None,
        max_seconds: MaxSecondsOption = None,
    ) -> "Flags":
        """A copy with more flags. `with_agent_options` gives a command these very parameters."""
        rules = (*self.allow, *map(_checked_rule, allow or ()))
        settings = dict(self.settings)
        if limits := _given_limits(
            steps=max_steps,
            requests=max_requests,
            tokens=max_tokens,
            cost=max_cost,
            seconds=max_seconds,
        ):
            settings["limits"] = settings.get("limits", {}) | limits
        if deny:
            earlier = settings.get("permissions", {}).get("deny", ())
            denied = (_checked_rule(each, "--deny") for each in deny)
            settings["permissions"] = {"deny": [*earlier, *denied]}
        if plan:
            settings["planning"] = True
        if sandbox:
            settings["sandbox"] = {"enabled": True}
        model, mode = model or self.model, mode or self.mode
        return replace(self, model=model, mode=mode, allow=rules, settings=settings)

    def resuming(self, latest: bool, resume: str | None, here: bool) -> "Flags":
        """A copy with the flags that choose a saved session."""
        latest, resume = latest or self.latest, self.resume if resume is None else resume
        if latest and resume is not None:
            raise typer.BadParameter("give it or --resume, not both.", param_hint="--continue")
        return replace(self, latest=latest, resume=resume, here=here or self.here)

    def settings_layer(self, cwd: Path) -> dict[str, Any]:
        """The flags as settings. `--allow` extends the saved rules, instead of replacing them."""
        mode: dict[str, Any] = {"permission_mode": self.mode} if self.mode else {}
        layer = self.settings | mode
        if self.allow:
            from nod.config import load_settings
            from nod.config.home import default_home

            saved = load_settings(default_home(), cwd, os.environ, layer).permissions
            allow = {"allow": [*saved.allow, *self.allow]}
            layer["permissions"] = layer.get("permissions", {}) | allow
        return layer

    def agent(self, **options: Any) -> "Agent":
        from nod import Agent

        options |= {"model": self.model, "settings": self.settings_layer(Path.cwd())}
        return Agent(personal=True, directories=self.directories, **options)

    def catalog(self) -> "Catalog":
        """The providers and the default model of the current folder."""
        from nod.config import load_settings
        from nod.config.home import default_home
        from nod.providers import Catalog, Connections

        home, cwd = default_home(), Path.cwd()
        settings = load_settings(home, cwd, os.environ, self.settings_layer(cwd))
        return Catalog(settings, home, os.environ, Connections())


def with_agent_options(*, without: tuple[str, ...] = ()) -> Callable[[Any], Any]:
    """Show typer the parameters of `Flags.merged` in place of a command's last, `**options`."""

    def add(command: Any) -> Any:
        _, *shared = inspect.signature(Flags.merged).parameters.values()
        ctx, *own, _ = inspect.signature(command).parameters.values()
        wanted = [each for each in shared if each.name not in without]
        command.__signature__ = inspect.Signature([ctx, *wanted, *own])
        return command

    return add


def _given_limits(**limits: float | None) -> dict[str, float]:
    given = {name: value for name, value in limits.items() if value is not None}
    for name, value in given.items():
        if not 0 < value < float("inf"):
            raise typer.BadParameter("must be a number above 0.", param_hint=f"--max-{name}")
    return given


def _checked_rule(text: str, flag: str = "--allow") -> str:
    from nod.config.rules import Rule

    try:
        Rule.parse(text)
    except ValueError as error:
        raise typer.BadParameter(f"{text!r}: {error}", param_hint=flag) from None
    return text


def _parse_limit(text: str) -> tuple[str, int | None]:
    from nod_protocol.settings import Limits

    fields = Limits.model_fields.items()
    budgets = [name for name, each in fields if each.default and name != "requests"]
    name, _, value = text.rpartition("=")
    name = name.replace("-", "_")
    if name in budgets and value == "off":
        return name, None
    if name in ("", *budgets) and value.isdecimal() and len(value) < 16 and int(value) > 0:
        return name or "window", int(value)
    raise typer.BadParameter(
        f"{text!r} is not a number of tokens, NAME=BYTES or NAME=off. "
        f"The names are: {', '.join(budgets)}.",
        param_hint="--context-limit",
    )
