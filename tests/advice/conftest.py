import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

KEY = "sk-stand-in-0123456789"


def completion(content, finish_reason="stop", **fields):
    choice = {"message": {"role": "assistant", "content": content, **fields}}
    usage = {"prompt_tokens": 11, "completion_tokens": 7}
    return {"body": {"choices": [choice | {"finish_reason": finish_reason}], "usage": usage}}


class _Handler(BaseHTTPRequestHandler):
    """Plays the server's script in turn, then repeats its last entry."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        script, requests = self.server.script, self.server.requests
        entry = script[min(len(requests), len(script) - 1)]
        requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        if entry.get("hang_up"):
            return
        content = entry.get("body", {})
        data = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(entry.get("status", 200))
        for name, value in entry.get("headers", {}).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            while entry.get("trickle"):
                self.wfile.write(b" ")
                time.sleep(0.02)
            self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """A stand-in for an OpenAI-compatible server, set as the default backend."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as stand_in:
        stand_in.script, stand_in.requests, stand_in.pauses = [], [], []
        stand_in.url = f"http://127.0.0.1:{stand_in.server_port}/v1"
        monkeypatch.setenv("KIBITZ_LLM_BASE_URL", stand_in.url)
        monkeypatch.setenv("KIBITZ_LLM_MODEL", "stand-in")
        monkeypatch.setenv("KIBITZ_LLM_API_KEY", KEY)
        clock = SimpleNamespace(sleep=stand_in.pauses.append, perf_counter=time.perf_counter)
        monkeypatch.setattr("kibitz.core.advice.openai_backend.time", clock)
        threading.Thread(target=stand_in.serve_forever, args=[0.01], daemon=True).start()
        yield stand_in
        stand_in.shutdown()
