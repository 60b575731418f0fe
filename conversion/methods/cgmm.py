"""`cgmm`: least squares under a constraint on the global variance (2011 section 3)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from conversion.methods.gmm import Gmm
from conversion.settings import MethodSettings
from conversion.training import TrainingSet


@dataclass(frozen=True, eq=False)
class ConstrainedGmm(Gmm):
    """`gmm`, with the first P0 coefficients held to the target's variance."""

    @classmethod
    def fit(cls, training: TrainingSet, settings: MethodSettings, rng: np.random.Generator) -> Self:
        """Solve eq. 15 in closed form.

        The posteriors sum to one, so a constant lies in the span of A. The solution is therefore
        the least-squares fit, stretched about its mean until it has the target's variance.
        """
        free = Gmm.fit(training, settings, rng)
        source, target = training.voiced_pairs()
        fitted = free.map(source)
        gains = target.std(axis=0) / np.maximum(fitted.std(axis=0), 1e-9)
        gains[settings.p0 :] = 1
        mean = fitted.mean(axis=0)
        return cls(free.mixture, gains * free.slopes, mean + gains * (free.offsets - mean))
