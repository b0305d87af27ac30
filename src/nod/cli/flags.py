"""The flags that several commands share, and the agent that they configure."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from nod import Agent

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
MaxStepsOption = Annotated[
    int | None, typer.Option("--max-steps", min=1, metavar="N", help="Steps in one agent's turn.")
]
MaxRequestsOption = Annotated[
    int | None,
    typer.Option("--max-requests", min=1, metavar="N", help="Model requests for one prompt."),
]
MaxTokensOption = Annotated[
    int | None, typer.Option("--max-tokens", min=1, metavar="N", help="Tokens for one prompt.")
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
ResumeOption = Annotated[
    str | None,
    typer.Option("--resume", "-r", metavar="ID", help="Go on with that session."),
]
HereOption = Annotated[
    bool, typer.Option("--here", help="With --resume: go on in this folder, not the session's.")
]
LogFileOption = Annotated[
    Path | None, typer.Option("--log-file", metavar="PATH", help="Add diagnostics to this file.")
]


@dataclass(frozen=True)
class Flags:
    directories: list[Path]
    settings: dict[str, Any]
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
        model: str | None,
        mode: Literal["ask", "code"] | None = None,
        allow: list[str] | None = None,
        latest: bool = False,
        resume: str | None = None,
        here: bool = False,
    ) -> "Flags":
        """A copy with the flags that were given after the command."""
        latest, resume = latest or self.latest, self.resume if resume is None else resume
        if latest and resume is not None:
            raise typer.BadParameter("give it or --resume, not both.", param_hint="--continue")
        rules = (*self.allow, *map(_checked_rule, allow or ()))
        chosen = replace(self, model=model or self.model, mode=mode or self.mode, allow=rules)
        return replace(chosen, latest=latest, resume=resume, here=here or self.here)

    def restricted(
        self,
        *,
        deny: list[str] | None = None,
        plan: bool = False,
        sandbox: bool = False,
        **limits: float | None,
    ) -> "Flags":
        """A copy with more restrictions. `limits` are named as in the settings, such as `cost`."""
        settings = dict(self.settings)
        given = {name: value for name, value in limits.items() if value is not None}
        for name, value in given.items():
            if not 0 < value < float("inf"):
                raise typer.BadParameter("must be a number above 0.", param_hint=f"--max-{name}")
        if given:
            settings["limits"] = settings.get("limits", {}) | given
        if deny:
            earlier = settings.get("permissions", {}).get("deny", ())
            rules = (_checked_rule(each, "--deny") for each in deny)
            settings["permissions"] = {"deny": [*earlier, *rules]}
        if plan:
            settings["planning"] = True
        if sandbox:
            settings["sandbox"] = {"enabled": True}
        return replace(self, settings=settings)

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

        options["model"] = options.get("model") or self.model
        settings = self.settings_layer(Path.cwd())
        return Agent(personal=True, directories=self.directories, settings=settings, **options)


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
    budgets = [name for name, field in fields if field.default and name != "requests"]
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
