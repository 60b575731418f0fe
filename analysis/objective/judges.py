"""The machine judges: how like the target a clip's voice is, and how many words it loses."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.objective import networks
from analysis.objective.clips import Clips
from analysis.objective.transcripts import word_errors, words
from conversion.arrays import Floats32
from conversion.workers import Runner
from stimuli.systems import REFERENCE, SOURCE

VOICE_RECORDINGS = 20
"""How many of the target's recordings stand for the voice."""


def judge_likeness(clips: Clips, *, cache: Path | None, run: Runner) -> tuple[pd.DataFrame, str]:
    """Each clip's cosine with the mean embedding of the target's voice, and the recipe."""
    voice = dict(islice(clips.voice.items(), VOICE_RECORDINGS))
    paths = list(dict.fromkeys([*voice.values(), *(path for _, _, path in clips.listing)]))
    embeddings = dict(zip(paths, networks.embed_voices(paths, cache=cache, run=run), strict=True))

    def centre(sentence: str) -> Floats32:
        # Equal words make embeddings alike too, so the sentence being judged is left out.
        others = [path for name, path in voice.items() if name != sentence] or voice.values()
        total: Floats32 = np.nansum([embeddings[path] for path in others], axis=0)
        return total / (np.linalg.norm(total) or np.nan)

    likeness = [float(embeddings[path] @ centre(sentence)) for _, sentence, path in clips.listing]
    recipe = f"likeness by Resemblyzer, against {len(voice)} of the target's recordings"
    return pd.DataFrame({"likeness": likeness}), recipe


def judge_words(
    clips: Clips,
    recogniser: str,
    texts: Mapping[str, str] | None,
    *,
    cache: Path | None,
    run: Runner,
) -> tuple[pd.DataFrame, str]:
    """Each clip's word errors and words, and the recipe.

    Without `texts`, what is heard in the source (or else the reference) is taken to be right, and
    so that system is not scored.
    """
    paths = [path for _, _, path in clips.listing]
    heard = dict(
        zip(paths, networks.transcribe(paths, recogniser, cache=cache, run=run), strict=True)
    )
    standard = None
    if texts is None:
        standard = SOURCE if SOURCE in clips.systems else REFERENCE
        texts = {sentence: heard[path] for sentence, path in clips.systems[standard].items()}
    counts = [
        (np.nan, np.nan)
        if system == standard
        else (word_errors(texts[sentence], heard[path]), len(words(texts[sentence])))
        for system, sentence, path in clips.listing
    ]
    against = f"its transcription of the {standard}" if standard else "the transcripts"
    recipe = f"word errors by {recogniser}, against {against}"
    return pd.DataFrame(counts, columns=["word_errors", "words"]), recipe
