"""Checkpoints and saved policies as bytes: a NumPy archive with a JSON header, never a pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from kibitz.core.errors import InputError

_HEADER = "header.json"


def pack(document: Mapping[str, Any], *, compress: bool = False) -> bytes:
    """Store a JSON document whose values, at any depth, may be arrays."""
    buffer = io.BytesIO()
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(buffer, "w", method, compresslevel=1) as archive:

        def store(array: np.ndarray) -> dict[str, list[str]]:
            name = f"{len(archive.filelist)}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
            return {"$array": [name]}

        header = json.dumps(document, default=store)
        with archive.open(_HEADER, "w") as member:
            member.write(header.encode())
    return buffer.getvalue()


def unpack(data: bytes) -> dict[str, Any]:
    """Read what `pack` wrote."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:

            def load(value: dict[str, Any]) -> Any:
                match value:
                    case {"$array": [str(name)]}:
                        return np.lib.format.read_array(archive.open(name), allow_pickle=False)
                return value

            document: dict[str, Any] = json.loads(archive.read(_HEADER), object_hook=load)
            return document
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError) as error:
        raise InputError(f"this is not a kibitz archive: {error}") from error
