"""Training a pair's systems and trying them on its test sentences, with no work done twice."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache as once
from functools import partial
from pathlib import Path

from conversion.alignment import AlignedPair
from conversion.features import Analysis, Features
from conversion.measures import Scores, score
from conversion.measures import recipe as measuring_recipe
from conversion.methods.table import method_class
from conversion.mismatch import align_sentences
from conversion.model import Model, fit_model
from conversion.recordings import choose_analysis, load_utterance, working_rate
from conversion.settings import MethodSettings
from conversion.training import TrainingSet, prepare_training
from voxjury.making.pairs import Pair, Recipe
from voxjury.progress import run_parallel


@dataclass(frozen=True)
class Attempt:
    """One model's conversion of one test sentence, and the recordings that it is held against."""

    model: Model
    truth: AlignedPair
    converted: Features

    @property
    def scores(self) -> Scores:
        """MCD, ND and NGV of the converted features."""
        return score(self.converted, self.truth, self.model.target_variance)

    @property
    def recipe(self) -> str:
        """How the scores were measured."""
        return measuring_recipe(self.model.source, labelled=self.truth.labelled)


def method_settings(recipe: Recipe) -> MethodSettings:
    """A recipe's settings as the conversion package takes them."""
    return MethodSettings.parse(recipe.entry.model_dump(include=set(MethodSettings.model_fields)))


def fit_systems(pair: Pair, recipes: Sequence[Recipe], *, seed: int, cache: Path) -> list[Model]:
    """A model for each recipe. Those that learn from the same alignment share it."""
    prepared: dict[str, TrainingSet] = {}
    models = []
    for recipe in recipes:
        settings = method_settings(recipe)
        for_synthesis = method_class(settings.method).needs_aperiodicity
        alignment = settings.model_dump(
            include={"pitch_tracker", "pitch_range_hz", "frame_ms", "labels", "parallel"}
        )
        key = repr((recipe.sources, recipe.targets, alignment, for_synthesis))
        if key not in prepared:
            load = partial(
                load_utterance, for_synthesis=for_synthesis, labels=settings.labels, cache=cache
            )
            sources, targets = (
                run_parallel(partial(load, analysis=analysis), paths, "Analysing")
                for analysis, paths in zip(
                    analyses(pair, recipe, cache), (recipe.sources, recipe.targets), strict=True
                )
            )
            prepared[key] = prepare_training(sources, targets, settings, run=run_parallel)
        models.append(fit_model(prepared[key], settings, seed=seed, run=run_parallel))
    return models


def analyses(pair: Pair, recipe: Recipe, cache: Path) -> list[Analysis]:
    """How the source and the target are analysed, chosen from the training recordings alone."""
    rate_hz = working_rate([*recipe.sources, *recipe.targets])
    return [
        choose_analysis(paths, speaker, rate_hz, recipe.entry, cache=cache, run=run_parallel)
        for speaker, paths in ((pair.source, recipe.sources), (pair.target, recipe.targets))
    ]


def align_tests(
    pair: Pair, models: Sequence[Model], *, cache: Path, for_synthesis: bool = False
) -> list[list[AlignedPair]]:
    """For each model, the test sentences as it analyses them: aligned, and checked to match."""
    sources, targets = zip(*pair.test.values(), strict=True)

    @once
    def aligned(source: Analysis, target: Analysis, labels: bool) -> list[AlignedPair]:
        load = partial(load_utterance, labels=labels, cache=cache)
        load_source = partial(load, analysis=source, for_synthesis=for_synthesis)
        return align_sentences(
            run_parallel(load_source, sources, f"Analysing {pair.source}"),
            run_parallel(partial(load, analysis=target), targets, f"Analysing {pair.target}"),
            run=run_parallel,
        )

    return [aligned(model.source, model.target, model.settings.labels) for model in models]
