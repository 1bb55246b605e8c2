import shutil
import subprocess
import sys

import datasets
import pytest

import diagrambank
from made_up_rows import corpus, paper, release_of

CONFIGS = {
    "cascade_release": ["train"],
    "all_clip": ["train"],
    "high_confidence": ["train"],
    "temporal": ["train", "validation", "test"],
    "holdout_mockml": ["train", "validation", "test"],
    "holdout_demo_vision": ["train", "validation", "test"],
    "confidence": ["high", "medium", "low", "rescued"],
    "rejected": ["train"],
    "candidates": ["train"],
}


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loading") / "diagrambank"
    release_of(folder, [*corpus(), *(paper(f"more{n}", venue="Demo Vision") for n in range(30))])
    return folder


def ids(splits):
    return {
        name: [row["figure_id"] for row in rows.select_columns("figure_id")] for name, rows in splits.items()
    }


def papers(rows):
    return {row["paper_id"] for row in rows}


@pytest.mark.parametrize("config", CONFIGS)
def test_the_card_the_builder_and_load_give_the_same_rows(bank, config):
    plain = datasets.load_dataset(str(bank), config)
    builder = diagrambank.DiagramBank(config, bank)
    builder.download_and_prepare()

    assert list(plain) == CONFIGS[config]
    assert all(rows.features == diagrambank.FEATURES for rows in plain.values())
    assert ids(plain) == ids(builder.as_dataset()) == ids(diagrambank.load(config, bank))
    assert ids(plain) == ids(diagrambank.load(config, bank, streaming=True))


def test_each_view_holds_what_the_design_says(bank):
    every = list(diagrambank.load("candidates", bank)["train"])
    accepted = [row for row in every if row["decision"] != "rejected"]
    expected = {
        "cascade_release": [row for row in accepted if row["fate"] == "kept"],
        "all_clip": [row for row in accepted if row["clip_label"] == "diagram"],
        "high_confidence": [
            r for r in accepted if r["clip_label"] == "diagram" and r["clip_confidence"] >= 0.85
        ],
        "rejected": [row for row in every if row["paper_id"] == "refused"],
    }
    for view, rows in expected.items():
        assert sorted(ids(diagrambank.load(view, bank))["train"]) == sorted(row["figure_id"] for row in rows)
    assert not any(row["image"] for row in every)


def test_the_one_line_works_beside_the_folder(bank, monkeypatch):
    monkeypatch.chdir(bank.parent)
    rows = datasets.load_dataset("diagrambank")["train"]
    assert rows.config_name == "cascade_release"
    assert rows[0]["image"].size == (12, 8)


def test_protocols_leave_out_repeats_and_rows_that_they_cannot_place(bank):
    by_venue = papers(
        datasets.concatenate_datasets(list(diagrambank.load(source=bank, holdout="mockml").values()))
    )
    by_year = diagrambank.load(source=bank, temporal=True)

    assert {name: set(rows["year"]) for name, rows in by_year.items()} == {
        "train": {2022},
        "validation": {2023},
        "test": {2024},
    }
    assert papers(by_year["test"]) & {"copier", "homeless", "undated"} == {"homeless"}
    assert by_venue & {"copier", "homeless", "undated"} == {"undated"}


def test_any_view_takes_any_protocol(bank):
    splits = diagrambank.load("all_clip", bank, temporal={"validation": (2023, 2023), "test": (2024, 2030)})
    assert "fooled" in papers(splits["test"])


def test_several_venues_can_be_held_out(tmp_path):
    release_of(tmp_path / "bank", [paper(f"of_{venue}", venue=venue) for venue in "ABC"])
    splits = diagrambank.load(source=tmp_path / "bank", holdout=["a", "B"])
    assert set(splits["test"]["venue"]) == {"A", "B"}
    assert set(splits["train"]["venue"]) == {"C"}


