"""The listeners in the store: handing out places, saving answers, and withdrawing."""

import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import TypeAdapter

from listening_web.database import Database
from listening_web.schema import ANSWERS, LISTENERS, PLANS, STUDY
from listening_web.settings import ListeningSettings
from listening_web.steps import Plan
from stimuli.errors import LimitError, StudyError

Status = Literal["active", "finished", "turned away", "withdrawn"]
Refusal = Literal["closed", "full"]

NO_STEP = -1  # of a listener who may answer nothing more

_PLAN_JSON = TypeAdapter(Plan)

# Built once, since they run for every answer.
_ADVANCE = LISTENERS.update().where(
    LISTENERS.c.key == sa.bindparam("who"), LISTENERS.c.step == sa.bindparam("answered")
)
_ADD_ANSWER = ANSWERS.insert()


@dataclass(frozen=True)
class CrowdIds:
    """What a crowd platform added to the link."""

    worker: str | None = None
    study: str | None = None
    session: str | None = None


@dataclass(frozen=True)
class Listener:
    """One listener's row."""

    id: int
    key: str
    place: int
    replaced: bool
    status: Status
    step: int
    trials_done: int
    trials: int
    headphones: str | None
    started_at: float
    active_at: float
    crowd_id: str | None
    crowd_study: str | None
    crowd_session: str | None

    @property
    def name(self) -> str:
        """The pseudonym that results use."""
        return f"L{self.id:04d}"


@dataclass(frozen=True)
class Move:
    """Where an accepted answer takes a listener."""

    step: int
    trials_done: int
    status: Status | None = None  # None leaves it as it is
    headphones: Literal["passed", "failed"] | None = None


