"""Every block of the README and docs/ is run as written, page by page, against loopback fakes."""

import re
import shlex
import shutil
import socket

import click
import pytest

import fake_hub
import fake_judges
import fake_model_apis
import fake_openreview
import fake_sources
from diagrambank_builder.build import Options, build
from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_cli.main import main
from diagrambank_release.reports.verify import verify
from diagrambank_search.searcher import Searcher
from made_up_rows import files_of
from manual import PAGES, Reader, rows_of, shut_network, steps_of
from published_dataset import publish, record

# Each pattern is looked for in "PAGE: COMMAND".
LEFT_OUT = {
    r"pip install|scripts/(run|test)\b": "installs packages",
    r"\bbenchmarks\b|\.\./shared/": "takes minutes, or needs the benchmark's data",
    r"scripts\.soak": "a long run; tests/faults has the short one",
    r"scripts.head": "takes ten minutes",
    r"^cluster\.md|--executor ray": "needs Ray, Slurm or Kubernetes; Ray has tests of its own",
}

# A step passes if it does not fail. These show that the steps also had something to work on.
SHOWS = {
    "README.md": ["@inproceedings"],
    "build a bank that you may publish, with no account": ["1 added"],
    "edit a figure of any paper": ["Wrote draft.drawio"],
    "add a venue-year and publish it": ["1 added", "Pushed v2"],
    "find exemplars": ["1. aB3xYz_fig1", "<title>DiagramBank</title>"],
    "audit.md": ["Labelled 1 of", "New labels by some-vlm: 2"],
    "cascade.md": ["36 calls"],
    "drafting.md": ["draft.png", "draft.drawio"],
    "drawing.md": ["Wrote figures/method.drawio", "In the style of"],
    "import.md": ["Images filled in: 2", "identical"],
    "publishing.md": ["Pushed v2", "Pushed v3", "Purged"],
    "sources.md": ["a whole PDF", "holdout_acl", "gives way to 2024.acl-long.1"],
    "training.md": ["2024: 0 of 2 rows", "[3, 3, 448, 448]", "1 torch.Size", "train 3 rows (3 with images)"],
    "evaluation.md": ["Missing: 0; invalid: 0"],
}


def journeys():
    """A page's steps run in order in one folder. Each row of a table of commands starts afresh."""
    left_out = re.compile("|".join(LEFT_OUT)).search
    for page in PAGES:
        markdown = page.read_text("utf-8")
        for name, steps in [(page.name, steps_of(markdown)), *rows_of(markdown)]:
            if steps := [step for step in steps if not left_out(f"{page.name}: {step.text}")]:
                yield pytest.param(steps, SHOWS.get(name, []), id=name)


@pytest.fixture(scope="module")
def lab(built_sample, tmp_path_factory):
    """What the pages take for granted: `pdfs/`, their release, and the paper's dataset in `download/`."""
    folder = shutil.copytree(built_sample, tmp_path_factory.mktemp("docs") / "lab")
    pdfs = shutil.copytree(SAMPLE, folder / "pdfs")
    table = (pdfs / "papers.csv").read_text().replace("MockML", "ICML").replace("SampleConf", "ICLR")
    header, first, *others = table.splitlines()
    rows = [f"paper_id,{header}", f"aB3xYz,{first}", *(f",{row}" for row in others)]
    (pdfs / "papers.csv").write_text("\n".join(rows))
    harvested = {"scene-graphs.pdf", "verified-retrieval.pdf"}  # left for OpenReview to bring
    released = [pdf for pdf in pdfs.glob("*.pdf") if pdf.name not in harvested]
    build(Options(released, out=folder / "diagrambank", work=folder / ".diagrambank"))
    Searcher(folder / "diagrambank").warm_up()  # also fetches the models, while the network is open
    publish(folder / "download", [record("one"), record("two", venue="ICML", year=2024)])
    shutil.copytree(pdfs, folder / "my-pdfs")
    shutil.copy(pdfs / "scene-graphs.pdf", folder / "draft.pdf")
    return folder


