"""`nod codegen`."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import anyio
import typer
from typer.core import TyperCommand

from nod.base.errors import NodError

app = typer.Typer(add_completion=False)
_init_app = typer.Typer(add_completion=False, rich_markup_mode=None)

_DOTTED_NAME = r"[^\W\d]\w*(\.[^\W\d]\w*)*"
_FETCH_SECONDS = 30
_MAX_REDIRECTS = 5


class _PathOrInit(TyperCommand):
    """`init` stands where a path would. With `--out`, it is a path after all."""

    def make_context(
        self, info_name: str | None, args: list[str], parent: Any = None, **extra: Any
    ) -> Any:
        if args[:1] == ["init"] and not any(each.partition("=")[0] == "--out" for each in args):
            command = typer.main.get_command(_init_app)
            return command.make_context(f"{info_name} init", args[1:], parent, **extra)
        return super().make_context(info_name, args, parent, **extra)


@app.command(cls=_PathOrInit)
def codegen(
    path: Annotated[
        Path,
        typer.Argument(exists=True, help="A JSON Schema or an MCP tool list, or a folder of them."),
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="The package to write.")
    ],
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if it is out of date.")
    ] = False,
    fetch: Annotated[
        bool, typer.Option("--fetch", help="Download the URLs that references name.")
    ] = False,
    imports: Annotated[
        list[str] | None,
        typer.Option(
            "--import",
            metavar="MODULE=PATH",
            help="Import the models of the schemas at PATH from MODULE, which was generated.",
        ),
    ] = None,
    base_class: Annotated[
        str | None,
        typer.Option(
            metavar="MODULE.CLASS",
            help="Derive models from this class, and check only what their types say.",
        ),
    ] = None,
) -> None:
    """Generate typed models and stubs for your own tools, record entries and ACP methods.

    \b
    Examples:
      nod codegen init                      start a project in this folder
      nod codegen schemas --out generated   generate after a change
    """
    with _needs_extra():
        from nod_codegen.errors import SchemaError
        from nod_codegen.output import write
        from nod_codegen.package import generate
    if base_class is not None and not re.fullmatch(rf"{_DOTTED_NAME}\.\w+", base_class):
        raise NodError("Give --base-class with its module, as in nod_protocol.base.Model.")
    try:
        package = generate(
            path,
            out,
            imports=dict(map(_parse_import, imports or ())),
            fetch=(lambda url: anyio.run(_download, url)) if fetch else None,
            base_class=base_class,
        )
        if base_class and out / "extensions.py" in package.files:
            told = "A method's models must check their whole schema."
            raise SchemaError(path, f"{told} Generate methods.json without --base-class.")
        for warning in package.warnings:
            typer.echo(f"Warning: {warning}", err=True)
        if check and package.stale:
            stale = ", ".join(map(str, package.stale))
            raise NodError(f"Out of date: {stale}. Run this again without --check.")
        write(package.files, package.stale)
    except SchemaError as error:
        raise NodError(str(error)) from None
    except OSError as error:
        raise NodError(f"Cannot write the package {out}: {error}") from None


@_init_app.command()
def init(
    folder: Annotated[
        Path, typer.Argument(file_okay=False, help="Where to write it. It is made if need be.")
    ] = Path(),
) -> None:
    """Write a small working project: a tool, an entry, an ACP method and their tests.

    It overwrites nothing.
    """
    with _needs_extra():
        from nod_codegen.errors import SchemaError
        from nod_codegen.starter import create
    try:
        written = create(folder)
    except SchemaError as error:
        raise NodError(str(error)) from None
    except OSError as error:
        raise NodError(f"Cannot write the project in {folder}: {error}") from None
    steps = [] if folder == Path() else [f"cd {shlex.quote(str(folder))}"]
    steps += ["pytest", "nod codegen schemas --out generated   # after each change in schemas/"]
    typer.echo(f"Wrote {', '.join(written)}. Next:" + "".join(f"\n  {each}" for each in steps))


@contextmanager
def _needs_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        advice = "Install nod with its codegen extra: pip install '.[codegen]' in its checkout."
        raise NodError(f"{error}. {advice}") from None


def _parse_import(text: str) -> tuple[str, Path]:
    module, _, path = text.partition("=")
    if not path or not re.fullmatch(_DOTTED_NAME, module):
        raise NodError(f"Give --import as MODULE=PATH, such as shop.common=schemas/common: {text}")
    return module, Path(path)


async def _download(url: str) -> bytes:
    """Raises `OSError`, as the generator expects."""
    import httpx

    from nod.system.http import USER_AGENT, describe, new_transport
    from nod.system.network import NetworkSetupError, proxy_for

    try:
        for _ in range(_MAX_REDIRECTS):  # Each address may need another proxy, or TLS.
            transport = await new_transport(httpx.URL(url), proxy_for(url))
            async with httpx.AsyncClient(transport=transport, timeout=_FETCH_SECONDS) as client:
                response = await client.get(url, headers={"User-Agent": USER_AGENT})
            if response.next_request is None:
                break
            url = str(response.next_request.url)
    except (httpx.HTTPError, httpx.InvalidURL, NetworkSetupError) as error:
        raise OSError(describe(error)) from None
    if not response.is_success:
        raise OSError(f"the server answered {response.status_code}")
    return response.content
