"""What every benchmark shares: its result, and timing a whole process."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Result:
    """One figure of ours beside that of a peer or floor, both in `unit`."""

    name: str
    ours: float
    baseline: float
    unit: str
    baseline_name: str
    note: str = ""

    def row(self) -> str:
        """The result as a row of a Markdown table."""
        cells = (
            self.name,
            f"{self.ours:.4g} {self.unit}",
            f"{self.baseline:.4g} {self.unit}, {self.baseline_name}",
            f"{self.ours / self.baseline:.2f}",
            self.note,
        )
        return f"| {' | '.join(cells)} |"


@dataclass(frozen=True)
class Cost:
    """What one process took."""

    wall_s: float
    cpu_s: float
    peak_mb: float


def time_python(*arguments: str | Path) -> Cost:
    """Run a fresh interpreter to its end, discarding its standard output."""
    command = [sys.executable, *map(str, arguments)]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    wall_s = time.perf_counter() - started
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def time_voxjury(*arguments: str | Path) -> Cost:
    """Run one command as a user does, start-up included."""
    return time_python("-m", "voxjury", *arguments)
