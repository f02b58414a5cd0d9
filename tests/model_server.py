"""An OpenAI-compatible server on loopback, with scripted replies and faults, for the real openai client to call."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from repairlab.engine.model.settings import ModelSettings


@dataclass
class Say:
    text: str = ""
    finish: str | None = "stop"
    reasoning: str = ""
    refusal: str = ""
    delay: float = 0
    """Seconds that the model takes."""
    tokens: int | None = None


@dataclass
class Break(Say):
    """The connection dies half way through the reply."""


@dataclass
class Hold(Say):
    """Half of the reply is sent, and the rest once `release` is set."""

    reached: threading.Event = field(default_factory=threading.Event)
    release: threading.Event = field(default_factory=threading.Event)


@dataclass
class Fail:
    status: int
    message: str = "Something went wrong."
    code: str | None = None
    type: str = "invalid_request_error"
    param: str | None = None
    retry_after: float | str | None = None


class ModelServer(ThreadingHTTPServer):
    """`script` is a list of steps, whose last one repeats, or a function from the request's body to a step."""

    request_queue_size = 256

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.keys = []
        self.lock = threading.Lock()
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def settings(self, **changes):
        return ModelSettings(**{"name": "tiny", "model": "tiny", "base_url": self.url, "retry_seconds": 0, **changes})

    def next_step(self, body, key):
        with self.lock:
            self.requests.append(body)
            self.keys.append(key)
            number = len(self.requests)
        step = self.script(body) if callable(self.script) else self.script[min(number, len(self.script)) - 1]
        return Say(step) if isinstance(step, str) else step


def completion(body, step):
    """The whole response to a request, as the Batch API also gives it."""
    message = {"content": step.text, "reasoning_content": step.reasoning or None, "refusal": step.refusal or None}
    prompt = sum(len(message["content"]) for message in body["messages"]) // 4
    reply = len(step.text) // 4 if step.tokens is None else step.tokens
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "model": f"{body['model']}-0613",
        "choices": [{"index": 0, "message": {"role": "assistant", **message}, "finish_reason": step.finish}],
        "usage": {"prompt_tokens": prompt, "completion_tokens": reply, "total_tokens": prompt + reply},
    }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError, json.JSONDecodeError):  # Tests cancel and kill their clients.
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = self.server.next_step(body, self.headers.get("Authorization", "").removeprefix("Bearer "))
        if isinstance(step, Fail):
            error = {"message": step.message, "type": step.type, "code": step.code, "param": step.param}
            headers = {} if step.retry_after is None else {"Retry-After": str(step.retry_after)}
            content = json.dumps({"error": error}).encode()
            self.start(step.status, "application/json", content, headers)
            self.wfile.write(content)
            return
        self.server.closing.wait(step.delay)
        whole = completion(body, step)
        if body.get("stream"):
            kind, (first, second) = "text/event-stream", _stream_halves(body, whole, step)
        else:
            content = json.dumps(whole).encode()
            kind, first, second = "application/json", content[:20], content[20:]
        self.start(200, kind, first + second, {})
        self.wfile.write(first)
        if isinstance(step, Break):
            self.close_connection = True
            return
        if isinstance(step, Hold):
            step.reached.set()
            while not (step.release.wait(0.02) or self.server.closing.is_set()):
                pass
        self.wfile.write(second)

    def start(self, status, kind, content, headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": str(len(content)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()


def _stream_halves(body, whole, step):
    def event(**fields):
        return f"data: {json.dumps({'object': 'chat.completion.chunk', 'model': whole['model'], **fields})}\n\n"

    def delta(finish=None, **fields):
        return event(choices=[{"index": 0, "delta": fields, "finish_reason": finish}])

    half = len(step.text) // 2
    first = delta(role="assistant", reasoning_content=step.reasoning, refusal=step.refusal)
    first += delta(content=step.text[:half])
    second = delta(content=step.text[half:]) + delta(step.finish)
    if body.get("stream_options", {}).get("include_usage"):
        second += event(choices=[], usage=whole["usage"])
    return first.encode(), f"{second}data: [DONE]\n\n".encode()
