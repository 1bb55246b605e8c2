import json
import shutil
from pathlib import Path

import datasets
import pytest

import diagrambank
from diagrambank import sha256
from diagrambank_builder.hydrate.hydrate import Options, hydrate
from diagrambank_builder.hydrate.recovery import Recovery
from diagrambank_common.errors import UserError
from diagrambank_release.format.release import Release
from diagrambank_release.hub import remote
from diagrambank_release.hub.pull import pull
from diagrambank_release.hub.push import push
from diagrambank_release.index.cache import THUMBNAIL, Cache
from diagrambank_release.metadata.provenance import corrected
from diagrambank_release.reports.verify import verify
from diagrambank_release.write.assemble import amend
from hub_steps import REPO, edited, few_papers, images_in, run, take_down, visible
from made_up_rows import files_of, paper, picture, release_of, rows_of


def image_shards(paths):
    return {path for path in paths if path.count("/") == 3 and path.startswith("data/")}


def sent(hub):
    return image_shards(path for path, _ in hub.sent)


def test_a_pull_gives_the_same_files_and_nothing_else(hub, ada):
    assert run("pull", REPO).exit_code == 0
    files = files_of(Path("diagrambank"))
    assert visible(files) == visible(files_of(ada))
    assert files.keys() - visible(files).keys() <= {".lock", ".origin.json"}
    assert len(datasets.load_dataset("diagrambank", "cascade_release")["train"]) == 5
    assert json.loads(run("pull", REPO, "--json").output)["fetched"] == 0


def test_a_later_pull_fetches_only_what_changed_or_is_damaged(hub, ada, bo):
    pull(REPO, bo)
    damaged = Release.open(bo).shard_of["seen_fig1"]
    (bo / damaged.path).write_bytes(b"x" * damaged.bytes)
    new = release_of(ada, [paper("new", year=2025)]).shard_of["new_fig1"]
    push(ada, REPO)
    hub.forget_traffic()
    pull(REPO, bo)
    assert sent(hub) == {damaged.path, new.path}
    assert visible(files_of(bo)) == visible(files_of(ada))
    pull(REPO, bo, revision="v1")
    assert visible(files_of(bo)) == visible(hub.files(REPO, "v1"))


def test_a_folder_that_is_only_behind_needs_no_force(hub, ada, bo):
    pull(REPO, bo)
    take_down(ada, "refused", "rows")
    release_of(ada, [paper("new", year=2025)])
    push(ada, REPO)
    assert f"run `diagrambank pull {REPO} --out {bo}`, and push" in run("push", REPO, "--release", bo).output
    assert pull(REPO, bo).papers_removed == []
    assert "(1, such as new): if they are yours" in run("pull", f"{REPO}@v1", "--out", bo).output


def test_the_index_forgets_an_image_that_a_pull_removes_without_a_takedown(hub, ada, bo):
    pull(REPO, bo)
    (bo / ".index").mkdir()
    kept, lost = sha256(picture("old/1")), sha256(picture("middle/1"))
    Cache(bo / ".index").put([(THUMBNAIL, kept, b"small"), (THUMBNAIL, lost, b"small")])
    release_of(ada, [paper("middle", year=2023, license=None)])
    push(ada, REPO)
    run("pull", REPO, "--out", bo)
    assert Cache(bo / ".index").keys(THUMBNAIL) == {kept}


def test_a_damaged_table_of_papers_is_fetched_again(hub, ada):
    (ada / Release.open(ada).manifest.files["papers"].path).write_bytes(b"x")
    pull(REPO, ada)
    assert verify(ada) == []


def test_an_export_of_an_old_revision_honours_later_takedowns(hub, ada):
    take_down(ada, "seen")
    take_down(ada, "middle", "rows")
    push(ada, REPO)
    for revision in ("v1", "v2"):
        assert run("export", "jsonl", "--release", f"{REPO}@{revision}", "--out", revision).exit_code == 0
    old, new = (files_of(Path(name)) | {"README.md": b""} for name in ("v1", "v2"))
    assert old == new and picture("old/1") in old.values() and picture("seen/1") not in old.values()


def withdraw(folder, paper_id):
    release = Release.open(folder)
    amend(release, {paper_id: corrected(release.papers[paper_id], {"license": None})})


@pytest.fixture
def withheld(ada, tmp_path, monkeypatch):
    """The images of v1 that v2 withholds. The test then runs where none of Ada's folders is in sight."""
    take_down(ada, "seen")
    take_down(ada, "refused", "rows")
    withdraw(ada, "middle")
    push(ada, REPO)
    (far := tmp_path / "far/away").mkdir(parents=True)
    monkeypatch.chdir(far)
    return {picture("seen/1"), picture("refused/1"), picture("middle/1")}


