import json
import shutil

from diagrambank_release.format.release import Release
from diagrambank_release.reports.diff import diff
from diagrambank_release.write.assemble import amend
from hub_steps import REPO, run, take_down
from made_up_rows import paper, release_of


def test_every_kind_of_change_is_found_without_fetching_an_image(hub, ada):
    assert run("diff", REPO, ada).output.startswith("Both are release")
    before = Release.open(ada).manifest.listed()
    changed = [paper("unlicensed", license="MIT", year=2022), paper("middle", venue="Demo Vision", year=2023)]
    release_of(ada, [*changed, paper("new", venue="Fresh")])
    after = take_down(ada, "refused", "rows").manifest.listed()

    found = json.loads(run("diff", f"{REPO}@v1", ada, "--json").output)
    assert (found["papers"]["added"], found["papers"]["removed"]) == (["new"], ["refused"])
    assert (found["rows"]["added"], found["rows"]["removed"]) == (["new_fig1"], ["refused_fig1"])
    assert found["rows"]["changed"].keys() == {"unlicensed_fig1", "middle_fig1"}
    assert found["rows"]["changed"]["middle_fig1"] == ["venue", "bibtex"]
    assert found["relicensed"] == {"unlicensed": [None, "MIT"]}
    assert found["licenses"] == {"MIT": [0, 1], "unknown": [1, 0]}
    assert (found["configs"]["added"], found["configs"]["removed"]) == (["holdout_fresh"], ["rejected"])
    assert found["sizes"]["cascade_release/train"] == [{"rows": 5, "images": 4}, {"rows": 6, "images": 6}]
    assert found["moved"].keys() == {"holdout_demo_vision", "holdout_mockml"}
    assert found["moved"]["holdout_demo_vision"]["middle_fig1"][1] == "test"
    assert found["settings"] == ["takedowns"]
    assert found["bytes"]["added"] == sum(file.bytes for file in set(after) - set(before))
    assert found["bytes"]["removed"] == sum(file.bytes for file in set(before) - set(after))
    assert not any(path.count("/") == 3 for path, _ in hub.sent)
    assert "unknown → MIT (1): unlicensed" in run("diff", REPO, ada).output


def test_moving_the_temporal_years_moves_rows_whose_shards_stay(unpushed, bo):
    later = {"validation": (2024, 2024), "test": (2025, 2025)}
    old = release_of(unpushed, [paper("new", year=2025)])
    found = diff(old, amend(Release.open(shutil.copytree(unpushed, bo)), temporal=later))
    assert not found.rows.changed
    assert found.moved["temporal"] == {
        "middle_fig1": ("validation", "train"),
        "new_fig1": (None, "test"),
        "seen_fig1": ("test", "validation"),
    }


def test_an_empty_list_differs_from_null(tmp_path):
    a = release_of(tmp_path / "a", [paper("one", {"figure_context": []})])
    b = release_of(tmp_path / "b", [paper("one", {"figure_context": None})])
    assert diff(a, b).rows.changed == {"one_fig1": ["figure_context"]}


def test_a_damaged_shard_or_a_wrong_name_is_explained(hub, unpushed, bo):
    changed = release_of(shutil.copytree(unpushed, bo), [paper("new", year=2025)])
    shard = next(shard for shard in changed.manifest.shards if "mockml-2025" in shard.path)
    (bo / shard.path).write_bytes(b"x" * shard.bytes)
    assert f"{shard.path} does not match its hash" in run("diff", unpushed, bo).output
    assert "no release at" in run("diff", "nowhere", bo).output


def test_one_of_a_kind_is_singular(tmp_path):
    a = release_of(tmp_path / "a", [paper("one")])
    b = release_of(tmp_path / "b", [paper("one", {}, {}, license="MIT")])
    lines = list(diff(a, b).lines())
    assert "  cascade_release/train: 1 row, 1 image → 2 rows, 2 images" in lines
    assert "  MIT: 0 → 1 paper" in lines
