import os
import secrets

import pytest

from tests.service.model_server import ModelServer
from tests.service.postgres import Cluster


@pytest.fixture(scope="session")
def cluster():
    if not (programs := os.environ.get("KIBITZ_TEST_POSTGRES_BIN")):
        pytest.skip("set KIBITZ_TEST_POSTGRES_BIN to the folder that has initdb")
    with Cluster(programs) as started:
        yield started


@pytest.fixture
def postgres_url(cluster):
    return cluster.create_database(f"test_{secrets.token_hex(4)}")


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/kibitz.db"
    return request.getfixturevalue("postgres_url")


@pytest.fixture
def model():
    with ModelServer() as started:
        yield started
