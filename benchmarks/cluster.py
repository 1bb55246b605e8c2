"""Run 100 and 1,000 distinct PDFs through `build`, and the 100 on Ray, where a node is killed too.

python -m benchmarks.cluster ../shared/bench/papers
"""

import tempfile
from itertools import cycle, islice
from pathlib import Path
from threading import Timer

import click
import pymupdf

from benchmarks.measure import Timing, command, returned
from diagrambank_release.format.release import Release
from ray_cluster import ray_cluster


def distinct_copies(papers: Path, count: int, folder: Path) -> Path:
    """Each round of copies is shifted by another fraction of a pixel, so that no crop is scored twice."""
    originals = sorted(papers.glob("*.pdf"))
    folder.mkdir()
    for number, path in enumerate(islice(cycle(originals), count)):
        shift = 0.173 * (number // len(originals))
        with pymupdf.open(path) as pdf:
            for page in pdf:
                page.set_cropbox(page.cropbox + (shift, shift, -1, -1))  # noqa: RUF005 (a Rect, not a tuple)
            pdf.save(folder / f"{number:04}.pdf", no_new_id=True)
    return folder


def gigabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*")) / 1e9


def report(name: str, pdfs: Path, *flags: str) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        out, work = Path(folder, "out"), Path(folder, "work")
        run = command("build", pdfs, "--private", "--json", "--out", out, "--work", work, *flags)
        command("verify", out)
        assert not returned(run)["skipped"]
        release = Release.open(out)
        crops, counts = release.candidates(["pixels_sha256"])[0], release.manifest.counts
        print(
            f"| {counts.papers:,} PDFs, {name} | {counts.figures:,} ({len(crops.unique()):,}) "
            f"| {run.seconds:.1f} s | {run.peak_bytes / 1e9:.1f} GB "
            f"| {gigabytes(work):.2f} + {gigabytes(out):.2f} GB | `{release.sha256[:8]}` |",
            flush=True,
        )
        return run


def on_two_nodes(name: str, pdfs: Path, kill_after: float | None = None) -> None:
    with ray_cluster() as cluster:
        second = cluster.add_node()
        if kill_after:
            Timer(kill_after, cluster.remove_node, [second], {"allow_graceful": False}).start()
        report(name, pdfs, "--executor", "ray", "--address", cluster.address)
        assert bool(cluster.worker_nodes) != bool(kill_after)


@click.command(help=__doc__)
@click.argument("papers", type=click.Path(exists=True, path_type=Path))
@click.option("--small", default=100, show_default=True)
@click.option("--large", default=1000, show_default=True, help="0 leaves it out.")
def main(papers: Path, small: int, large: int) -> None:
    print("| build | figures (distinct) | time | memory | work store + release | release's hash |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        few = distinct_copies(papers, small, Path(folder, "few"))
        if large:
            report("local", distinct_copies(papers, large, Path(folder, "many")))
        halfway = report("local", few).seconds / 2
        report("Ray started by the build", few, "--executor", "ray")
        on_two_nodes("two Ray nodes", few)
        on_two_nodes("two Ray nodes, one killed mid-run", few, kill_after=halfway)


if __name__ == "__main__":
    main()
