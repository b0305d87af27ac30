"""`nod logout`."""

from typing import Annotated

import anyio
import typer

from nod.base.errors import SettingsError
from nod.base.terminal_text import plain
from nod.config.credentials import CredentialFile
from nod.config.home import default_home

app = typer.Typer(add_completion=False)


@app.command()
def logout(
    provider: Annotated[str | None, typer.Argument(help="Needed if there are several.")] = None,
    everywhere: Annotated[bool, typer.Option("--all", help="Forget every sign-in.")] = False,
) -> None:
    """Forget a saved key or sign-in."""

    async def forget() -> list[str]:
        async with CredentialFile(default_home()).editing() as saved:
            names = list(saved) if everywhere or provider is None else [provider]
            if saved and not everywhere and (len(names) > 1 or names[0] not in saved):
                raise SettingsError(f"Name one of {', '.join(saved)}, or give --all.")
            return [name for name in names if saved.pop(name, None) is not None]

    names = ", ".join(anyio.run(forget))
    typer.echo(plain(f"Signed out of {names}.") if names else "No sign-in is saved.")
