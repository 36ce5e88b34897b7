"""Named tokens. Only their digests are kept."""

import hashlib
import re
import secrets

import sqlalchemy as sa

from kibitz.core.errors import InputError
from kibitz.service.store.database import Database
from kibitz.service.store.records import OPERATOR
from kibitz.service.store.tables import tokens

OWNER_PATTERN = r"^[\w.@-]{1,64}$"


def issue(database: Database, owner: str) -> str:
    """A new token for the owner, in place of any that they had."""
    if not re.fullmatch(OWNER_PATTERN, owner):
        raise InputError("a name is up to 64 letters, digits and the signs _ . @ -")
    if owner == OPERATOR:
        raise InputError(f"the name {OPERATOR} belongs to KIBITZ_TOKEN")
    token = f"kibitz_{secrets.token_urlsafe(32)}"
    with database.write() as transaction:
        transaction.put(tokens, owner=owner, digest=_digest(token.encode()))
    return token


def revoke(database: Database, owner: str) -> None:
    with database.write() as transaction:
        if not transaction.execute(sa.delete(tokens).filter_by(owner=owner)).rowcount:
            raise InputError(f"{owner!r} has no token")


def owners(database: Database) -> list[str]:
    return [row.owner for row in database.read(sa.select(tokens.c.owner).order_by("owner"))]


def owner_of(database: Database, token: bytes) -> str | None:
    owner: str | None = database.value(sa.select(tokens.c.owner).filter_by(digest=_digest(token)))
    return owner


def _digest(token: bytes) -> str:
    # A token is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token).hexdigest()
