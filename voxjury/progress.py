"""Long work spread over the cores, or over a cluster, with a progress bar on standard error."""

import sys
from collections.abc import Callable, Iterable
from typing import TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def run_parallel(
    function: Callable[[Item], Outcome], items: Iterable[Item], label: str
) -> list[Outcome]:
    """`function` of every item, in order, on threads unless joblib is told of a cluster."""
    jobs = [delayed(function)(item) for item in items]
    if not jobs:
        return []
    # One BLAS thread each: more would fight the workers, and make sums depend on the core count.
    with threadpool_limits(1):
        outcomes = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs)
        if not sys.stderr.isatty():
            return list(outcomes)
        from rich.console import Console  # only a terminal pays for this import
        from rich.progress import track

        return list(track(outcomes, label, len(jobs), console=Console(stderr=True), transient=True))
