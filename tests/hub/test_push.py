import json
import shutil
import subprocess
import sys
from pathlib import Path

import datasets
import pytest

import diagrambank
from diagrambank_common.errors import UserError
from diagrambank_release.format.release import Release
from diagrambank_release.hub.pull import pull
from diagrambank_release.hub.push import push
from diagrambank_release.write.assemble import amend, write_release
from diagrambank_release.write.inputs import ReleaseInputs
from hub_steps import REPO, edited, run, take_down, visible
from made_up_rows import files_of, paper, release_of


def test_a_first_push_is_one_tagged_commit_of_the_listed_files(hub, unpushed):
    listed = visible(files_of(unpushed))
    (unpushed / "notes.txt").write_text("not for the Hub")
    result = run("push", REPO, "--release", unpushed)
    assert result.exit_code == 0 and "Pushed v1" in result.output
    card = (unpushed / "README.md").read_bytes()
    assert visible(hub.files(REPO, "v1")) == listed | {"README.md": card}
    assert f'load_dataset("{REPO}", '.encode() in card and b'load_dataset("diagrambank"' not in card
    assert (amend(Release.open(unpushed)).folder / "README.md").read_bytes() == card
    assert len(hub.repos[REPO].commits) == 2  # the Hub's own first commit, and ours
    for _ in range(2):
        assert "already, as v1" in run("push", REPO, "--release", unpushed).output
    assert len(hub.repos[REPO].commits) == 2 and list(hub.repos[REPO].tags) == ["v1"]


def test_a_release_of_format_1_is_pushed_with_a_licence_name(hub):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored/format-1.zip")
    push(Path("diagrambank"), REPO)
    assert hub.files(REPO)["README.md"].count(b"\nlicense_name: per-figure\n") == 1


def test_a_mistyped_name_publishes_nothing(hub, ada):
    assert "a new, private dataset" in run("push", f"{REPO}x", "--release", ada).output
    assert hub.repos[f"{REPO}x"].made_with["visibility"] == "private"


def test_a_later_year_uploads_only_its_own_shards(hub, ada):
    before = hub.files(REPO)
    release_of(ada, [paper("new", year=2025)])
    plan = json.loads(run("push", REPO, "--release", ada, "--dry-run", "--json").output)
    assert hub.files(REPO) == before and {method for method, _ in hub.requests} <= {"GET", "HEAD"}
    done = push(ada, REPO)
    assert (done.tag, done.uploads, done.deletions) == ("v2", plan["uploads"], plan["deletions"])
    shards = [path for path in done.uploads if path.startswith("data/") and "papers" not in path]
    assert len(shards) == 2 and all("2025" in path for path in shards)
    assert not set(hub.uploaded) & set(map(diagrambank.sha256, before.values()))
    assert visible(hub.files(REPO)) == visible(files_of(ada))
    assert hub.files(REPO, "v1") == before


def test_a_dry_run_makes_no_dataset(hub, unpushed):
    assert "Would push v1" in run("push", REPO, "--release", unpushed, "--dry-run").output
    assert not hub.repos


@pytest.mark.parametrize(
    ("figure", "terms", "cause"),
    [
        ({}, {"kind": "private"}, "is a private release"),
        ({}, {"kind": "sample"}, "sample"),
        ({"fate": "pending", "cascade_path": "awaiting_judges"}, {}, "await their judges"),
    ],
)
def test_what_may_not_be_published_never_reaches_the_hub(hub, bo, figure, terms, cause):
    release_of(bo, [paper("one", figure)], **terms)
    with pytest.raises(UserError, match=cause):
        push(bo, REPO)
    assert not hub.requests


def test_a_private_release_relabelled_as_public_is_refused(hub, bo):
    release_of(bo, [paper("closed", license=None)], kind="private")
    for name, data in edited(files_of(bo), lambda manifest: manifest.update(kind="public")).items():
        (bo / name).write_bytes(data)
    with pytest.raises(UserError, match="licence gate forbids"):
        push(bo, REPO)
    assert not hub.requests


def test_a_damaged_shard_is_named(hub, unpushed):
    shard = Release.open(unpushed).manifest.shards[-1]
    (unpushed / shard.path).write_bytes(b"x" * shard.bytes)
    with pytest.raises(UserError, match=shard.path):
        push(unpushed, REPO)
    assert not hub.requests


def test_another_dataset_or_release_is_never_overwritten(hub, ada, bo):
    release_of(bo, [paper("mine")])
    hub.put("lab/other", {"train.csv": b"a,b"})
    with pytest.raises(UserError, match=r"something other than a release, such as train\.csv"):
        push(bo, "lab/other")
    with pytest.raises(UserError, match="was not built on"):
        push(bo, REPO)
    assert not hub.uploaded


def test_a_gitignore_on_the_hub_drops_no_shard(hub, unpushed):
    hub.put(REPO, {".gitignore": b"*.parquet"})
    push(unpushed, REPO)
    assert visible(hub.files(REPO)) == visible(files_of(unpushed))


