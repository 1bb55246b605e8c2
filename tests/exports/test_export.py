import io
import json
import shutil
from pathlib import Path

import datasets
import duckdb
import pyarrow as pa
import pytest
import webdataset
from PIL import Image

import diagrambank
from diagrambank_common.errors import UserError
from diagrambank_release.exports.export import export
from diagrambank_release.exports.formats import DuckDB, JsonLines, WebDataset, columns_of
from diagrambank_release.exports.rows import Selection
from diagrambank_release.format.release import Release
from diagrambank_release.hub.push import push
from fake_hub import serving
from hub_steps import REPO, run, take_down
from made_up_rows import files_of, picture


def pixels(image):
    image = Image.open(io.BytesIO(image)) if isinstance(image, bytes) else image
    return image and image.convert("RGB").tobytes()


def read_webdataset(out):
    for tar in sorted(out.glob("*.tar")):
        for sample in webdataset.WebDataset(str(tar), shardshuffle=False).decode("pil"):
            assert sample["txt"] == sample["json"]["figure_caption"]
            yield tar.name.partition("-")[0], sample["json"], sample.get("webp") or sample["png"]


def read_imagefolder(out):
    for split, rows in datasets.load_dataset("imagefolder", data_dir=str(out)).items():
        yield from ((split, row, row["image"]) for row in rows)


def read_jsonl(out):
    for path in out.glob("*.jsonl"):
        for row in map(json.loads, path.read_text().splitlines()):
            yield path.stem, row, row["image"] and (out / row["image"]).read_bytes()


def read_duckdb(out):
    with duckdb.connect(out / "diagrambank.duckdb", read_only=True) as db:
        rows = db.sql("FROM figures").to_arrow_table().to_pylist()
    return [(row["split"], row, row["image"]) for row in rows]


READERS = {
    "webdataset": read_webdataset,
    "imagefolder": read_imagefolder,
    "jsonl": read_jsonl,
    "duckdb": read_duckdb,
}


def exported(format, release, out, *options):
    result = run("export", format, "--release", release, "--out", out, *options)
    assert result.exit_code == 0, result.output
    return {row["figure_id"]: (split, row, pixels(image)) for split, row, image in READERS[format](out)}


@pytest.mark.parametrize("format", READERS)
def test_each_format_reads_back_as_load_gives_it_and_repeats_its_bytes(public, tmp_path, format):
    found = exported(format, public, tmp_path / "a", "--holdout", "Demo Vision")
    needs_images = format in ("webdataset", "imagefolder")
    loaded = diagrambank.load(source=public, holdout="Demo Vision", require_image=needs_images)
    expected = {row["figure_id"]: (split, row) for split, rows in loaded.items() for row in rows}
    assert found.keys() == expected.keys() > {"2604.20857_figA.4", "test-time_fig1", "Test-Time_fig1"}
    for figure_id, (split, row, image) in found.items():
        right_split, right = expected[figure_id]
        assert (split, image) == (right_split, pixels(right.pop("image")))
        assert {name: str(row[name]) for name in right} == {name: str(right[name]) for name in right}
        assert right["title"] in row["credit"] and right["authors"][0] in row["credit"]
    assert (tmp_path / "a/references.bib").read_text().count("@") == len({i.split("_")[0] for i in found})

    run("export", format, "--release", public, "--out", tmp_path / "b", "--holdout", "Demo Vision")
    assert files_of(tmp_path / "a") == files_of(tmp_path / "b")
    if format != "duckdb":
        assert datasets.load_dataset(str(tmp_path / "a")).num_rows == loaded.num_rows


@pytest.mark.parametrize("format", READERS)
def test_no_forbidden_image_leaves_a_private_release_unasked(private, tmp_path, format):
    forbidden = {"unlicensed_fig1", "test-time_fig2"}
    shared = exported(format, private, tmp_path / "shared")
    for figure_id in forbidden & shared.keys():
        _, row, image = shared[figure_id]
        assert (image, row["figure_text"], row["link_only"]) == (None, None, True)
    assert not any(picture("unlicensed/1") in data for data in files_of(tmp_path / "shared").values())
    own = exported(format, private, tmp_path / "own", "--private")
    assert all(own[figure_id][2] for figure_id in forbidden)
    assert "do not share" in (tmp_path / "own/README.md").read_text()


def test_a_takedown_holds_for_a_private_export_too(private, tmp_path):
    folder = take_down(shutil.copytree(private, tmp_path / "copy"), "seen").folder
    assert exported("jsonl", folder, tmp_path / "out", "--private")["seen_fig1"][2] is None


