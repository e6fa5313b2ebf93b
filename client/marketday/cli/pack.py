"""`marketday pack`."""

import typer

app = typer.Typer(help="Print or check a pack of cards and prices.", no_args_is_help=True)
