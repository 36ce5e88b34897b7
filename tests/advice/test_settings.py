import pytest

from kibitz.core.advice.backend import BackendError
from kibitz.core.errors import InputError
from kibitz.core.work.llm import list_backends
from tests.advice.cases import RIGHT, advised
from tests.advice.conftest import KEY, completion


@pytest.fixture
def configure(tmp_path, monkeypatch):
    def write(text):
        (tmp_path / "llm.toml").write_bytes(text.encode())
        monkeypatch.setenv("KIBITZ_LLM_CONFIG", str(tmp_path / "llm.toml"))

    return write


def listed():
    return [(each.name, each.model, each.default) for each in list_backends()]


def test_with_no_model_the_default_is_the_mock(monkeypatch):
    monkeypatch.setenv("KIBITZ_LLM_MODEL", "")
    assert listed() == [("mock", "mock", True)]


def test_a_file_names_backends_and_the_first_is_the_default(configure):
    configure('\ufeff[backends.a]\r\nmodel = "x"\r\n[backends.b]\r\nmodel = "y"\r\n')
    assert listed() == [("a", "x", True), ("b", "y", False), ("mock", "mock", False)]


def test_each_backend_sends_its_own_key_alone(server, configure, monkeypatch):
    monkeypatch.setenv("OWN_KEY", "another-key\n")
    address = f'model = "m"\nbase_url = "{server.url}/"\n'
    configure(
        f"[backends.open]\n{address}json_schema = false\nextra_body = {{ top_k = 1 }}\n"
        f'[backends.keyed]\n{address}api_key_env = "OWN_KEY"\n'
        f'[backends.unset]\n{address}api_key_env = "NO_SUCH_KEY"\n'
    )
    server.script = [completion(RIGHT)]
    names = [advised(backend=name).backend for name in ("open", "keyed", None)]
    assert names == ["open", "keyed", "default"]
    keys = [request.headers["authorization"] for request in server.requests]
    assert keys == [None, "Bearer another-key", f"Bearer {KEY}"]
    assert server.requests[0].path == "/v1/chat/completions"
    assert server.requests[0].body.keys() == {"model", "messages", "max_tokens", "top_k"}
    with pytest.raises(BackendError, match="api_key_env"):
        advised(backend="unset")


def test_replies_choose_the_mock_over_the_default(server):
    assert advised(replies=[RIGHT]).backend == "mock"
    assert server.requests == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", r"no \[backends.NAME\] table"),
        ("[backends.a\n", "line 1"),
        ('[backends.a]\nmodel = "x"\nkey = "hidden"', "backends.a.key: unknown field"),
        ('[backends.a]\nmodel = "x"\nbase_url = "localhost:1"', "base_url: should look like"),
        ('[backends.a]\nmodel = "x"\nbase_url = "http://u:hidden@localhost"', "no password"),
        ('default = "b"\n[backends.a]\nmodel = "x"', "unknown backend 'b'"),
        ('[backends.mock]\nmodel = "x"', "taken"),
    ],
)
def test_a_bad_file_is_explained_without_its_secrets(configure, text, cause):
    configure(text)
    with pytest.raises(InputError, match=rf"llm\.toml.*{cause}") as raised:
        list_backends()
    assert "hidden" not in str(raised.value)


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("KIBITZ_LLM_MODEL", "x")
    monkeypatch.setenv("KIBITZ_LLM_TIMEOUT", "soon")
    with pytest.raises(InputError, match="KIBITZ_LLM_TIMEOUT: Input should be a valid number"):
        list_backends()
