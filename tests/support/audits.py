"""Audits of made-up figures whose true kind is known."""

from pathlib import Path
from tempfile import TemporaryDirectory

from diagrambank_release.audit.folder import Item, Labeller, Labels, Sample
from diagrambank_release.audit.sample import choose, draw, selected_by
from made_up_rows import PLOT, archive_of, paper, release_of

TESTER = Labeller(name="Tester", kind="person")


def population(figures, error_rate, chance):
    """A fifth are diagrams. The cascade errs at `error_rate`, and half of its errors show as doubt."""
    rows = []
    for number in range(figures):
        diagram = chance.random() < 0.2
        wrong = chance.random() < error_rate * (1 if diagram else 0.25)
        kept, doubted = diagram != wrong, chance.random() < (0.5 if wrong else 0.04)
        rows.append(
            {
                "figure_id": f"f{number}",
                "paper_id": f"p{number // 6}",
                "venue": chance.choice("AABC"),
                "year": 2024,
                "decision": None,
                "diagram": diagram,
                "fate": "kept" if kept else "dropped",
                "cascade_path": ("head_leaning" if doubted else "head_confident")
                + ("" if kept else "_against"),
                "clip_label": "diagram" if chance.random() < (0.9 if diagram else 0.02) else "plot",
                "clip_confidence": 1 - 0.6 * chance.random() ** 2,
                "diagram_probability": abs(kept - chance.uniform(*((0.1, 0.5) if doubted else (0, 0.1)))),
            }
        )
    return rows


def sample_of(rows, size, seed):
    strata, chosen = choose(rows, size, seed)
    items = [
        Item(figure_id=row["figure_id"], caption="", image="images/1.webp", selected_by=selected_by(row))
        for row in chosen
    ]
    return Sample(population="", seed=seed, incomplete=[], strata=strata, items=items)


def labels_of(rows, items, labeller=TESTER):
    diagrams = {row["figure_id"] for row in rows if row["diagram"]}
    labels = {item.figure_id: "diagram" if item.figure_id in diagrams else "plot" for item in items}
    return Labels(labeller=labeller, labels=labels)


def ten_papers(**columns):
    """Each with a kept and a dropped figure. `p0_fig1` is wrongly kept, and `p1_fig2` wrongly dropped."""
    return [
        paper(f"p{n}", columns, PLOT | columns, license="CC-BY-4.0" if n % 2 else None) for n in range(10)
    ]


def true_label(figure_id):
    return "diagram" if figure_id.endswith("1") != (figure_id in ("p0_fig1", "p1_fig2")) else "plot"


def audit_of(folder, papers, size=400, **terms):
    """A release of the papers, and an audit of it that has every image at hand."""
    release = release_of(folder / "bank", papers, **terms)
    with TemporaryDirectory() as store:
        archives = {
            p["paper_id"]: [archive_of(Path(store, f"{n}.zip"), p["figures"])] for n, p in enumerate(papers)
        }
        return release, draw(release, folder / "audit", archives, size=size)


def label_truly(audit, labeller=TESTER):
    with audit.editing(labeller) as labels:
        labels.update({item.figure_id: true_label(item.figure_id) for item in audit.sample.items})
