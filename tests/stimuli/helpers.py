import struct

import numpy as np
import soundfile


def tone(hz=440.0, seconds=1.0, rate_hz=16000, amplitude=0.2):
    return amplitude * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate_hz)) / rate_hz)


def write_tone(path, *, hz=440.0, seconds=0.6, rate_hz=16000, amplitude=0.2, channels=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    signal = tone(hz, seconds, rate_hz, amplitude)
    soundfile.write(path, np.tile(signal[:, None], channels), rate_hz)
    return path


def write_sparse_wav(path, *, seconds, rate_hz=16000, channels=1):
    size = seconds * rate_hz * channels * 2
    form = struct.pack(
        "<IHHIIHH", 16, 1, channels, rate_hz, rate_hz * channels * 2, channels * 2, 16
    )
    with path.open("wb") as file:
        file.write(b"RIFF" + struct.pack("<I", size + 36) + b"WAVEfmt " + form)
        file.write(b"data" + struct.pack("<I", size))
        file.truncate(size + 44)
    return path
