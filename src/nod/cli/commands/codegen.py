"""`nod codegen`."""

from pathlib import Path
from typing import Annotated

import typer

from nod.base.errors import NodError

app = typer.Typer(add_completion=False)


@app.command()
def codegen(
    schemas: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="A folder of JSON Schemas.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help="The package to write.")
    ],
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if it is out of date.")
    ] = False,
) -> None:
    """Generate typed models and stubs for your own tools and record entries.

    Example: nod codegen schemas --out my_app/generated
    """
    try:
        from nod_codegen.output import write
        from nod_codegen.own import generate
        from nod_codegen.schemas import SchemaError
    except ModuleNotFoundError as error:
        advice = "Install nod with its codegen extra: pip install '.[codegen]' in its checkout."
        raise NodError(f"{error}. {advice}") from None
    try:
        files = generate(schemas, out)
    except SchemaError as error:
        raise NodError(str(error)) from None
    stale = [path for path in files if not path.exists() or path.read_text("utf-8") != files[path]]
    if check and stale:
        raise NodError(f"Out of date: {', '.join(map(str, stale))}")
    write(files, stale)
