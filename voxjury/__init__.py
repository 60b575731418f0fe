"""From a few recordings to a defensible listening-test result.

Every command is a function here. Each loads on first use, so that importing is instant and
serving never loads the vocoder.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from voxjury.packages import shadowing

if TYPE_CHECKING:
    from stimuli.errors import VoxjuryError as VoxjuryError
    from voxjury.study import load_study as load_study

__version__ = "0.1.0"

_HOMES = {
    "VoxjuryError": "stimuli.errors",
    "analyze": "voxjury.workflows.reporting",
    "build": "voxjury.workflows.building",
    "convert": "voxjury.workflows.converting",
    "demo": "voxjury.workflows.demonstrating",
    "download_arctic": "voxjury.workflows.downloading",
    "export": "voxjury.workflows.exporting",
    "init": "voxjury.workflows.starting",
    "load_model": "voxjury.workflows.converting",
    "load_study": "voxjury.study",
    "measure": "voxjury.workflows.measuring",
    "plan": "voxjury.workflows.planning",
    "report": "voxjury.workflows.reporting",
    "reproduce": "voxjury.workflows.reproducing",
    "serve": "voxjury.workflows.serving",
    "simulate": "voxjury.workflows.simulating",
    "sweep": "voxjury.workflows.sweeping",
    "train": "voxjury.workflows.converting",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'voxjury' has no attribute '{name}'")
    if message := shadowing():
        raise ImportError(message)
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(_HOMES)
