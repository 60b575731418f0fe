"""The `measure` command."""

import json
from pathlib import Path
from typing import Any

import click

import voxjury

_FOLDER = click.Path(path_type=Path)


@click.command()
@click.argument("source_dir", type=_FOLDER)
@click.argument("target_dir", type=_FOLDER)
@click.argument("converted_dirs", metavar="CONVERTED_DIR...", type=_FOLDER, nargs=-1, required=True)
@click.option(
    "--train",
    metavar="N|NAMES|DIR",
    multiple=True,
    help="The target's sentences behind NGV's denominator: the first N, names with commas between, "
    "or a folder. Default: all.",
)
@click.option(
    "--judge",
    "judges",
    type=click.Choice(["likeness", "words"], case_sensitive=False),
    multiple=True,
    help="Add a machine judge; may be repeated. Needs the `judges` extra.",
)
@click.option(
    "--transcripts",
    type=click.Path(path_type=Path),
    help="What the sentences say, for word errors. Default: what is heard in the source.",
)
@click.option("--recogniser", metavar="NAME", help="The Hugging Face model for word errors.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with each sentence's figures.")
def measure(
    source_dir: Path,
    target_dir: Path,
    converted_dirs: tuple[Path, ...],
    train: tuple[str, ...],
    as_json: bool,
    **jury: Any,
) -> None:
    """MCD, ND, NGV and pitch error of any system's audio.

    Files with the same name are the same sentence. Only sentences that every folder has are
    measured.
    """
    result = voxjury.measure(source_dir, target_dir, *converted_dirs, train=train or None, **jury)
    click.echo(json.dumps(result.as_dict(), indent=2) if as_json else result.text())


COMMANDS = [measure]