class Roster:
    """Safe for any number of threads, processes and servers on one database."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, **column: str | int) -> Listener | None:
        """The listener with this `key`, `crowd_id` or `id`."""
        with self._database.reading() as connection:
            row = connection.execute(sa.select(LISTENERS).filter_by(**column)).first()
        return Listener(*row) if row else None

    def plan(self, key: str) -> tuple[int, Plan]:
        """A listener's id and stored plan. Raises `KeyError` if there is none."""
        query = sa.select(PLANS).join(LISTENERS).where(LISTENERS.c.key == key)
        with self._database.reading() as connection:
            row = connection.execute(query).first()
        if row is None:
            raise KeyError(key)
        return row.listener, _PLAN_JSON.validate_json(row.steps)

    def listeners(self) -> list[Listener]:
        """Everyone who has started, in order."""
        with self._database.reading() as connection:
            rows = connection.execute(sa.select(LISTENERS).order_by(LISTENERS.c.id))
            return [Listener(*row) for row in rows]

    def sittings(self) -> Iterator[tuple[Listener, Plan, dict[int, dict[str, Any]]]]:
        """Each listener who has not withdrawn, with their plan and their answers by step."""
        of_listener = sa.bindparam("id", type_=sa.Integer)
        plan = sa.select(PLANS.c.steps).where(PLANS.c.listener == of_listener)
        answers = sa.select(ANSWERS.c.step, ANSWERS.c.answer).where(
            ANSWERS.c.listener == of_listener
        )
        listeners = self.listeners()
        with self._database.reading() as connection:
            for listener in listeners:
                if steps := connection.scalar(plan, {"id": listener.id}):
                    rows = connection.execute(answers.order_by("step"), {"id": listener.id})
                    given = {step: json.loads(answer) for step, answer in rows.all()}
                    yield listener, _PLAN_JSON.validate_json(steps), given

    def refusal(self, listening: ListeningSettings) -> Refusal | None:
        """Why a newcomer would be turned away now, if they would."""
        with self._database.reading() as connection:
            if not connection.scalar(sa.select(STUDY.c.is_open)):
                return "closed"
            if listening.listeners and _next_place(connection, listening) is None:
                return "full"
        return None

    def enrol(
        self,
        key: str,
        crowd: CrowdIds,
        listening: ListeningSettings,
        design_sha256: str,
        plan_for: Callable[[int], Plan],
    ) -> Listener | Refusal:
        """Give a newcomer the lowest free place. Someone already known is returned as they are."""
        now = time.time()
        known = LISTENERS.c.key == key
        if crowd.worker:
            known |= LISTENERS.c.crowd_id == crowd.worker
        with self._database.writing() as connection:
            study = connection.execute(STUDY.update().values(id=1).returning(STUDY)).one()
            if row := connection.execute(sa.select(LISTENERS).where(known)).first():
                return Listener(*row)
            if study.design_sha256 != design_sha256:
                raise StudyError("The study was changed after this server started. Restart it.")
            place = _next_place(connection, listening) if study.is_open else None
            if place is None:
                return "full" if study.is_open else "closed"
            recent = sa.select(sa.func.count()).where(LISTENERS.c.started_at > now - 60)
            if connection.execute(recent).scalar_one() >= listening.new_listeners_per_minute:
                raise LimitError("Too many people are starting just now. Try again in a minute.")

            plan = plan_for(place)
            connection.execute(LISTENERS.update().filter_by(place=place).values(replaced=True))
            values = {
                "key": key,
                "place": place,
                "replaced": False,
                "status": "active",
                "step": 0,
                "trials_done": 0,
                "trials": plan.trials,
                "started_at": now,
                "active_at": now,
                "crowd_id": crowd.worker,
                "crowd_study": crowd.study,
                "crowd_session": crowd.session,
            }
            row = connection.execute(LISTENERS.insert().returning(LISTENERS), values).one()
            steps = _PLAN_JSON.dump_json(plan, exclude_defaults=True).decode()
            connection.execute(PLANS.insert(), {"listener": row.id, "steps": steps})
            return Listener(*row)

    def save(self, key: str, listener_id: int, step: int, answer: object, move: Move) -> bool:
        """Store an answer, on disk, if the listener is at that step. The first answer wins."""
        changes = {name: value for name, value in vars(move).items() if value is not None}
        changes.update(who=key, answered=step, active_at=time.time())
        row = {"listener": listener_id, "step": step, "answer": json.dumps(answer)}
        with self._database.writing() as connection:
            if not connection.execute(_ADVANCE, changes).rowcount:
                return False
            connection.execute(_ADD_ANSWER, row)
        return True

    def withdraw(self, listener_id: int) -> None:
        """Erase a listener's answers, plan and crowd ids, and free their place."""
        blank = dict.fromkeys(("headphones", "crowd_id", "crowd_study", "crowd_session"))
        with self._database.writing() as connection:
            connection.execute(
                LISTENERS.update()
                .filter_by(id=listener_id)
                .values(status="withdrawn", step=NO_STEP, trials_done=0, **blank)
            )
            for table in (ANSWERS, PLANS):
                connection.execute(table.delete().filter_by(listener=listener_id))
        if self._database.file:
            with self._database.reading() as connection:  # the log still has the old pages
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def has_dropped_out(listening: ListeningSettings) -> sa.ColumnElement[bool]:
    """The condition for a listener who has been silent too long to keep their place."""
    cutoff = time.time() - listening.dropout_minutes * 60
    return (LISTENERS.c.status == "active") & (LISTENERS.c.active_at < cutoff)


def _next_place(connection: sa.Connection, listening: ListeningSettings) -> int | None:
    """The lowest place that its holder has left, else a new one, or `None` if all are taken."""
    # Naming the statuses lets the index skip everyone who has finished.
    holders = sa.select(LISTENERS.c.place).where(
        LISTENERS.c.replaced == sa.false(),
        LISTENERS.c.status.in_(("active", "turned away", "withdrawn")),
        (LISTENERS.c.status != "active") | has_dropped_out(listening),
    )
    place: int | None = min(connection.scalars(holders), default=None)
    if place is None:
        last = connection.scalar(sa.select(sa.func.max(LISTENERS.c.place)))
        place = 0 if last is None else last + 1
    return None if listening.listeners and place >= listening.listeners else place
