import json
import shutil
import tempfile
from itertools import combinations, count
from pathlib import Path

import jsonschema
import pyarrow.parquet as pq
import pybtex.database
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diagrambank import layout
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import locked
from diagrambank_release.format.manifest import Manifest
from diagrambank_release.format.release import Release
from diagrambank_release.reports.verify import verify
from diagrambank_release.write import plan
from diagrambank_release.write import transaction as draft
from made_up_rows import PLOT, corpus, files_of, paper, release_of, rows_of

SCHEMA = Path(__file__).parents[2] / "manifests" / "manifest.schema.json"


def shards_of(release):
    return {shard.path for shard in release.manifest.shards}


def test_the_bytes_do_not_depend_on_order_or_history(tmp_path):
    papers = corpus()
    release_of(tmp_path / "at_once", papers)
    release_of(tmp_path / "in_steps", papers[:19:-1])
    release_of(tmp_path / "in_steps", papers[:20])
    assert files_of(tmp_path / "in_steps") == files_of(tmp_path / "at_once")


def test_a_later_year_rewrites_no_shard_and_moves_no_split(tmp_path):
    before = release_of(tmp_path / "bank", corpus())
    dates = {path: (before.folder / path).stat().st_mtime_ns for path in shards_of(before)}
    after = release_of(tmp_path / "bank", [paper("new", year=2030, venue="Another")])

    assert dates == {path: (after.folder / path).stat().st_mtime_ns for path in dates}
    assert (
        after.manifest.temporal
        == before.manifest.temporal
        == {"validation": (2023, 2023), "test": (2024, 2024)}
    )


def test_the_temporal_split_waits_for_a_year_to_train_on(tmp_path):
    assert (
        release_of(tmp_path / "bank", [paper("a", year=2024), paper("b", year=2025)]).manifest.temporal
        is None
    )
    assert release_of(tmp_path / "bank", [paper("c", year=2026)]).manifest.temporal["test"] == (2026, 2026)


def test_each_image_is_stored_once_in_small_row_groups(tmp_path):
    release = release_of(tmp_path / "bank", [paper("big", *[{}] * 250, PLOT)])
    [shard] = [shard for shard in release.manifest.shards if shard.images]
    groups = pq.read_metadata(release.folder / shard.path).to_dict()["row_groups"]
    assert [group["num_rows"] for group in groups] == [100, 100, 50]


def test_one_more_paper_changes_one_of_the_capped_shards(tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "MAX_SHARD_BYTES", 100_000)
    before = release_of(tmp_path / "bank", [paper(f"p{n}") for n in range(60)])
    after = release_of(tmp_path / "bank", [paper("late")])

    assert len(shards_of(before)) > 10
    assert len(shards_of(before) - shards_of(after)) == 2  # one with images, one of candidates
    assert verify(after.folder) == []


def test_duplicates_point_at_the_earliest_kept_figure_of_an_accepted_paper(tmp_path):
    same = {"looks": "x"}
    papers = [
        paper("refused", same, year=2018, decision="rejected"),
        paper("dropped", same | {"fate": "dropped"}, year=2019),
        paper("first", same, same, year=2020),
        paper("later", same, same | {"width": 40}, year=2021),
        paper("undated", same, year=None),
    ]
    rows = rows_of(release_of(tmp_path / "bank", papers), "duplicate_of")
    assert {figure_id for figure_id, row in rows.items() if row["duplicate_of"] != "first_fig1"} == {
        "first_fig1",
        "first_fig2",
        "later_fig2",
    }


def test_an_overrule_is_a_path_of_its_own_and_can_be_undone(tmp_path):
    before = files_of(release_of(tmp_path / "bank", papers := [paper("a", {}, PLOT)]).folder)
    release = release_of(tmp_path / "bank", papers, overrules={"a_fig1": "dropped", "a_fig2": "kept"})
    rows = rows_of(release, "cascade_path", "overruled")

    assert [row["cascade_path"] for row in rows.values()] == ["maintainer_dropped", "maintainer_kept"]
    assert rows["a_fig1"]["overruled"] == {"fate": "kept", "cascade_path": "head_confident"}
    assert verify(release.folder) == []
    assert files_of(release_of(tmp_path / "bank", [], overrules={}).folder) == before


PAPERS = st.lists(
    st.tuples(
        st.lists(
            st.fixed_dictionaries(
                {"looks": st.sampled_from("uvwxyz"), "fate": st.sampled_from(["kept", "kept", "dropped"])}
            ),
            min_size=1,
            max_size=2,
        ),
        st.fixed_dictionaries(
            {
                "title": st.sampled_from(["Tiny Nets", "TINY-NETS", "Big Nets", "Wide Nets", None]),
                "authors": st.sampled_from([["Ann Lee"], ["Bo Wu"]]),
                "venue": st.sampled_from(["A", "B", None]),
                "year": st.sampled_from([2020, 2021, 2022, None]),
                "decision": st.sampled_from([None, "accepted", "rejected"]),
                "license": st.sampled_from([None, "CC0-1.0", "CC-BY-NC-4.0"]),
            }
        ),
    ),
    min_size=4,
    max_size=10,
)


