"""Speak the demo's sentences in four Piper voices, into `stimuli/demo/`.

    pip install piper-tts huggingface_hub
    python scripts/make_demo_corpus.py

Piper samples its noise unseeded, so each run gives slightly different takes.
"""

import numpy as np
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperVoice

from stimuli.audio import Audio
from stimuli.demo import DEMO_CORPUS

REPOSITORY = "rhasspy/piper-voices"
VOICES = {
    "john": "en/en_US/john/medium/en_US-john-medium",
    "norman": "en/en_US/norman/medium/en_US-norman-medium",
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "cori": "en/en_GB/cori/high/en_GB-cori-high",
}
RATE_HZ = 16_000
PEAK = 0.7
MARGIN_SECONDS = 0.08


def speak(voice: PiperVoice, text: str) -> Audio:
    """One sentence at 16 kHz, with a little silence at each end."""
    signal = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
    padded = np.pad(signal, round(MARGIN_SECONDS * voice.config.sample_rate))
    audio = Audio.from_mono(padded, voice.config.sample_rate).resampled(RATE_HZ)
    return audio.scaled(PEAK / audio.peak)


def main() -> None:
    """Write `<voice>/<sentence>.flac` for every voice and sentence."""
    lines = (DEMO_CORPUS / "sentences.txt").read_text(encoding="utf-8").splitlines()
    for name, stem in VOICES.items():
        voice = PiperVoice.load(
            hf_hub_download(REPOSITORY, f"{stem}.onnx"),
            config_path=hf_hub_download(REPOSITORY, f"{stem}.onnx.json"),
        )
        (DEMO_CORPUS / name).mkdir(exist_ok=True)
        for line in lines:
            sentence, text = line.split(" ", 1)
            path = DEMO_CORPUS / name / f"{sentence}.flac"
            soundfile.write(path, speak(voice, text).samples, RATE_HZ, subtype="PCM_16")
            print(path)


if __name__ == "__main__":
    main()
