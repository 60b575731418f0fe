import errno

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stimuli.errors import StudyError
from stimuli.files import atomic_write
from stimuli.manifest import Manifest, Stimulus, read_manifest, write_manifest
from stimuli.tables import protect_cell, restore_cell


@given(st.text(alphabet="'=+-@ \t\ra1", max_size=6))
def test_protected_text_never_runs_and_comes_back_whole(text):
    protected = protect_cell(text)
    assert not protected.lstrip().startswith(tuple("=+-@"))
    assert restore_cell(protected) == text


def test_numbers_and_plain_text_are_untouched():
    assert [protect_cell(each) for each in (-3, "007", "NA", "R&D")] == [-3, "007", "NA", "R&D"]


def test_the_manifest_keeps_names_as_typed(tmp_path):
    clips = tuple(
        Stimulus("a-b", system, sentence, "0" * 64, 16000, 1, 800, -26.0)
        for system in ("=1+1", "NA")
        for sentence in ("007", "é, 2")
    )
    write_manifest(Manifest(tmp_path, clips))
    assert read_manifest(tmp_path).stimuli == clips


@pytest.mark.parametrize("content", [b"", b"pair,system\na,b\n", b"\xff\xfe"])
def test_a_damaged_manifest_says_to_build(tmp_path, content):
    (tmp_path / "manifest.csv").write_bytes(content)
    with pytest.raises(StudyError, match=r"damaged\. Run: voxjury build"):
        read_manifest(tmp_path)


def test_a_failed_write_keeps_the_old_file_and_names_it(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")

    def fill_the_disk():
        with atomic_write(path) as partial:
            partial.write_text("half")
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match=r"table\.csv"):
        fill_the_disk()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
