"""A stand-in for an LLM's server, which counts its requests and can hold them."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-stand-in-5f2d81c7"
PROMPT_TOKENS, COMPLETION_TOKENS = 100, 7


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reset()
        url = f"http://127.0.0.1:{self.server_port}/v1"
        self.settings = {"llm_base_url": url, "llm_model": "stand-in", "llm_api_key": KEY}

    def reset(self):
        self.replies = ["this is no DFA"]  # given in turn; the last is repeated
        self.requests = []
        self.hold_from = None  # requests from this index on wait for `release`
        self.release = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.release.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model, index = self.server, len(self.server.requests)
        model.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if model.hold_from is not None and index >= model.hold_from:
            model.release.wait()
        message = {
            "role": "assistant",
            "content": model.replies[min(index, len(model.replies) - 1)],
        }
        body = json.dumps(
            {
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": COMPLETION_TOKENS},
            }
        ).encode()
        with suppress(ConnectionError):  # the caller may have been killed meanwhile
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *message):
        pass
