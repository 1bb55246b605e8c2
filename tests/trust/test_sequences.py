"""Two maintainers run commands in any order. A plain model says what may be published and what must exist."""

import contextlib
import shutil
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import pyarrow.parquet as pq
from huggingface_hub.utils import disable_progress_bars
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from diagrambank_builder.build import Options, build
from diagrambank_common.errors import UserError
from diagrambank_release.exports.export import export
from diagrambank_release.exports.formats import JsonLines
from diagrambank_release.exports.rows import Selection
from diagrambank_release.format.release import Release
from diagrambank_release.hub.pull import pull
from diagrambank_release.hub.push import push
from diagrambank_release.maintain.removal import take_down
from diagrambank_release.maintain.sharing import share
from diagrambank_release.reports.verify import verify
from fake_hub import serving
from hub_steps import images_in
from made_up_rows import files_of

ANCHOR, *PAPERS = "repair-agents", "gated-memory", "haze-removal", "late-clients"  # the anchor always stays
BANK, OPEN, CLOSED = Path("diagrambank"), "CC-BY-4.0", "all rights reserved"
who, paper, papers = st.sampled_from(["ada", "bo"]), st.sampled_from(PAPERS), st.sets(st.sampled_from(PAPERS))


@dataclass
class Copy:
    """What a maintainer's folder, or the Hub, should hold and withhold."""

    papers: set = field(default_factory=set)
    withdrawn: set = field(default_factory=set)
    taken_down: set = field(default_factory=set)
    gone: set = field(default_factory=set)
    titles: dict = field(default_factory=dict)
    unpushed: dict = field(default_factory=dict)
    version: int = 0

    @property
    def withheld(self):
        return self.withdrawn | self.taken_down


def list_papers(licenses=()):
    rows = (f"{name}.pdf,{name},{dict(licenses).get(name, OPEN)}\n" for name in (ANCHOR, *PAPERS))
    Path("pdfs/papers.csv").write_text("file,paper_id,license\n" + "".join(rows))


def build_these(names, **options):
    return build(Options([f"pdfs/{name}.pdf" for name in sorted({ANCHOR, *names})], workers=1, **options))


def correct(name, column, value):
    Path("fix.csv").write_text(f"file,{column}\n{name}.pdf,{value}\n")
    return build_these([name], metadata=Path("fix.csv"))


