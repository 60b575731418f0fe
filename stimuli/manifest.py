"""The manifest: every clip that listeners may hear, with its hash."""

import csv
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path

from stimuli.errors import StudyError
from stimuli.tables import read_csv, write_csv

MANIFEST_NAME = "manifest.csv"


def clip_path(pair: str, system: str, sentence: str) -> str:
    """Where a clip lies within the stimuli folder."""
    return f"{pair}/{system}/{sentence}.wav"


@dataclass(frozen=True)
class Stimulus:
    """One 16-bit WAV file. `samples` counts one channel."""

    pair: str
    system: str
    sentence: str
    sha256: str
    rate_hz: int
    channels: int
    samples: int
    loudness_lufs: float

    @property
    def key(self) -> tuple[str, str, str]:
        """Pair, system and sentence, which name a clip within a study."""
        return self.pair, self.system, self.sentence

    @property
    def path(self) -> str:
        """The file, relative to the stimuli folder."""
        return clip_path(*self.key)

    @property
    def seconds(self) -> float:
        """The duration."""
        return self.samples / self.rate_hz


@dataclass(frozen=True)
class Manifest:
    """A study's clips. Within a pair, every system has every sentence, at one sample rate."""

    folder: Path
    stimuli: tuple[Stimulus, ...]

    @cached_property
    def by_key(self) -> dict[tuple[str, str, str], Stimulus]:
        """Each clip by pair, system and sentence."""
        return {clip.key: clip for clip in self.stimuli}

    @property
    def pairs(self) -> list[str]:
        """The pairs, in the study's order."""
        return _distinct(clip.pair for clip in self.stimuli)

    def systems(self, pair: str | None = None) -> list[str]:
        """The systems of one pair or of any, the controls included."""
        return _distinct(clip.system for clip in self.stimuli if pair in (None, clip.pair))

    def sentences(self, pair: str | None = None) -> list[str]:
        """The sentences of one pair or of any."""
        return _distinct(clip.sentence for clip in self.stimuli if pair in (None, clip.pair))

    def file(self, clip: Stimulus) -> Path:
        """Where a clip's audio is."""
        return self.folder / clip.path


def write_manifest(manifest: Manifest) -> None:
    """Write `manifest.csv` into the stimuli folder."""
    columns = [*(field.name for field in fields(Stimulus)), "path"]
    rows = ({**asdict(clip), "path": clip.path} for clip in manifest.stimuli)
    write_csv(manifest.folder / MANIFEST_NAME, columns, rows)


def read_manifest(folder: Path) -> Manifest:
    """Read `manifest.csv` from a stimuli folder."""
    path = folder / MANIFEST_NAME
    remedy = f"Run: voxjury build {folder.parent}"
    if not path.is_file():
        raise StudyError(f"{path} is missing, so the study is not built yet. {remedy}")
    try:
        clips = tuple(
            Stimulus(
                row["pair"],
                row["system"],
                row["sentence"],
                row["sha256"],
                int(row["rate_hz"]),
                int(row["channels"]),
                int(row["samples"]),
                float(row["loudness_lufs"]),
            )
            for row in read_csv(path)
        )
    except (KeyError, ValueError, csv.Error):
        clips = ()
    if not clips:
        raise StudyError(f"{path} is damaged. {remedy}")
    return Manifest(folder, clips)


def _distinct(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))
