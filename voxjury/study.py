"""A study is a folder. This reads its study file and knows where everything else lies."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from stimuli.errors import LimitError, SettingsError, StudyError
from stimuli.files import read_text
from voxjury.settings import STUDY_FORMAT, StudySettings

STUDY_FILE = "study.toml"
STORE_FILE = "results.sqlite"
MAX_STUDY_BYTES = 1_000_000


@dataclass(frozen=True)
class Study:
    """A study's folder and its settings."""

    folder: Path
    settings: StudySettings

    @property
    def file(self) -> Path:
        """The study file."""
        return self.folder / STUDY_FILE

    @property
    def stimuli_dir(self) -> Path:
        """The clips, their manifest and their measures."""
        return self.folder / "stimuli"

    @property
    def measures_path(self) -> Path:
        """The measures of our methods' converted features."""
        return self.stimuli_dir / "measures.csv"

    @property
    def models_dir(self) -> Path:
        """The trained models, which can be deleted at will."""
        return self.folder / "models"

    @property
    def cache_dir(self) -> Path:
        """Work that need not be done twice, which can be deleted at will."""
        return self.folder / "cache"

    @property
    def features_dir(self) -> Path:
        """The analysed recordings, within the cache."""
        return self.cache_dir / "features"

    @property
    def report_dir(self) -> Path:
        """The report, with its figures and tables."""
        return self.folder / "report"

    @property
    def store_url(self) -> str:
        """Where the answers are."""
        return self.settings.listening.database or f"sqlite:///{self.folder / STORE_FILE}"

    @property
    def has_store(self) -> bool:
        """Whether there can be answers."""
        return bool(self.settings.listening.database) or (self.folder / STORE_FILE).exists()

    def locate(self, written: str) -> Path:
        """A path as the study file has it, relative to that file, with either kind of slash."""
        return (self.folder / Path(written.replace("\\", "/")).expanduser()).resolve()


def load_study(path: str | Path) -> Study:
    """Read a study, given its folder or its `study.toml`."""
    path = Path(path).resolve()
    file = path if path.name == STUDY_FILE else path / STUDY_FILE
    if not file.is_file():
        raise StudyError(f"{file} is missing. Check the path, or start a study with: voxjury init")
    text = read_text(file, max_bytes=MAX_STUDY_BYTES, error=SettingsError)
    return Study(file.parent, parse_study(text, origin=str(file)))


def parse_study(text: str, *, origin: str) -> StudySettings:
    """The settings in the text of a study file. Errors name `origin`."""
    try:
        values = tomllib.loads(text)
    except ValueError as error:
        raise SettingsError(
            f'{origin} is not valid TOML: {error}. Put text in straight quotes ("), write '
            "decimals with a point, and paths with forward slashes."
        ) from None
    except RecursionError:
        raise LimitError(f"{origin} nests lists or tables too deeply to be a study file.") from None
    if isinstance(version := values.get("format"), int) and version > STUDY_FORMAT:
        raise SettingsError(
            f"{origin} has format {version}, and this voxjury reads up to {STUDY_FORMAT}. "
            "Upgrade voxjury."
        )
    return StudySettings.parse(values, origin=origin)
