import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of real speech, ratings and label files, which is not part of the project."""
    folder = os.environ.get("VOXJURY_REFERENCE_DATA")
    if not folder:
        pytest.skip("VOXJURY_REFERENCE_DATA is not set")
    return Path(folder).resolve()