@pytest.mark.parametrize("streaming", [False, True])
def test_filters(bank, streaming):
    def rows(**options):
        return list(diagrambank.load(source=bank, streaming=streaming, **options)["train"])

    assert {row["clip_confidence"] for row in rows(min_confidence=0.8)} == {0.9}
    assert rows(paths="head_leaning", columns=["figure_id"]) == [{"figure_id": "low_fig2"}]
    assert papers(rows()) - papers(rows(require_image=True)) == {"unlicensed"}
    assert papers(rows()) - papers(rows(licenses=["cc by 4.0", "CC0-1.0"])) == {"unlicensed"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"view": "best"}, "no view 'best'; it has cascade_release"),
        ({"holdout": "ICML"}, "no venue 'icml'; it has demo_vision, mockml"),
        ({"holdout": ["MockML", "Demo Vision"]}, "both train and test"),
        ({"holdout": "MockML", "temporal": True}, "either holdout or temporal"),
        ({"temporal": {"validation": (2024, 2024), "test": (2023, 2024)}}, "a later test"),
        ({"columns": ["caption"]}, "no column 'caption'"),
        ({"paths": ["t1_unanimous"]}, "no cascade path"),
        ({"min_confidence": 85}, "no row"),
        ({"holdout": "Demo Vision", "paths": "head_leaning"}, "no row of test"),
        ({"view": "candidates", "require_image": True}, "no images"),
        ({"view": "org/name"}, "as `source`"),
        ({"revision": "main"}, "only a Hub dataset"),
    ],
)
def test_a_wrong_argument_is_named(bank, options, message):
    with pytest.raises(ValueError, match=message):
        diagrambank.load(source=bank, **options)


def test_five_protocols_cache_the_images_once(bank, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path)
    for options in (
        {},
        {"holdout": "MockML"},
        {"holdout": "Demo Vision"},
        {"temporal": True},
        {"view": "all_clip"},
    ):
        assert diagrambank.load(source=bank, **options)["train"][0]["image"].size == (12, 8)
    assert len(list(tmp_path.rglob("*.arrow"))) == 1


def test_new_papers_are_loaded_and_not_the_cache(tmp_path):
    folder = tmp_path / "diagrambank"
    for count, name in enumerate(["first", "second"], 1):
        release_of(folder, [paper(name)])
        assert len(datasets.load_dataset(str(folder), "cascade_release", split="train")) == count
        assert len(diagrambank.load(source=folder)["train"]) == count


def test_a_folder_that_is_gone_is_an_error(bank, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(bank, "diagrambank")
    diagrambank.load()
    shutil.rmtree("diagrambank")
    with pytest.raises(FileNotFoundError, match="diagrambank build"):
        diagrambank.load()


def test_collate_batches_rows_that_hold_nulls(bank):
    from torch.utils.data import DataLoader

    rows = diagrambank.load(source=bank)["train"]
    [batch] = DataLoader(rows, batch_size=len(rows), collate_fn=diagrambank.collate)
    assert batch["image"].count(None) == 1
    assert batch["figure_id"] == list(rows["figure_id"])


def test_the_declaration_counts_what_load_gives(bank):
    options = {"holdout": "MockML", "min_confidence": 0.8}
    sentence, test = (
        diagrambank.declaration(source=bank, **options),
        diagrambank.load(source=bank, **options)["test"],
    )

    assert diagrambank.sha256((bank / "manifest.json").read_bytes())[:12] in sentence
    assert (
        "view cascade_release; MockML held out; CLIP confidence at least 0.8; cascade paths head_confident"
        in sentence
    )
    assert f"test {len(test)} rows ({len(test) - 1} with images)" in sentence


def test_loading_needs_nothing_else_of_ours(bank):
    code = "import sys, diagrambank; diagrambank.load()['train'][0]; print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=bank.parent, check=True, capture_output=True, text=True
    )
    assert [
        name for name in run.stdout.split() if name.startswith(("diagrambank_", "torch", "pymupdf"))
    ] == []
