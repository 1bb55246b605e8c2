"""The files that describe a release and are made from its rows. The same rows give the same bytes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from operator import itemgetter

import pyarrow as pa
from more_itertools import consecutive_groups, map_reduce

from diagrambank import Config, Row, left_out, slug
from diagrambank_card.croissant import render_croissant
from diagrambank_card.plots import bar_plot, sweep_plot
from diagrambank_common.arrow import among, tally
from diagrambank_common.errors import UserError
from diagrambank_release.citations.credit import credit_line
from diagrambank_release.citations.references import whole_bibliography
from diagrambank_release.format.manifest import File, Manifest
from diagrambank_release.format.release import Release
from diagrambank_release.format.upgrade import FORMAT_1_COLUMNS
from diagrambank_release.licensing.gate import RESTRICTIONS
from diagrambank_release.write import examples
from diagrambank_release.write.population import population_digest
from diagrambank_release.write.transaction import Transaction

_AUDITED = (
    *("figure_id", "paper_id", "decision", "image_hash", "clip_label", "clip_confidence"),
    *("fate", "cascade_path", "overruled"),
)
_PICTURE = re.compile(r"!\[[^\]]*\](?:\(([^)]*)\))?|<(?:img|svg|picture|object|embed)\b", re.IGNORECASE)
_IMAGE_IN_SVG = re.compile(rb"<(\w+:)?(image|feImage|foreignObject|style)\b", re.IGNORECASE)


def add_assets(
    draft: Transaction, old: Release | None, manifest: Manifest, papers: Mapping[str, Row], rows: pa.Table
) -> Manifest:
    """The manifest with these files added. `rows` are its figures as `plan` resolved them."""
    chosen = examples.choose(rows)
    audit = manifest.audit if manifest.audit and _is_of(manifest.audit, papers, rows) else None
    references = whole_bibliography(papers, _references_of(old) if old else "")
    files = {
        "references": draft.put("references.bib", references.encode()),
        "croissant": draft.put(
            "croissant.json", render_croissant(manifest.as_dict(), FORMAT_1_COLUMNS).encode()
        ),
        **examples.thumbnails(draft, old, manifest, chosen),
        **{
            f"plot-{name}": draft.add(f"assets/{name}", ".svg", plot.encode())
            for name, plot in _plots(manifest, rows, audit)
        },
    }
    paths = tally(rows, "fate", "cascade_path")
    card = {
        "examples": [_credit(row, papers[row["paper_id"]]) for row in chosen],
        "paths": [{"fate": f, "cascade_path": path, "figures": n} for (f, path), n in sorted(paths.items())],
        "recipes": list(_recipes(manifest, papers, rows)),
        "restrictions": {name: RESTRICTIONS[name] for name in manifest.counts.restrictions},
        "overruled": len(rows) - rows["overruled"].null_count,
        "left_out": left_out(manifest.as_dict()),
        "audited": bool(audit),
    }
    return manifest.model_copy(update={"files": manifest.files | files, "card": card})


def _is_of(audit: Row, papers: Mapping[str, Row], rows: pa.Table) -> bool:
    if audit.get("figures", len(rows)) != len(rows):  # which spares every later build the digest
        return False
    return audit.get("population") == population_digest(rows.select(_AUDITED), papers)


def _references_of(release: Release) -> str:
    """Its references.bib, if that is here and whole."""
    if (file := release.manifest.files.get("references")) and release.holds(file):
        with suppress(UserError):
            return release.path(file).read_bytes().decode()
    return ""


def faults(release: Release, rows: pa.Table) -> Iterator[str]:
    """The card's pictures that the gate forbids. `rows` are all figures, freshly resolved by `plan`.

    A partial copy is judged on the files that it holds.
    """
    credited = {example["figure_id"] for example in release.manifest.card.get("examples", ())}
    shown = examples.showable(rows.filter(among(rows["figure_id"], credited)))
    allowed = {examples.name_of(row): row["figure_id"] for row in shown}
    pictures = set()
    for name, file in release.manifest.files.items():
        if name in allowed:
            if not _matches(release, file, allowed[name]):
                yield f"{file.path} is not a picture of {allowed[name]}, which the card credits for it"
        elif name.startswith("plot-") and file.path.endswith(".svg"):
            if release.holds(file) and _IMAGE_IN_SVG.search(release.path(file).read_bytes()):
                yield f"{file.path} holds an image, which no plot may"
        elif name.startswith("example-") or file.path.startswith("assets/"):
            yield f"{file.path} is a picture that the licence gate does not allow on the card"
        else:
            continue
        pictures.add(file.path)
    unescaped = re.sub(r"\\.", " ", (release.folder / "README.md").read_text("utf-8", "replace"))
    for match in _PICTURE.finditer(unescaped):
        if match[1] not in pictures:
            yield f"README.md shows a picture that the manifest does not list: {match[0][:80]}"


def _matches(release: Release, thumbnail: File, figure_id: str) -> bool:
    shard = release.shards_of([figure_id]).get(figure_id)
    if not (shard and release.holds(shard) and release.holds(thumbnail)):
        return True
    seen = release.path(thumbnail).read_bytes()
    return any(examples.shows(seen, image) for _, image in release.download_heavy([figure_id]))


def _credit(row: Row, paper: Row) -> Row:
    credit = credit_line(paper | {"figure_number": row["figure_number"]})
    return {"figure_id": row["figure_id"], "file": examples.name_of(row), "credit": credit}


def _fates_by(column: str, rows: pa.Table) -> dict[str, Counter[str]]:
    fates: dict[str, Counter[str]] = {}
    for (value, fate), count in sorted(tally(rows, column, "fate").items()):
        fates.setdefault(value, Counter())[fate] = count
    return fates


def _plots(manifest: Manifest, rows: pa.Table, audit: Row | None) -> Iterator[tuple[str, str]]:
    years: dict[str, Counter[str]] = {}
    for shard in Config("cascade_release").splits(manifest.as_dict()["shards"]).get("train", []):
        venue, year = manifest.venues.get(shard["cell"]["venue"], "no venue"), shard["cell"]["year"]
        years.setdefault(str(year or "no year"), Counter())[venue] += shard["rows"]
    if years:
        yield "years", bar_plot("Diagrams in cascade_release, by year and venue", dict(sorted(years.items())))
    if not manifest.incomplete:
        labelled = pa.table({"label": rows["clip_label"].fill_null("not scored"), "fate": rows["fate"]})
        yield "types", bar_plot("Figures by zero-shot label and fate", _fates_by("label", labelled))
    if audit and audit["sweep"]:
        yield "sweep", sweep_plot(audit["sweep"])


def _recipes(manifest: Manifest, all_papers: Mapping[str, Row], rows: pa.Table) -> Iterator[Row]:
    fates = _fates_by("recipe", rows)
    for recipe, papers in sorted(map_reduce(all_papers.values(), itemgetter("recipe")).items()):
        by_venue = map_reduce(
            papers, lambda paper: paper["venue"] and slug(paper["venue"]), itemgetter("year"), set
        )
        own = fates.get(recipe, Counter())
        yield {
            "id": recipe,
            "imported": any(paper["imported"] for paper in papers),
            "papers": len(papers),
            "figures": own.total(),
            "kept": own["kept"],
            "sources": sorted(
                f"{manifest.venues.get(venue, 'no venue')} {_spans(years)}"
                for venue, years in by_venue.items()
            ),
        }


def _spans(years: set[int | None]) -> str:
    """`2017–2019, 2022`."""
    runs = map(list, consecutive_groups(sorted(filter(None, years))))
    spans = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join(spans + ["undated"] * (None in years))