def test_a_pinned_pull_is_that_release_and_lets_out_nothing_withheld_since(hub, withheld):
    assert "by a takedown or a withdrawn licence: 3." in run("pull", f"{REPO}@v1").output
    assert visible(files_of(Path("diagrambank"))) == visible(hub.files(REPO, "v1"))
    moved = Path("diagrambank").rename("../moved")

    assert run("export", "jsonl", "--release", moved, "--out", "rows").exit_code == 0
    exported = set(files_of(Path("rows")).values())
    assert picture("old/1") in exported and exported.isdisjoint(withheld)
    assert "seen, refused, middle" in run("push", "other/copy", "--release", moved).output
    pushed = images_in(hub.files("other/copy").values())
    assert picture("old/1") in pushed and pushed.isdisjoint(withheld)


@pytest.mark.parametrize("by", ["build", "hydrate"])
def test_a_private_copy_of_a_pinned_pull_shares_nothing_withheld_since(hub, withheld, by, monkeypatch):
    pull(REPO, private := Path("diagrambank"), revision="v1")
    if by == "build":
        release_of(private, [paper("unlicensed", license=None, year=2022)], kind="private")
    else:
        monkeypatch.setattr(Recovery, "want", lambda self, wanted: None)
        hydrate(Options(Path("diagrambank"), private := Path("../full"), workers=1))
        shutil.rmtree("diagrambank")
    assert run("share", private, "--out", "public").exit_code == 0
    shared = images_in(files_of(Path("public")).values())
    assert picture("old/1") in shared and shared.isdisjoint(withheld)


def test_pulling_a_tag_again_learns_what_was_withheld_meanwhile(hub, ada, tmp_path, monkeypatch):
    (far := tmp_path / "far/.diagrambank").mkdir(parents=True)
    monkeypatch.chdir(far.parent)
    assert pull(f"{REPO}@v1", Path("diagrambank"), metadata_only=True).withheld_since == 0
    withdraw(ada, "middle")
    push(ada, REPO)
    assert pull(f"{REPO}@v1", Path("diagrambank"), metadata_only=True).withheld_since == 1
    assert run("export", "jsonl", "--out", "rows").exit_code == 0
    assert picture("middle/1") not in files_of(Path("rows")).values()
    assert pull(REPO, Path("diagrambank"), metadata_only=True).withheld_since == 0


def test_one_config_is_enough_for_datasets_to_load_it(hub, ada, bo):
    done = pull(REPO, bo, configs=["high_confidence"])
    assert done.absent and not any("rejected" in path for path in sent(hub))
    assert verify(bo) == []
    assert len(datasets.load_dataset(str(bo), "high_confidence")["train"]) == 4


def test_a_new_laptop_adds_a_year_with_only_the_metadata(hub, ada, bo):
    before = hub.files(REPO)
    pull(REPO, bo, metadata_only=True)
    release = release_of(bo, [paper("new", {"looks": "old/1"}, {}, year=2025)])
    assert rows_of(release, "duplicate_of")["new_fig1"]["duplicate_of"] == "old_fig1"
    push(bo, REPO)
    assert sent(hub) == set()
    assert image_shards(before) < image_shards(hub.files(REPO))

    must_change = release.shard_of["middle_fig1"]
    release_of(bo, [paper("late", year=2023)])
    push(bo, REPO)
    assert sent(hub) == {must_change.path}
    pull(REPO, ada)
    assert len(diagrambank.load(source=ada)["train"]) == 8


def test_a_partial_copy_can_start_a_mirror(hub, ada, bo):
    pull(REPO, bo, metadata_only=True)
    push(bo, "lab/mirror")
    card = hub.files(REPO)["README.md"].replace(REPO.encode(), b"lab/mirror")
    assert hub.files("lab/mirror") == hub.files(REPO) | {"README.md": card}


def test_two_maintainers_keep_each_others_rows_takedowns_and_overrules(hub, ada, bo):
    amend(Release.open(ada), overrules={"old_fig1": "dropped", "old_fig2": "dropped"})
    push(ada, REPO)
    pull(REPO, bo, metadata_only=True)
    amend(release_of(ada, [paper("adas", year=2025)]), overrules={"old_fig1": "dropped"})
    take_down(ada, "seen")
    push(ada, REPO)
    rescuing = {"old_fig2": "dropped", "old_fig3": "kept"}
    release_of(bo, [few_papers()[0], paper("bos", year=2025)], overrules=rescuing)
    take_down(bo, "middle")

    with pytest.raises(UserError, match="has changed since"):
        push(bo, REPO)
    before = files_of(bo)
    with pytest.raises(UserError, match="work that was not pushed"):
        pull(REPO, bo)
    assert files_of(bo) == before
    forced = pull(REPO, bo, metadata_only=True, force=True)
    assert forced.unpushed and forced.papers_removed == ["bos"]
    release_of(bo, [paper("bos", year=2025)])
    push(bo, REPO)

    pull(REPO, ada)
    release = Release.open(ada)
    assert {"adas", "bos"} <= release.papers.keys() and verify(ada) == []
    assert [takedown.target for takedown in release.manifest.takedowns] == ["seen", "middle"]
    assert release.manifest.overrules == {"old_fig3": "kept"}  # each undid one of the other two
    for files in (files_of(ada), files_of(bo), hub.files(REPO)):
        assert images_in(files.values()).isdisjoint({picture("seen/1"), picture("middle/1")})