@pytest.mark.parametrize(
    ("options", "arguments"),
    [
        (["--config", "candidates"], {"view": "candidates"}),
        (["--config", "rejected"], {"view": "rejected"}),
        (["--config", "all_clip", "--temporal"], {"view": "all_clip", "temporal": True}),
        (["--config", "confidence", "--require-image"], {"view": "confidence", "require_image": True}),
        (
            ["--min-confidence", "0.8", "--license", "cc-by-sa-4.0"],
            {"min_confidence": 0.8, "licenses": "CC-BY-SA-4.0"},
        ),
    ],
)
def test_filters_choose_what_load_chooses_with_images_or_without(public, tmp_path, options, arguments):
    loaded = diagrambank.load(source=public, streaming=True, **arguments)
    expected = {row["figure_id"]: split for split, rows in loaded.items() for row in rows}
    for flag in ("--images", "--no-images"):
        found = exported("jsonl", public, tmp_path / flag[2:], flag, *options)
        assert {figure_id: split for figure_id, (split, _, _) in found.items()} == expected
    assert not (tmp_path / "no-images/images").exists()


def test_tars_roll_over_and_hold_one_image_format(public, tmp_path):
    done = export(public, tmp_path / "png", WebDataset("png", shard_bytes=1), Selection())
    assert len(list(tmp_path.glob("png/train-*.tar"))) == done.rows["train"] == 7 and done.link_only == 2
    images = {row["figure_id"]: pixels(image) for _, row, image in read_webdataset(tmp_path / "png")}
    assert images["seen_fig1"] == pixels(picture("seen/1"))


@pytest.mark.parametrize("format", ["imagefolder", "jsonl"])
def test_a_full_folder_of_images_goes_on_in_subfolders(public, tmp_path, monkeypatch, format):
    def images(out):
        return {figure_id: image for figure_id, (_, _, image) in exported(format, public, out).items()}

    flat = images(tmp_path / "flat")
    monkeypatch.setattr("diagrambank_common.files.outputs.FILES_PER_FOLDER", 3)
    assert images(out := tmp_path / "spread") == flat
    assert max(len(list(folder.glob("*.webp"))) for folder in out.rglob("*/")) == 3
    assert datasets.load_dataset(str(out)).num_rows == {"train": len(flat)}


def test_an_export_replaces_nothing(public, tmp_path, monkeypatch):
    (tmp_path / "thesis.tex").write_text("mine")
    for out in (tmp_path, tmp_path / "thesis.tex", public):
        assert "replaces nothing" in run("export", "jsonl", "--release", public, "--out", out).output
    assert files_of(tmp_path) == {"thesis.tex": b"mine"}
    before = sorted(public.rglob("*"))
    assert "inside the release" in run("export", "jsonl", "--release", public, "--out", public / "a/b").output
    assert sorted(public.rglob("*")) == before
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    assert exported("jsonl", public, Path())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--config", "best"], "no view 'best'"),
        (["--holdout", "ICML"], "no venue 'icml'"),
        (["--split", "test"], "no split 'test'; it has train"),
        (["--license", "MIT"], "passes these filters"),
        (["--config", "candidates"], "`export jsonl`"),
        (["--config", "candidates", "--require-image"], "candidates has no images"),
    ],
)
def test_a_choice_of_nothing_is_explained_and_leaves_nothing(public, tmp_path, options, cause):
    result = run("export", "webdataset", "--release", public, "--out", tmp_path / "out", *options)
    assert result.exit_code == 1 and cause in result.output
    assert not any(tmp_path.iterdir())


def test_a_damaged_shard_is_named(public, tmp_path):
    folder = shutil.copytree(public, tmp_path / "copy")
    shard = Release.open(folder).shard_of["seen_fig1"]
    (folder / shard.path).write_bytes(b"x" * shard.bytes)
    with pytest.raises(UserError, match=shard.path):
        export(folder, tmp_path / "out", JsonLines(), Selection())
    assert list(tmp_path.iterdir()) == [folder]


def test_an_export_from_the_hub_fetches_only_its_split(public, tmp_path):
    with serving(tmp_path) as hub:
        push(shutil.copytree(public, tmp_path / "copy"), REPO)
        found = exported(
            "jsonl", f"{REPO}@v1", tmp_path / "out", "--holdout", "Demo Vision", "--split", "test"
        )
    assert found.keys() == {"seen_fig1", "2604.20857_figA.4"}
    assert not any("mockml" in path for path, _ in hub.sent)


def test_a_database_large_enough_to_be_compressed_repeats_its_bytes(tmp_path):
    columns = columns_of(has_svg=False)
    rows = [{"figure_caption": f"Figure {n}: {n**7} words " * (n % 40)} for n in range(3_000)]
    table = pa.Table.from_pylist(rows, columns.arrow_schema.append(pa.field("image", pa.binary())))
    folders = [tmp_path / "Ada's", tmp_path / "other"]
    for folder in folders:
        folder.mkdir()
        DuckDB().write(folder, "train", map(pa.table, table.to_batches(200)), columns)
    assert files_of(folders[0]) == files_of(folders[1])
