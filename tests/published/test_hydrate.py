import json
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pymupdf
import pytest
from click.testing import CliRunner

import diagrambank
from diagrambank_builder import build, importer
from diagrambank_builder.extract.crops import Crops
from diagrambank_builder.extract.model import Skip
from diagrambank_builder.hydrate import links
from diagrambank_builder.hydrate.hydrate import Options, hydrate
from diagrambank_builder.hydrate.matching import BY_CAPTION, match
from diagrambank_builder.hydrate.regenerate import regenerate
from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_cli.main import main
from diagrambank_common.errors import UserError
from diagrambank_common.files.archive import Archive
from diagrambank_release.index.cache import THUMBNAIL, Cache
from diagrambank_release.maintain.removal import take_down
from diagrambank_release.reports.verify import verify
from fake_openreview import flipped
from loopback_server import served
from made_up_rows import files_of, rows_of
from published_dataset import png, publish, record, unpack

CLOSED = Path("pdfs/late-clients.pdf")  # two diagrams, and no licence


def built(*sources, **options):
    return build.build(build.Options(sources or [CLOSED], **options)).release


def hydrated(**options):
    result = hydrate(Options(Path("diagrambank"), Path("full"), workers=1, **options))
    assert verify("full") == []
    return result


def images(folder="full"):
    rows = diagrambank.load(source=folder, streaming=True)["train"].decode(False)
    return {row["figure_id"]: (row["image"]["bytes"], row["figure_text"]) for row in rows if row["image"]}


@pytest.fixture
def site(desk, monkeypatch):
    """Serves the working folder, and is trusted."""
    monkeypatch.setenv(links.PRIVATE_HOSTS, "127.0.0.1")
    server = SimpleNamespace(logins=[])

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *args):
            server.logins.append(self.headers["Authorization"])

    with served(partial(Handler, directory=desk)) as server.url:
        yield server


def test_the_pixels_are_those_of_a_private_build(desk):
    built("pdfs")
    built("pdfs", out=Path("private"), private=True)
    result = hydrated(pdfs=[Path("pdfs")], work=Path("another_laptop"))

    assert (result.filled, result.missing) == (2, [])
    assert images() == images("private")


def test_a_released_box_is_cropped_even_if_extraction_now_misses_it(desk):
    built()
    built(out=Path("private"), private=True)
    for path in Path(".diagrambank/cache/crops").rglob("*.zip"):
        Archive(path).write(Crops([]))
    hydrated(pdfs=[CLOSED])
    assert images() == images("private")


def test_the_copys_index_forgets_what_the_source_has_taken_down(desk):
    rows = rows_of(built(), "pixels_sha256", "fate").values()
    first, second = (row for row in rows if row["fate"] == "kept")
    hydrated(pdfs=[CLOSED])
    Path("full/.index").mkdir()
    Cache(Path("full/.index")).put((THUMBNAIL, row["pixels_sha256"], b"small") for row in (first, second))
    take_down(Path("diagrambank"), first["figure_id"], "asked", "images")
    CliRunner().invoke(main, ["hydrate", "diagrambank", "--out", "full"], catch_exceptions=False)
    assert Cache(Path("full/.index")).keys(THUMBNAIL) == {second["pixels_sha256"]}


def test_a_changed_pdf_is_searched_and_never_cropped_blindly(desk):
    built()
    built(out=Path("private"), private=True)
    Path("revised").mkdir()
    with pymupdf.open(CLOSED) as document:
        document.delete_page(1)
        document.save("revised/download.pdf")
    result = hydrated(pdfs=[Path("revised")])
    first, second = sorted(images("private"))

    assert images() == {first: images("private")[first]}
    assert len(result.from_changed_pdfs) == 1 and result.missing[0]["figures"] == [second]
    assert hydrated(pdfs=[CLOSED], work=Path("elsewhere")).filled == 1  # and the first is kept
    assert images() == images("private")


@pytest.mark.parametrize(
    ("number", "caption", "found"),
    [
        ("2", "Figure 2. The en-coder and its gates.", "2"),
        ("5", "Figure 5: The encoder and its gates.", "2"),
        ("2", "Figure 2: Accuracy over time.", None),
        ("2", "Figure 2: The decoder and its gates.", None),
        ("4", "Figure 4: More samples.", "4"),
        ("9", "Figure 9: More samples.", None),
    ],
)
def test_figures_are_found_again_by_caption_and_number(number, caption, found):
    captions = {"2": "The encoder and its gates.", "3": "More samples.", "4": "More samples."}
    crops = [{"figure_number": n, "figure_caption": f"Figure {n}: {text}"} for n, text in captions.items()]
    row = {"figure_id": "sought", "image_hash": None, "figure_number": number, "figure_caption": caption}
    assert [crops[at]["figure_number"] for at in match([row], crops, BY_CAPTION).values()] == [
        *filter(None, [found])
    ]


def test_a_figure_never_takes_the_image_of_its_namesake():
    rows = [
        {"figure_id": n, "image_hash": None, "figure_number": n, "figure_caption": "Figure 0: Ours."}
        for n in "12"
    ]
    assert match(rows, rows[1:], BY_CAPTION) == {"2": 0}


def test_imported_rows_are_filled_from_openreview_or_from_tarballs(desk, logged_in):
    built(out=Path("private"), private=True)
    paper, caption = (
        logged_in.add("ICLR", 2022, CLOSED),
        diagrambank.load(source="private")["train"][0]["figure_caption"],
    )
    records = [record(paper.id, year=2022, figure_caption=caption), record("gone", year=2022)]
    importer.import_published(importer.Options(str(publish(Path("published"), records)), no_images=True))
    dry = CliRunner().invoke(main, ["hydrate", "diagrambank", "--out", "full", "--dry-run"])
    assert "PDFs to download: 1" in dry.output and not logged_in.served

    assert hydrated().missing[0]["reason"].startswith("gone")
    assert hydrated(tarballs="published").missing == []
    assert images()["gone_fig1"][0] == png(records[1]["figure_path"])
    assert images()[f"{paper.id}_fig1"] in images("private").values()


