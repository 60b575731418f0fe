"""The measures table's rows for audio: the papers' measures, and whichever judges are asked for."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from analysis.objective import networks
from analysis.objective.clips import Clips
from analysis.objective.distortion import RECIPE, measure_distortion
from analysis.objective.judges import judge_likeness, judge_words
from analysis.objective.transcripts import read_transcripts
from analysis.settings import Judge
from conversion.workers import Runner, run_in_turn
from stimuli.errors import listed
from stimuli.systems import REFERENCE

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Jury:
    """The machine judges to run, and what the `words` judge works with."""

    judges: Sequence[Judge] = ()
    transcripts: Path | None = None
    recogniser: str | None = None


def measure_clips(
    clips: Clips, jury: Jury, *, cache: Path | None = None, run: Runner = run_in_turn
) -> pd.DataFrame:
    """A row for each system and sentence."""
    networks.require_installed(jury.judges)
    texts = None
    if jury.transcripts and "words" in jury.judges:
        texts = read_transcripts(jury.transcripts, clips.systems[REFERENCE])

    spread = f"NGV against the target's variance in {listed(clips.training)}"
    parts = [(measure_distortion(clips, cache=cache, run=run), f"{RECIPE}; {spread}")]
    if "likeness" in jury.judges:
        parts.append(judge_likeness(clips, cache=cache, run=run))
    if "words" in jury.judges:
        recogniser = jury.recogniser or networks.DEFAULT_RECOGNISER
        parts.append(judge_words(clips, recogniser, texts, cache=cache, run=run))

    names = [(clips.pair, system, sentence, "audio") for system, sentence, _ in clips.listing]
    table = pd.DataFrame(names, columns=["pair", "system", "sentence", "basis"])
    table = pd.concat([table, *(columns for columns, _ in parts)], axis=1)
    unmeasured = table[table["mcd_db"].isna() & (table["system"] != REFERENCE)]
    for system, rows in unmeasured.groupby("system", sort=False):
        log.warning(
            "%s has no voiced speech in common with the target in %s, so its means leave that out.",
            *(system, listed(rows["sentence"])),
        )
    return table.assign(recipe="; ".join(recipe for _, recipe in parts))
