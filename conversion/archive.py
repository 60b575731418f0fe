"""Named arrays in one checksummed file that holds no pickles. Models and the cache both use it."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stimuli.errors import LimitError
from stimuli.files import atomic_write

MAX_UNPACKED_BYTES = 2 * 10**9
_COUNT = "array-count"  # no checksum covers a zip file's list of entries

Arrays = Mapping[str, NDArray[Any]]


class DamagedArchiveError(Exception):
    """The file is not one that `write_arrays` wrote, or has changed since."""


def write_arrays(path: Path, arrays: Arrays) -> None:
    """Write a NumPy `.npz` file, whole or not at all. Equal arrays give equal bytes."""
    with atomic_write(path) as partial, partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays, **{_COUNT: np.array(len(arrays))})


def read_arrays(path: Path) -> Arrays:
    """Read what `write_arrays` wrote. A file that cannot be opened raises `OSError`."""
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise LimitError(
                        f"{path} unpacks to more than the limit of "
                        f"{MAX_UNPACKED_BYTES // 10**9} GB. Train on fewer recordings."
                    )
                arrays = {
                    name.removesuffix(".npy"): _read_entry(archive, name)
                    for name in archive.namelist()
                }
            if arrays.pop(_COUNT) != len(arrays):
                raise ValueError("an array is missing")
        except LimitError:
            raise
        except Exception as error:  # zipfile and NumPy raise a dozen kinds for damaged bytes
            raise DamagedArchiveError(str(error)) from error
    return arrays


def _read_entry(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(name) as entry:
        array: NDArray[Any] = np.lib.format.read_array(entry, allow_pickle=False)
        if entry.read(1):  # zipfile tests the checksum only on reaching the end
            raise ValueError(f"{name} is longer than its header says")
    return array