def test_a_missing_token_or_a_bad_name_is_one_line(hub, ada, monkeypatch):
    release_of(ada, [paper("new")])
    monkeypatch.setenv("HF_TOKEN", "hf_readonly")
    output = run("push", REPO, "--release", ada).output
    assert "hf auth login" in output and output.count("\n") == 1 and "hf_readonly" not in output
    assert "write it as ORG/NAME" in run("push", "diagrambank", "--release", ada).output


def test_papers_leave_only_by_takedown_or_prune(hub, ada, tmp_path):
    take_down(ada, "middle", "rows")
    assert "diagrambank purge" in run("push", REPO, "--release", ada).output
    old = Release.open(ada)
    fewer = {name: row for name, row in old.papers.items() if name != "seen"}
    write_release(ada, old, ReleaseInputs(old.manifest.revised(), fewer), tmp_path)
    with pytest.raises(UserError, match="such as seen"):
        push(ada, REPO)
    assert push(ada, REPO, prune=True).tag == "v3"


def test_a_takedown_and_its_push_name_the_configs_that_go(hub, ada):
    takedown = ("takedown", "seen", "--rows", "--release", ada)
    lost = ["holdout_demo_vision", "holdout_mockml", "temporal"]
    assert json.loads(run(*takedown, "--dry-run", "--json").output)["lost_configs"] == lost
    assert f"a test side: {', '.join(lost)}\n" in run(*takedown, "--reason", "asked").output
    assert f"have left {REPO}: {', '.join(lost)}." in run("push", REPO, "--release", ada).output


def test_a_takedown_on_the_hub_is_never_dropped(hub, ada):
    take_down(ada, "middle", "rows")
    push(ada, REPO)
    amend(Release.open(ada), takedowns=[])
    with pytest.raises(UserError, match="records a takedown"):
        push(ada, REPO, prune=True)


def test_whichever_write_fails_the_hub_stays_whole_and_a_rerun_finishes(hub, ada):
    for number, step in enumerate(["/preupload/", "/objects/batch", "/storage/", "/commit/", "/tag/"], 2):
        old = visible(hub.files(REPO))
        release_of(ada, [paper(f"new{number}")])
        hub.before = lambda method, path, step=step: ({"error": "down"}, 400) if step in path else None
        assert run("push", REPO, "--release", ada).exit_code == 1
        assert visible(hub.files(REPO)) == (visible(files_of(ada)) if step == "/tag/" else old)
        hub.before = lambda method, path: None
        assert push(ada, REPO).tag == f"v{number}"
        assert visible(hub.files(REPO, f"v{number}")) == visible(files_of(ada))


def test_a_push_killed_as_its_commit_lands_is_finished_by_a_rerun(hub, ada):
    release_of(ada, [paper("new")])
    command = [sys.executable, "-c", "from diagrambank_cli.main import main; main()", "push", REPO]
    with subprocess.Popen([*command, "--release", ada]) as process:
        hub.after = lambda method, path: process.kill() if "/commit/" in path else None
    assert process.returncode < 0 and list(hub.repos[REPO].tags) == ["v1"]
    head = hub.head(REPO)
    done = push(ada, REPO)
    assert (done.uploads, done.tag, done.commit) == ({}, "v2", head)
    assert Release.open(ada).origin.commit == head


def test_a_commit_whose_answer_is_lost_still_counts(hub, ada):
    release_of(ada, [paper("new")])
    hub.after = lambda method, path: ({"error": "timeout"}, 504) if "/commit/" in path else None
    assert push(ada, REPO).commit == hub.repos[REPO].tags["v2"] == hub.head(REPO)


def test_a_push_that_is_overtaken_while_it_uploads_stops(hub, ada):
    release_of(ada, [paper("new")])
    old = hub.files(REPO)

    def overtake(method, path):
        if "/commit/" in path:
            hub.put(REPO, {"LICENSE": b"terms"})

    hub.before = overtake
    with pytest.raises(UserError, match="has changed since"):
        push(ada, REPO)
    assert hub.files(REPO) == old | {"LICENSE": b"terms"}
    hub.before = lambda method, path: None
    assert pull(REPO, ada).unpushed  # the release there is the same, so the work stays
    push(ada, REPO)
    assert visible(hub.files(REPO)) == visible(files_of(ada)) | {"LICENSE": b"terms"}


@pytest.mark.parametrize("streaming", [False, True])
def test_a_pushed_release_loads_at_any_revision(hub, ada, streaming):
    release_of(ada, [paper("new", venue="Demo Vision")])
    push(ada, REPO)

    def ids(rows):
        assert all(row["image"].size == (12, 8) for row in rows)
        return sorted(row["figure_id"] for row in rows)

    plain = datasets.load_dataset(REPO, "holdout_demo_vision", streaming=streaming)
    ours = diagrambank.load(source=REPO, holdout="Demo Vision", streaming=streaming)
    pinned = diagrambank.load(source=REPO, holdout="Demo Vision", revision="v1", streaming=streaming)
    assert ids(plain["test"]) == ids(ours["test"]) == ["new_fig1", "seen_fig1"]
    assert ids(pinned["test"]) == ["seen_fig1"]
