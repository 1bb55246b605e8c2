"""The README and docs/ as steps, and a reader who follows them in this process."""

import asyncio
import io
import json
import re
import shlex
import socket
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import click
import psutil
import requests
import uvicorn
from markdown_it import MarkdownIt

from diagrambank_cli.main import main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
DATA = {"text", "csv", "toml", "json", "yaml", "bibtex"}  # any other block, even a bare one, is run


@dataclass(frozen=True)
class Step:
    kind: str  # sh, python or file
    text: str
    name: str = ""  # of the file


def steps_of(markdown):
    """Each command, each Python block, and each block that names its file: ```toml title="judges.toml"."""
    for block in MarkdownIt().parse(markdown):
        language = block.info.partition(" ")[0]
        if block.type not in ("fence", "code_block"):
            continue
        if title := re.search(r'title="(.+)"', block.info):
            yield Step("file", block.content, title[1])
        elif language == "python":
            yield Step("python", block.content)
        elif language not in DATA:
            prompt = r"\$ " if language == "console" else ""
            lines = re.findall(rf"^{prompt}([^#\s].*)", block.content.replace("\\\n", ""), re.MULTILINE)
            yield from (Step("sh", line) for line in lines)


def rows_of(markdown):
    """The steps of each row of a table whose columns are `to` and `run`."""
    for table in re.findall(r"^\| to \| run \|\n.*\n((?:\|.*\n)+)", markdown, re.MULTILINE):
        for purpose, cell in re.findall(r"^\| (.*) \| (.*) \|$", table, re.MULTILINE):
            yield purpose, [*map(_inline, re.findall(r"`(.*?)`", cell))]


def _inline(code):
    is_python = code.startswith("diagrambank.")
    return Step("python", f"import diagrambank\n{code}") if is_python else Step("sh", code)


class Reader:
    """Says yes when asked, and stops each server once it has seen its page."""

    def __init__(self, patch, settings):
        """`settings` are TOML values, by key, that replace those in the files which a page shows."""
        self.patch, self.settings = patch, settings
        self.screen, self.names = io.StringIO(), {"__name__": "__main__"}
        patch.setattr(click, "launch", lambda address: None)
        patch.setattr(uvicorn.Server, "main_loop", lambda server: asyncio.to_thread(self._visit))

    def follow(self, step):
        self.patch.setattr("sys.stdin", io.StringIO("y\n"))
        with redirect_stdout(self.screen), redirect_stderr(self.screen):
            print(f"$ {step.name or step.text}")
            getattr(self, f"_{step.kind}")(step)

    def _file(self, step):
        text = step.text
        for key, value in self.settings.items():
            text = re.sub(rf"(?m)^{key} = .*", f"{key} = {json.dumps(value)}", text)
        Path(step.name).write_text(text, "utf-8")

    def _python(self, step):
        exec(step.text, self.names)

    def _sh(self, step):
        words = shlex.split(step.text.removeprefix("export "), comments=True)
        while words and re.match(r"\w+=", words[0]):
            self.patch.setenv(*words.pop(0).split("=", 1))
        if words:
            assert words[0] == "diagrambank", f"cannot run {words[0]}: mark the block `text`, or see LEFT_OUT"
            any_port = {"serve": {"port": 0}}  # the default one may be in use
            assert not main(words[1:], "diagrambank", standalone_mode=False, default_map=any_port)

    def _visit(self):
        origin, path = re.findall(r"(http://127\.0\.0\.1:\d+)(/\S*)", self.screen.getvalue())[-1]
        print(title := re.search("<title>.*</title>", requests.get(origin + path, timeout=60).text)[0])
        if "audit" in title:  # whose report needs a label
            answer = {"item": 0, "label": "diagram"}
            requests.post(f"{origin}{path}state", json=answer, headers={"Origin": origin}).raise_for_status()


def shut_network(patch):
    """Let this process reach only its own servers. Returns the list in which refusals gather."""
    refused = []

    def only(allowed, call, place):
        def guarded(*arguments, **options):
            if not allowed(target := arguments[place]):
                refused.append(target)
                raise PermissionError(f"the docs' commands may not reach {target}")
            return call(*arguments, **options)

        return guarded

    def is_ours(address):
        listening = [c.laddr for c in psutil.Process().net_connections() if c.status == psutil.CONN_LISTEN]
        return isinstance(address, str) or address in listening  # a string is a Unix socket's path

    patch.setenv("no_proxy", "*")
    patch.setattr(socket, "getaddrinfo", only(lambda host: host == "127.0.0.1", socket.getaddrinfo, 0))
    patch.setattr(socket.socket, "connect", only(is_ours, socket.socket.connect, 1))
    return refused
