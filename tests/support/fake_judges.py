"""A loopback server that speaks the chat-completions API, with answers and faults that a test scripts."""

import json
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from loopback_server import served


def completion(content, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return {
        "object": "chat.completion",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
    }


@dataclass
class Reply:
    body: dict | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Call:
    model: str
    image: str
    authorization: str
    at: float


@dataclass
class Judges:
    script: object = lambda call: "diagram"  # gives a word or a `Reply`
    url: str = ""
    calls: list = field(default_factory=list)

    def recipe(self, path, doubt=(0.1, 0.9), **endpoint):
        """Write a recipe that names the judges `one`, `two` and `third`."""
        keys = "".join(
            f"{name} = {json.dumps(value)}\n" for name, value in {"base_url": self.url, **endpoint}.items()
        )
        tables = {"one": "[[cascade.voters]]", "two": "[[cascade.voters]]", "third": "[cascade.arbiter]"}
        path.write_text(
            f"[cascade]\ndoubt = {list(doubt)}\n"
            + "".join(f'{t}\nmodel = "{m}"\n{keys}' for m, t in tables.items())
        )
        return path


@contextmanager
def serving():
    judges = Judges()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(length := int(self.headers["Content-Length"]))
            if len(sent) < length:
                return  # the caller was killed
            request = json.loads(sent)
            image = request["messages"][0]["content"][0]["image_url"]["url"]
            judges.calls.append(
                call := Call(request["model"], image, self.headers["Authorization"], time.monotonic())
            )
            reply = judges.script(call) if self.path == "/v1/chat/completions" else Reply({}, 404)
            reply = reply if isinstance(reply, Reply) else Reply(completion(reply))
            body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            time.sleep(reply.delay)
            with suppress(ConnectionError):
                self.send_response(reply.status)
                for name, value in {
                    "Content-Type": "application/json",
                    "Content-Length": len(body),
                    **reply.headers,
                }.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *args):
            pass

    with served(Handler) as url:
        judges.url = f"{url}/v1"
        yield judges