@pytest.fixture
def reader(steps, lab, tmp_path, monkeypatch):
    monkeypatch.setattr(fake_openreview, "USERNAME", "you@example.org")
    monkeypatch.setattr(fake_openreview, "PASSWORD", "...")
    monkeypatch.chdir(shutil.copytree(lab, tmp_path / "desk"))
    with (
        fake_hub.serving(lab.parent) as hub,
        fake_openreview.FakeOpenReview(login="export OPENREVIEW" not in str(steps), timeout=30) as openreview,
        fake_judges.serving() as judges,
        fake_model_apis.serving() as apis,
        fake_sources.serving() as services,
        pytest.MonkeyPatch.context() as patch,
    ):
        release = {path: data for path, data in files_of(lab / "diagrambank").items() if path[0] != "."}
        for name in ("my-lab/diagrambank", "ORG/NAME"):
            hub.put(name, release, tag="v1")
        hub.put("ghzlmc/DiagramBank", files_of(lab / "download"))
        openreview.add("ICLR", 2023)
        openreview.add("ICLR", 2025, SAMPLE / "scene-graphs.pdf")
        openreview.add("TMLR", 2025, SAMPLE / "verified-retrieval.pdf")
        openreview.add("ICML", 2026, SAMPLE / "verified-retrieval.pdf")
        services.with_samples()
        services.acl("2024.acl-long.1", SAMPLE / "scene-graphs.pdf")
        services.pmlr("v97", "lee19a", SAMPLE / "verified-retrieval.pdf")
        services.arxiv("2503.00001", title=services.anthology["2024.acl-long.1"].title)
        for name in ("GEMINI_API_KEY", "GOOGLE_API_KEY", "OPENAI_API_KEY", "DIAGRAMBANK_EMBEDDINGS_KEY"):
            patch.delenv(name, raising=False)
        for name in ("DIAGRAMBANK_EMBEDDINGS_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
            patch.setenv(name, apis.url)
        refused = shut_network(patch)
        # No environment variable can move a judge, and the head doubts none of the sample's figures.
        yield (reader := Reader(patch, {"base_url": judges.url, "doubt": [0, 1]}))
    print(reader.screen.getvalue())  # pytest shows it beside a failure
    assert not refused


@pytest.mark.parametrize(("steps", "shows"), [*journeys()])
def test_it_runs_as_written(steps, shows, reader, built_sample):
    if re.search(r"diagrambank (build \./pdfs|build ACL|import|pull|openreview)", str(steps)):
        shutil.rmtree("diagrambank")  # these bring their own release, and start from the sample
        shutil.copytree(built_sample / "diagrambank", "diagrambank")
    for step in steps:
        reader.follow(step)
    assert [words for words in shows if words not in reader.screen.getvalue()] == []
    assert verify("diagrambank") == []


def test_each_journey_with_words_to_show_is_found():
    assert SHOWS.keys() <= {journey.id for journey in journeys()}


@pytest.mark.parametrize(
    "block",
    [
        "```sh\ndiagrambank verify nowhere\n```",
        "```bash\n# first\ndiagrambank verify \\\n  nowhere\n```",
        "```console\n$ diagrambank verify nowhere\nIt is sound.\n```",
        "```\ndiagrambank verify nowhere\n```",
        "    diagrambank verify nowhere",
        "1. In a list:\n   ```sh\n   A=1 diagrambank verify nowhere\n   ```",
        "```python\nimport diagrambank\ndiagrambank.load(source='./nowhere')\n```",
        "```sh\nnowhere --help\n```",
    ],
)
def test_a_block_that_does_not_work_fails_however_it_is_written(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [step] = steps_of(block)
    with pytest.raises(Exception, match="nowhere"):
        Reader(monkeypatch, {}).follow(step)


def test_nothing_but_the_tests_own_servers_can_be_reached(monkeypatch):
    refused = shut_network(monkeypatch)
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket() as idle:
        idle.bind(("127.0.0.1", 0))
        socket.create_connection(server.getsockname()).close()
        for address in (idle.getsockname(), ("localhost", server.getsockname()[1])):
            with pytest.raises(PermissionError):
                socket.create_connection(address)
        assert refused == [idle.getsockname(), "localhost"]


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
