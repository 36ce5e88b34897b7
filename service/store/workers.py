"""Workers' heartbeats. They are counters, so that no two clocks need agree."""

import sqlalchemy as sa

from kibitz.service.store.database import Database
from kibitz.service.store.tables import workers


def beat(database: Database, worker_id: str, beats: int) -> None:
    with database.write() as transaction:
        transaction.put(workers, id=worker_id, beats=beats)


def beats(database: Database) -> dict[str, int]:
    return dict(database.read(sa.select(workers.c.id, workers.c.beats)))


def remove(database: Database, worker_id: str) -> None:
    with database.write() as transaction:
        transaction.execute(sa.delete(workers).filter_by(id=worker_id))