@settings(max_examples=25)
@given(PAPERS)
def test_no_corpus_leaks_across_a_split_or_through_the_gate(drawn):
    with tempfile.TemporaryDirectory() as folder:
        papers = [paper(f"p{n}", *figures, **columns) for n, (figures, columns) in enumerate(drawn)]
        release = release_of(Path(folder, "bank"), papers)
        rows = {s.path: pq.read_table(release.folder / s.path).to_pylist() for s in release.manifest.shards}
        assert verify(release.folder) == []

    def identities(shards):
        for row in (row for shard in shards for row in rows[shard["path"]]):
            yield from (row["paper_id"], row["image_hash"])
            if row["title"]:
                yield row["title"].lower().replace("-", " "), row["authors"][0]

    assert all(row["license"] == "CC0-1.0" for shard in rows.values() for row in shard if row["image"])
    for splits in layout(release.manifest.model_dump()).values():
        for a, b in combinations(splits.values() if "test" in splits else (), 2):
            assert set(identities(a)).isdisjoint(identities(b))


def test_a_first_build_that_is_killed_can_be_run_again(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(draft, "render_card", lambda *_: die_after(0, patch) or "")
        with pytest.raises(Killed):
            release_of(tmp_path / "bank", [paper("a")])
    assert (tmp_path / "bank" / "data").exists() and Release.at(tmp_path / "bank") is None
    assert verify(release_of(tmp_path / "bank", [paper("b")]).folder) == []


def test_a_kill_at_any_step_leaves_a_whole_release_and_a_rerun_finishes(tmp_path, monkeypatch):
    first, second = [paper("a")], [paper("b", license=None)]
    old = release_of(tmp_path / "unbroken", first).sha256
    new = release_of(tmp_path / "unbroken", second).sha256
    seen = set()
    for step in count():
        folder = release_of(tmp_path / f"killed{step}", first).folder
        with monkeypatch.context() as patch:
            die_after(step, patch)
            try:
                release_of(folder, second)
            except Killed:
                pass
            else:
                break
        assert verify(folder) == []
        seen.add(Release.open(folder).sha256)
        assert files_of(release_of(folder, second).folder) == files_of(tmp_path / "unbroken")
    assert seen == {old, new}


class Killed(BaseException):
    pass


def die_after(steps, patch):
    """From that many renames and removals on, none works, as for a process that is dead."""

    clock = count()

    def mortal(operation):
        def run(*args, **kwargs):
            if next(clock) >= steps:
                raise Killed
            return operation(*args, **kwargs)

        return run

    patch.setattr(Path, "replace", mortal(Path.replace))
    patch.setattr(Path, "unlink", mortal(Path.unlink))
    patch.setattr("diagrambank_release.write.transaction.shutil.rmtree", mortal(shutil.rmtree))


def test_two_writers_cannot_share_a_release(tmp_path):
    release_of(tmp_path / "bank", [paper("a")])
    with locked(tmp_path / "bank"), pytest.raises(UserError, match="another diagrambank command"):
        release_of(tmp_path / "bank", [paper("b")])


def test_a_lost_shard_is_written_again(tmp_path):
    release = release_of(tmp_path / "bank", papers := [paper("a")])
    before = files_of(release.folder)
    (release.folder / next(shard.path for shard in release.manifest.shards if shard.images)).unlink()
    assert files_of(release_of(tmp_path / "bank", papers).folder) == before


def test_the_manifest_fits_its_published_schema(tmp_path):
    release = release_of(tmp_path / "bank", corpus())
    schema = json.loads(SCHEMA.read_text())
    assert schema == Manifest.model_json_schema(), "run scripts/write_schema.py"
    jsonschema.validate(json.loads((release.folder / "manifest.json").read_text()), schema)


def test_hostile_text_stays_text_in_paths_the_card_and_the_bibliography(tmp_path):
    hostile = "../{{ 7*7 }} | <script>\n---\n} 100% \\input{x} & [a](b)"
    given_twice = "@misc{same, title={T}}"
    papers = [
        paper("a", title=hostile, venue=hostile, authors=[hostile, "Smith and Sons"]),
        paper("b", bibtex=given_twice, venue="会议"),
        paper("c", bibtex=given_twice),
    ]
    release = release_of(tmp_path / "we[i]rd' year=1", papers)
    entries = pybtex.database.parse_file(release.folder / "references.bib").entries

    assert verify(release_of(release.folder, [paper("d")]).folder) == []
    assert "<script>" not in (release.folder / "README.md").read_text()
    assert list(entries)[1:] == ["same_3e23e81600", "same_2e7d2c03a9"]
    assert len(next(iter(entries.values())).persons["author"]) == 2
    assert "\\input" not in next(iter(entries.values())).fields["title"]
