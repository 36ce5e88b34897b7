"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from dbos import DBOSClient, DBOSPortableJSONSerializer
from sqlalchemy.dialects import postgresql, sqlite

from kibitz.core.errors import InputError

APPLICATION = "kibitz"
OUTAGES = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError)
_CHANNEL = "kibitz"


class Database:
    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        self.file = Path(str(self.url.database)) if self.url.drivername == "sqlite" else None
        self.engine = _open_sqlite(self.url) if self.file else _open_postgres(self.url)
        self._listeners: list[Callable[[str], None]] = []
        # SQLite has one writer. Threads wait in line here; in SQLite they would sleep and retry.
        self._writer = threading.Lock() if self.file else nullcontext()

    @cached_property
    def dbos(self) -> DBOSClient:
        return DBOSClient(
            system_database_engine=self.engine,
            application_name=APPLICATION,
            serializer=DBOSPortableJSONSerializer(),
            retry_connection_errors=False,
            lazy=True,
        )

    def read(self, query: sa.Executable) -> list[Any]:
        with self.engine.connect() as connection:
            return list(connection.execute(query))

    def value(self, query: sa.Executable) -> Any:
        """The first column of the first row, or None."""
        with self.engine.connect() as connection:
            return connection.scalar(query)

    @contextmanager
    def write(self, lock: str | None = None) -> Iterator["Transaction"]:
        """A transaction. Two with the same `lock` never overlap."""
        with self._writer, self.engine.begin() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif lock:
                number = sa.literal(zlib.crc32(lock.encode()), sa.BigInteger)
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(number)))
            transaction = Transaction(self, connection)
            yield transaction
            if not self.file:
                for topic in transaction.topics:
                    connection.execute(sa.select(sa.func.pg_notify(_CHANNEL, topic)))
        if self.file:
            for topic in transaction.topics:
                self._deliver(topic)

    def listen(self, listener: Callable[[str], None]) -> None:
        """Hear the `topics` of transactions that commit.

        It only saves waiting: a listener must poll too. SQLite's topics stay within one process,
        and PostgreSQL's are lost during an outage.
        """
        if not self.file and not self._listeners:
            threading.Thread(target=self._hear_postgres, name="listener", daemon=True).start()
        self._listeners.append(listener)

    def _deliver(self, topic: str) -> None:
        for listener in self._listeners:
            listener(topic)

    def _hear_postgres(self) -> None:
        import psycopg

        address = self.url.set(drivername="postgresql").render_as_string(hide_password=False)
        while True:
            try:
                with psycopg.connect(address, autocommit=True) as connection:
                    connection.execute(f"LISTEN {_CHANNEL}")
                    for notice in connection.notifies():
                        self._deliver(notice.payload)
            except psycopg.Error:
                time.sleep(1)


class Transaction:
    def __init__(self, database: Database, connection: sa.Connection) -> None:
        self.database, self.connection = database, connection
        self.execute = connection.execute
        self.topics: set[str] = set()  # the jobs and lanes that it changed

    def put(self, table: sa.Table, **row: object) -> None:
        """Insert the row, or replace the one with its key."""
        insert = (sqlite if self.database.file else postgresql).insert(table).values(row)
        changes = {name: insert.excluded[name] for name in row if name not in table.primary_key.c}
        self.execute(insert.on_conflict_do_update(index_elements=table.primary_key, set_=changes))


def _parse(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(database=str(Path(str(url.database)).expanduser().resolve()))
    raise InputError("KIBITZ_DATABASE_URL should be sqlite:///FILE or postgresql://USER@HOST/NAME")


def _open_sqlite(url: sa.URL) -> sa.Engine:
    engine = sa.create_engine(
        url,
        connect_args={"timeout": 30, "isolation_level": "IMMEDIATE"},
        pool_size=16,
        max_overflow=-1,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, record: object) -> None:
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def _open_postgres(url: sa.URL) -> sa.Engine:
    # The server ends the transaction of a frozen worker, whose locks would hold up its jobs.
    options = f"-c idle_in_transaction_session_timeout=10s {url.query.get('options', '')}"
    return sa.create_engine(
        url,
        connect_args={"connect_timeout": 5, "options": options},
        pool_size=6,
        max_overflow=6,
        pool_pre_ping=True,
        hide_parameters=True,
    )
