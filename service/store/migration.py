"""Open a database, and bring it up to today's format."""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from dbos import DBOS
from filelock import FileLock

from kibitz.core.errors import KibitzError
from kibitz.service.store.database import Database


def open_database(url: str) -> Database:
    """Safe to call from several processes at once."""
    database = Database(url)
    place = database.file or f"{database.url.database} on {database.url.host or 'this machine'}"
    try:
        if database.file:
            database.file.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{database.file}.lock"):
                database.read(sa.text("PRAGMA journal_mode = WAL"))
                _migrate(database)
        else:
            _migrate(database)
    except (OSError, sa.exc.DBAPIError) as error:
        cause = getattr(error, "orig", error)
        raise KibitzError(f"cannot open the database {place}: {cause}") from None
    except CommandError as error:
        raise KibitzError(f"the database {place} is from a newer kibitz: {error}") from None
    return database


def _migrate(database: Database) -> None:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent / "migrations"))
    with database.write(lock="migration") as transaction:
        config.attributes["connection"] = transaction.connection
        command.upgrade(config, "head")
    DBOS.migrate(database.url.render_as_string(hide_password=False))
