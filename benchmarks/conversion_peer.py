"""The usual GMM recipe, written plainly on its usual libraries.

python -m benchmarks.conversion_peer SOURCE TARGET TEST OUTPUT
"""

import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

warnings.filterwarnings("ignore", message="pkg_resources is deprecated")

ORDER, ALPHA, MIXTURES = 24, 0.42, 4
WINDOWS = [(0, 0, np.array([1.0])), (1, 1, np.array([-0.5, 0.0, 0.5]))]


def recipe(source: Path, target: Path, test: Path, output: Path) -> None:
    """Harvest, `sp2mc`, DTW, a joint GMM on statics and deltas, MLPG, `mc2sp` and synthesis."""
    import pysptk
    import pyworld
    from nnmnkwii.baseline.gmm import MLPG
    from nnmnkwii.preprocessing import delta_features, remove_zeros_frames
    from nnmnkwii.preprocessing.alignment import DTWAligner
    from sklearn.mixture import GaussianMixture

    def analyse(path: Path) -> tuple[Any, ...]:
        signal, rate = soundfile.read(path)
        f0, times = pyworld.harvest(signal, rate)
        cepstra = pysptk.sp2mc(pyworld.cheaptrick(signal, f0, times, rate), ORDER, ALPHA)
        return f0, cepstra, signal, times, rate

    speakers = [[analyse(path) for path in _wavs(folder)] for folder in (source, target)]
    longest = max(len(each[0]) for speaker in speakers for each in speaker)
    padded = [
        np.array(
            [np.pad(each[1][:, 1:], ((0, longest - len(each[1])), (0, 0))) for each in speaker]
        )
        for speaker in speakers
    ]
    joint = [
        np.hstack([delta_features(remove_zeros_frames(side), WINDOWS) for side in sentence])
        for sentence in zip(*DTWAligner().transform(padded), strict=True)
    ]
    mixture = GaussianMixture(MIXTURES, random_state=0).fit(np.concatenate(joint))
    generator = MLPG(mixture, windows=WINDOWS)
    ours, theirs = (np.concatenate([f0[f0 > 0] for f0, *_ in speaker]) for speaker in speakers)

    output.mkdir(exist_ok=True)
    for path in _wavs(test):
        f0, cepstra, signal, times, rate = analyse(path)
        aperiodicity = pyworld.d4c(signal, f0, times, rate)
        cepstra[:, 1:] = generator.transform(delta_features(cepstra[:, 1:], WINDOWS))
        moved = theirs.mean() + theirs.std() / ours.std() * (f0 - ours.mean())
        envelope = pysptk.mc2sp(cepstra, ALPHA, pyworld.get_cheaptrick_fft_size(rate))
        converted = pyworld.synthesize(np.where(f0 > 0, moved, 0), envelope, aperiodicity, rate)
        soundfile.write(output / path.name, converted, rate)


def _wavs(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.wav"))


if __name__ == "__main__":
    recipe(*map(Path, sys.argv[1:]))
