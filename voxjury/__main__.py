"""Where `voxjury` and `python -m voxjury` start."""

import gc
import sys

from voxjury.packages import shadowing

_ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000


def run() -> None:
    """Run the command line, once it is certain that its imports will find our packages."""
    if message := shadowing():
        sys.stderr.write(f"Error: {message}\n")
        sys.exit(2)
    from voxjury.cli.main import main

    # Most objects are the libraries' own and live to the end. Searching them for cycles, while
    # they load and again on the way out, is a fifth of a short command's time.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    try:
        main(prog_name="voxjury")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
