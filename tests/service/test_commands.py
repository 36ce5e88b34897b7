"""The operator's commands, where they must refuse and where they run side by side."""

import socket

import pytest

from kibitz.core.errors import KibitzError
from kibitz.service.serving import serve
from kibitz.service.settings import read_settings
from tests.service.servers import PATIENCE, Command


def test_any_address_but_loopback_needs_a_token():
    with pytest.raises(KibitzError, match="set KIBITZ_TOKEN"):
        serve(read_settings(), "0.0.0.0", 0, with_worker=False)


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(KibitzError, match=f"port {port}: Address already in use"):
            serve(read_settings(), "127.0.0.1", port, with_worker=False)


@pytest.mark.parametrize(("name", "value"), [("KIBITZ_SLOTS", "0"), ("KIBITZ_TOKEN", "  ")])
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(KibitzError, match=name):
        read_settings().operator_token()


@pytest.mark.slow
def test_several_processes_may_migrate_at_once(tmp_path, database_url):
    commands = [Command(tmp_path, "migrate", database_url=database_url) for _ in range(3)]
    for command in commands:
        assert command.process.wait(PATIENCE) == 0, command.log
