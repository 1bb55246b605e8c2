"""The plan works on columns and never compares all pairs. Here it is held to rules that do, row by row."""

import random
import tempfile
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diagrambank import FIGURE_FEATURES, REJECTIONS, VIEWS, cell_of
from diagrambank_release.duplicates import near_duplicates, versions
from diagrambank_release.format.manifest import ReleaseSettings, hash_bits
from diagrambank_release.maintain.removal import take_down
from diagrambank_release.metadata.policy import LicensePolicy
from diagrambank_release.write import changes, join, plan
from made_up_rows import files_of, paper, release_of


def hash_of(cluster, flips, seed):
    """`flips` bits from the cluster's centre, so that two of a cluster lie on either side of the limit."""
    flipped = sum(1 << bit for bit in random.Random(seed).sample(range(256), flips))
    return f"{random.Random(cluster).getrandbits(256) ^ flipped:064x}"


HASHES = st.builds(hash_of, st.integers(0, 1), st.sampled_from([0, 0, 3, 16, 18, 32, 33]), st.integers(0, 9))
FINGERPRINT_COLUMNS = {"image_hash": HASHES | HASHES | st.none(), "width": st.sampled_from([20, 20, 23, 24])}
FIGURES = st.fixed_dictionaries(
    {
        **FINGERPRINT_COLUMNS,
        "fate": st.sampled_from(["kept", "kept", "dropped"]),
        "clip_label": st.sampled_from(["diagram", "plot"]),
        "clip_confidence": st.sampled_from([0.5, 0.7, 0.85]),
        "reproduced": st.sampled_from([False, False, True]),
    }
)
COLUMNS = st.fixed_dictionaries(
    {
        "title": st.sampled_from(["Tiny Nets", "TINY-NETS", "Big Nets", None]),
        "authors": st.sampled_from([["Ann Lee"], ["Bo Wu"], ["Bo Wu", "Ann Lee"], None]),
        "venue": st.sampled_from(["A", None]),
        "year": st.sampled_from([2020, 2021, None]),
        "decision": st.sampled_from([None, "accepted", "rejected"]),
        "license": st.sampled_from([None, "CC0-1.0", "CC0-1.0"]),
    }
)
PAPERS = st.lists(st.tuples(st.lists(FIGURES, min_size=1, max_size=3), COLUMNS), min_size=3, max_size=9).map(
    lambda drawn: [paper(f"p{n}", *figures, **columns) for n, (figures, columns) in enumerate(drawn)]
)


def are_duplicates(a, b):
    bands = (slice(at, at + 4) for at in range(0, 64, 4))
    return near_duplicates.near_identical(a, b) and any(
        a["image_hash"][at] == b["image_hash"][at] for at in bands
    )


def status_by_brute_force(papers):
    rows = [row | figure | {"repeat": None} for row in papers for figure in row["figures"]]
    shown = [row for row in rows if any(holds(cell_of(row)) for holds in VIEWS.values())]
    shown.sort(
        key=lambda r: (r["decision"] in REJECTIONS, r["fate"] != "kept", r["year"] or 9999, r["figure_id"])
    )
    ranked = list({row["paper_id"]: row for row in shown}.values())

    def is_later(row):
        (title, surname), place = (
            versions.work_of(row),
            [r["paper_id"] for r in ranked].index(row["paper_id"]),
        )
        earlier = map(versions.work_of, ranked[:place])
        anyone = (title, None) in map(versions.work_of, papers)  # an anonymous one joins all its namesakes
        return title and any(t == title and (anyone or surname == s) for t, s in earlier)

    def own(row):
        return "unknown_license" if not row["license"] else "reproduced" if row["reproduced"] else None

    def repeats_closed(row, other):
        is_copy = row["year"] and other["year"] and other["year"] > row["year"]
        strangers = set(row["authors"] or ()).isdisjoint(other["authors"] or ())
        return (
            own(other) and are_duplicates(row, other) and not is_copy and (other["reproduced"] or strangers)
        )

    for row in rows:
        seen = row["image_hash"] in {other["image_hash"] for other in shown}
        closed = seen and any(repeats_closed(row, other) for other in rows)
        row.update(duplicate_of=None, restriction=own(row) or ("repeats_restricted" if closed else None))
    for at, row in enumerate(shown):
        first = next(
            (o for o in shown[:at] if o["paper_id"] != row["paper_id"] and are_duplicates(row, o)), None
        )
        if first and VIEWS["cascade_release"](cell_of(first)):
            row["duplicate_of"] = first["figure_id"]
        row["repeat"] = "figure" if first else "paper" if is_later(row) else None
    return rows, shown


