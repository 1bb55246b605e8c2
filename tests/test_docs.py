import re
import shlex
from pathlib import Path

import click
import pytest

from diagrambank_cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_readmes_python_runs_on_the_sample(built_sample, monkeypatch, capsys):
    monkeypatch.chdir(built_sample)
    [code] = re.findall(r"```python\n(.*?)```", PAGES[0].read_text(), re.DOTALL)
    exec(code, {})
    assert "@inproceedings" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", text.lower().replace(" ", "-")) for text in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_and_flag_that_is_shown_exists(page):
    for line in re.findall(r"(?:^|`)diagrambank ([a-z][^`\n\\]*)", page.read_text(), re.MULTILINE):
        command, words = main, shlex.split(line, comments=True)
        while isinstance(command, click.Group) and words:
            command = command.get_command(None, words.pop(0))
            assert command, line
        flags = {flag for option in command.params for flag in option.opts}
        assert {word.rstrip("]") for word in words if word.startswith("--")} <= flags | {"--help"}, line


@pytest.mark.parametrize("name", main.list_commands(None))
def test_every_command_has_an_example(name):
    assert "Example" in main.get_command(None, name).help
