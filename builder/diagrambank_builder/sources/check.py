"""A quick check that a service answers as this package expects."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from diagrambank_builder.extract.model import Skip
from diagrambank_builder.sources.base import Finding, Source, SourceContext
from diagrambank_builder.sources.registry import SOURCES, source_of
from diagrambank_common.errors import UserError
from diagrambank_common.progress import Note, silent

_ESSENTIAL = ("title", "authors", "year")
_OPTIONAL = ("abstract", "bibtex", "license")


def check(arguments: Sequence[str], note: Note) -> Iterator[Finding]:
    """List what each argument names, and fetch one PDF. Nothing is asked twice, and nothing is kept."""
    samples = {source.platform.split()[0].lower(): source.sample for source in SOURCES if source.sample}
    asked = [samples.get(argument.lower(), argument) for argument in arguments or samples]
    kinds = [source_of(argument) for argument in asked]
    for argument, kind in zip(asked, kinds, strict=True):
        if not (kind and kind.sample):
            raise UserError(
                f"{argument} is none of {', '.join(samples)}, nor anything that they list; "
                "`diagrambank openreview` checks OpenReview"
            )
    for argument, kind in zip(asked, filter(None, kinds), strict=True):
        with (
            TemporaryDirectory() as work,
            kind(SourceContext(Path(work), note, silent, patient=False)) as source,
        ):
            try:
                yield from (Finding(argument, *finding) for finding in _findings(source, argument))
            except UserError as error:
                yield Finding(argument, False, str(error))


def _findings(source: Source, argument: str) -> Iterator[tuple[bool, str]]:
    papers = source.list_papers([argument]).wanted
    yield bool(papers), f"papers with a PDF on {source.platform}: {len(papers):,}"
    if not papers:
        return
    lacking = [name for name in _ESSENTIAL + _OPTIONAL if not any(p.stated.get(name) for p in papers)]
    # Each sample is known to have a licence.
    essential = {*_ESSENTIAL, *(["license"] if argument == source.sample else [])}
    yield essential.isdisjoint(lacking), f"columns that none of them has: {', '.join(lacking) or 'none'}"
    for paper, pdf in source.fetch(papers[:1]):
        if isinstance(pdf, Skip):
            yield False, f"{paper.id}: {pdf.detail}"
        else:
            yield True, f"{paper.id}: a whole PDF of {pdf.stat().st_size:,} bytes"
