"""What is measured: every system's clip of every sentence, for one pair of speakers."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from stimuli.systems import REFERENCE

RATE_HZ = 16_000
"""Everything is measured at this rate, so that figures compare whatever the files' own rates."""

Recordings = Mapping[str, Path]
"""Files by sentence."""


@dataclass(frozen=True)
class Clips:
    """`systems` all have the same sentences, and include the reference and perhaps the source.

    `training` are the target's recordings behind NGV's denominator, and `voice` are those that
    likeness is judged against.
    """

    pair: str
    systems: Mapping[str, Recordings]
    training: Recordings
    voice: Recordings

    @property
    def sentences(self) -> list[str]:
        """The sentences that are measured."""
        return list(self.systems[REFERENCE])

    @property
    def listing(self) -> list[tuple[str, str, Path]]:
        """Each clip's system, sentence and file, in the order of the measures table."""
        return [
            (system, sentence, files[sentence])
            for system, files in self.systems.items()
            for sentence in self.sentences
        ]
