"""Pushes of more files than the Hub takes in one commit."""

import json
import shutil

import datasets
import pytest

from diagrambank import sha256
from diagrambank_common.errors import UserError
from diagrambank_release.hub import commits
from diagrambank_release.hub.push import push
from hub_steps import REPO, images_in, run, take_down, visible
from made_up_rows import files_of, paper, picture, release_of


def years(name, count):
    return [paper(f"{name}{year}", year=year) for year in range(2020 - count, 2020)]


@pytest.fixture(autouse=True)
def small_commits(hub, monkeypatch):
    monkeypatch.setattr(commits, "FILES_PER_COMMIT", 12)
    hub.most_files = 12


@pytest.fixture(scope="module")
def large_original(tmp_path_factory):
    return release_of(tmp_path_factory.mktemp("large") / "diagrambank", years("p", 8)).folder


@pytest.fixture
def large(large_original, tmp_path):
    return shutil.copytree(large_original, tmp_path / "large")


def cut_short(hub, folder, landed):
    """Push, with an outage once this many commits have landed."""
    hub.forget_traffic()

    def outage(method, path):
        if "/commit/" in path and hub.requests.count((method, path)) > landed:
            return {"error": "down"}, 400
        return None

    hub.before = outage
    with pytest.raises(UserError, match="down"):
        push(folder, REPO)
    hub.before = lambda method, path: None


def assert_only_whole_releases_were_served(hub):
    for commit in hub.repos[REPO].commits:
        files = hub.files(REPO, commit)
        if "manifest.json" in files:
            manifest = json.loads(files["manifest.json"])
            assert sha256(files["manifest.json"]).encode() in files["README.md"]
            for file in (*manifest["shards"], *manifest["files"].values()):
                assert sha256(files[file["path"]]) == file["sha256"]


def test_an_unfinished_first_push_loads_nothing_and_a_rerun_finishes_it(hub, large, tmp_path):
    cut_short(hub, large, landed=2)
    arrived = {path for path in hub.files(REPO) if path.startswith("data/")}
    assert len(arrived) > 12 and not hub.repos[REPO].tags
    with pytest.raises(FileNotFoundError, match="not-finished"):
        datasets.load_dataset(REPO, cache_dir=tmp_path / "cache")  # or another test's copy is served
    done = push(large, REPO)
    assert done.tag == "v1" and not arrived & done.uploads.keys()
    assert visible(hub.files(REPO, "v1")) == visible(files_of(large))
    assert_only_whole_releases_were_served(hub)


def test_a_later_push_resumes_after_each_of_its_commits(hub, large):
    push(large, REPO)
    hub.put(REPO, {"data/mine.parquet": b"a maintainer's own"})
    run("pull", REPO, "--out", large)
    release_of(large, years("q", 8))
    cut_short(hub, large, landed=1)
    assert len(datasets.load_dataset(REPO)["train"]) == 8
    while hub.files(REPO)["manifest.json"] != (large / "manifest.json").read_bytes():
        cut_short(hub, large, landed=1)
    done = push(large, REPO)
    assert done.deletions and not done.uploads and list(hub.repos[REPO].tags) == ["v1", "v2"]
    assert visible(hub.files(REPO, "v2")).keys() == visible(files_of(large)).keys() | {"data/mine.parquet"}
    assert_only_whole_releases_were_served(hub)


def test_commits_that_land_after_their_timeout_count(hub, large):
    hub.late = 0.15
    assert push(large, REPO).commit == hub.repos[REPO].tags["v1"] == hub.head(REPO)
    assert visible(hub.files(REPO)) == visible(files_of(large))


def test_a_commit_that_never_lands_is_an_error(hub, large, monkeypatch):
    monkeypatch.setattr(commits, "LATE_SECONDS", 0.1)
    hub.before = lambda method, path: ({"error": "timeout"}, 504) if "/commit/" in path else None
    with pytest.raises(UserError, match="504"):
        push(large, REPO)


def test_a_release_that_lands_between_two_commits_is_not_overwritten(hub, large):
    def overtake(method, path):
        if "/commit/" in path:
            hub.put(REPO, {"manifest.json": b"another's"})
            return {"error": "timeout"}, 504
        return None

    hub.after = overtake
    with pytest.raises(UserError, match="has changed since"):
        push(large, REPO)
    assert hub.files(REPO)["manifest.json"] == b"another's"


def test_what_an_unfinished_push_left_goes_with_a_takedown(hub, large):
    cut_short(hub, large, landed=2)
    assert picture("p2012/1") in images_in(hub.files(REPO).values())
    take_down(large, "p2012")
    assert "diagrambank purge" in run("push", REPO, "--release", large).output
    assert visible(hub.files(REPO)) == visible(files_of(large))
    run("purge", REPO, "--release", large, "--yes")
    assert picture("p2012/1") not in images_in(hub.repos[REPO].blobs.values())


def test_a_purge_erases_what_an_unfinished_push_left(hub, large):
    push(large, REPO)
    published = hub.files(REPO)
    release_of(large, years("q", 8))
    cut_short(hub, large, landed=2)
    assert picture("q2012/1") in images_in(hub.files(REPO).values())
    assert run("purge", REPO, "--release", large, "--yes").exit_code == 0
    assert hub.files(REPO) == published and hub.repos[REPO].tags == {"v1": hub.head(REPO)}
    assert picture("q2012/1") not in images_in(hub.repos[REPO].blobs.values())
