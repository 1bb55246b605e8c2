from contextlib import suppress
from pathlib import Path

import click

from diagrambank_cli import options
from diagrambank_cli.display import say, show
from diagrambank_cli.options import FILE, PATH, release_argument
from diagrambank_common.progress import progress_bars

audit_option = click.option(
    "--audit", "folder", type=PATH, default="diagrambank-audit", show_default=True, help="The audit's folder."
)
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="The page's port.  [default: any free]"
)


@click.group()
def audit() -> None:
    """Measure a release's precision and recall on a labelled sample, or review its verdicts.

    \b
    Example:
      diagrambank audit sample
      diagrambank audit label --person "Your Name"
      diagrambank audit report
    """


@audit.command()
@release_argument
@audit_option
@options.work
@click.option(
    "--size", type=click.IntRange(1, 20_000), default=400, show_default=True, help="Figures to draw."
)
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed draws the same figures.")
def sample(release: Path, folder: Path, work: Path, size: int, seed: int) -> None:
    """Draw kept and dropped figures, stratified by cascade path and venue.

    \b
    Example:
      diagrambank audit sample ./diagrambank --size 400
    """
    from diagrambank_builder.pipeline.figures.rows import archives_of
    from diagrambank_builder.store import Store
    from diagrambank_release.audit.sample import draw
    from diagrambank_release.format.release import Release

    opened = Release.open(release)
    archives = archives_of(opened.papers, Store(work))
    with progress_bars() as progress:
        drawn = draw(opened, folder, archives, size=size, seed=seed, progress=progress)
    say(f"Drew {len(drawn.sample.items):,} figures from {len(drawn.sample.strata)} strata into {folder}.")
    say(f"It holds images whatever their licence: do not share it. Next: {drawn.command('label')}")


@audit.command()
@audit_option
@click.option("--person", metavar="NAME", help="The person who labels, as the card will name them.")
@click.option("--model", metavar="NAME", help="The model that labels, as the card will name it.")
@click.option("--csv", type=FILE, help="Take the labels from this file's figure_id and label columns.")
@port_option
def label(folder: Path, person: str | None, model: str | None, csv: Path | None, port: int) -> None:
    """Label the sample on a local page that hides the verdicts, or from a CSV.

    \b
    Example:
      diagrambank audit label --person "Your Name"
      diagrambank audit label --model some-vlm --csv labels.csv
    """
    from diagrambank_common.web.loopback import listen
    from diagrambank_release.audit.folder import Audit, Labeller
    from diagrambank_release.audit.server import open_page
    from diagrambank_release.audit.sheets import add_labels

    labeller = Labeller.named(person, model)
    if csv:
        added = add_labels(Audit(folder), labeller, csv)
        say(f"New labels by {labeller.name}: {added.new:,}.")
        if added.outside:
            say(f"Left out, since their figures are not in the sample: {added.outside:,}.")
        return
    with listen(port) as listener, suppress(KeyboardInterrupt):
        page = open_page(Audit(folder), labeller, listener)
        say(f"Open {page.url}")
        say("Each answer is saved at once. Stop with Ctrl+C, and run this again to go on.")
        page.server.run([listener])


@audit.command()
@release_argument
@audit_option
@click.option("--no-card", is_flag=True, help="Leave the release as it is.")
@click.option(
    "--counts", type=FILE, help="Only estimate precision from a CSV of population, sample_n and tp."
)
@options.as_json
def report(release: Path, folder: Path, no_card: bool, counts: Path | None, as_json: bool) -> None:
    """Give precision, recall, threshold sweeps and agreement, and put them on the card.

    \b
    Example:
      diagrambank audit report ./diagrambank
    """
    from diagrambank_release.audit import conclude as job
    from diagrambank_release.audit.folder import Audit
    from diagrambank_release.format.release import Release

    if counts:
        result = job.precision_of_counts(counts)
        lines = [*job.counts_lines(result)]
    else:
        result = job.conclude(Audit(folder), None if no_card else Release.open(release))
        lines = [*job.report_lines(result), ""]
        lines += [f"The sweep is plotted in {folder / 'sweep.svg'}."] if result["sweep"] else []
        lines += [] if no_card else [f"The report is on the card, {release / 'README.md'}."]
    show(as_json, result, lines)


@audit.command()
@release_argument
@options.work
@click.option(
    "--out", type=PATH, default="overrules.csv", show_default=True, help="The table that gets your verdicts."
)
@port_option
def review(release: Path, work: Path, out: Path, port: int) -> None:
    """See doubtful, dropped and kept figures on a local page, and list those to overrule.

    \b
    Example:
      diagrambank audit review ./diagrambank
      diagrambank build --overrule overrules.csv
    """
    from diagrambank_builder.pipeline.figures.rows import archives_of
    from diagrambank_builder.store import Store
    from diagrambank_common.web.loopback import listen
    from diagrambank_release.audit.review import open_review

    with listen(port) as listener, suppress(KeyboardInterrupt):
        page = open_review(release, lambda papers: archives_of(papers, Store(work)), out, listener)
        say(f"Open {page.url}")
        say(f"Each verdict is saved at once in {out}. Stop with Ctrl+C.")
        page.server.run([listener])