@settings(max_examples=60)
@given(PAPERS)
def test_each_rows_status_and_shards_are_those_of_the_rules(papers):
    figures = pa.Table.from_pylist(
        [f for row in papers for f in row["figures"]], FIGURE_FEATURES.arrow_schema
    )
    terms = ReleaseSettings(kind="public", recipe=None, recipes={})
    resolved = plan.resolve(
        figures.select(plan.FIGURE_FACTS), {row["paper_id"]: row for row in papers}, terms
    )
    rows, shown = status_by_brute_force(papers)

    names = ["figure_id", "duplicate_of", "repeat", "restriction"]
    assert resolved.select(names).to_pylist() == [{name: row[name] for name in names} for row in rows]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plan, "MAX_SHARD_BYTES", 20_000)
        held = [(shard, rows[at]) for shard in plan.cut(resolved) for at in shard.places]
    assert all(hash_bits(row["paper_id"]).startswith(shard.prefix) for shard, row in held)
    assert sorted((row["figure_id"], repr(shard.cell)) for shard, row in held) == sorted(
        [(row["figure_id"], "None") for row in rows] + [(r["figure_id"], repr(cell_of(r))) for r in shown]
    )


@settings(max_examples=3)
@given(PAPERS, COLUMNS, st.sampled_from(["images", "rows"]))
def test_shards_that_are_taken_as_they_are_would_have_hashed_the_same(papers, edit, removes):
    def history(folder):
        figures = [f["figure_id"] for row in papers for f in row["figures"]]
        yield release_of(folder, papers[1:])
        yield release_of(folder, papers[:1])
        yield release_of(folder, papers, overrules=dict.fromkeys(figures[::3], "dropped"))
        yield release_of(folder, [papers[1] | edit])
        yield take_down(folder, "p2_fig1", "asked", removes).release
        yield release_of(folder, [], licenses=LicensePolicy(quotations=False))

    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        quick = [files_of(release.folder) for release in history(Path(scratch, "quick"))]
        patch.setattr(changes, "_as_released", lambda *_: ())
        assert quick == [files_of(release.folder) for release in history(Path(scratch, "thorough"))]


def test_one_more_paper_hashes_only_the_figures_that_share_its_shards(tmp_path, monkeypatch):
    release_of(tmp_path / "bank", [paper("a", year=2020), paper("b", year=2021)])
    hashed, digests = [], changes.Figures.digests
    monkeypatch.setattr(changes.Figures, "digests", lambda *a: hashed.append(digests(*a)) or hashed[-1])
    release_of(tmp_path / "bank", [paper("c", year=2021)])
    assert [sorted(ids) for ids in hashed] == [["b_fig1", "c_fig1"]]


def test_the_bytes_do_not_depend_on_how_many_rows_are_sorted_at_once(tmp_path, monkeypatch):
    papers = [paper(f"p{n}", {"page": 2}, {"page": 1}, year=2020 + n % 3) for n in range(7)]
    release_of(tmp_path / "whole", papers)
    monkeypatch.setattr(join, "ROWS_PER_LOT", 5)
    release_of(tmp_path / "dealt", papers[3:])
    assert files_of(release_of(tmp_path / "dealt", papers[:3]).folder) == files_of(tmp_path / "whole")
