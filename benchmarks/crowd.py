"""The site under a crowd, on loopback: saves flat out, and 1,000 listeners at a human pace.

The study is a five-clip MUSHRA of the demo's voices. The load comes from this process, which
shares the machine with the server. Each save is synced to disk before it is acknowledged.
"""

import asyncio
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

import voxjury
from benchmarks.crowd_load import Tally, floor_saves, human_pace, site_saves
from benchmarks.harness import Result
from listening_web.database import Database
from listening_web.schema import ANSWERS, LISTENERS, PLANS
from listening_web.transport import allow_many_connections
from stimuli.demo import DEMO_CORPUS

LISTENERS_AT_ONCE = 1000
STORED_RATINGS = 1_000_000
_ROUNDS = 3
_FLOOR = "a bare Flask route that commits one SQLite row"


def run(scratch: Path, data: Path) -> Iterator[Result]:  # noqa: ARG001
    """Start-up, then the saves and the crowd on an empty store and on a full one."""
    allow_many_connections()
    empty = make_study(scratch / "empty")
    full = shutil.copytree(empty, scratch / "full")
    ratings = _fill(full)
    several = shutil.copytree(empty, scratch / "several")
    cores = str(os.cpu_count())

    started = time.perf_counter()
    with serving("benchmarks.crowd_floor", scratch / "floor.sqlite") as (floor, *_):
        floor_ready = time.perf_counter()
        with serving("voxjury", "serve", empty, "--port", "0") as (url, _):
            ready_s = time.perf_counter() - floor_ready
            yield Result("`serve` is ready", ready_s, floor_ready - started, "s", _FLOOR)
            yield _saves("Saves, empty store", url, floor)
        with serving("voxjury", "serve", several, "--port", "0", "--processes", cores) as (url, _):
            yield _saves(f"Saves, {cores} processes", url, floor)
        with serving("voxjury", "serve", full, "--port", "0") as (url, _):
            yield _saves(f"Saves, {ratings:,} ratings stored", url, floor)

    (empty / "results.sqlite").unlink()
    for study, name in ((empty, "empty store"), (full, f"{ratings:,} ratings stored")):
        yield _crowd(study, name)


def make_study(folder: Path) -> Path:
    """Three systems, a hidden reference and an anchor, in fifteen trials of real-sized clips."""
    voices = sorted(path for path in DEMO_CORPUS.iterdir() if any(path.glob("*.flac")))
    systems = zip(("reference", "one", "two", "three"), voices, strict=True)
    lines = ["[systems]", *(f"{name} = '{voice}'" for name, voice in systems)]
    lines += ["[[tests]]", "kind = 'mushra-quality'", "sentences = 15"]
    lines += ["[listening]", "new_listeners_per_minute = 100_000"]
    folder.mkdir()
    (folder / "study.toml").write_text("\n".join(lines), encoding="utf-8")
    voxjury.build(folder)
    return folder


@contextmanager
def serving(*module: str | Path) -> Iterator[list[str]]:
    """Run a server for the length of the block, and give the links that it prints."""
    command = [sys.executable, "-m", *map(str, module)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            lines = 2 if "serve" in command else 1
            yield [process.stdout.readline().split()[-1] for _ in range(lines)]
        finally:
            process.terminate()


def _saves(name: str, url: str, floor_url: str) -> Result:
    """The median rates of rounds that take turns, so that both meet the same disk."""
    rounds = [
        (asyncio.run(site_saves(url)), asyncio.run(floor_saves(floor_url))) for _ in range(_ROUNDS)
    ]
    ours, floor = map(statistics.median, zip(*rounds, strict=True))
    return Result(name, ours, floor, "a second", _FLOOR, "32 connections, flat out")


def _crowd(study: Path, name: str) -> Result:
    with serving("voxjury", "serve", study, "--port", "0") as (url, dashboard):
        alone = asyncio.run(human_pace(url, None, listeners=10, seconds=3, trial_s=1))
        before = _stored_steps(study)
        crowd = asyncio.run(human_pace(url, dashboard, listeners=LISTENERS_AT_ONCE))
    lost = crowd.acknowledged - (_stored_steps(study) - before)
    note = (
        f"{len(crowd.latencies_s):,} requests with the dashboard open; "
        f"{crowd.acknowledged:,} answers acknowledged, {lost} lost"
    )
    title = f"p99, {LISTENERS_AT_ONCE:,} listeners, {name}"
    return Result(title, _p99_ms(crowd), _p99_ms(alone), "ms", "ten listeners", note)


def _p99_ms(tally: Tally) -> float:
    return 1000 * statistics.quantiles(tally.latencies_s, n=100)[-1]


def _database(study: Path) -> Database:
    return Database(voxjury.load_study(study).store_url)


def _stored_steps(study: Path) -> int:
    with _database(study) as database, database.reading() as connection:
        return connection.execute(sa.select(sa.func.count()).select_from(ANSWERS)).scalar_one()


def _fill(study: Path) -> int:
    """Copy a few scripted listeners' rows until a million ratings are stored."""
    with voxjury.serve(study, port=0) as server:
        asyncio.run(site_saves(server.url))
    ratings = len(voxjury.export(study))
    copies = -(-STORED_RATINGS // ratings)
    with _database(study) as database, database.writing() as connection:
        listeners, plans, answers = (
            connection.execute(table.select()).mappings().all()
            for table in (LISTENERS, PLANS, ANSWERS)
        )
        for shift in range(len(listeners), copies * len(listeners), len(listeners)):
            moved = [
                {**row, "id": row["id"] + shift, "place": row["place"] + shift}
                | {"key": f"{row['key']}{shift}", "started_at": 0}
                for row in listeners
            ]
            connection.execute(LISTENERS.insert(), moved)
            for table, rows in ((PLANS, plans), (ANSWERS, answers)):
                moved = [{**row, "listener": row["listener"] + shift} for row in rows]
                connection.execute(table.insert(), moved)
    return ratings * copies
