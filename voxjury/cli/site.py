"""The commands that run the listening site and take its answers out."""

import signal
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

import voxjury

if TYPE_CHECKING:
    from listening_web.server import Server

_study_argument = click.argument("study", type=click.Path(path_type=Path))

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="The port to listen on. 0 takes any free one.",
)


def announce_and_wait(server: "Server") -> None:
    """Print the two links, and serve until Ctrl-C or a request to terminate."""
    from listening_web.transport import dedicate_process

    dedicate_process()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with server, suppress(KeyboardInterrupt):
        click.echo(f"Listeners: {server.url}")
        click.echo(f"Dashboard: {server.dashboard_url}")
        click.echo("Keep the dashboard's link secret. Press Ctrl-C to stop.", err=True)
        server.wait()


@click.command()
@_study_argument
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="The address to listen on. 0.0.0.0 lets other computers in.",
)
@port_option
@click.option(
    "--processes",
    type=click.IntRange(1, 64),
    default=1,
    show_default=True,
    help="Server processes. For a large crowd, use one for each core.",
)
def serve(study: Path, host: str, port: int, processes: int) -> None:
    """Run a study's listening site and its dashboard."""
    announce_and_wait(voxjury.serve(study, host=host, port=port, processes=processes))


@click.command()
@_study_argument
@click.option(
    "--listeners",
    type=click.IntRange(1, 10_000),
    default=20,
    show_default=True,
    help="How many scripted listeners take part.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the simulated ratings and report.  [default: STUDY/simulation]",
)
def simulate(study: Path, listeners: int, output: Path | None) -> None:
    """Rehearse a study with scripted listeners. Real answers are not touched."""
    click.echo(voxjury.simulate(study, listeners=listeners, output=output).text())


@click.command()
@_study_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The file to write.",
)
@click.option(
    "--table",
    type=click.Choice(["ratings", "payments", "questionnaire", "comments"]),
    default="ratings",
    show_default=True,
    help="Which table. All but the ratings can identify people.",
)
@click.option(
    "--archive", is_flag=True, help="Write a zip to publish: stimuli, settings, versions, ratings."
)
@click.option(
    "--backup", is_flag=True, help="Copy the whole SQLite store, even while it is served."
)
def export(study: Path, output: Path, table: str, archive: bool, backup: bool) -> None:
    """Write a study's answers as CSV, or pack the study for publication."""
    rows = voxjury.export(study, output, table=table, archive=archive, backup=backup)
    click.echo(f"Wrote {output} (rows: {len(rows)}; listeners: {rows['listener'].nunique()}).")


COMMANDS = [serve, simulate, export]
