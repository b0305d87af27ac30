"""Set-up of the `nod` process: its standard streams, signals and log."""
