"""`nod check-client`."""

import os
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer
from typer import Option

if TYPE_CHECKING:
    from nod_conformance.clients.run import RunPlan
    from nod_conformance.core.findings import Trial
    from nod_conformance.reports.files import ReportFiles
    from nod_protocol.conformance import Report

app = typer.Typer(add_completion=False)

_EXIT_CODES = {"pass": 0, "fail": 1, "error": 2}


def _file(help_: str, *names: str) -> object:
    return Option(*names, metavar="FILE", help=help_)


@app.command()
def check_client(
    command: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="-- CLIENT ARGS...",
            help="The client's command. {agent} becomes the agent's path, and {cwd} the folder.",
        ),
    ] = None,
    json: Annotated[Path | None, _file("Write the report as JSON.")] = None,
    junit: Annotated[Path | None, _file("Write the report as JUnit XML.")] = None,
    html: Annotated[Path | None, _file("Write the report as one HTML page.")] = None,
    scenario: Annotated[
        list[str] | None, Option(metavar="NAME", help="Run only this scenario. Repeatable.")
    ] = None,
    protocol: Annotated[
        int, Option(min=1, max=2, metavar="N", help="The version of ACP that the client speaks.")
    ] = 1,
    list_: Annotated[bool, Option("--list", help="List the scenarios, and exit.")] = False,
    expected_failures: Annotated[Path | None, _file("Accept the failures in this file.")] = None,
    write_expected: Annotated[
        Path | None, _file("Write a file that accepts these failures.")
    ] = None,
    baseline: Annotated[
        Path | None, _file("Fail if anything that passed in this JSON report no longer does.")
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Fail if a must was not exercised.")] = False,
    timeout: Annotated[
        float, Option(min=1, metavar="S", help="Seconds for one start of the client.")
    ] = 60,
    patience: Annotated[
        float | None,
        Option(min=0.1, metavar="S", help="Seconds for one answer.", show_default="timeout / 6"),
    ] = None,
    jobs: Annotated[int | None, Option(min=1, metavar="N", help="Scenarios at once.")] = None,
    seed: Annotated[
        int, Option(metavar="N", help="Seed of the agent's ids, order and timing.")
    ] = 0,
    examples: Annotated[
        int, Option(min=0, metavar="N", help="Generated messages of each kind.")
    ] = 5,
    guided: Annotated[
        bool, Option("--guided", help="Be an editor's agent, and guide its user in the chat.")
    ] = False,
    progress: Annotated[
        Path | None,
        Option(metavar="DIR", help="Where --guided keeps its progress and its default reports."),
    ] = None,
) -> None:
    """Grade an ACP client against the protocol. It needs no model and no key.

    Exits 0 on a pass, 1 on a failure, and 2 if the run could not be made.
    """
    import anyio

    from nod_conformance.clients.headless.trial import Limits
    from nod_conformance.clients.run import RunPlan
    from nod_conformance.reports.expected_failures import read_expected
    from nod_conformance.reports.files import ReportFiles
    from nod_conformance.reports.gates import Gates, read_baseline

    if list_:
        return _list(protocol)
    if guided == bool(command):
        _refuse("Give a client's command after --, as in `-- my-client {agent}`, or use --guided.")
    try:
        destinations = ReportFiles(json, junit, html, write_expected)
        destinations.check_writable()
        plan = RunPlan(
            scenarios=scenario or (),
            limits=Limits(timeout, patience or timeout / 6),
            jobs=jobs,
            examples=examples,
            expected=read_expected(expected_failures) if expected_failures else {},
            protocol=protocol,
            seed=seed,
            gates=Gates(read_baseline(baseline) if baseline else None, strict),
        )
        if not command:
            return _guide(progress, destinations, plan)
        report = anyio.run(_check, command, plan)
        destinations.write(report, plan.expected)  # First, since standard output may have closed.
        _show(report)
    except (ValueError, OSError) as error:
        _refuse(str(error))
    raise typer.Exit(_EXIT_CODES[report.verdict])


def _refuse(why: str) -> NoReturn:
    typer.echo(f"nod check-client: {why}", err=True)
    raise typer.Exit(2)


def _list(protocol: int) -> None:
    from nod_conformance.clients.suites import load_suite

    for scenario in load_suite(protocol).scenarios.values():
        typer.echo(f"{scenario.name:<19}{scenario.description}")


def _guide(folder: Path | None, destinations: "ReportFiles", plan: "RunPlan") -> None:
    import anyio

    from nod.config.home import default_home
    from nod_conformance.clients.guided.mode import serve_guided

    if plan.scenarios:
        _refuse("With --guided, choose a scenario by sending its name in the chat.")
    if sys.stdin.isatty():
        _refuse("An editor starts --guided. Give it `nod check-client --guided` as a custom agent.")
    folder = (folder or default_home() / "check-client").absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not (destinations.json or destinations.junit or destinations.html):
        destinations = replace(
            destinations, json=folder / "report.json", html=folder / "report.html"
        )
    anyio.run(serve_guided, plan, folder, destinations)


async def _check(command: list[str], plan: "RunPlan") -> "Report":
    from nod.cli.process.signals import until_signalled
    from nod_conformance.clients.headless.launch import CommandClient
    from nod_conformance.clients.run import run_plan

    client = CommandClient(command)

    def repeat(scenario: str | None) -> str:
        return shlex.join(["nod", "check-client", *plan.flags(scenario), "--", *command])

    reports: list[Report] = []

    async def work() -> None:
        reports.append(await run_plan(client, plan, repeat, _tell))

    if await until_signalled(work):
        raise ValueError("Interrupted. Every client that was started has been ended.")
    return reports[0]


def _tell(done: int, total: int, trials: "list[Trial]") -> None:
    seconds = sum(trial.seconds for trial in trials)
    typer.echo(
        f"[{done:>{len(str(total))}}/{total}] {trials[0].scenario:<19}{seconds:4.1f} s", err=True
    )


def _show(report: "Report") -> None:
    from nod_conformance.reports.terminal import as_text

    color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    typer.echo(as_text(report, color=color), color=color)
