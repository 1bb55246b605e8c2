import io
import json
import re
from collections import Counter
from xml.etree import ElementTree

import mlcroissant
import pyarrow.compute as pc
import pytest
from markdown_it import MarkdownIt
from PIL import Image

from diagrambank import FEATURES, layout, sha256
from diagrambank_builder.recipe import resolve
from diagrambank_card.plots import bar_plot
from diagrambank_release.format.manifest import File
from diagrambank_release.format.origin import Origin
from diagrambank_release.format.release import Release
from diagrambank_release.maintain.removal import take_down
from diagrambank_release.write import assets, examples, plan
from diagrambank_release.write.assemble import amend
from made_up_rows import PLOT, corpus, files_of, paper, picture, release_of

VOTE = {"judge": "voter_1", "model": "vlm", "prompt": "0", "label": "diagram"}


def page_of(release):
    return (release.folder / "README.md").read_text().split("\n---\n", 1)[1]


def rendered(release):
    return MarkdownIt("commonmark").enable("table").render(page_of(release))


def shown(release):
    return [example["figure_id"] for example in release.manifest.card["examples"]]


def faults_of(release):
    figures = release.candidates([*plan.FIGURE_FACTS])
    return list(assets.faults(release, plan.resolve(figures, release.papers, release.manifest)))


def papers(count):
    return [paper(f"p{n}") for n in range(count)]


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    judged = paper("judged", {"votes": [VOTE], "clip_scores": dict.fromkeys(FEATURES["clip_scores"], 0.25)})
    return release_of(
        tmp_path_factory.mktemp("card") / "bank", [*corpus(), judged], overrules={"p1_fig3": "kept"}
    )


def test_the_card_has_every_part(bank):
    html = rendered(bank)
    assert re.findall("<h2>(.*)</h2>", html) == [
        *("Configs", "How the rows were chosen", "Audit", "Columns", "Licences and credit"),
        *("Limits", "Asking for removal", "Citation"),
    ]
    assert all(
        f"<td><code>{name}</code></td>" in html for name in [*layout(bank.manifest.as_dict()), *FEATURES]
    )
    assert "|" not in html, "a table did not render"
    sources = re.findall('<img src="([^"]*)"', html)
    assert Counter(source.rpartition(".")[2] for source in sources) == {"webp": 6, "svg": 2}
    assert all((bank.folder / source).is_file() for source in sources)
    assert html.count("Licensed under CC BY 4.0") == 6
    assert faults_of(bank) == []


@pytest.mark.parametrize("kind", ["public", "private"])
def test_only_what_the_gate_allows_is_shown(tmp_path, kind):
    rows = [
        paper("open", {"figure_number": "A.4"}, PLOT),
        paper("unknown", license=None),
        paper("noncommercial", license="CC-BY-NC-4.0"),
        paper("borrowed", {"reproduced": True}),
        paper("copier", {"looks": "unknown/1"}),
        paper("refused", decision="rejected"),
    ]
    release = release_of(tmp_path / "bank", rows, kind=kind)
    assert shown(release) == ["open_fig1"]
    assert "Figure A.4, cropped from “On open” by Author open" in page_of(release)
    [thumbnail] = release.folder.glob("assets/*.webp")
    assert examples.shows(thumbnail.read_bytes(), picture("open/1"))


@pytest.mark.parametrize("removes", ["images", "rows"])
def test_a_taken_down_figure_leaves_the_card(tmp_path, removes):
    release = release_of(tmp_path / "bank", papers(7), kind="private")
    first = release.manifest.card["examples"][0]
    after = take_down(release.folder, first["figure_id"], "asked", removes).release
    assert len(shown(after)) == 6
    assert first["figure_id"] not in shown(after)
    assert not (release.folder / release.manifest.files[first["file"]].path).exists()


def test_history_leaves_no_trace_and_a_rebuild_rewrites_nothing(tmp_path):
    at_once = release_of(tmp_path / "once", papers(12))
    release_of(tmp_path / "twice", papers(12)[6:])
    assert files_of(release_of(tmp_path / "twice", papers(6)).folder) == files_of(at_once.folder)

    def dates():
        return {path: path.stat().st_mtime_ns for path in at_once.folder.rglob("*.*") if path.name != ".lock"}

    before = dates()
    amend(at_once)
    assert dates() == before


