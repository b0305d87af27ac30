"""The `nod` command."""

import os
import sys

from nod.cli.process.startup import tune_start_up
from nod.cli.process.streams import exit_on_hangup, prepare_streams


def main() -> None:
    tune_start_up()
    prepare_streams()
    try:
        with exit_on_hangup():
            _run()
    except KeyboardInterrupt:
        sys.exit(130)


def _run() -> None:
    from nod.base.errors import NodError

    try:
        os.getcwd()
    except FileNotFoundError:
        sys.exit("nod: The current folder has been deleted. Change to another.")
    try:
        if sys.argv[1:] in (["acp"], ["acp", "--v2"]):
            # How editors start it. Importing typer would add a tenth.
            from nod.cli.acp_server import serve_stdio

            sys.exit(serve_stdio(v2="--v2" in sys.argv))

        from nod.cli.app import app

        app(prog_name="nod")
    except (NodError, OSError) as error:
        from nod.base.terminal_text import plain

        sys.exit(f"nod: {plain(str(error))}")
