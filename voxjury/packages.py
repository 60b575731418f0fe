"""Our top-level packages, and whether a user's own file hides one of them from Python."""

from importlib.util import find_spec
from pathlib import Path

PACKAGES = ("stimuli", "conversion", "listening_web", "analysis", "voxjury")


def shadowing() -> str | None:
    """What to tell the user if `import analysis`, or the like, would not find ours."""
    home = Path(__file__).resolve().parents[1]
    for package in PACKAGES:
        spec = find_spec(package)
        if spec and spec.origin and Path(spec.origin).resolve().parent != home / package:
            return (
                f"{spec.origin} hides voxjury's own package '{package}'. Rename it, for example "
                f"to my_{package}, and start Python again."
            )
    return None
