"""`python -m voxjury`."""

from voxjury.cli.main import main

main(prog_name="voxjury")