class Maintainers(RuleBasedStateMachine):
    def __init__(self, folder, template, fake, owners):
        super().__init__()
        self.folder, self.fake, self.owners, self.repo = folder, fake, owners, f"lab/{folder.name}"
        self.copies, self.hub, self.ever_withheld = {"ada": Copy(), "bo": Copy()}, Copy(), set()
        for name in self.copies:
            shutil.copytree(template, folder / name)

    @contextlib.contextmanager
    def at(self, name):
        with contextlib.chdir(self.folder / name):
            yield self.copies[name]

    def shown(self, files):
        """The papers of which these files hold an image or an SVG, in a shard or by itself."""
        return {
            self.owners[image]
            for image in (*images_in(files.values()), *files.values())
            if image in self.owners
        }

    def check(self, files, copy, papers):
        assert self.shown(files).isdisjoint(copy.withheld)
        assert self.shown(files) >= papers - self.ever_withheld

    @initialize()
    def start(self):
        self.build("ada", set(PAPERS[:2]))
        self.push("ada", False)
        self.pull("bo")

    @rule(name=who, names=papers)
    def build(self, name, names):
        """Always from the first papers.csv, in which every licence is open."""
        with self.at(name) as copy:
            build_these(names)
            copy.papers |= {ANCHOR, *names} - copy.gone

    @rule(name=who, names=papers)
    def prune(self, name, names):
        with self.at(name) as copy:
            build_these(names, prune=True)
            copy.papers = {ANCHOR, *names} - copy.gone

    @rule(name=who, paper=paper, in_the_listing=st.booleans())
    def withdraw(self, name, paper, in_the_listing):
        with self.at(name) as copy:
            if paper in copy.papers:
                if in_the_listing:
                    build_these([paper])
                    list_papers({paper: CLOSED})
                    build_these([paper])
                    list_papers()
                else:
                    correct(paper, "license", CLOSED)
                if paper not in copy.withdrawn:
                    copy.unpushed[paper, "license"] = CLOSED
                copy.withdrawn.add(paper)
                self.ever_withheld.add(paper)

    @precondition(lambda self: self.ever_withheld)
    @rule(name=who, paper=paper)
    def give_back(self, name, paper):
        with self.at(name) as copy:
            if paper in (copy.papers & copy.withdrawn) - copy.taken_down:
                assert [gain.paper_id for gain in correct(paper, "license", OPEN).gains] == [paper]
                copy.withdrawn.remove(paper)
                copy.unpushed[paper, "license"] = OPEN

    @rule(name=who, paper=paper)
    def retitle(self, name, paper):
        with self.at(name) as copy:
            if paper in copy.papers:
                title = f"{paper} as {name} saw it in version {copy.version}"
                correct(paper, "title", title)
                copy.titles[paper] = copy.unpushed[paper, "title"] = title

    @rule(name=who, paper=paper, removes=st.sampled_from(["images", "rows"]))
    def take_down(self, name, paper, removes):
        with self.at(name) as copy:
            if paper in copy.papers:
                take_down(BANK, paper, "asked", removes)
                copy.taken_down.add(paper)
                copy.gone |= {paper} if removes == "rows" else set()
                copy.papers -= copy.gone
                self.ever_withheld.add(paper)

    @rule(name=who)
    def pull(self, name):
        with self.at(name) as copy:
            pull(self.repo, BANK, force=True)
            copy.taken_down |= self.hub.taken_down
            copy.gone |= self.hub.gone
            copy.papers, copy.version = self.hub.papers - copy.gone, self.hub.version
            own = {(p, column): value for (p, column), value in copy.unpushed.items()}
            said = {p: value for (p, column), value in own.items() if column == "license"}
            copy.withdrawn = (self.hub.withdrawn - said.keys()) | {p for p in said if said[p] == CLOSED}
            titles = self.hub.titles | {p: value for (p, column), value in own.items() if column == "title"}
            copy.titles = {p: title for p, title in titles.items() if p in copy.papers}
            copy.unpushed = {
                key: value for key, value in own.items() if key[0] in copy.papers or value == CLOSED
            }

    @rule(name=who, reopen=st.booleans())
    def push(self, name, reopen):
        with self.at(name) as copy:
            before, meant = self.fake.head(self.repo) if self.hub.version else None, PAPERS * reopen
            try:
                push(BANK, self.repo, prune=True, reopen=meant)
            except UserError:
                assert copy.version < self.hub.version or (not reopen and self.hub.withdrawn - copy.withdrawn)
                assert self.fake.head(self.repo) == before
                return
            given_back = self.hub.withdrawn - copy.withdrawn if reopen else set()
            self.hub = Copy(
                set(copy.papers),
                (self.hub.withdrawn - given_back) | copy.withdrawn,
                self.hub.taken_down | copy.taken_down,
                self.hub.gone | copy.gone,
                {p: title for p, title in copy.titles.items() if p in copy.papers},
                version=self.hub.version + (self.fake.head(self.repo) != before),
            )
            copy.version, copy.unpushed = self.hub.version, {}

    @rule(name=who, source=st.sampled_from(["folder", "v1"]))
    def export(self, name, source):
        with self.at(name) as copy:
            export(BANK if source == "folder" else f"{self.repo}@v1", Path("out"), JsonLines(), Selection())
            self.check(
                files_of(Path("out")), *((copy, copy.papers) if source == "folder" else (self.hub, set()))
            )
            shutil.rmtree("out")

    @rule(name=who, by_way_of_a_private_one=st.booleans())
    def start_another_release(self, name, by_way_of_a_private_one):
        with self.at(name) as copy:
            build_these(PAPERS, out=Path("other"), private=by_way_of_a_private_one)
            made = (
                share(Path("other"), Path("shared")).release.folder
                if by_way_of_a_private_one
                else Path("other")
            )
            self.check(files_of(made), copy, set(PAPERS))
            for folder in {made, Path("other")}:
                shutil.rmtree(folder)

    @invariant()
    def nothing_is_leaked_or_lost(self):
        self.check(self.fake.files(self.repo), self.hub, self.hub.papers)
        for name, copy in self.copies.items():
            release = Release.open(self.folder / name / BANK)
            self.check(files_of(release.folder), copy, copy.papers)
            assert release.papers.keys() == copy.papers
            assert all(release.papers[p]["title"] == t for p, t in copy.titles.items() if p in copy.papers)

    def teardown(self):
        assert not any(verify(bank) for bank in self.folder.glob(f"*/{BANK}"))


def test_any_sequence_of_commands(desk, request):
    with contextlib.chdir(template := shutil.copytree(desk, desk / "template")):
        list_papers()
        release = build_these(PAPERS, out=Path("all")).release
        shards = (pq.read_table(release.path(shard)).to_pylist() for shard in release.manifest.shards)
        owners = {
            row["svg"].encode() if "svg" in row else row["image"]["bytes"]: row["paper_id"]
            for rows in shards
            for row in rows
            if row.get("image") or row.get("svg")
        }
        shutil.rmtree("all")
        Path(".diagrambank/decisions.json").unlink()
    assert {*owners.values()} == {ANCHOR, *PAPERS}
    runs = (desk / f"run{n}" for n in count())
    with serving(desk) as fake, disable_progress_bars():
        run_state_machine_as_test(
            lambda: Maintainers(next(runs), template, fake, owners),
            settings=settings(
                max_examples=request.config.getoption("--sequences"),
                stateful_step_count=20,
                suppress_health_check=list(HealthCheck),
                phases=["generate"],  # the failing steps are printed, and shrinking them takes many minutes
            ),
        )