def test_a_partial_copy_fetches_nothing_while_the_examples_stand(tmp_path, monkeypatch):
    release = release_of(tmp_path / "bank", papers(7))
    listed = {file.path: file.sha256 for file in release.manifest.listed()}
    Origin(repo="org/bank", commit="0", manifest_sha256=release.sha256, files=listed).save(release.folder)
    for path in [*release.folder.glob("data/mockml/*/*"), *release.folder.glob("assets/*.webp")]:
        path.unlink()
    monkeypatch.setattr(Origin, "fetch", lambda self, file, folder: pytest.fail(f"fetched {file.path}"))
    grown = release_of(release.folder, [paper("new", {"clip_confidence": 0.6}, year=2025)])
    assert shown(grown) == shown(release)
    assert faults_of(grown) == []


def test_a_lost_thumbnail_is_made_again(tmp_path):
    release = release_of(tmp_path / "bank", papers(2))
    before = files_of(release.folder)
    next(release.folder.glob("assets/*.webp")).unlink()
    assert files_of(amend(release).folder) == before


def with_file(release, name, path, data):
    (release.folder / path).write_bytes(data)
    files = release.manifest.files | {name: File(path=path, sha256=sha256(data), bytes=len(data))}
    return Release(release.folder, release.manifest.model_copy(update={"files": files}), release.sha256)


def test_pictures_that_the_gate_forbids_are_faults(tmp_path, monkeypatch):
    rows = [paper("open"), paper("closed", license=None)]
    with monkeypatch.context() as broken:
        broken.setattr(examples, "MAY_BE_SHOWN", pc.scalar(True))
        leaky = release_of(tmp_path / "leaky", rows, kind="private")
    [fault] = faults_of(leaky)
    assert "the licence gate does not allow" in fault

    release = release_of(tmp_path / "bank", rows)
    [own] = release.manifest.card["examples"]
    forbidden = (leaky.folder / fault.split()[0]).read_bytes()
    assert "does not allow" in faults_of(with_file(release, "extra", "assets/extra.webp", forbidden))[0]
    embedding = b'<svg><image href="data:image/webp;base64,AAAA"/></svg>'
    assert "holds an image" in faults_of(with_file(release, "plot-extra", "assets/extra.svg", embedding))[0]
    swapped = with_file(release, own["file"], release.manifest.files[own["file"]].path, forbidden)
    assert "is not a picture of open_fig1" in faults_of(swapped)[0]


@pytest.mark.parametrize("markup", ["![x](closed.png)", '<IMG src="closed.png">', "![x][closed]"])
def test_a_picture_written_into_the_card_is_a_fault(tmp_path, markup):
    release = release_of(tmp_path / "bank", papers(1))
    with (release.folder / "README.md").open("a") as card:
        card.write(markup)
    assert "README.md shows a picture" in faults_of(release)[0]


def test_hostile_text_stays_text_in_the_card_and_its_plots(tmp_path):
    hostile = "<image> | ![a](b) \\<img src=x> data:image/ \x00\x1b\n# {{ 7*7 }} </svg> `x` **y**"
    release = release_of(tmp_path / "bank", [paper("a", title=hostile, venue=hostile, authors=[hostile])])
    html = rendered(release)
    assert html.count("<img") == 3
    assert (
        html.count(
            "&lt;image&gt; | ![a](b) \\&lt;img src=x&gt; data:image/  # {{ 7*7 }} &lt;/svg&gt; `x` **y**"
        )
        == 4
    )
    years = ElementTree.parse(release.folder / release.manifest.files["plot-years"].path)
    assert any(text.startswith("<image> | ") for text in years.getroot().itertext())
    assert faults_of(release) == []


