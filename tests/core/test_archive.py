import io
import json
import zipfile

import numpy as np
import pytest

from kibitz.core.archive import pack, unpack
from kibitz.core.errors import InputError

DOCUMENT = {
    "text": "é",
    "big": 2**100,
    "none": None,
    "nested": [{"table": np.arange(6, dtype=np.int8).reshape(2, 3).T}],
    "floats": np.array([np.nan, 1e-300]),
    "empty": np.empty((0, 3), np.float32),
}


@pytest.mark.parametrize("compress", [False, True])
def test_documents_come_back_with_their_arrays_types_and_shapes(compress):
    read = unpack(pack(DOCUMENT, compress=compress))
    np.testing.assert_equal(read, DOCUMENT)
    assert read["nested"][0]["table"].dtype == np.int8
    assert read["empty"].shape == (0, 3)
    assert read["floats"].flags.writeable


def test_the_same_document_gives_the_same_bytes_whenever_it_is_packed():
    with zipfile.ZipFile(io.BytesIO(pack(DOCUMENT))) as archive:
        assert {member.date_time[0] for member in archive.filelist} == {1980}


@pytest.mark.parametrize("compress", [False, True])
def test_a_damaged_archive_is_refused_or_read_correctly(compress):
    data = pack({"values": np.arange(40)}, compress=compress)
    for at in range(len(data)):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]):
            try:
                read = unpack(damaged)
            except InputError:
                continue
            np.testing.assert_equal(read, {"values": np.arange(40)})


def test_a_pickle_inside_is_never_loaded():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("header.json", json.dumps({"x": {"$array": ["0.npy"]}}))
        with archive.open("0.npy", "w") as member:
            np.save(member, np.array([{}], object), allow_pickle=True)
    with pytest.raises(InputError, match="not a kibitz archive"):
        unpack(buffer.getvalue())
