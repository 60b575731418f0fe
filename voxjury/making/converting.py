"""The conversion stage of a build: models, converted audio and measures, where out of date."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from conversion.alignment import AlignedPair
from conversion.features import Analysis
from conversion.labels import find_labels
from conversion.loading import choose_analyses
from conversion.measures import LOW_ORDERS, ngv, score
from conversion.model import Model
from conversion.model_file import load_model, save_model
from conversion.recordings import load_utterance
from conversion.vocoder import synthesise
from stimuli.audio import PEAK_CEILING, Audio, audio_info, write_audio
from stimuli.files import file_sha256
from stimuli.systems import CONTROLS, REFERENCE, SOURCE, VOCODED
from voxjury.making.experiment import Attempt, align_tests, fit_systems
from voxjury.making.inventory import converted_path
from voxjury.making.ledger import fingerprint, recall, record
from voxjury.making.pairs import Pair, Recipe
from voxjury.progress import run_parallel
from voxjury.study import Study

log = logging.getLogger(__name__)

Row = dict[str, Any]


@dataclass(frozen=True)
class _Output:
    """One system's audio for one sentence, and the fingerprint of all that it is made from."""

    system: str
    sentence: str
    path: Path
    made_from: str


def convert_pairs(study: Study, pairs: Sequence[Pair]) -> tuple[list[Row], list[Row]]:
    """Bring the converted audio up to date. Returns its measures, and the models' settings."""
    content = cache(_content)
    done = [_convert_pair(study, pair, content) for pair in pairs]
    return [row for each in done for row in each[0]], [row for each in done for row in each[1]]


def _convert_pair(
    study: Study, pair: Pair, content: Callable[[Path, bool], str]
) -> tuple[list[Row], list[Row]]:
    learnt: dict[str, str] = {}
    outputs = []
    for each in pair.recipes:
        system, labels = each.entry.system, each.entry.labels
        learnt[system] = fingerprint(
            each.entry.model_dump(exclude={"train"}),
            study.settings.seed,
            [[content(path, labels) for path in side] for side in (each.sources, each.targets)],
        )
        for sentence, files in pair.test.items():
            made_from = fingerprint(learnt[system], [content(path, labels) for path in files])
            path = converted_path(study, (pair.name, system, sentence))
            outputs.append(_Output(system, sentence, path, made_from))
    notes = {output: recall(output.path, output.made_from) for output in outputs}
    stale = [output for output in outputs if notes[output] is None]

    methods = [each for each in pair.recipes if each.entry.method != VOCODED]
    described = _train(study, pair, methods, learnt)
    _convert(study, pair, [output for output in stale if output.system in described])
    for each in pair.recipes:
        if each.entry.method == VOCODED:
            _vocode(study, pair, each, [out for out in stale if out.system == each.entry.system])

    measures: dict[tuple[str, str], Row] = {}
    for output in outputs:
        note = notes[output] or recall(output.path, output.made_from) or {}
        for system, values in note["measures"].items():
            # The controls are measured as the first method sees them.
            row = {"pair": pair.name, "system": system, "sentence": output.sentence, **values}
            measures.setdefault((system, output.sentence), {**row, "basis": "features"})
    settings = [
        {"pair": pair.name, "system": name, "settings": text} for name, text in described.items()
    ]
    return sorted(measures.values(), key=lambda row: row["system"] in CONTROLS), settings


def _content(recording: Path, with_labels: bool) -> str:
    labels = find_labels(recording, audio_info(recording)) if with_labels else None
    return fingerprint(file_sha256(recording), labels.phones if labels else None)


def _model_path(study: Study, pair: Pair, system: str) -> Path:
    return study.models_dir / pair.name / f"{system}.npz"


def _train(
    study: Study, pair: Pair, recipes: Sequence[Recipe], learnt: Mapping[str, str]
) -> dict[str, str]:
    """Fit the models that are missing or out of date. Returns what was chosen for each."""
    paths = {each.entry.system: _model_path(study, pair, each.entry.system) for each in recipes}
    notes = {system: recall(path, learnt[system]) for system, path in paths.items()}
    described = {system: note["settings"] if note else "" for system, note in notes.items()}
    if stale := [each for each in recipes if notes[each.entry.system] is None]:
        log.info("%s: training %s.", pair.name, ", ".join(each.entry.system for each in stale))
        models = fit_systems(pair, stale, seed=study.settings.seed, cache=study.features_dir)
        for system, model in zip((each.entry.system for each in stale), models, strict=True):
            described[system] = model.describe()
            save_model(model, paths[system])
            record(paths[system], learnt[system], settings=described[system])
    return described


def _convert(study: Study, pair: Pair, outputs: Sequence[_Output]) -> None:
    systems = dict.fromkeys(output.system for output in outputs)
    models = {system: load_model(_model_path(study, pair, system)) for system in systems}
    aligned = align_tests(pair, [*models.values()], cache=study.features_dir, for_synthesis=True)
    truths = {
        (system, sentence): truth
        for system, each in zip(models, aligned, strict=True)
        for sentence, truth in zip(pair.test, each, strict=True)
    }
    jobs = [(models[out.system], truths[out.system, out.sentence], out) for out in outputs]
    run_parallel(_convert_sentence, jobs, f"Converting {pair.name}")


def _convert_sentence(job: tuple[Model, AlignedPair, _Output]) -> None:
    model, truth, output = job
    attempt = Attempt(model, truth, model.convert(truth.source))
    _keep(output, model.synthesise(attempt.converted), _measures(output.system, attempt))


def _measures(system: str, attempt: Attempt) -> dict[str, Row]:
    truth, variance = attempt.truth, attempt.model.target_variance
    method = {"recipe": attempt.recipe}
    natural = {
        "ngv": ngv(truth.target, variance),
        "ngv12": ngv(truth.target, variance, first=LOW_ORDERS),
    }
    return {
        system: asdict(attempt.scores) | method,
        SOURCE: asdict(score(truth.source, truth, variance)) | method,
        REFERENCE: natural | method,
    }


def _vocode(study: Study, pair: Pair, each: Recipe, outputs: Sequence[_Output]) -> None:
    if outputs:
        speakers = pair.training_files(each)
        _, analysis = choose_analyses(
            speakers, each.entry, cache=study.features_dir, run=run_parallel
        )
        vocode = partial(_vocode_sentence, analysis, each.entry.postprocess, study.features_dir)
        jobs = [(pair.test[output.sentence][1], output) for output in outputs]
        run_parallel(vocode, jobs, f"Vocoding {pair.target}")


def _vocode_sentence(
    analysis: Analysis, postprocess: bool, features_dir: Path, job: tuple[Path, _Output]
) -> None:
    target, output = job
    spoken = load_utterance(target, analysis, for_synthesis=True, labels=False, cache=features_dir)
    _keep(output, synthesise(spoken.features, postprocess=postprocess), {})


def _keep(output: _Output, audio: Audio, measures: Mapping[str, Row]) -> None:
    # At full scale, so that 16 bits lose nothing of a quiet recording before it is levelled.
    write_audio(output.path, audio.scaled(PEAK_CEILING / audio.peak))
    record(output.path, output.made_from, measures=measures)