def test_several_recipes_are_told_apart(tmp_path):
    recipes = {
        "made_up": {"classify": {"model": "old-clip"}},
        "newer": {
            "classify": {"model": "new-clip"},
            "cascade": {"voters": [{"model": "vlm"}], "arbiter": None},
        },
    }
    rows = [paper(f"p{year}", {}, PLOT, year=year) for year in (2019, 2020, 2021, 2023)]
    page = page_of(release_of(tmp_path / "bank", [*rows, paper("n", recipe="newer")], recipes=recipes))
    assert "| made_up | old-clip in fp32 | none | 4 | 8 | 4 | MockML 2019–2021, 2023 |" in page
    assert "| newer | new-clip in fp32 | vlm | 1 | 1 | 1 | MockML 2024 |" in page


def test_a_release_without_diagrams_has_a_card(tmp_path):
    page = page_of(release_of(tmp_path / "bank", [paper("a", PLOT)]))
    assert "**0 schematic diagrams**" in page
    assert '"candidates")' in page


def test_bars_are_to_scale_and_small_series_are_merged():
    plot = ElementTree.fromstring(bar_plot("T", {"a": Counter("xxxy"), "b": Counter("xy")}))
    assert [float(bar.get("width")) for bar in plot.iterfind(".//*[@height='18']")] == [420, 140, 140, 140]
    assert "19 others" in bar_plot("T", {"a": Counter("abcdefghijklmnopqrstuvwxyz")})


def test_a_transparent_figure_is_shown_on_white():
    def png(mode, colour):
        Image.new(mode, (900, 500), colour).save(encoded := io.BytesIO(), "PNG")
        return encoded.getvalue()

    Image.new("RGB", examples.SIZE, "white").save(white := io.BytesIO(), "PNG")
    assert examples.shows(white.getvalue(), png("RGBA", (0, 0, 0, 0)))
    assert not examples.shows(white.getvalue(), png("RGB", "black"))


def test_croissant_validates_and_its_records_load(bank):
    dataset = mlcroissant.Dataset(
        bank.folder / "croissant.json"
    )  # raises what `mlcroissant validate` reports
    sets = [
        records["@id"] for records in json.loads((bank.folder / "croissant.json").read_text())["recordSet"]
    ]
    assert sets == ["cascade_release", "all_clip", "high_confidence", "rejected", "candidates"]
    rows = {row["cascade_release/figure_id"].decode(): row for row in dataset.records("cascade_release")}
    assert len(rows) == sum(
        shard["rows"] for shard in layout(bank.manifest.as_dict())["cascade_release"]["train"]
    )
    judged = {name.partition("/")[2]: value for name, value in rows["judged_fig1"].items()}
    assert judged.keys() == FEATURES.keys() - {"graph"}
    assert judged["image"].tobytes() == Image.open(io.BytesIO(picture("judged/1"))).tobytes()
    assert (judged["authors"], judged["year"], judged["redistributable"]) == ([b"Author judged"], 2024, True)
    assert judged["votes"][0]["cascade_release/votes/label"] == b"diagram"
    assert judged["clip_scores"]["cascade_release/clip_scores/plot"] == 0.25
    assert rows["unlicensed_fig1"]["cascade_release/image"] is None
    assert sum(1 for _ in dataset.records("candidates")) == bank.manifest.counts.figures


def test_the_recipe_gives_the_title_maintainer_and_introduction_as_text(tmp_path):
    (recipe := tmp_path / "recipe.toml").write_text(
        '[card]\ntitle = "Our <b>bank</b>"\nmaintainer = "The lab"\nintroduction = "One.\\n\\n![two](x.png)"'
    )
    drawn = {"graph": {"nodes": [], "edges": []}}
    release = release_of(tmp_path / "bank", [paper("p", drawn, {})], about=resolve(recipe, None).card)
    html = rendered(release)
    assert "<h1>Our &lt;b&gt;bank&lt;/b&gt;</h1>\n<p>One.</p>\n<p>![two](x.png)</p>" in html
    assert "Maintainer: The lab" in html and "pip install datasets" in html
    assert "| `cascade_release` | train | 2 | 2 | 1 |" in page_of(release) and faults_of(release) == []
    assert "pretty_name: Our <b>bank</b>" in (release.folder / "README.md").read_text()
    assert resolve(None, release.manifest.model_copy(update={"recipe": None})).card.maintainer == "The lab"
