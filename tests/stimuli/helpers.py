import numpy as np
import soundfile


def tone(hz=440.0, seconds=1.0, rate_hz=16000, amplitude=0.2):
    return amplitude * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate_hz)) / rate_hz)


def write_tone(path, *, hz=440.0, seconds=0.6, rate_hz=16000, amplitude=0.2, channels=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    signal = tone(hz, seconds, rate_hz, amplitude)
    soundfile.write(path, np.tile(signal[:, None], channels), rate_hz)
    return path
