"""A loopback server for the embeddings, chat, image and Gemini APIs, with replies that a test scripts."""

import base64
import io
import json
import re
import zlib
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

import numpy as np
from PIL import Image

from fake_judges import Reply, completion
from loopback_server import served

SPEC = "Three rounded boxes, left to right."
GRAPH = 'Here it is.\n```mermaid\nflowchart LR\n  a["Query"] --> b["Retriever"] --> c["Answer"]\n```'


def drawing():
    Image.new("RGB", (48, 32), "teal").save(out := io.BytesIO(), "JPEG")
    return base64.b64encode(out.getvalue()).decode()


def gemini(*parts, finish="STOP"):
    return {"candidates": [{"content": {"role": "model", "parts": list(parts)}, "finishReason": finish}]}


def bag_of_words(text):
    vector = np.zeros(256)
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % 256] += 1
    return vector.tolist()


@dataclass
class Call:
    step: str  # embed, graph, write or draw
    path: str
    key: str
    body: bytes


@dataclass
class Apis:
    url: str = ""
    calls: list = field(default_factory=list)
    script: dict = field(default_factory=dict)  # by step: a function from a call to a `Reply`, or to None

    def embedded(self):
        return [
            text for call in self.calls if call.step == "embed" for text in json.loads(call.body)["input"]
        ]

    def reply_to(self, call):
        if reply := self.script.get(call.step, lambda call: None)(call):
            return reply
        if call.step == "embed":
            texts = json.loads(call.body)["input"]
            data = [{"index": at, "embedding": bag_of_words(text)} for at, text in enumerate(texts)]
            return Reply({"data": data[::-1]})
        text = GRAPH if call.step == "graph" else SPEC
        if call.path.endswith(":generateContent"):
            image = {"inlineData": {"mimeType": "image/jpeg", "data": drawing()}}
            thought = {"text": "Let me think.", "thought": True}
            return Reply(gemini(thought, image if call.step == "draw" else {"text": text}))
        return Reply({"data": [{"b64_json": drawing()}]} if call.step == "draw" else completion(text))


@contextmanager
def serving():
    apis = Apis()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            step = "embed" if "embeddings" in self.path else "draw" if "image" in self.path else "write"
            step = "graph" if step == "write" and b"Mermaid flowchart" in body else step
            key = self.headers["x-goog-api-key"] or self.headers["Authorization"].removeprefix("Bearer ")
            apis.calls.append(call := Call(step, self.path, key, body))
            reply = apis.reply_to(call)
            data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            self.send_response(reply.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", len(data))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *args):
            pass

    with served(Handler) as apis.url:
        yield apis
