"""The judges' arithmetic with stand-in networks, then the real networks where installed."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import voxjury
from analysis.objective import networks
from analysis.objective.clips import Clips
from analysis.objective.judges import judge_likeness, judge_words
from conversion.workers import run_in_turn
from stimuli.audio import Audio, write_audio
from stimuli.demo import DEMO_CORPUS
from stimuli.errors import SettingsError
from tests.voxjury.helpers import make_corpus, run

needs_extra = pytest.mark.skipif(
    not all(map(find_spec, ["torch", "resemblyzer", "transformers"])),
    reason="the judges extra is not installed",
)


def clips_of(*systems):
    files = {name: {s: Path(f"{name}/{s}") for s in "ab"} for name in systems}
    return Clips("pair", files, files["reference"], files["reference"])


def stand_in(monkeypatch, function, answers):
    monkeypatch.setattr(
        networks, function, lambda paths, *_, **__: [answers[p.as_posix()] for p in paths]
    )


def test_likeness_leaves_out_the_sentence_being_judged(monkeypatch):
    embeddings = {
        "reference/a": [1, 0],
        "reference/b": [0, 1],
        "ours/a": [0.6, 0.8],
        "ours/b": [0.6, 0.8],
    }
    stand_in(monkeypatch, "embed_voices", {k: np.array(v) for k, v in embeddings.items()})
    table, recipe = judge_likeness(clips_of("ours", "reference"), cache=None, run=run_in_turn)
    assert table["likeness"].tolist() == pytest.approx([0.8, 0.6, 0, 0])
    assert "Resemblyzer" in recipe


HEARD = {
    "ours/a": "ONE TOO THREE",
    "ours/b": "FOR",
    "source/a": "ONE TWO THREE",
    "source/b": "FOR",
    "reference/a": "ONE TWO",
    "reference/b": "FOUR",
}


def test_words_are_counted_against_the_transcripts(monkeypatch):
    stand_in(monkeypatch, "transcribe", HEARD)
    texts = {"a": "One, two, three.", "b": "Four!"}
    clips = clips_of("ours", "source", "reference")
    table, recipe = judge_words(clips, "some/model", texts, cache=None, run=run_in_turn)
    assert table["word_errors"].tolist() == [1, 1, 0, 1, 1, 0]
    assert table["words"].tolist() == [3, 1] * 3
    assert "some/model, against the transcripts" in recipe


@pytest.mark.parametrize(
    ("systems", "errors"),
    [
        (("ours", "source", "reference"), [1, 0, None, None, 1, 1]),
        (("ours", "reference"), [2, 1, None, None]),
    ],
)
def test_without_transcripts_the_standard_is_not_scored_against_itself(
    monkeypatch, systems, errors
):
    stand_in(monkeypatch, "transcribe", HEARD)
    table, _ = judge_words(clips_of(*systems), "some/model", None, cache=None, run=run_in_turn)
    np.testing.assert_array_equal(table["word_errors"], np.array(errors, dtype=float))


@pytest.mark.parametrize("options", [["--judge", "likeness"], ["--recogniser", "some/model"]])
def test_without_the_extra_the_message_says_what_to_install(monkeypatch, options):
    monkeypatch.setattr(networks, "find_spec", lambda name: None)
    result = run("measure", *(DEMO_CORPUS / v for v in ("john", "cori", "norman")), *options)
    assert result.exit_code == 2
    assert "pip install '.[judges]'" in result.stderr


@needs_extra
def test_the_real_judges_tell_voices_apart_and_hear_the_words(tmp_path):
    corpus = make_corpus(tmp_path, ("john", "ljspeech"), sentences=2)
    for name in ("s01", "s02"):
        write_audio(corpus / "mute" / f"{name}.wav", Audio.from_mono(np.zeros(16000), 16000))
    summary = voxjury.measure(
        corpus / "john",
        DEMO_CORPUS / "ljspeech",
        corpus / "ljspeech",
        corpus / "mute",
        train=["s03"],
        judges=["likeness"],
        transcripts=DEMO_CORPUS / "sentences.txt",
    ).summary
    means = summary.set_index(["measure", "system"])["mean"]
    assert means["likeness", "ljspeech"] > 0.85 > 0.7 > means["likeness", "source"]
    assert ("likeness", "mute") not in means
    assert means["wer", "ljspeech"] < 25
    assert means["wer", "mute"] == 100


@needs_extra
def test_a_recogniser_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(SettingsError, match="cannot be loaded"):
        networks.transcribe(
            [DEMO_CORPUS / "john/s01.flac"], str(tmp_path), cache=None, run=run_in_turn
        )