def test_an_old_revision_brings_back_nothing_that_the_folder_knows_was_taken_down(hub, ada):
    take_down(ada, "seen")
    push(ada, REPO)
    pull(REPO, ada, revision="v1")
    assert picture("seen/1") not in images_in(files_of(ada).values())
    assert verify(ada) == []


def test_private_work_and_other_folders_stay_and_the_sample_gives_way(hub, ada, tmp_path):
    private = release_of(tmp_path / "private", [paper("secret")], kind="private").folder
    before = files_of(private)
    assert "holds a private release" in run("pull", REPO, "--out", private).output
    assert files_of(private) == before
    (tmp_path / "thesis").mkdir()
    (tmp_path / "thesis/README.md").write_text("mine")
    assert "other than a release" in run("pull", REPO, "--out", "thesis", "--force").output
    sample = release_of(tmp_path / "sample", [paper("made_up")], kind="sample").folder
    pull(REPO, sample)
    assert visible(files_of(sample)) == visible(files_of(ada))


def test_a_failed_pull_changes_nothing_and_a_rerun_fetches_only_the_rest(hub, ada, bo):
    pull(REPO, bo, metadata_only=True)
    before = visible(files_of(bo))
    last = Release.open(bo).manifest.shards[-1].path
    hub.before = lambda method, path: ({"error": "down"}, 400) if path.endswith(last) else None
    with pytest.raises(UserError, match=last):
        pull(REPO, bo)
    assert visible(files_of(bo)) == before
    hub.before = lambda method, path: None
    hub.forget_traffic()
    pull(REPO, bo)
    assert sent(hub) == {last}


class Killed(BaseException):
    pass


def test_a_kill_around_the_commit_leaves_the_old_release_or_the_new(hub, ada, bo, tmp_path, monkeypatch):
    pull(REPO, bo, metadata_only=True)
    old_commit = hub.head(REPO)
    release_of(ada, [paper("new", year=2025)])
    push(ada, REPO)
    old = take_down(bo, "middle").sha256
    replace = Path.replace
    for target, landed in [("README.md", False), (".origin.json", True)]:

        def die(source, destination, target=target):
            if destination == bo / target:
                raise Killed
            return replace(source, destination)

        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(Path, "replace", die)
            pull(REPO, bo, metadata_only=True, force=True)
        release = Release.open(bo)
        assert (release.sha256 != old, release.origin.commit != old_commit) == (landed, landed)
        assert len(release.manifest.takedowns) == 1 and verify(bo) == []
    assert push(bo, REPO).tag == "v3"


def listing(path):
    return lambda manifest: manifest["files"].update(extra={"path": path, "sha256": "0" * 64, "bytes": 1})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest.update(format=99), "manifest.json has format 99, newer than"),
        (lambda manifest: manifest.pop("counts"), "manifest.json is not a DiagramBank manifest"),
        (listing("../outside.txt"), "manifest.json lists '../outside.txt'"),
        (listing("/outside.txt"), "manifest.json lists '/outside.txt'"),
        (listing("diagrambank.py"), "manifest.json lists 'diagrambank.py'"),
        (listing("README.md"), "manifest.json lists 'README.md'"),
        (listing("assets/lost.png"), "assets/lost.png is missing"),
    ],
)
def test_a_bad_manifest_is_refused_by_name(hub, ada, bo, change, cause):
    hub.put(REPO, edited(hub.files(REPO), change))
    result = run("pull", REPO, "--out", bo)
    assert result.exit_code == 1 and f"{REPO}/{cause}" in result.output
    assert not bo.exists()


def test_a_damaged_file_is_refused_by_name(hub, ada, bo):
    shard = Release.open(ada).manifest.shards[-1]
    hub.repos[REPO].blobs[shard.sha256] = b"x" * shard.bytes
    with pytest.raises(UserError, match=f"{shard.path} from {REPO} does not match its hash"):
        pull(REPO, bo)
    assert Release.at(bo) is None


def test_a_release_that_breaks_its_own_rules_is_refused(hub, ada, bo):
    hub.put(REPO, edited(hub.files(REPO), lambda manifest: manifest["counts"].update(papers=99)))
    with pytest.raises(UserError, match="failed verification"):
        pull(REPO, bo)
    assert Release.at(bo) is None


def test_wrong_names_are_explained(hub, ada, monkeypatch):
    hub.put("lab/other", {"README.md": b"hello"})
    for arguments, cause in [
        (["lab/nothing"], "no such dataset"),
        (["lab/other"], "has no manifest.json"),
        ([REPO, "--revision", "v9"], "no such revision"),
        ([f"{REPO}@v1", "--revision", "v9"], "either after the @"),
        ([REPO, "--config", "holdout_icml"], "it has "),
    ]:
        assert cause in run("pull", *arguments).output
    monkeypatch.setattr(remote, "MAX_OUTLINE_BYTES", 100)
    assert "over the limit" in run("pull", REPO).output
    assert not Path("diagrambank").exists()
