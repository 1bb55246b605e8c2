"""The main job: from PDFs to a release."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from diagrambank import Row
from diagrambank_builder.cascade.run import Cascade
from diagrambank_builder.cascade.votes import open_votes
from diagrambank_builder.extracting import extraction_key
from diagrambank_builder.figures import FigureRows
from diagrambank_builder.intake import Intake, take_in
from diagrambank_builder.options import Options
from diagrambank_builder.overrules import overruled
from diagrambank_builder.progress import Progress, silent
from diagrambank_builder.recipe import Recipe, resolve
from diagrambank_builder.sources.folder import SAMPLE, read_folders
from diagrambank_builder.sources.guesses import write_guesses
from diagrambank_builder.sources.incoming import Incoming
from diagrambank_builder.sources.metadata import UNKNOWN
from diagrambank_builder.store import Store
from diagrambank_builder.summary import NO_LICENCE, Summary
from diagrambank_release.assemble import write_release
from diagrambank_release.contents import Contents
from diagrambank_release.errors import UserError
from diagrambank_release.folder import Release
from diagrambank_release.licenses import spdx_id
from diagrambank_release.manifest import Kind, Manifest, Terms


def build(
    options: Options, progress: Progress = silent, note: Callable[[str], None] = lambda line: None
) -> Summary:
    """Add the sources to the release in `options.out`. `note` hears what the user should know at once."""
    options = _checked(options)
    store, summary = Store(options.work), Summary(options.out)
    with store.held(), open_votes(store.folder) as votes:
        existing = Release.at(options.out)
        kind = _kind(options, existing)
        # Nothing of the sample carries over, not even into the next sample.
        old = existing if existing and existing.manifest.kind != "sample" else None
        before, released = (old.manifest, old.papers) if old else (None, {})
        sources = [SAMPLE] if kind == "sample" else [Path(source) for source in options.sources]
        pdfs = read_folders(sources, options.metadata, note, summary.skip)
        recipe = resolve(options.recipe, before)
        votes.remember(recipe.cascade)
        if kind == "public" and pdfs and not _any_usable_licence(pdfs, released, recipe, options):
            note(NO_LICENCE)

        intake = take_in(pdfs, released, recipe, store, options, progress)
        summary.took_in(intake, released, required=bool(sources))
        papers = _papers(released, intake, pdfs, options)
        current = {paper_id for paper_id, paper in papers.items() if _scored_by(recipe, paper)}
        summary.compared(released, papers, current)
        # Without judges, the same recipe can only give the same verdicts.
        renewed = {
            p
            for p in current
            if p in intake.fresh or papers[p]["recipe"] != recipe.id or recipe.cascade.judges
        }
        papers |= {paper_id: papers[paper_id] | {"recipe": recipe.id} for paper_id in renewed}
        figures = FigureRows(store, old, papers, intake.fresh, recipe.classify)
        terms = _terms(kind, recipe, before, intake, options)
        if options.overrule:
            ids = {figure["figure_id"] for figure in figures.of(papers.keys())}
            terms = terms.model_copy(update={"overrules": overruled(terms.overrules, options.overrule, ids)})

        cascade = Cascade(recipe.cascade, votes)
        undecided = cascade.undecided(figures.of(renewed))
        if options.dry_run:
            summary.hearing = cascade.estimate(undecided)
            return summary
        summary.hearing = cascade.hear(undecided, figures.image, options.max_calls, progress)

        contents = Contents(
            terms, papers, renewed, map(cascade.decided, figures.of(renewed)), figures.originals
        )
        summary.released(write_release(options.out, existing, contents, store.scratch), existing)
        if kind != "sample":
            summary.guesses = write_guesses(store.folder, intake.papers)
        return summary


def _checked(options: Options) -> Options:
    out, work = Path(options.out), Path(options.work)
    if work.resolve().is_relative_to(out.resolve()):
        raise UserError(
            f"the work store {work} would lie inside the release {out}: name another --out or --work"
        )
    if not options.sources and (options.prune or options.rescore or options.license or options.metadata):
        raise UserError(
            "--prune, --rescore, --license and --metadata act on PDFs: name them, or their folder"
        )
    license = options.license
    try:
        license = license and (UNKNOWN if license.lower() == UNKNOWN else spdx_id(license))
    except ValueError as error:
        raise UserError(f"--license: {error}") from None
    return replace(options, out=out, work=work, license=license)


def _kind(options: Options, existing: Release | None) -> Kind:
    before = existing.manifest.kind if existing else "sample"
    if not options.sources:
        if before == "sample":
            return "sample"
        if not (options.private or options.recipe or options.overrule or options.dry_run):
            raise UserError(
                f"{options.out} holds a real release, which the sample never replaces: "
                "name some PDFs, or another --out"
            )
    return "private" if options.private or before == "private" else "public"


def _any_usable_licence(
    pdfs: Sequence[Incoming], released: Mapping[str, Row], recipe: Recipe, options: Options
) -> bool:
    known = {paper["pdf_sha256"]: paper for paper in released.values()}
    licenses = {(known.get(pdf.sha256, {}) | (pdf.stated or {})).get("license") for pdf in pdfs}
    return any(map(recipe.licenses.permits, {*licenses, options.license}))


def _papers(
    released: Mapping[str, Row], intake: Intake, pdfs: Sequence[Incoming], options: Options
) -> dict[str, Row]:
    given = {pdf.sha256 for pdf in pdfs}
    staying = {i: paper for i, paper in released.items() if not options.prune or paper["pdf_sha256"] in given}
    return staying | {paper["paper_id"]: paper for _, paper in intake.papers}


def _scored_by(recipe: Recipe, paper: Row) -> bool:
    """Only then do the recipe's thresholds mean anything for the paper's scores."""
    return (paper["extraction"], paper["scoring"]) == (
        extraction_key(paper["pdf_sha256"], recipe.extract),
        recipe.scoring,
    )


def _terms(kind: Kind, recipe: Recipe, old: Manifest | None, intake: Intake, options: Options) -> Terms:
    before = old or Terms(kind=kind, recipe=recipe.id, recipes={})
    earlier_skips = {} if options.prune else before.skipped
    skipped = earlier_skips | {pdf.sha256: skip.reason for pdf, skip in intake.skipped}
    return before.revised(
        kind=kind,
        recipe=recipe.id,
        recipes=before.recipes | {recipe.id: recipe.for_papers()},
        licenses=recipe.licenses,
        temporal=recipe.temporal,
        skipped=skipped,
    )
