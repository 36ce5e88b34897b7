"""Import `service` into a conftest.py to test against a running service."""

import pytest

from tests.service.servers import Service


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """`kibitz serve` on a new SQLite file, with no token."""
    with Service(tmp_path_factory.mktemp("service")) as started:
        yield started
