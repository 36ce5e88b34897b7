import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.service.servers import Service

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# A developer's own settings must not send the tests to a paid model or a real database.
for name in [name for name in os.environ if name.startswith(("KIBITZ_", "OPENAI_"))]:
    if not name.startswith("KIBITZ_TEST_"):
        del os.environ[name]


@pytest.fixture
def public_files():
    """Other people's data files, which are kept outside the repository."""
    folder = Path(__file__).parents[2] / "shared" / "public"
    if not folder.is_dir():
        pytest.skip("the public data files are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """`kibitz serve` on a new SQLite file, with no token."""
    with Service(tmp_path_factory.mktemp("service")) as started:
        yield started
