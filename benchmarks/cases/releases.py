"""Writing a release, and the commands that read or change one."""

import csv
import shutil
from collections.abc import Iterator
from pathlib import Path

import requests

from benchmarks import made_up, peers
from benchmarks.inputs import Inputs, copy
from benchmarks.measure import Timing, Watch, command, inside, medians, serving, whole
from benchmarks.report import Line, megabytes
from diagrambank_release.format.release import Release


def _size_of(folder: str) -> str:
    return megabytes(sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()))


def a_paper(release: Path) -> str:
    """One that has an image to take down."""
    rows = Release.open(release).candidates(["paper_id", "fate", "link_only"]).to_pylist()
    return next(row["paper_id"] for row in rows if row["fate"] == "kept" and not row["link_only"])


def write(given: Inputs) -> Iterator[Line]:
    source, rows = given.built / "private", given.rows_at(0.2)
    theirs = inside(made_up.write_with_datasets, source, "peer", rows)
    ours, peer = inside(made_up.write, source, "ours", rows), "`from_generator` and `to_parquet`, three views"
    note = f"{_size_of('ours')} on disk, against the peer's {_size_of('peer')}"
    yield Line("write a release", f"{rows:,} rows", ours, peer, theirs, note)

    folder = copy(given.release) if given.is_large else Path("ours")
    before = set(Release.open(folder).manifest.shards)
    ours = inside(made_up.write, source, folder, given.rows_at(0.05), 2 * given.rows, 2027)
    note = f"{len(before - set(Release.open(folder).manifest.shards))} older shards are rewritten"
    yield Line("add a later year", f"{given.of_rows} and 5% more", ours, *given.reading_rows, note)


def verify(given: Inputs) -> Iterator[Line]:
    whole(peers.hash_files, given.release)  # or whichever runs first would fetch the files from the disk
    yield Line("`verify`", given.of_rows, command("verify", given.release), *given.hashing)


def stats(given: Inputs) -> Iterator[Line]:
    sql = "SELECT venue, year, fate, count(*), count(DISTINCT paper_id) FROM rows GROUP BY ALL"
    ours, theirs = command("stats", given.release), whole(peers.query, given.release, sql, True)
    yield Line("`stats`", given.of_rows, ours, "DuckDB counts by venue and year", theirs)


def takedown(given: Inputs) -> Iterator[Line]:
    ours = command("takedown", a_paper(copy(given.release)), "--reason", "asked")
    yield Line("`takedown`", given.of_rows, ours, *given.reading_rows)
    yield Line("`diff`, after it", given.of_rows, command("diff", given.release), *given.reading_rows)


def share(given: Inputs) -> Iterator[Line]:
    work = ("--work", copy(given.built / "work", "work"))
    private = copy(given.built / "private")
    reading = "SHA-256 of the files", whole(peers.hash_files, private)
    yield Line("`share`", given.of_papers, command("share", "--out", "public", *work), *reading)


def restore(given: Inputs) -> Iterator[Line]:
    """A paper's figure loses its image with a copy that is taken down, and gets it back."""
    if given.is_large:
        return
    shutil.copytree(given.papers, "pdfs")
    Path("pdfs/copier.pdf").write_bytes(Path("pdfs/gated-memory.pdf").read_bytes() + b"\n")
    Path("copier.csv").write_text("file,paper_id,title,authors\ncopier.pdf,copier,Copied,Cy Ng")
    command("build", "pdfs", "--metadata", "copier.csv")
    command("takedown", "copier", "--reason", "copied")
    rows = Release.open(Path("diagrambank")).candidates(["figure_id", "paper_id", "restriction"]).to_pylist()
    lost = next(row for row in rows if row["restriction"] == "taken_down" and row["paper_id"] != "copier")
    yield Line("`restore`", given.of_papers, command("restore", lost["figure_id"]), *given.reading_rows)


def audit(given: Inputs) -> Iterator[Line]:
    copy(given.release)
    ours = command("audit", "sample", "--work", given.built / "work")
    yield Line("`audit sample`", given.of_rows, ours, *given.reading_rows)
    with Path("diagrambank-audit", "sheet.csv").open(encoding="utf-8-sig") as sheet:
        labels = [f"{row['figure_id']},diagram" for row in csv.DictReader(sheet)]
    Path("labels.csv").write_text("\n".join(["figure_id,label", *labels]))
    sampled, ours = (
        f"{len(labels)} labels",
        command("audit", "label", "--model", "made-up", "--csv", "labels.csv"),
    )
    yield Line(
        "`audit label --csv`", sampled, ours, "`import datasets`", whole(peers.only_import, "datasets")
    )
    yield Line("`audit report`", given.of_rows, command("audit", "report"), *given.reading_rows)
    ours, theirs = _labelling(min(len(labels), 100))
    yield Line("`audit label`: answer, and get an image", sampled, ours, "its own static file", theirs)
    with Watch() as watch, serving("audit", "review", "--work", given.built / "work") as url:
        requests.get(url, timeout=600).raise_for_status()
        ours = watch.so_far()
    yield Line("`audit review`: until the first page", given.of_rows, ours, *given.reading_rows)


def _labelling(count: int) -> tuple[Timing, Timing]:
    with Watch() as watch, serving("audit", "label", "--model", "page") as url, requests.Session() as browser:
        browser.headers["Origin"] = url.rsplit("/", 2)[0]

        def answer(item: int) -> None:
            browser.post(f"{url}state", json={"item": item, "label": "diagram"}).raise_for_status()
            browser.get(f"{url}image/{item}").raise_for_status()

        seconds = medians({"ours": answer, "floor": lambda _: browser.get(f"{url}page.js")}, range(count))
    return watch.so_far()._replace(seconds=seconds["ours"]), Timing(seconds["floor"])


def export(given: Inputs) -> Iterator[Line]:
    as_json, as_table = "COPY rows TO 'peer.jsonl'", "CREATE TABLE figures AS FROM rows"
    for words, peer, job, *arguments in (
        ("webdataset", "`webdataset.ShardWriter`", peers.write_tars),
        ("imagefolder", "Arrow reads, Python writes each image", peers.write_images),
        ("jsonl --no-images", "DuckDB's `COPY`", peers.query, as_json, True),
        ("duckdb --no-images", "DuckDB's `CREATE TABLE`", peers.query, as_table, True),
    ):
        ours = command("export", *words.split(), "--release", given.release, "--out", "out")
        shutil.rmtree("out")
        yield Line(f"`export {words}`", given.of_rows, ours, peer, whole(job, given.release, *arguments))


def cite(given: Inputs) -> Iterator[Line]:
    for what, *ids in ("one paper", a_paper(given.release)), ("every paper",):
        ours = command("cite", *ids, "--release", given.release)
        yield Line(f"`cite`, {what}", given.of_rows, ours, *given.reading_rows)


CASES = {
    "write": write,
    "verify": verify,
    "stats": stats,
    "takedown": takedown,
    "diff": takedown,
    "share": share,
    "restore": restore,
    "audit": audit,
    "export": export,
    "cite": cite,
}