def test_the_folder_that_the_authors_downloader_leaves_fills_and_regenerates(desk):
    records = [record("aB3"), record("aB3", "2")]
    unpack(publish(Path("published"), records))
    importer.import_published(importer.Options("published", no_images=True))
    assert hydrated(tarballs="published").filled == 2
    assert images()["aB3_fig2"][0] == png(records[1]["figure_path"])

    importer.import_published(importer.Options("published", private=True, workers=1))
    code, report = regenerated("--tarballs", "published")
    assert code == 0 and set(report["shards"].values()) == {None}


def test_a_link_is_fetched_with_no_login(site, logged_in, monkeypatch):
    Path("netrc").write_text("default login ann password secret")
    monkeypatch.setenv("NETRC", "netrc")
    Path("links.csv").write_text(f"file,url\n{CLOSED.name},{site.url}/{CLOSED}")
    built(metadata=Path("links.csv"))
    assert hydrated().filled == 2 and site.logins == [None]

    [download] = Path().glob("*/cache/downloads/*/*.pdf")
    download.write_bytes(flipped(download.read_bytes()))
    shutil.rmtree("full")
    assert hydrated().filled == 2 and len(site.logins) == 2


def test_a_release_cannot_send_hydrate_into_this_network(site, monkeypatch):
    Path("links.csv").write_text(f"file,url\n{CLOSED.name},{site.url}/{CLOSED}")
    built(metadata=Path("links.csv"))
    monkeypatch.delenv(links.PRIVATE_HOSTS)
    with pytest.raises(UserError, match=r"inside this network.*DIAGRAMBANK_PRIVATE_HOSTS"):
        hydrated()
    assert not site.logins


@pytest.mark.parametrize(
    ("link", "reason"),
    [
        ("file://{desk}/pdfs/late-clients.pdf", "not a web address"),
        ("{site}/pdfs/papers.csv", "does not lead to a PDF"),
        ("{site}/nothing.pdf", "404"),
        ("{site}/pdfs/late-clients.pdf", "than the limit"),
    ],
)
def test_a_link_that_cannot_be_trusted_stores_nothing(site, desk, monkeypatch, link, reason):
    monkeypatch.setattr(links.Settings, "max_bytes", 5_000)
    outcome = links.fetch_pdf(link.format(site=site.url, desk=desk), Path("got.pdf"), desk)
    assert isinstance(outcome, Skip) and reason in outcome.detail and not Path("got.pdf").exists()


def test_one_config_and_never_what_was_taken_down(desk):
    Path("strict.toml").write_text("[licenses]\nquotations = false")
    Path("closed.csv").write_text("file,license\ngated-memory.pdf,unknown")
    built("pdfs", metadata=Path("closed.csv"), recipe="strict.toml")
    closed = [row for row in diagrambank.load()["train"] if row["link_only"]]
    take_down(Path("diagrambank"), closed[0]["figure_id"], "asked", "images")
    high = {row["figure_id"] for row in closed[1:] if row["clip_confidence"] >= 0.85}

    hydrated(pdfs=[Path("pdfs")], config="high_confidence")
    assert images().keys() - images("diagrambank").keys() == high
    assert all(diagrambank.load(source="full", require_image=True)["train"]["figure_caption"])


def test_another_release_is_never_replaced_and_a_vain_run_writes_nothing(desk):
    built()
    with pytest.raises(UserError, match=r"no image could be filled in.* --pdfs"):
        hydrated()
    shutil.copytree("diagrambank", "full")
    with pytest.raises(UserError, match="holds a release"):
        hydrated(pdfs=[CLOSED])


def regenerated(*args):
    result = CliRunner().invoke(
        main, ["build", "--from-manifest", "diagrambank", "--work", "new", "--json", *args]
    )
    return result.exit_code, json.loads(result.stdout)


def test_a_harvested_release_regenerates_byte_for_byte_with_no_model(desk, logged_in):
    logged_in.add("ICLR", 2025, SAMPLE / "gated-memory.pdf")
    logged_in.add("ICLR", 2022, CLOSED)
    built("ICLR:2025", "ICLR:2022")
    code, report = regenerated("--out", "again")

    assert code == 0 and set(report["shards"].values()) == {None}
    assert files_of(Path("again")) == files_of(Path("diagrambank"))
    assert not Path("new/cache/scores").exists()


def test_regenerating_names_what_differs(desk):
    before = files_of(built("pdfs/gated-memory.pdf", "pdfs/haze-removal.pdf").folder)
    code, report = regenerated("--pdfs", "pdfs/gated-memory.pdf")
    [missing] = report["missing"]

    assert code == 1 and files_of(Path("diagrambank")) == before
    for path, difference in report["shards"].items():
        assert (
            (missing["paper_id"] in difference and "image" in difference)
            if "demovision" in path
            else not difference
        )


def test_regenerating_refuses_an_executor_that_it_would_not_use():
    with pytest.raises(UserError, match="runs on this machine"):
        regenerate(Path("diagrambank"), build.Options(executor="ray"))


def test_a_hub_id_is_answered_with_pull(desk):
    result = CliRunner().invoke(main, ["hydrate", "lab/bank@v3", "--out", "full"])
    assert result.exit_code == 1 and "`diagrambank pull lab/bank@v3`" in result.output
