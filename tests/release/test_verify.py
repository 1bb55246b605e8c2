import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from diagrambank import sha256
from diagrambank_common.errors import UserError
from diagrambank_release.format.parquet import filled, parquet_bytes
from diagrambank_release.format.release import Release
from diagrambank_release.reports.verify import verify
from made_up_rows import PLOT, paper, picture, release_of


@pytest.fixture
def release(tmp_path):
    return release_of(
        tmp_path / "bank", [paper("open", {}, PLOT), paper("closed", license=None, venue="Other")]
    )


def reseal(release, change):
    """Change the manifest as a forger would, so that the card still names it."""
    manifest = json.loads((release.folder / "manifest.json").read_text())
    change(manifest)
    (release.folder / "manifest.json").write_bytes(data := json.dumps(manifest).encode())
    card = release.folder / "README.md"
    card.write_text(card.read_text().replace(release.sha256, sha256(data)))


def forge(release, prefix, change):
    """Change a shard's rows, and its hash in the manifest to match."""
    [path] = [shard.path for shard in release.manifest.shards if shard.path.startswith(prefix)]
    pq.write_table(change(pq.read_table(release.folder / path)), forged := io.BytesIO())
    (release.folder / path).write_bytes(forged.getvalue())
    reseal(
        release,
        lambda m: next(s for s in m["shards"] if s["path"] == path).update(sha256=sha256(forged.getvalue())),
    )


def setting(**columns):
    return lambda table: pa.Table.from_pylist([row | columns for row in table.to_pylist()], table.schema)


@pytest.mark.parametrize(
    ("prefix", "change", "fault"),
    [
        (
            "data/other",
            setting(image={"bytes": picture("x"), "path": None}),
            "holds its image, which the licence gate",
        ),
        ("data/candidates/other", setting(figure_text="words"), "holds its figure_text"),
        ("data/other", setting(section_text="1 Method"), "holds its section_text"),
        ("data/other", setting(redistributable=True, license="MIT"), "wrong license, redistributable"),
        ("data/mockml", setting(image=None), "lacks its image"),
        ("data/mockml", setting(year=1999), "wrong year, as on open_fig1"),
        ("data/mockml", setting(paper_id="closed"), "paper closed is in both train and test"),
        ("data/mockml", lambda table: pa.concat_tables([table, table]), "in it 2 times, not 1"),
        ("data/mockml", lambda table: table.drop_columns("tldr"), "declared columns"),
    ],
)
def test_forged_rows_are_caught_even_with_the_right_hash(release, prefix, change, fault):
    forge(release, prefix, change)
    assert fault in "\n".join(verify(release.folder))


def test_a_footer_that_calls_a_column_empty_is_not_believed():
    honest = bytes(parquet_bytes([{"svg": "withheld"}], pa.schema([("svg", pa.string())])))
    before, _, after = honest.rpartition(b"\x36\x00")  # Thrift for a null count of 0
    file = pq.ParquetFile(io.BytesIO(before + b"\x36\x02" + after))
    assert file.metadata.row_group(0).column(0).statistics.null_count == 1
    assert filled(file, ["svg"])["svg"].tolist() == [True]


def test_damaged_missing_and_stray_files_are_named(release):
    assert verify(release.folder) == []
    (release.folder / "data" / "figure.png").write_bytes(picture("closed/1"))
    assert "figure.png is not in the manifest" in verify(release.folder)[0]

    (release.folder / release.manifest.shards[0].path).write_bytes(b"PAR1")
    (release.folder / "references.bib").unlink()
    missing, damaged = verify(release.folder)
    assert "references.bib is missing" in missing
    assert f"{release.manifest.shards[0].path} does not match its hash" in damaged


def test_wrong_counts_are_caught(release):
    reseal(release, lambda manifest: manifest["counts"]["fates"].update(kept=57_100))
    assert verify(release.folder) == ["manifest.json: its counts are not those of the rows"]


def test_a_missing_card_is_named_by_readers_and_writers(release):
    (release.folder / "README.md").unlink()
    for read in (verify, Release.at):
        with pytest.raises(UserError, match=r"README\.md is missing: restore it"):
            read(release.folder)


def test_a_card_with_other_splits_is_caught(release):
    card = release.folder / "README.md"
    card.write_text(card.read_text().replace("split: test", "split: validation"))
    assert "README.md does not list" in verify(release.folder)[0]


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        (lambda manifest: manifest.update(format=99), "upgrade diagrambank"),
        (lambda manifest: manifest["shards"][0].update(path="data/../../x.parquet"), "not a path inside"),
        (lambda manifest: manifest["files"]["papers"].update(path="/etc/x.parquet"), "not a path inside"),
        (lambda manifest: manifest.update(kind="secret"), "not a DiagramBank manifest: kind"),
        (lambda manifest: manifest.pop("shards"), "not a DiagramBank manifest"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(release, change, refusal):
    reseal(release, change)
    with pytest.raises(UserError, match=refusal):
        verify(release.folder)


def test_an_edited_manifest_is_refused(release):
    with (release.folder / "manifest.json").open("a") as manifest:
        manifest.write(" ")
    with pytest.raises(UserError, match=r"not the one that README\.md names"):
        verify(release.folder)
