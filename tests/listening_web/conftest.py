import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tests.listening_web.helpers import OpenSite, make_manifest, make_site, postgres_programs


@pytest.fixture(scope="session")
def postgres_socket():
    """The socket folder of a throw-away PostgreSQL cluster, which has no network port."""
    programs = postgres_programs()
    # PostgreSQL refuses to run as root, and other users cannot enter pytest's own folders.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", folder / "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run(
            "initdb", "--no-sync", "--auth=trust", "--username=voxjury", "-E", "UTF8", "--no-locale"
        )
        options = f"-k {folder} -c listen_addresses='' -c fsync=off"
        run("pg_ctl", "start", "--wait", "--log", folder / "log", "-o", options)
        yield folder
        run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture
def new_postgres_url(postgres_socket):
    def create():
        name = f"study_{uuid.uuid4().hex}"
        command = [postgres_programs() / "createdb", "-h", postgres_socket, "-U", "voxjury", name]
        subprocess.run(command, check=True)
        return f"postgresql://voxjury@/{name}?host={postgres_socket}"

    return create


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'results.sqlite'}"


@pytest.fixture
def store_url(sqlite_url):
    """SQLite, unless a module overrides this with `either_url`."""
    return sqlite_url


@pytest.fixture(params=["sqlite", "postgresql"])
def either_url(request, sqlite_url):
    return (
        sqlite_url if request.param == "sqlite" else request.getfixturevalue("new_postgres_url")()
    )


@pytest.fixture(scope="session")
def manifest(tmp_path_factory):
    return make_manifest(tmp_path_factory.mktemp("stimuli"))


@pytest.fixture
def open_site(manifest, store_url):
    """Starts the application, as often as asked, on the test's one store."""
    with ExitStack() as stack:

        def start(*tests, stimuli=manifest, **listening):
            site = make_site(stimuli, store_url, tests, **listening)
            return stack.enter_context(closing(OpenSite(site)))

        yield start
