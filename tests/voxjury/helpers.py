import shutil

from click.testing import CliRunner

from stimuli.demo import DEMO_CORPUS
from tests.stimuli.helpers import write_tone
from voxjury.cli.main import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def make_systems(folder, names=("natural", "one", "two"), sentences=4, **format):
    for index, name in enumerate(names):
        for number in range(1, sentences + 1):
            hz = 200 + 100 * index + 10 * number
            write_tone(
                folder / name / f"s{number}.wav", hz=hz, amplitude=0.8 / 4 ** (index % 3), **format
            )
    return folder


def make_corpus(folder, speakers=("john", "ljspeech"), sentences=6):
    """The first few sentences of some demo voices, in a copy that a test may change."""
    for speaker in speakers:
        (folder / speaker).mkdir(parents=True)
        for path in sorted((DEMO_CORPUS / speaker).iterdir())[:sentences]:
            shutil.copy(path, folder / speaker)
    return folder


def write_study(folder, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "study.toml").write_text(text, encoding="utf-8")
    return folder


def edit_study(folder, old, new):
    text = (folder / "study.toml").read_text(encoding="utf-8")
    assert old in text
    write_study(folder, text.replace(old, new))


def written_times(folder, pattern="*.wav"):
    return {path: path.stat().st_mtime_ns for path in folder.rglob(pattern)}
