"""One module or package per command, with a `typer.Typer` named `app`, imported on demand."""
