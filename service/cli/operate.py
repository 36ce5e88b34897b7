"""The operator's commands."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from kibitz.service.store.database import Database

Name = Annotated[str, typer.Argument(help="The owner of the jobs made with the token.")]

token = typer.Typer(help="Issue, list and revoke named tokens.", no_args_is_help=True)


def serve(
    host: Annotated[str, typer.Option(help="Any but loopback needs KIBITZ_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    worker: Annotated[bool, typer.Option(help="Do jobs in this process too.")] = True,
) -> None:
    """Serve the API and the web page, with a worker."""
    with _starting():
        from kibitz.service import serving, settings
    serving.serve(settings.read_settings(), host, port, worker)


def worker() -> None:
    """Do the jobs in KIBITZ_DATABASE_URL."""
    with _starting():
        from kibitz.service import serving, settings
    serving.work(settings.read_settings())


def migrate() -> None:
    """Create the database, or bring it up to date."""
    _database()
    print("The database is up to date.")


@token.command("issue")
def issue_token(name: Name) -> None:
    """Print a new token, once. It replaces any that NAME had."""
    from kibitz.service.store import tokens

    print(tokens.issue(_database(), name))


@token.command("list")
def list_tokens() -> None:
    """Print the names that have a token."""
    from kibitz.service.store import tokens

    for name in tokens.owners(_database()):
        print(name)


@token.command("revoke")
def revoke_token(name: Name) -> None:
    """Refuse NAME's token from now on. Their jobs stay."""
    from kibitz.service.store import tokens

    tokens.revoke(_database(), name)


@contextmanager
def _starting() -> Iterator[None]:
    """Around the imports, which are most of the time that it takes to start."""
    gc.disable()
    from kibitz.service.jobs.children import start_fork_server

    start_fork_server()  # so that its imports and ours run side by side
    yield
    gc.freeze()  # no collection need ever walk the modules, pausing every request
    gc.enable()


def _database() -> "Database":
    from kibitz.service.settings import read_settings
    from kibitz.service.store.migration import open_database

    return open_database(read_settings().database_url.get_secret_value())
