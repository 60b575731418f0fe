"""`train` and `convert`."""

from pathlib import Path
from typing import Any

import click

import voxjury

_PATH = click.Path(path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)

_cache_option = click.option("--cache", type=_FOLDER, help="Keep analyses here for the next run.")


@click.command()
@click.argument("source_dir", type=_PATH)
@click.argument("target_dir", type=_PATH)
@click.option(
    "-o",
    "--output",
    metavar="MODEL",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The model file to write.",
)
@click.option(
    "--method",
    metavar="NAME",
    help="gb-plus (the default), gb, en-gb, jgmm, en-jgmm, gmm, en-gmm, cgmm or mlpg.",
)
@click.option("--mixtures", type=int, help="Gaussians in a GMM method.")
@click.option("--max-mixtures", type=int, help="The most mixtures to try.")
@click.option("--rx-db", type=float, help="GB's R_x, the width of its likelihood.")
@click.option("--tau", type=int, help="GB's frames of context on each side.")
@click.option("--ry-medians", type=float, help="GB's R_y, as a multiple of the median distance.")
@click.option("--theta-db", type=float, help="The distortion that en- may spend on variance.")
@click.option("--p0", type=int, help="How many coefficients cgmm constrains.")
@click.option("--postfilter/--no-postfilter", default=None, help="End mlpg with its post-filter.")
@click.option("--postprocess", is_flag=True, help="Smooth and low-pass, as the 2011 paper does.")
@click.option("--match-rate", is_flag=True, help="Speak at the target's average rate.")
@click.option(
    "--parallel/--non-parallel", default=None, help="Whether both read the same sentences."
)
@click.option("--labels/--no-labels", default=None, help="Align by phone labels, where found.")
@click.option("--pitch-tracker", metavar="dio|harvest", help="Harvest is slower; dio is usual.")
@click.option("--source-pitch", nargs=2, type=float, metavar="LOW HIGH", help="Its range, in Hz.")
@click.option("--target-pitch", nargs=2, type=float, metavar="LOW HIGH", help="Its range, in Hz.")
@click.option("--frame-ms", type=float, help="The time between analysis frames.")
@click.option("--seed", type=click.IntRange(min=0), help="Fixes every random choice.")
@_cache_option
def train(source_dir: Path, target_dir: Path, output: Path, **options: Any) -> None:
    """Train a converter on the sentences that two folders share.

    The pitch ranges, the mixtures, R_x and tau are chosen from the recordings unless given.
    """
    given = {name: value for name, value in options.items() if value is not None}
    ranges = {
        role: given.pop(f"{role}_pitch")
        for role in ("source", "target")
        if f"{role}_pitch" in given
    }
    model = voxjury.train(source_dir, target_dir, output, pitch_range_hz=ranges, **given)
    click.echo(f"{output}: {model.describe()}")


@click.command()
@click.argument("model", type=_PATH)
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=_PATH)
@click.option(
    "-o", "--output", metavar="DIR", required=True, type=_FOLDER, help="The folder to write to."
)
@_cache_option
def convert(model: Path, inputs: tuple[Path, ...], output: Path, cache: Path | None) -> None:
    """Convert recordings, or folders of them, with a trained model.

    Each becomes DIR/<same name>.wav, in mono at the model's sample rate.
    """
    for path in voxjury.convert(model, inputs, output, cache=cache):
        click.echo(path)


COMMANDS = [train, convert]
