"""From a few recordings to a defensible listening-test result.

Every command is a function here. Each loads on first use, so that importing is instant and
serving never loads the vocoder.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from voxjury.packages import shadowing

if TYPE_CHECKING:  # for editors and type checkers, which do not follow __getattr__
    from stimuli.errors import VoxjuryError as VoxjuryError
    from voxjury.study import load_study as load_study
    from voxjury.workflows.building import build as build
    from voxjury.workflows.converting import convert as convert
    from voxjury.workflows.converting import load_model as load_model
    from voxjury.workflows.converting import train as train
    from voxjury.workflows.demonstrating import demo as demo
    from voxjury.workflows.downloading import download_arctic as download_arctic
    from voxjury.workflows.exporting import export as export
    from voxjury.workflows.measuring import measure as measure
    from voxjury.workflows.planning import plan as plan
    from voxjury.workflows.reporting import analyze as analyze
    from voxjury.workflows.reporting import report as report
    from voxjury.workflows.reproducing import reproduce as reproduce
    from voxjury.workflows.serving import serve as serve
    from voxjury.workflows.simulating import simulate as simulate
    from voxjury.workflows.starting import init as init
    from voxjury.workflows.sweeping import sweep as sweep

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
