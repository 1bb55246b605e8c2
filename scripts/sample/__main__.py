import csv
from pathlib import Path

import click

from .layout import typeset
from .papers import read_papers

SHIPPED = Path(__file__).parents[2] / "builder" / "diagrambank_builder" / "sample"


@click.command()
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default=SHIPPED)
def main(out: Path) -> None:
    """Write the sample's PDFs and papers.csv, by default over the ones that the package ships."""
    out.mkdir(parents=True, exist_ok=True)
    papers = read_papers()
    for paper in papers:
        (out / paper.file).write_bytes(typeset(paper))
    rows = [paper.metadata() for paper in papers]
    with (out / "papers.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
