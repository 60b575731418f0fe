"""Objective results without audio: many systems' mean scores, and their cepstra over time."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis.figures.sweeps import trajectory_figure
from conversion.model import Model
from voxjury.making.experiment import attempt_sentence
from voxjury.making.pairs import Pair
from voxjury.progress import run_parallel


def mean_scores(pair: Pair, models: Sequence[Model], cache: Path) -> pd.DataFrame:
    """A row for each model: MCD, ND and NGV over the pair's test sentences, and their recipe."""
    score = partial(_score_sentence, models, cache)
    by_sentence = run_parallel(score, pair.test.values(), f"Measuring {pair.name}")
    by_model = pd.concat(map(pd.DataFrame, by_sentence)).groupby(level=0)
    return by_model.mean(numeric_only=True).assign(
        recipe=by_model["recipe"].first(),
        chosen=[", ".join(f"{k} = {v:g}" for k, v in model.chosen.items()) for model in models],
    )


def _score_sentence(
    models: Sequence[Model], cache: Path, files: Sequence[Path]
) -> list[dict[str, object]]:
    attempts = attempt_sentence(models, files, cache=cache)
    return [asdict(attempt.scores) | {"recipe": attempt.recipe} for attempt in attempts]


def plot_trajectories(pair: Pair, models: Mapping[str, Model], cache: Path) -> Figure:
    """The 2016 paper's Fig. 1 for the first test sentence: voiced frames, on the source's time."""
    sentence, files = next(iter(pair.test.items()))
    attempts = list(attempt_sentence(list(models.values()), files, cache=cache))
    truth = attempts[0].truth
    ours, theirs = truth.voiced_path.T
    target = np.full(truth.source.mcep.shape, np.nan)
    target[ours] = truth.target.mcep[theirs]
    tracks = {
        name: np.where(np.isnan(target), np.nan, attempt.converted.mcep)
        for name, attempt in zip(models, attempts, strict=True)
        if attempt.converted.mcep.shape == target.shape  # not those at another frame period
    }
    times_s = np.arange(len(target)) * truth.source.analysis.frame_ms / 1000
    return trajectory_figure(f"{pair.name}, {sentence}", times_s, target, tracks)
