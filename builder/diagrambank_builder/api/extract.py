"""`diagrambank extract`: many PDFs in, a folder of figures out. Only the workers load PyMuPDF."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from diagrambank_builder.api.vectors import Place, write_vectors
from diagrambank_builder.executors.local import Executor
from diagrambank_builder.executors.workers import Failure
from diagrambank_builder.extract.model import UNVERSIONED, Extraction, Settings, Skip
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import locked, writing_to
from diagrambank_common.files.pdfs import Pdf, find_pdfs
from diagrambank_common.progress import Progress, silent

_MARKER = ".diagrambank-extract"  # says that the folder is ours to replace
_STAGING = ".unfinished"
_RESULTS = ("images", "svg", "debug", "papers.jsonl", "figures.jsonl")


@dataclass
class Report:
    papers: int = 0
    figures: int = 0
    skipped: list[dict[str, Any]] = field(default_factory=list)  # `file` and the fields of a Skip
    problems: list[dict[str, Any]] = field(default_factory=list)  # `file` and the fields of a Problem
    unversioned: list[str] = field(default_factory=list)  # files that print a licence with no version

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value or name != "unversioned"}

    def lines(self) -> Iterator[str]:
        for lost in self.problems:
            figure = f", figure {lost['figure_number']}" if lost["figure_number"] else ""
            yield f"{lost['file']}, page {lost['page']}{figure}: {lost['reason']}: {lost['detail']}"
        yield from (f"{file} prints a Creative Commons licence with no version" for file in self.unversioned)
        yield from ("Skipped {file}: {reason}: {detail}".format(**skip) for skip in self.skipped)


def extract_folder(
    paths: Sequence[Path],
    out: Path,
    settings: Settings,
    executor: Executor,
    *,
    images: bool = True,
    vector: bool = False,
    debug: bool = False,
    progress: Progress = silent,
) -> Report:
    """Replace the results in `out`, unless no PDF can be read."""
    pdfs = find_pdfs(paths)
    jobs = list(zip(distinct_names(pdfs), (pdf.path for pdf in pdfs), strict=True))
    with _claimed(out), writing_to(out):
        staging = out / _STAGING
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        try:
            results: dict[str, Extraction[str] | Skip | Failure] = {}
            stage = partial(_extract_one, settings, staging, images, debug)
            # Large files first, so that no worker is left alone with one at the end.
            for (name, _), result in executor.run(stage, sorted(jobs, key=_smallness), settings.max_seconds):
                results[name] = result
                progress("extract", len(results), len(jobs))
            read = {_printable(n): (path, r) for n, path in jobs if isinstance(r := results[n], Extraction)}
            vectors = (
                dict(write_vectors(read, staging, settings.dpi, debug, executor, progress)) if vector else {}
            )
            report = _write_rows(staging, {name: results[name] for name, _ in jobs}, vectors)
            if report.papers:
                _publish(staging, out)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    return report


def distinct_names(pdfs: Sequence[Pdf]) -> list[str]:
    """Each PDF's name, or where two would be alike, its path from the folder that holds them all."""
    uses = Counter(pdf.name.casefold() for pdf in pdfs)
    if len(uses) == len(pdfs):
        return [pdf.name for pdf in pdfs]
    paths = [pdf.root.resolve() / pdf.name for pdf in pdfs]
    common = os.path.commonpath(paths)
    return [path.relative_to(common).as_posix() for path in paths]


def _smallness(job: tuple[str, Path]) -> int:
    return -job[1].stat().st_size if job[1].is_file() else 0


def _extract_one(
    settings: Settings, out: Path, images: bool, debug: bool, job: tuple[str, Path]
) -> Extraction[str] | Skip:
    from diagrambank_builder.api.worker import extract_files

    name, path = job
    folder = _printable(name)
    return extract_files(
        path, settings, out, f"images/{folder}" if images else None, f"debug/{folder}" if debug else None
    )


def _printable(name: str) -> str:
    """A file name that is not valid UTF-8 cannot go into JSON as it is."""
    return name.encode(errors="backslashreplace").decode()


@contextmanager
def _claimed(out: Path) -> Iterator[None]:
    """A folder that ends up with no results is left as it was found."""
    foreign = out.is_file() or any(path.name != ".DS_Store" for path in out.glob("*"))
    if foreign and not (out / _MARKER).exists():
        raise UserError(
            f"{out} holds something other than extracted figures: give --out a new or empty folder."
        )
    is_new = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    (out / _MARKER).touch()
    with locked(out):
        try:
            yield
        finally:
            if not any((out / name).exists() for name in _RESULTS):
                with suppress(OSError):  # Windows keeps a lock that is held
                    (out / _MARKER).unlink()
                    (out / ".lock").unlink()
                    if is_new:
                        out.rmdir()


def _write_rows(
    folder: Path,
    results: dict[str, Extraction[str] | Skip | Failure],
    vectors: Mapping[Place, dict[str, Any]],
) -> Report:
    report = Report()
    with (
        (folder / "figures.jsonl").open("w", encoding="utf-8", newline="\n") as figures,
        (folder / "papers.jsonl").open("w", encoding="utf-8", newline="\n") as papers,
    ):
        for name, result in results.items():
            file = {"file": _printable(name)}
            if not isinstance(result, Extraction):
                report.skipped.append(file | asdict(result))
                for kind in ("images", "debug"):  # a worker that was killed leaves some behind
                    shutil.rmtree(folder / kind / file["file"], ignore_errors=True)
                continue
            report.papers += 1
            if (result.front.license or "").endswith(UNVERSIONED):
                report.unversioned.append(file["file"])
            report.figures += len(result.figures)
            report.problems += (file | asdict(problem) for problem in result.problems)
            print(json.dumps(file | vars(result.front) | {"pages": result.pages}), file=papers)
            for at, figure in enumerate(result.figures):
                print(json.dumps(file | vars(figure) | vectors.get((file["file"], at), {})), file=figures)
    return report


def _publish(staging: Path, out: Path) -> None:
    """`figures.jsonl` goes first and comes last, so that it never names another run's images."""
    (out / "figures.jsonl").unlink(missing_ok=True)
    for name in _RESULTS:
        if (out / name).is_dir():
            shutil.rmtree(out / name)
        if (staging / name).exists():
            (staging / name).replace(out / name)
