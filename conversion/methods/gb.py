"""`gb`: grid-based conversion (2016 section 3).

The target's training frames are the grid. A Bayesian filter tracks a weight for each grid point
through the source's voiced frames, and the output is the weighted mean of the grid.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np

from conversion.arrays import Floats, Floats32, Indices, blocks, squared_distances, with_context
from conversion.features import Features
from conversion.measures import MCD_DB_PER_UNIT
from conversion.methods.base import Method, SearchSpace
from conversion.methods.gb_transitions import LEAST_EXPONENT, Transitions
from conversion.settings import MethodSettings
from conversion.training import TrainingSet

_BLOCK_CELLS = 500_000  # distances held at once


@dataclass(frozen=True, eq=False)
class PhoneTable:
    """The training frames, phone after phone, with how many each phone has on each side."""

    contexts: Floats32
    source_counts: Indices
    grid: Floats32
    target_counts: Indices
    tau: int

    @classmethod
    def of(cls, training: TrainingSet, tau: int) -> Self:
        """The voiced frames of every matched phone that has some in both speakers."""
        sources, targets = [], []
        for pair in training.pairs:
            contexts, mcep = _contexts(pair.source, tau), pair.target.mcep
            source_voiced, target_voiced = pair.source.voiced, pair.target.voiced
            for a, b, c, d in pair.segments:
                ours, theirs = contexts[a:b][source_voiced[a:b]], mcep[c:d][target_voiced[c:d]]
                if len(ours) and len(theirs):
                    sources.append(ours)
                    targets.append(theirs)
        return cls(
            np.concatenate(sources, dtype=np.float32),
            np.array([len(frames) for frames in sources]),
            np.concatenate(targets, dtype=np.float32),
            np.array([len(frames) for frames in targets]),
            tau,
        )

    def likelihoods(self, source: Features, rx_db: Sequence[float]) -> Floats32:
        """Eq. 20, up to a factor per frame, as [each R_x, voiced frames, phones].

        By eqs. 14 and 15, all the grid points of a phone share one likelihood: the mean kernel
        over that phone's source frames.
        """
        contexts = _contexts(source, self.tau)[source.voiced]
        starts = np.cumsum(self.source_counts) - self.source_counts
        sums = np.empty((len(rx_db), len(contexts), len(starts)), np.float32)
        for block in blocks(len(contexts), max(_BLOCK_CELLS // len(self.contexts), 128)):
            distances = squared_distances(contexts[block], self.contexts)
            distances -= distances.min(axis=1, keepdims=True)  # or every kernel underflows
            kernel = np.empty_like(distances)
            for index, width_db in enumerate(rx_db):
                np.multiply(distances, np.float32(-0.5 / width_db**2), out=kernel)
                np.exp(np.maximum(kernel, LEAST_EXPONENT, out=kernel), out=kernel)
                sums[index, block] = np.add.reduceat(kernel, starts, axis=1)
        sums /= self.source_counts.astype(np.float32)
        return sums


@dataclass(frozen=True, eq=False)
class GridBased(Method):
    """The training frames, the width of the likelihood, and the transitions between grid points."""

    phones: PhoneTable
    rx_db: float
    transitions: Transitions

    @classmethod
    def search_space(cls, settings: MethodSettings) -> SearchSpace:  # noqa: ARG003
        """The paper's ranges, with R_x taken further because the best lies near its top."""
        return {"tau": (1, 0, 2), "rx_db": (2.0, 0.3, 0.6, 1.0, 1.5, 2.5, 3.0)}

    @classmethod
    def fit(cls, training: TrainingSet, settings: MethodSettings, rng: np.random.Generator) -> Self:
        """The training stage of section 3.1."""
        tau, rx_db = _widths(settings)
        phones = PhoneTable.of(training, tau)
        return cls(phones, rx_db, Transitions.between(phones.grid, settings.ry_medians, rng))

    def convert(self, source: Features) -> Features:
        """Convert the voiced frames, and copy the rest."""
        return self.convert_all([source])[0]

    def convert_all(self, sources: Sequence[Features]) -> list[Features]:
        """The recursion of Table 2, with the recordings taking each step together."""
        grid, counts = self.phones.grid, self.phones.target_counts
        likelihoods = [self.phones.likelihoods(source, [self.rx_db])[0] for source in sources]
        lengths = np.array([len(each) for each in likelihoods])
        firsts = np.cumsum(lengths) - lengths
        likelihood = np.concatenate(likelihoods)
        output = np.empty((len(likelihood), grid.shape[1]))
        predict = self.transitions.predictor(grid)
        longest_first = np.argsort(-lengths, kind="stable")
        weights = np.full((len(sources), len(grid)), 1 / len(grid), np.float32)  # eq. 13
        for step in range(lengths.max()):
            frames = firsts[longest_first[: np.count_nonzero(lengths > step)]] + step
            weights = predict(weights[: len(frames)])  # eq. 10
            weights *= np.repeat(likelihood[frames], counts, axis=1)  # eq. 11
            weights /= weights.sum(axis=1, keepdims=True)
            output[frames] = weights @ grid  # eq. 22
        converted = zip(sources, np.split(output, firsts[1:]), strict=True)
        return [source.with_voiced_mcep(mcep) for source, mcep in converted]

    @classmethod
    def trials(
        cls,
        training: TrainingSet,
        candidates: Sequence[MethodSettings],
        sources: Sequence[Features],
        rng: np.random.Generator,  # noqa: ARG003
    ) -> Iterator[list[Features]]:
        """Convert with an even prior, which spares the recursion and ranks the candidates alike."""
        for tau, group in groupby(map(_widths, candidates), key=lambda widths: widths[0]):
            phones = PhoneTable.of(training, tau)
            counts = phones.target_counts.astype(np.float32)
            sums = np.add.reduceat(
                phones.grid, np.cumsum(phones.target_counts) - phones.target_counts
            )
            rx_db = [width_db for _, width_db in group]
            for likelihoods in zip(*(phones.likelihoods(s, rx_db) for s in sources), strict=True):
                yield [
                    source.with_voiced_mcep(each @ sums / (each @ counts)[:, np.newaxis])
                    for source, each in zip(sources, likelihoods, strict=True)
                ]


def _widths(settings: MethodSettings) -> tuple[int, float]:
    if settings.tau is None or settings.rx_db is None:
        raise ValueError("tau and rx_db have not been chosen")
    return settings.tau, settings.rx_db


def _contexts(features: Features, tau: int) -> Floats:
    """Vectors whose squared distance is the mean squared MCD over the offsets -tau to tau."""
    offsets = range(-tau, tau + 1)
    return with_context(features.mcep, offsets) * float(MCD_DB_PER_UNIT / np.sqrt(len(offsets)))
