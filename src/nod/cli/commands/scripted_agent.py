"""`nod scripted-agent`."""

from typing import Annotated

import typer

app = typer.Typer(add_completion=False)


@app.command()
def scripted_agent(
    pause: Annotated[
        float, typer.Option(min=0, metavar="S", help="Seconds between two updates.")
    ] = 0.05,
) -> None:
    """Be an ACP agent with no model, which shows a client every kind of update."""
    import anyio

    from nod_conformance.clients.demo import serve

    anyio.run(serve, pause)
