"""What every file reader shares: the text of a file, and errors that say where they arose."""

import io
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from pydantic import ValidationError

from kibitz.core.errors import InputError
from kibitz.core.schema import explain

FilePath = str | PathLike[str]


def read_file(path: FilePath) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def open_text(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")


def whole_text(data: bytes) -> str:
    """Composed, so that an accented name is one name whichever system saved it."""
    return unicodedata.normalize("NFC", open_text(data).read())


@contextmanager
def reading(place: object = "") -> Iterator[None]:
    """Raise whatever is wrong with the input as an `InputError` that starts with its place."""
    prefix = f"{place}: " if place else ""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{prefix}{error}") from None
    except ValidationError as error:
        raise InputError(prefix + explain(error.errors())) from None
    except UnicodeDecodeError:
        raise InputError(f"{prefix}this is not UTF-8 text; save it as such") from None
    except RecursionError:
        raise InputError(f"{prefix}this is nested too deeply") from None
