"""Where `voxjury` and `python -m voxjury` start."""

import sys

from voxjury.packages import shadowing


def run() -> None:
    """Run the command line, once it is certain that its imports will find our packages."""
    if message := shadowing():
        sys.stderr.write(f"Error: {message}\n")
        sys.exit(2)
    from voxjury.cli.main import main

    main(prog_name="voxjury")


if __name__ == "__main__":
    run()
