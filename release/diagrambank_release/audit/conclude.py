"""Write an audit's report to its folder and to the release's card, and word it for a terminal."""

from collections.abc import Iterator
from pathlib import Path

from diagrambank import Row
from diagrambank_card.plots import sweep_plot
from diagrambank_card.wording import interval
from diagrambank_common.aligned import aligned
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import replacing
from diagrambank_release.audit.estimate import normal_share, share_of_counts
from diagrambank_release.audit.folder import Audit
from diagrambank_release.audit.report import measure
from diagrambank_release.audit.sheets import read_counts
from diagrambank_release.format.release import Release
from diagrambank_release.write.assemble import amend
from diagrambank_release.write.population import COLUMNS, population_digest


def conclude(audit: Audit, release: Release | None) -> Row:
    """The report. It goes on the card of `release`, which must still be as it was sampled."""
    sample, labellers = audit.sample, audit.all_labels()
    if not labellers:
        raise UserError(f"{audit.folder} has no labels yet: add some with `{audit.command('label')}`")
    if release and population_digest(release.candidates(COLUMNS), release.papers) != sample.population:
        raise UserError(
            f"the figures or verdicts of {release.folder} are not those that {audit.folder} sampled: "
            "draw a new sample, or see this one's report with --no-card"
        )
    report = measure(sample, labellers)
    if report["sweep"]:
        with replacing(audit.folder / "sweep.svg") as out:
            out.write(sweep_plot(report["sweep"]).encode())
    if release:
        amend(release, audit=report)
    return report


def report_lines(report: Row) -> Iterator[str]:
    who = ", ".join(f"{one['name']} (a {one['kind']}, {one['labels']:,})" for one in report["labellers"])
    yield f"Labelled {report['labelled']:,} of {report['sampled']:,} sampled figures: {who}."
    if report["unsure"]:
        yield f"Unsure, and counted for neither side: {report['unsure']:,}."
    if report["skipped"]:
        yield f"Skipped, which widens the intervals: {report['skipped']:,}."
    views = [(row["view"], *_rates(row)) for row in report["views"]]
    sweep = [(f"{row['score']} >= {row['threshold']:.2f}", *_rates(row)) for row in report["sweep"]]
    paths = [
        [row[name] for name in ("cascade_path", "figures", "labelled", "diagrams")] for row in report["paths"]
    ]
    yield from ["", *aligned(["view", "figures", "precision [95%]", "recall [95%]"], views)]
    yield from ["", *aligned(["path", "figures", "labelled", "diagrams"], paths)]
    if sweep:
        yield from ["", *aligned(["threshold", "figures", "precision [95%]", "recall [95%]"], sweep)]
    if report["agreement"]:
        pairs = [
            (" and ".join(pair["labellers"]), pair["figures"], f"{pair['equal']:.1%}", pair["kappa"])
            for pair in report["agreement"]
        ]
        yield from ["", *aligned(["agreement", "figures", "equal", "kappa"], pairs)]


def _rates(row: Row) -> tuple[int, str, str]:
    return row["figures"], interval(row["precision"]), interval(row["recall"])


def precision_of_counts(path: Path) -> Row:
    strata = read_counts(path)
    return {"normal": normal_share(strata)._asdict(), "gamma": share_of_counts(strata)._asdict()}


def counts_lines(precision: Row) -> Iterator[str]:
    yield f"Precision {interval(precision['normal'], places=2)} with the paper's normal interval,"
    yield f"and {interval(precision['gamma'], places=2)} with the gamma interval that cards quote."
