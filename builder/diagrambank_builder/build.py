"""The main job: from PDFs to a release."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from diagrambank_builder.classify.stage import classify_all
from diagrambank_builder.pipeline.figures.overrules import with_overrules
from diagrambank_builder.pipeline.figures.rows import FigureRows
from diagrambank_builder.pipeline.figures.vectors import vectorize_kept, with_vector_columns
from diagrambank_builder.pipeline.figures.verdicts import ask_judges, papers_to_decide
from diagrambank_builder.pipeline.job import open_job
from diagrambank_builder.pipeline.options import Options
from diagrambank_builder.pipeline.papers.gather import gather
from diagrambank_builder.pipeline.papers.guesses import write_guesses
from diagrambank_builder.pipeline.papers.intake import describe_papers
from diagrambank_builder.pipeline.papers.reading import Reading
from diagrambank_builder.pipeline.selection import select, warn_if_unlicensed
from diagrambank_builder.pipeline.summary import Summary
from diagrambank_common.progress import Note, Progress, progress_bars, quiet, silent, warn
from diagrambank_release.write.inputs import ReleaseInputs


def build(options: Options, progress: Progress = silent, note: Note = quiet) -> Summary:
    """Add the sources to the release in `options.out`. `note` hears what the user should know at once."""
    with open_job(options, progress, note) as job, job.executor() as executor:
        with gather(job) as gathered:
            warn_if_unlicensed(gathered, job)
            crops = (reading := Reading(job)).extract(gathered, executor)
            precisions = classify_all(crops, job.recipe.classify, job.store, executor, progress)
        intake = describe_papers(gathered, reading, precisions)
        papers, settings = select(gathered, reading, intake)
        summary = Summary.of(gathered, reading, intake, papers)

        deciding = papers_to_decide(papers, intake, job)
        papers |= {paper_id: papers[paper_id] | job.marks for paper_id in deciding}
        figures = FigureRows(job, intake, papers)
        settings = with_overrules(settings, figures, gathered.superseded)
        summary.judging = ask_judges(figures, deciding, settings)
        if job.options.dry_run:
            return summary

        vectorized = vectorize_kept(figures, deciding, settings, executor)
        papers |= vectorized

        renewed = {*deciding, *vectorized, *(intake.reread & papers.keys())}
        rows = with_vector_columns(figures.decided(renewed, deciding), vectorized, figures)
        inputs = ReleaseInputs(settings, papers, renewed, rows, figures.archives(papers))
        summary.add_release(job.target.write(job.options.out, inputs, job.store, job.decisions))
        summary.guesses = write_guesses(job, intake.pdfs, intake.papers)
        return summary


def build_release(sources: str | Path | Sequence[str | Path] = (), **options: Any) -> Summary:
    """`diagrambank build`, with its flags as keywords: `build(["./pdfs"], private=True)`."""
    with progress_bars() as progress:
        return build(
            Options([sources] if isinstance(sources, str | Path) else sources, **options), progress, warn
        )
