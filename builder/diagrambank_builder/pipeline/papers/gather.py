"""Bring the sources' papers to a build."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path

from more_itertools import map_reduce

from diagrambank_builder.pipeline.job import Job
from diagrambank_builder.pipeline.papers.harvest import harvest
from diagrambank_builder.sources.base import Gathered, Source, SourceContext
from diagrambank_builder.sources.folder.source import read_folders
from diagrambank_builder.sources.registry import SOURCES, source_of
from diagrambank_common.errors import UserError


@contextmanager
def gather(job: Job) -> Iterator[Gathered]:
    """Downloads run until the context ends."""
    options = job.options
    arguments = map_reduce(map(str, options.sources), lambda name: _source_of(name, options.venues))
    with job.store.hashes() as hashes:
        paths = [*map(Path, arguments.pop(None, ()))]
        gathered = read_folders(paths, options.metadata, job.note, hashes.of, job.released)
    takes_all = options.all_licenses or job.target.kind(options.private) != "public"
    context = SourceContext(
        *(job.store.folder, job.note, job.progress, options.rejected, options.pdfs, options.venues),
        workshops=options.workshops,
        wants=lambda license: takes_all or job.recipe.licenses.permits(license),
    )
    with ExitStack() as stack:
        sources = [stack.enter_context(kind(context)) for kind in filter(None, arguments)]
        listings = {source: source.list_papers(arguments[type(source)]) for source in sources}
        for pdfs in harvest(listings, gathered, job):
            gathered.pdfs = chain(gathered.pdfs, stack.enter_context(closing(pdfs)))
        yield gathered


def _source_of(argument: str, venues: Path | None) -> type[Source] | None:
    """None for a path."""
    if Path(argument).exists():
        return None
    if source := source_of(argument, venues):
        return source
    examples = ", ".join(source.example for source in SOURCES)
    raise UserError(f"{argument} does not exist: give a PDF, a folder of PDFs, or a venue such as {examples}")
