"""Measure `diagrambank extract` against the yardstick and the labels of a benchmark folder. Needs Linux.

python benchmarks/extraction.py ../shared/bench [--runs 3]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import click

EXTRACT = [sys.executable, "-c", "from diagrambank_cli.main import main; main()", "extract"]


def run(command: list[object], cores: list[int]) -> tuple[str, float, float]:
    """A command's output, its wall time in seconds, and the peak memory of its largest process in MB."""
    pinned = ["taskset", "-c", ",".join(map(str, cores)), *map(str, command)]
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(pinned, stdout=output).pid, 0)
        seconds = time.perf_counter() - start
        if status:
            raise click.ClickException(f"{' '.join(pinned)} failed")
        output.seek(0)
        return output.read(), seconds, usage.ru_maxrss * 1024 / 1e6


@click.command(help=__doc__)
@click.argument("bench", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--runs", default=1, type=click.IntRange(min=1), help="Interleaved rounds; times are medians.")
def main(bench: Path, runs: int) -> None:
    papers, cores = bench / "papers", sorted(os.sched_getaffinity(0))[:2]
    jobs = {"boxes": (["--no-images"], cores[:1]), "images": ([], cores[:1])}
    if len(cores) > 1:
        jobs["two workers"] = ([], cores)
    times: dict[str, list[float]] = defaultdict(list)
    peak = 0.0
    for _ in range(runs):
        for name, took in json.loads(
            run([sys.executable, bench / "yardstick.py", papers], cores[:1])[0]
        ).items():
            times[name].append(took)
        for name, (options, pinned) in jobs.items():
            with tempfile.TemporaryDirectory() as out:
                _, took, memory = run(
                    [*EXTRACT, papers, "--out", out, "--workers", len(pinned), *options], pinned
                )
                times[name].append(took)
                peak = max(peak, memory)
                if name == "images":
                    scorer = [
                        sys.executable,
                        bench / "score.py",
                        "extraction",
                        papers,
                        Path(out, "figures.jsonl"),
                    ]
                    score = json.loads(run([*scorer], cores)[0].splitlines()[-1])
    t = {name: median(values) for name, values in times.items()}
    rows = [
        ("F1 (IoU 0.8)", "0.905", f"{score['f1']:.3f}"),
        ("`f1_tight` (IoU 0.95)", "0.893", f"{score['f1_tight']:.3f}"),
        (
            "one core, 150 dpi",
            "5.8 × `render`",
            f"{t['images'] / t['render']:.2f} × `render` ({t['images']:.1f} s)",
        ),
        (
            "one core, `--no-images`",
            "6.9 × `read`",
            f"{t['boxes'] / t['read']:.2f} × `read` ({t['boxes']:.1f} s)",
        ),
        (
            "two workers",
            "",
            f"{t['images'] / t['two workers']:.2f} × one" if len(cores) > 1 else "needs two cores",
        ),
        ("peak memory of a worker", "1 GB", f"{peak:.0f} MB"),
    ]
    click.echo("| | PDFFigures 2.0 | `diagrambank extract` |\n|---|---|---|")
    for row in rows:
        click.echo(f"| {' | '.join(row)} |")
    click.echo(f"\nThe yardstick: `read` {t['read']:.1f} s, `render` {t['render']:.1f} s.")


if __name__ == "__main__":
    main()
