"""`nod serve`."""

import ctypes
import gc
import ipaddress
import os
import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from nod.cli import flags
from nod.cli.process.logs import log_problems_to_stderr
from nod.serve import TOKEN_VARIABLE, limits, require_extra

app = typer.Typer(add_completion=False)


def _file(about: str) -> object:
    return typer.Option(exists=True, dir_okay=False, metavar="PATH", help=about)


def _count(about: str) -> object:
    return typer.Option(min=1, metavar="N", help=about)


def _seconds(about: str) -> object:
    return typer.Option(min=0, metavar="N", help=about)


@app.command()
def serve(
    ctx: typer.Context,
    listen: Annotated[
        str, typer.Option(metavar="HOST:PORT", help="Port 0 picks a free one.")
    ] = "127.0.0.1:7420",
    v2: Annotated[bool, typer.Option("--v2", help="Also speak version 2 of ACP.")] = False,
    token_file: Annotated[Path | None, _file("Users, with their tokens and roots.")] = None,
    tls_cert: Annotated[Path | None, _file("The certificate chain, in PEM.")] = None,
    tls_key: Annotated[Path | None, _file("Its private key, if that file lacks it.")] = None,
    behind_proxy: Annotated[
        bool, typer.Option("--behind-proxy", help="A proxy in front of nod has the TLS.")
    ] = False,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="ORIGIN", help="Let this site's pages connect.")
    ] = None,
    allow_any_cwd: Annotated[
        bool, typer.Option("--allow-any-cwd", help="Let your own token work in any folder.")
    ] = False,
    allow_stdio_mcp: Annotated[
        bool, typer.Option("--allow-stdio-mcp", help="Let your own token start MCP servers here.")
    ] = False,
    max_connections: Annotated[int, _count("Connections in all.")] = limits.MAX_CONNECTIONS,
    max_user_connections: Annotated[
        int, _count("Connections of one user.")
    ] = limits.MAX_CONNECTIONS_PER_USER,
    max_user_sessions: Annotated[
        int, _count("Open sessions of one user.")
    ] = limits.MAX_SESSIONS_PER_USER,
    idle_seconds: Annotated[
        float, _seconds("How long jobs keep a session open that has no client.")
    ] = limits.MAX_IDLE_SECONDS,
    grace_seconds: Annotated[
        float, _seconds("How long turns may run on after SIGTERM.")
    ] = limits.MAX_GRACE_SECONDS,
    model: flags.ModelOption = None,
    sandbox: flags.SandboxOption = False,
) -> None:
    """Serve editors and programs over the network, with the Agent Client Protocol.

    Clients send $NOD_SERVE_TOKEN as a bearer token. With no token, one is made and printed.
    """
    require_extra()
    import anyio

    from nod import SessionNotFound, SettingsError
    from nod.config.home import default_home
    from nod.serve import asgi, listening, users

    if tls_key and not tls_cert:
        raise typer.BadParameter("needs --tls-cert.", param_hint="--tls-key")
    _wipe_from_process(TOKEN_VARIABLE, "NOD_STORE")
    token = os.environ.pop(TOKEN_VARIABLE, "").strip()
    made = None if token or token_file else secrets.token_urlsafe(32)
    tls = listening.tls_context(tls_cert, tls_key) if tls_cert else None
    private = [each.resolve() for each in (token_file, tls_key or tls_cert) if each]
    given: flags.Flags = ctx.obj.merged(model, sandbox=sandbox)
    if private:
        hidden = given.settings.get("sandbox", {}) | {"hidden": list(map(str, private))}
        given = replace(given, settings=given.settings | {"sandbox": hidden})
    agent = given.agent()
    served = asgi(
        agent,
        token=token or made,
        token_file=token_file,
        roots=[agent.workspace, *given.directories],
        allow_any_cwd=allow_any_cwd,
        allow_stdio_mcp=allow_stdio_mcp,
        origins=allow_origin or (),
        v2=v2,
        limits=limits.Limits(
            connections=max_connections,
            connections_per_user=max_user_connections,
            sessions_per_user=max_user_sessions,
            idle_seconds=idle_seconds,
            grace_seconds=grace_seconds,
        ),
    )
    served.tokens.keep_private(default_home(), *private)

    with listening.listen(listen) as listener:
        host, port = listener.getsockname()[:2]
        is_exposed = behind_proxy or not ipaddress.ip_address(host).is_loopback
        if is_exposed and 0 < len(token) < users.MIN_TOKEN_CHARACTERS:
            raise SettingsError(
                f"Other machines can reach this server, so {TOKEN_VARIABLE} needs at least "
                f"{users.MIN_TOKEN_CHARACTERS} characters. `openssl rand -hex 32` makes a good one."
            )
        if is_exposed and not (tls or behind_proxy):
            raise SettingsError(
                f"Other machines can reach {listen}, so it needs TLS. Give --tls-cert and "
                "--tls-key, or --behind-proxy if a proxy in front of nod has it."
            )

        async def announce() -> None:
            with suppress(SessionNotFound):  # A store that cannot be reached fails here.
                await agent.follow_session("probe")
            if made:
                typer.echo(f"{TOKEN_VARIABLE}={made}")
            scheme = "https" if tls else "http"
            typer.echo(f"Listening on {scheme}://{listen.rpartition(':')[0]}:{port}/acp")

        log_problems_to_stderr()
        gc.freeze()
        anyio.run(listening.run, served, listener, tls, announce)


def _wipe_from_process(*names: str) -> None:
    """`ps e` and /proc show the variables that a process started with, even once they are unset.

    `os.environ` has its own copy.
    """
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_void_p
    for name in names:
        if address := getenv(name.encode()):
            ctypes.memset(address, 0, len(ctypes.string_at(address)))
            os.unsetenv(name)
